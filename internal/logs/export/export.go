// Package export reads files whose records are not the lines of a log: tables, and
// what services save as JSON or XML. It finds each record, in order and quickly, and
// rewrites it as one JSON object, on any core. Damage costs only the record that has it.
package export

import (
	"bytes"

	"nightjar/internal/logs/format"
	"nightjar/internal/logs/note"
	"nightjar/internal/logs/unpack"
)

// Kind says what a Piece is.
type Kind uint8

// The kinds of piece.
const (
	Frame  Kind = iota // it only surrounds records, as a header or an envelope does
	Text               // a line of another form, among the records
	Record             // a whole record
	Broken             // a record that was cut or corrupted

	total // the row of sums below a table, which is noted and then given as a Frame
)

// Piece is some whole lines of a file, with at most one record.
// Records that share a line are given as if each began a new one.
type Piece struct {
	Kind  Kind
	Text  []byte
	Line  int
	Lines int

	record []byte // within Text
	shared []byte // the fields that its envelope gives it
}

// framing is one way of laying out records.
type framing interface {
	// find returns the first span at or after from. At the end of the file, that is an empty Frame.
	find(w *window, from int) span
	// write writes the fields of a piece, or returns false if it can be read only as text.
	// It is called from several goroutines.
	write(o *object, p *Piece) bool
}

// span is a part of a window. What lies between two spans is Frame.
type span struct {
	start, end int
	kind       Kind
	shared     []byte
}

// Export is one such file.
type Export struct {
	// Name is what reports call its form.
	Name string
	// Table is set if it is one.
	Table *Table

	framing     framing
	window      window
	ahead       span // the first that no piece holds yet
	lines       int
	sharesLines bool
	broken      note.Note
	totalLine   int
}

// Of returns the export that a file's head shows, or nil for a file of lines.
// From then on, the file is read through the export alone.
func Of(file *unpack.File) *Export {
	e := recognize(file.Head)
	if e != nil {
		e.window.file = file
		e.ahead = e.framing.find(&e.window, 0)
	}
	return e
}

func recognize(head []byte) *Export {
	for _, in := range []func([]byte) *Export{jsonIn, windowsEventsIn, stampedLinesIn, tableIn} {
		if e := in(head); e != nil {
			return e
		}
	}
	return nil
}

// More reports whether Next has anything more to return.
func (e *Export) More() bool { return len(e.window.data) > 0 }

// Next appends the next pieces, up to about a chunk of text or limit pieces.
func (e *Export) Next(pieces []Piece, limit int) []Piece {
	for size := 0; e.More() && size < unpack.ChunkSize && len(pieces) < limit; {
		p := e.cut()
		size += len(p.Text)
		pieces = append(pieces, p)
	}
	return pieces
}

// cut takes the next piece from the window.
func (e *Export) cut() Piece {
	w, s := &e.window, e.ahead
	if linesBefore := bytes.LastIndexByte(w.data[:s.start], '\n') + 1; linesBefore > 0 {
		return e.take(Piece{Kind: Frame}, linesBefore)
	}
	e.ahead = e.framing.find(w, s.end)
	end := e.ahead.start
	if lineEnd := bytes.IndexByte(w.data[s.end:end], '\n'); lineEnd >= 0 {
		end = s.end + lineEnd + 1
	} else if end < len(w.data) {
		e.sharesLines = true
	}
	return e.take(Piece{Kind: s.kind, record: w.data[s.start:s.end], shared: s.shared}, end)
}

// take gives p the first n bytes of the window.
func (e *Export) take(p Piece, n int) Piece {
	p.Text, e.window.data = e.window.data[:n:n], e.window.data[n:]
	e.ahead.start -= n
	e.ahead.end -= n
	p.Line = e.lines + 1
	p.Lines = 1 + bytes.Count(p.Text[:n-1], []byte("\n"))
	e.lines += p.Lines
	if p.Kind == total {
		p.Kind, e.totalLine = Frame, p.Line
	}
	if p.Kind != Record {
		e.window.file.LimitNesting(p.Text)
	}
	if p.Kind == Broken {
		if e.broken.Count == 0 {
			e.broken = note.Note{Code: note.BrokenRecords, Line: p.Line}
		}
		e.broken.Count++
	}
	return p
}

// Parser parses the records of one batch of pieces after another. It serves one goroutine.
type Parser struct{ object object }

// Recycle lets it overwrite the text of the records that it has parsed.
func (r *Parser) Recycle() { r.object.text = r.object.text[:0] }

// JSON returns a piece's record as an object on one line, or nil if there is none, or it can be read only as text.
func (r *Parser) JSON(e *Export, p *Piece) []byte {
	o, start := &r.object, len(r.object.text)
	o.text, o.cells = append(o.text, '{'), o.cells[:0]
	if p.Kind != Record && p.Kind != Broken || !e.framing.write(o, p) {
		o.text = o.text[:start]
		return nil
	}
	o.members(p.shared)
	o.text = append(o.text, '}')
	return o.text[start:]
}

// Parse fills in l from a piece's record, or returns false if it has no JSON.
func (r *Parser) Parse(e *Export, p *Piece, with *format.Parser, l *format.Line) bool {
	switch record := r.JSON(e, p); {
	case record == nil:
		return false
	case e.Table != nil:
		with.ParseMembers(record, r.object.cells, l)
	default:
		with.ParseBody(record, l)
	}
	return true
}

// Notes says what was odd in the file, once all of it has been read.
func (e *Export) Notes() (notes []note.Note) {
	if e.sharesLines {
		notes = append(notes, note.Note{Code: note.SharedLines})
	}
	if e.broken.Count > 0 {
		notes = append(notes, e.broken)
	}
	if e.Table != nil && e.Table.titles > 0 {
		notes = append(notes, note.Note{Code: note.TitleRows, Count: int64(e.Table.titles)})
	}
	if e.totalLine > 0 {
		notes = append(notes, note.Note{Code: note.TotalRow, Line: e.totalLine})
	}
	if e.Table != nil && e.Table.doubt.Code != "" {
		notes = append(notes, e.Table.doubt)
	}
	return notes
}
