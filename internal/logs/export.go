package logs

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"encoding/json"
	"io"
	"regexp"
	"slices"
	"strings"

	"nightjar/internal/logs/stamp"
)

// export is the framing of a file whose records are not one to a line: the
// JSON arrays, indented JSON and CSV that log consoles save.
type export struct {
	// columns, separator and headerLine describe CSV.
	columns    []string
	separator  rune
	headerLine int
	// depth is how many JSON brackets are open around a record.
	depth    int
	unfolded bool

	nesting nesting
	inQuote bool
	pending []byte
	buffer  *bufio.Reader // spares each row a new one
}

// exportOf returns the framing that the head of a file shows, or nil for a file of lines.
func exportOf(head []byte) *export {
	if e := jsonExport(head); e != nil {
		return e
	}
	number := 0
	for text := range bytes.Lines(head) {
		if number++; number > 10 {
			break
		}
		for _, separator := range ",;\t" {
			columns, err := csvRow(bytes.NewReader(bytes.TrimSpace(text)), separator)
			var has [slots]bool
			for i, name := range columns {
				columns[i] = strings.TrimSpace(name)
				slot, _ := slotOf([]byte(columns[i]))
				has[slot] = true
			}
			if err == nil && has[timeSlot] && (has[messageSlot] || has[levelSlot] && !slices.Contains(columns, "status") || has[pathSlot]) {
				return &export{columns: columns, separator: separator, headerLine: number, buffer: bufio.NewReader(nil)}
			}
		}
	}
	return nil
}

func csvRow(text io.Reader, separator rune) ([]string, error) {
	r := csv.NewReader(text)
	r.Comma, r.LazyQuotes = separator, true
	return r.Read()
}

// banner is a few lines of text above an array.
var banner = regexp.MustCompile(`^([^\[{\d\n][^\n]*\n+){0,3}`)

// opening starts an array of objects, or an object.
var opening = regexp.MustCompile(`^[\s,]*(\[\s*$|\[?\s*\{)`)

// jsonExport looks for the outermost object that is a log record, either in
// an array or spread over lines.
func jsonExport(head []byte) *export {
	if head = bytes.TrimSpace(head); hasPrefix(head[len(banner.Find(head)):], "[") {
		head = head[len(banner.Find(head)):]
	}
	first, _, _ := bytes.Cut(head, []byte("\n"))
	if len(head) < 2 || head[0] != '[' && head[0] != '{' {
		return nil
	}
	var n nesting
	for _, c := range first {
		n.step(c)
	}
	if several := len(first) < len(head); several && n.depth == 0 && head[0] == '{' || several && n.inString {
		return nil // JSON Lines.
	}
	n = nesting{}
	for i, previous, tries := 0, byte(0), 0; i < len(head) && tries < 4; i++ {
		c := head[i]
		if c == '{' && !n.inString && (previous == '[' || i == 0) {
			tries++
			if isRecord(head[i:]) {
				if i == 0 && n.depth == 0 && len(bytes.TrimSpace(first)) > 1 {
					return nil // One line of JSON Lines, whole or not.
				}
				return &export{depth: n.depth}
			}
		}
		if n.step(c); c > ' ' {
			previous = c
		}
		if i > 0 && n.depth == 0 {
			break
		}
	}
	return nil
}

// isRecord reports whether the object that starts text has a time, and a message or a level.
func isRecord(text []byte) bool {
	r := record{times: new(stamp.Reader)}
	r.object(text, 0)
	return r.values[timeSlot] != nil && (r.values[messageSlot] != nil || r.level != Unknown || r.values[pathSlot] != nil)
}

// nesting follows the brackets of JSON.
type nesting struct {
	depth             int
	inString, escaped bool
}

func (n *nesting) step(c byte) {
	switch {
	case n.escaped:
		n.escaped = false
	case c == '"' || c == '\n':
		n.inString = !n.inString && c == '"'
	case n.inString:
		n.escaped = c == '\\'
	case c == '{' || c == '[':
		n.depth++
	case c == '}' || c == ']':
		n.depth--
	}
}

