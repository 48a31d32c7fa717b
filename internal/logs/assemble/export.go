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
	records export.Parser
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
	b.records.Recycle()
	b.lines = slices.Grow(b.lines, len(b.pieces))[:len(b.pieces)]
	for i := range b.pieces {
		l := &b.lines[i]
		b.parsePiece(&b.pieces[i], l)
		b.garbled = b.garbled || b.encoding.Garbles(l.Raw)
		l.Matched = b.match != nil && (b.matches(l) || b.match(l.Body))
		if len(l.Raw) > MaxText { // As of any event, further lines are searched but not kept.
			restOfLine, _, _ := bytes.Cut(l.Raw[MaxText:], []byte("\n"))
			l.Raw = l.Raw[:MaxText+len(restOfLine)]
		}
	}
}

func (b *batch) parsePiece(p *export.Piece, l *format.Line) {
	*l = format.Line{Format: format.Text}
	isRecord := b.records.Parse(b.export, p, &b.parser, l)
	raw := p.Text
	if p.Lines > 1 && bytes.IndexByte(raw, '\r') >= 0 {
		raw = bytes.ReplaceAll(raw, []byte("\r\n"), []byte("\n"))
	}
	l.Raw = unpack.Clean(raw)
	switch {
	case p.Kind == export.Text:
		b.parser.Parse(l.Raw, l)
	case p.Kind != export.Frame && !isRecord:
		l.Body, l.Sealed = l.Raw, true
		l.Message, _, _ = bytes.Cut(bytes.TrimSpace(l.Raw), []byte("\n"))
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
