package export

import (
	"bytes"
	"slices"
	"sync"

	"nightjar/internal/logs/ascii"
	"nightjar/internal/logs/format"
	"nightjar/internal/logs/note"
	"nightjar/internal/logs/stamp"
)

// Table is a CSV or TSV file, or a sheet.
type Table struct {
	// Columns are the headers. Each is a field of the rows' events.
	Columns []string
	// IsLog is true if it has two of a time, a level and a message, or a time and a path.
	IsLog bool

	separator separator
	layout
	// above is how much of the file stands above its first row.
	above int
	// titles counts the lines of text above its header.
	titles int

	cells []cell // spares find a list for each row
	times stamp.Reader

	doubting sync.Mutex
	doubt    note.Note
}

// HasTime reports whether a column is named as a time, or holds times.
func (t *Table) HasTime() bool { return t.time != noColumn }

func (t *Table) find(w *window, from int) span {
	if t.above > 0 {
		w.reaches(t.above - 1)
		titles := span{end: len(trimEnd(w.data[:t.above])), kind: Frame}
		t.above = 0
		return titles
	}
	at := w.skip(from, isLineEnd)
	if !w.reaches(at) {
		return w.end()
	}
	if line := w.line(at); len(line) > 0 && t.isPlainRow(line) {
		return span{start: at, end: at + len(line), kind: Record}
	}
	end, how := t.measure(w, at)
	text, width := w.data[at:end], len(t.Columns)
	cells := withoutEmptyEnd(t.cells, width)
	spillsMessage := len(cells) > width && t.message == width-1
	switch {
	case how == whole && (len(withoutEmptyEnd(cells, 0)) == 0 || repeats(cells, t.header)):
		return span{start: at, end: end, kind: Frame}
	case IsFence(text):
		return span{start: at, end: end, kind: Frame}
	case how == whole && isTotal(cells) && t.endsFile(w, end):
		return span{start: at, end: end, kind: total}
	case how == whole && (len(cells) == width || spillsMessage) && !t.swallowsRow(text):
		return span{start: at, end: end, kind: Record}
	}
	first := w.line(at)
	if isOfTrace := format.RoleOf(first) != format.Ordinary && len(cells) < width; isOfTrace {
		return span{start: at, end: at + len(first), kind: Text}
	}
	return span{start: at, end: t.damageEnd(w, at+len(first)), kind: Broken}
}

// isPlainRow tells most rows without splitting them: they have no quotes, and start with a digit, as no total does.
func (t *Table) isPlainRow(line []byte) bool {
	startsAsHeader := len(t.header[0]) > 0 && t.header[0][0] == line[0]
	return ascii.IsDigit(line[0]) && !startsAsHeader && bytes.IndexByte(line, '"') < 0 &&
		bytes.Count(line, []byte{byte(t.separator)}) == len(t.Columns)-1
}

// endsFile reports whether only empty rows follow a place.
func (t *Table) endsFile(w *window, at int) bool {
	const nearEnd = 4 << 10
	return !w.reaches(at+nearEnd) && len(bytes.Trim(w.data[at:], "\r\n \"`"+string(t.separator))) == 0
}

// measure splits the row at a place into t.cells.
func (t *Table) measure(w *window, at int) (end int, how ending) {
	for {
		text := w.data[at:min(len(w.data), at+maxRecord)]
		t.cells, end, how = t.separator.row(t.cells[:0], text)
		if how != unended || len(text) == maxRecord || !w.grow() {
			return at + end, how
		}
	}
}

// swallowsRow reports whether a quote that was left open was closed by chance in a later row.
func (t *Table) swallowsRow(text []byte) bool {
	_, later, _ := bytes.Cut(text, []byte("\n"))
	for line := range bytes.Lines(later) {
		if fits, timed := t.startsRow(line); fits && timed && len(t.Columns) > 2 {
			return true
		}
	}
	return false
}

// startsRow says whether a line has a row's cells, as far as it goes, and whether it has a row's time.
func (t *Table) startsRow(line []byte) (fits, timed bool) {
	var room [32]cell
	cells, _, how := t.separator.row(room[:0], line)
	fits = len(withoutEmptyEnd(cells, len(t.Columns))) == len(t.Columns) || how == unended && len(cells) > 1
	if t.time != noColumn && t.time < len(cells) {
		_, n := t.times.Scan(cells[t.time].text)
		timed = n > 0
	}
	return fits, timed
}

// damageEnd adds to a broken row's first line those that were within its cells.
// Only a time tells them from rows that are merely short.
func (t *Table) damageEnd(w *window, firstEnd int) int {
	end := firstEnd
	for t.time != noColumn && end-firstEnd < maxRecord && w.reaches(end+1) {
		line := w.line(end + 1)
		if fits, timed := t.startsRow(line); fits || timed {
			break
		}
		end += 1 + len(line)
	}
	return end
}

// write reads a broken row as far as it goes.
func (t *Table) write(o *object, p *Piece) bool {
	var room [32]cell
	text := p.record
	if p.Kind == Broken {
		text, _, _ = bytes.Cut(text, []byte("\n"))
	}
	cells, _, _ := t.separator.row(room[:0], text)
	if len(cells) < 2 {
		return false
	}
	cells = t.withoutSurplus(cells)
	for i, c := range cells {
		if t.numbers[i] != notNumbers {
			cells[i] = t.plainNumber(i, c, p.Line)
		}
	}
	t.writeMeanings(o, cells)
	for i, c := range cells {
		o.cell(t.keys[i], c.value())
	}
	return true
}

// withoutSurplus gives the cells that no column has to the message, whose separators were not quoted, or else to the last.
func (t *Table) withoutSurplus(cells []cell) []cell {
	cells = withoutEmptyEnd(cells, len(t.Columns))
	surplus := len(cells) - len(t.Columns)
	if surplus <= 0 {
		return cells
	}
	taker := t.message
	if taker == noColumn {
		taker = len(t.Columns) - 1
	}
	joined := slices.Clone(cells[taker].value())
	for _, c := range cells[taker+1 : taker+1+surplus] {
		joined = append(append(joined, byte(t.separator)), c.value()...)
	}
	return slices.Replace(cells, taker, taker+1+surplus, cell{text: joined})
}

// plainNumber respells a cell that is a number, and notes the first whose marks had to be assumed.
func (t *Table) plainNumber(column int, c cell, line int) cell {
	plain, assumed := t.numbers[column].plain(c.text)
	if assumed {
		t.doubting.Lock()
		defer t.doubting.Unlock()
		if t.doubt.Code == "" || line < t.doubt.Line {
			t.doubt = note.Note{Code: note.AssumedNumber, Line: line, Detail: string(c.text), Read: string(plain)}
		}
	}
	return cell{text: plain, quoted: c.quoted}
}
