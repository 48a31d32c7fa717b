package assemble

import (
	"bytes"
	"slices"

	"nightjar/internal/logs/export"
	"nightjar/internal/logs/format"
	"nightjar/internal/logs/unpack"
)

// exported is a batch's share of an export. Each piece becomes one format.Line.
type exported struct {
	export  *export.Export
	pieces  []export.Piece
	records []byte // the JSON of the pieces
}

// fill takes the next pieces, and returns the size of their text.
func (x *exported) fill() (size int) {
	x.pieces = x.export.Next(x.pieces[:0], maxBatchLines)
	for i := range x.pieces {
		size += len(x.pieces[i].Text)
	}
	return size
}

func (b *batch) parsePieces() {
	b.records = b.records[:0]
	b.lines = slices.Grow(b.lines, len(b.pieces))[:len(b.pieces)]
	for i := range b.pieces {
		l := &b.lines[i]
		b.parsePiece(&b.pieces[i], l)
		b.garbled = b.garbled || b.encoding.Garbles(l.Raw)
		l.Matched = b.match != nil && (b.matches(l) || b.match(l.Body))
	}
}

func (b *batch) parsePiece(p *export.Piece, l *format.Line) {
	start := len(b.records)
	if p.Kind == export.Record || p.Kind == export.Broken {
		b.records = b.export.AppendJSON(b.records, p)
	}
	raw := p.Text
	if p.Lines > 1 && bytes.IndexByte(raw, '\r') >= 0 {
		raw = bytes.ReplaceAll(raw, []byte("\r\n"), []byte("\n"))
	}
	raw = unpack.Clean(raw)
	*l = format.Line{Raw: raw, Format: format.Text}
	switch record := b.records[start:]; {
	case len(record) > 0:
		b.parser.ParseBody(record, l)
	case p.Kind == export.Text:
		b.parser.Parse(raw, l)
	case p.Kind != export.Frame:
		l.Body, l.Sealed = raw, true
		l.Message, _, _ = bytes.Cut(bytes.TrimSpace(raw), []byte("\n"))
	}
}

// addPiece is add for the line that a piece became.
func (a *assembler) addPiece(p *export.Piece, l *format.Line) {
	a.file.Lines += p.Lines
	at := span{p.Line, a.file.Lines}
	switch p.Kind {
	case export.Frame:
		a.passOver(l)
	case export.Broken: // It is no part of its neighbours, whatever it looks like.
		a.finish()
		a.route(l, at)
		a.finish()
	default:
		a.route(l, at)
	}
}
