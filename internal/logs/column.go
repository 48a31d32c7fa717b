package logs

import (
	"bufio"
	"bytes"
	"regexp"
	"slices"
	"strings"
)

// tableHeading matches a first line of column names. Its group is their separator.
var tableHeading = regexp.MustCompile(`^"?[\w@][\w.-]*(?: \w+)?"?(?:([,;\t])"?[\w@][\w.-]*(?: [\w()]+)*"?)+[\r\n]`)

// columns masks the cells of a table that only their column's name marks as secrets.
// It must be done as the file is read, since no later step sees a row with its heading.
func (m masker) columns(text *bufio.Reader) *bufio.Reader {
	head, _ := text.Peek(sniffSize) // The next read meets the error again.
	heading := tableHeading.FindSubmatch(head)
	if m == nil || heading == nil {
		return text
	}
	separator := heading[1][0]
	names := strings.Split(strings.ReplaceAll(strings.TrimSpace(string(heading[0])), `"`, ""), string(separator))
	for i, name := range names {
		if probe := []byte("a=0123456789abcdef"); bytes.Equal(m.cell(name, probe), probe) {
			names[i] = ""
		}
	}
	if slices.Max(names) == "" {
		return text
	}
	var cell []byte
	column, inQuote, mayOpen := len(names), false, true // The heading is in no column.
	return bufio.NewReaderSize(rewritten(text, func(out *bytes.Buffer, in []byte, last bool) {
		flush := func() {
			if len(cell) > 0 {
				out.Write(m.cell(names[column], cell))
				cell = cell[:0]
			}
		}
		for _, c := range in {
			ending, parting := c == '\n' || c == '\r', c == separator && !inQuote
			turns := c == '"' && (inQuote || mayOpen) // A quote in the middle of a bare cell is text.
			if inQuote, mayOpen = inQuote != turns, ending || parting || turns; ending || parting || len(cell) == maxLine {
				flush()
			}
			if !ending && !parting && column < len(names) && names[column] != "" {
				cell = append(cell, c)
				continue
			}
			if out.WriteByte(c); parting {
				column++
			} else if ending && !inQuote {
				column = 0
			}
		}
		if last {
			flush()
		}
	}), sampleSize)
}

// cell masks a cell as the value of a key, and keeps the quotes around it.
func (m masker) cell(key string, cell []byte) []byte {
	value := bytes.Trim(cell, `" `)
	pair := slices.Concat([]byte(key+`="`), bytes.ReplaceAll(value, []byte(`"`), []byte("'")))
	masked := m(pair)
	if bytes.Equal(masked, pair) {
		return cell
	}
	return bytes.Replace(cell, value, bytes.TrimPrefix(masked, []byte(key+`="`)), 1)
}