// unfold starts a new line at each record that shares its line with the one before.
func (e *export) unfold(r io.Reader) io.Reader {
	var n nesting
	shared := false
	return rewritten(r, func(out *bytes.Buffer, in []byte, _ bool) {
		for _, c := range in {
			if c == '{' && !n.inString && n.depth == e.depth && shared {
				out.WriteByte('\n')
				e.unfolded = true
			}
			shared = c != '\n' && (shared || n.depth > e.depth)
			n.step(c)
			out.WriteByte(c)
		}
	})
}

// rewritten yields what rewrite makes of each part of r.
func rewritten(r io.Reader, rewrite func(out *bytes.Buffer, in []byte, last bool)) io.Reader {
	var out bytes.Buffer
	var err error
	return readerFunc(func(p []byte) (int, error) {
		for out.Len() == 0 && err == nil {
			var read int
			read, err = r.Read(p)
			rewrite(&out, p[:read], err != nil)
		}
		if out.Len() == 0 {
			return 0, err
		}
		return out.Read(p)
	})
}

// add takes the next line. It returns the record that the line ends, as JSON,
// or else says whether a record is open. Lines that only frame records give neither.
func (e *export) add(text []byte, number int) (record []byte, open bool) {
	if e.columns != nil {
		return e.addRow(text, number)
	}
	if e.nesting.depth == 0 && !opening.Match(text) {
		return text, false
	}
	for _, c := range text {
		inside := e.nesting.depth > e.depth
		if e.nesting.step(c); inside || e.nesting.depth > e.depth {
			e.pending = append(e.pending, c)
		}
	}
	e.nesting.step('\n')
	return e.take(e.nesting.depth > e.depth)
}

func (e *export) take(open bool) ([]byte, bool) {
	if open && len(e.pending) < maxLine {
		return nil, true
	}
	record := e.pending
	e.pending, e.inQuote, e.nesting.depth = nil, false, min(e.nesting.depth, e.depth)
	return record, false
}

func (e *export) addRow(text []byte, number int) ([]byte, bool) {
	switch {
	case number < e.headerLine:
		return text, false
	case number == e.headerLine, !e.inQuote && len(bytes.Trim(text, ",;\t ")) == 0:
		return nil, false
	}
	start := !e.inQuote // Only a quote at the start of a cell opens it.
	for i := 0; i < len(text); i++ {
		c := text[i]
		if c == '"' && e.inQuote && i+1 < len(text) && text[i+1] == '"' {
			i++
		} else if c == '"' {
			e.inQuote = start
		}
		start = !e.inQuote && rune(c) == e.separator
	}
	e.pending = append(append(e.pending, text...), '\n')
	row, open := e.take(e.inQuote)
	e.buffer.Reset(bytes.NewReader(row))
	cells, err := csvRow(e.buffer, e.separator)
	if open || err != nil || len(cells) < 2 {
		return bytes.TrimSpace(row), open
	}
	if slices.Equal(cells, e.columns) {
		return nil, false
	}
	return e.asJSON(cells), false
}

// asJSON writes a row as a record. Surplus cells belong to the last column,
// and a time of day is joined to the date before it.
func (e *export) asJSON(cells []string) []byte {
	if last := len(e.columns) - 1; len(cells) > last+1 {
		cells = append(cells[:last], strings.TrimRight(strings.Join(cells[last:], string(e.separator)), string(e.separator)))
	}
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	write := func(before byte, text string) {
		out.WriteByte(before)
		_ = encoder.Encode(text) // A string always encodes.
		out.Truncate(out.Len() - 1)
	}
	for i, cell := range cells {
		if i > 0 && strings.EqualFold(e.columns[i], "time") && strings.EqualFold(e.columns[i-1], "date") {
			cell = cells[i-1] + " " + cell
		}
		write("{,"[min(i, 1)], e.columns[i])
		write(':', strings.TrimLeft(cell, " "))
	}
	return append(out.Bytes(), '}')
}
