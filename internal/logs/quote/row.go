package quote

import (
	"bytes"
	"slices"

	"nightjar/internal/logs/ascii"
)

var separators = [][]byte{[]byte(","), []byte(";"), []byte("\t"), []byte("|"), []byte("，"), []byte("│")}

// row is a line, split at one of the separators.
type row struct {
	line, separator []byte
	cells           []cell
}

// cell is a place in a line.
type cell struct{ start, end int }

func rowOf(line, separator []byte) row {
	cells, _ := split(line, separator, false)
	return row{line, separator, cells}
}

// text returns what a cell says, without quotes or emphasis, or the colon of a form's "| Password: |".
func (r row) text(i int) []byte {
	if i >= len(r.cells) {
		return nil
	}
	text := bytes.Trim(r.line[r.cells[i].start:r.cells[i].end], " \t\"'`*\ufeff")
	if isDrawn(r.line, r.separator) {
		return bytes.TrimRight(text, ":：")
	}
	return text
}

// isDrawn is true of "| user | password |".
func isDrawn(line, separator []byte) bool {
	if string(separator) != "|" {
		return false
	}
	line = bytes.TrimSpace(line)
	return bytes.HasPrefix(line, separator) && bytes.HasSuffix(line, separator)
}

// filled returns the indexes of the cells that are not empty.
func (r row) filled() (indexes []int) {
	for i := range r.cells {
		if len(r.text(i)) > 0 {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// isSpaced reports whether its commas are written as those of a sentence are.
func (r row) isSpaced() bool {
	return string(r.separator) == "，" || string(r.separator) == "," && ascii.Contains(r.line, ", ")
}

// isLike reports whether both have the same cells filled, as two rows of one table do.
func (r row) isLike(other row) bool {
	return len(r.cells) == len(other.cells) && slices.Equal(r.filled(), other.filled())
}

// secretsOf returns those of a cell, under a name.
func (c cell) secretsOf(mask Masker, line []byte, name string) []Secret {
	value := bytes.TrimLeft(line[c.start:c.end], "\" \t")
	return appendAt(nil, c.end-len(value), mask.FieldSecrets(name, bytes.TrimRight(value, `" `)))
}

// split returns a line's cells, and whether it ends within quotes. Only a quote at the start of a cell opens one.
func split(line, separator []byte, inQuote bool) (cells []cell, open bool) {
	start, mayOpen := 0, !inQuote
	for i, c := range line {
		switch {
		case c == '"' && (inQuote || mayOpen):
			inQuote = !inQuote
			mayOpen = true // A doubled quote opens again.
		case !inQuote && c == separator[0] && bytes.HasPrefix(line[i:], separator):
			cells = append(cells, cell{start, i})
			start, mayOpen = i+len(separator), true
		case c != ' ' && i >= start:
			mayOpen = false
		}
	}
	return append(cells, cell{start, len(line)}), inQuote
}
