package export

import (
	"bytes"

	"nightjar/internal/logs/ascii"
)

// separator parts the cells of a row.
type separator byte

// cell is one as it was written, without any quotes around it.
type cell struct {
	text   []byte
	quoted bool
}

// value is the cell's text with its doubled quotes made single.
func (c cell) value() []byte {
	if c.quoted && bytes.IndexByte(c.text, '"') >= 0 {
		return bytes.ReplaceAll(c.text, []byte(`""`), []byte(`"`))
	}
	return c.text
}

// row appends the cells of the row that starts text, and measures it up to its newline.
// If a quote is not closed, the last cell is the rest of its line.
func (s separator) row(cells []cell, text []byte) (_ []cell, end int, how ending) {
	for {
		c, length, how := s.cell(text[end:])
		cells = append(cells, c)
		if len(cells) > 2*maxColumns {
			return cells, end, malformed
		}
		end += length
		if how != whole || end == len(text) || text[end] == '\n' {
			return cells, end, how
		}
		end++
	}
}

// cell measures the cell that starts text, up to its separator or newline.
func (s separator) cell(text []byte) (_ cell, end int, _ ending) {
	start := skipBlanks(text, 0)
	if start == len(text) || text[start] != '"' {
		return s.bareCell(text, start)
	}
	how, hasLoneQuote := unended, false
	for at := start + 1; ; at++ {
		next := bytes.IndexByte(text[at:], '"')
		if next < 0 {
			break
		}
		if hasLoneQuote && s.endsCell(text[at:at+next]) {
			break
		}
		at += next
		if ascii.HasPrefix(text[at+1:], `"`) {
			at++
			continue
		}
		if end = skipBlanks(text, at+1); end == len(text) || text[end] == byte(s) || text[end] == '\n' {
			return cell{text[start+1 : at], true}, end, whole
		}
		if !hasLoneQuote && bytes.IndexByte(text[:at], '\n') >= 0 {
			how = malformed // The quote opens a cell of a later row.
			break
		}
		hasLoneQuote = true
	}
	if hasLoneQuote { // The cell only starts with a quotation: "orders" is missing
		return s.bareCell(text, start)
	}
	line, _, _ := bytes.Cut(text, []byte("\n"))
	return cell{trimEnd(line[start+1:]), true}, len(line), how
}

// endsCell reports whether the quote after some text is on a later line, or opens a cell of its own.
func (s separator) endsCell(text []byte) bool {
	return bytes.IndexByte(text, '\n') >= 0 || bytes.HasSuffix(bytes.TrimRight(text, " \r"), []byte{byte(s)})
}

func (s separator) bareCell(text []byte, start int) (cell, int, ending) {
	end := len(text)
	for i, c := range text[start:] {
		if c == byte(s) || c == '\n' {
			end = start + i
			break
		}
	}
	return cell{text: trimEnd(text[start:end])}, end, whole
}

func skipBlanks(text []byte, at int) int {
	for at < len(text) && (text[at] == ' ' || text[at] == '\r') {
		at++
	}
	return at
}

// withoutEmptyEnd drops the empty cells that spreadsheets add after the first keep.
func withoutEmptyEnd(cells []cell, keep int) []cell {
	for len(cells) > keep && len(cells[len(cells)-1].text) == 0 {
		cells = cells[:len(cells)-1]
	}
	return cells
}
