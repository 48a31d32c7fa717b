package format

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"encoding/json"
	"io"
	"slices"
	"strings"

	"nightjar/internal/logs/unpack"
)

// table frames the rows of a CSV or TSV file.
type table struct {
	columns    []string
	separator  rune
	headerLine int

	inQuote bool
	pending []byte
	buffer  *bufio.Reader // spares each row a new one
}

func (*table) Name() string { return "CSV" }

// tableIn returns nil unless one of the first lines names the columns of a log.
func tableIn(head []byte) *table {
	const maxHeaderLine = 10
	number := 0
	for text := range bytes.Lines(head) {
		number++
		if number > maxHeaderLine {
			break
		}
		for _, separator := range ",;\t" {
			columns, err := cells(bytes.NewReader(bytes.TrimSpace(text)), separator)
			for i, name := range columns {
				columns[i] = strings.TrimSpace(name)
			}
			if err == nil && namesLogColumns(columns) {
				return &table{columns: columns, separator: separator, headerLine: number, buffer: bufio.NewReader(nil)}
			}
		}
	}
	return nil
}

func namesLogColumns(columns []string) bool {
	var has [slots]bool
	for _, name := range columns {
		slot, _ := slotOf([]byte(name))
		has[slot] = true
	}
	hasLevel := has[levelSlot] && !slices.Contains(columns, "status") // Orders and tickets have a status too.
	return has[timeSlot] && (has[messageSlot] || hasLevel || has[pathSlot])
}

func cells(row io.Reader, separator rune) ([]string, error) {
	r := csv.NewReader(row)
	r.Comma, r.LazyQuotes = separator, true
	return r.Read()
}

func (t *table) Add(text []byte, number int) ([]byte, bool) {
	isEmpty := !t.inQuote && len(bytes.Trim(text, ",;\t ")) == 0
	switch {
	case number < t.headerLine:
		return text, false
	case number == t.headerLine, isEmpty:
		return nil, false
	}
	t.followQuotes(text)
	t.pending = append(t.pending, text...)
	t.pending = append(t.pending, '\n')
	if t.inQuote && len(t.pending) < unpack.MaxLine {
		return nil, true
	}
	row := t.pending
	t.pending, t.inQuote = nil, false
	t.buffer.Reset(bytes.NewReader(row))
	values, err := cells(t.buffer, t.separator)
	switch {
	case err != nil || len(values) < 2:
		return bytes.TrimSpace(row), false
	case slices.Equal(values, t.columns): // Files were joined.
		return nil, false
	}
	return t.asJSON(values), false
}

// followQuotes finds whether a line ends within a quoted cell. Only a quote at the start of a cell opens it.
func (t *table) followQuotes(text []byte) {
	atCellStart := !t.inQuote
	for i := 0; i < len(text); i++ {
		c := text[i]
		if isDoubled := c == '"' && t.inQuote && i+1 < len(text) && text[i+1] == '"'; isDoubled {
			i++
		} else if c == '"' {
			t.inQuote = atCellStart
		}
		atCellStart = !t.inQuote && rune(c) == t.separator
	}
}

// asJSON writes a row as a record. Surplus cells belong to the last column,
// and a time of day is joined to the date before it.
func (t *table) asJSON(values []string) []byte {
	if last, separator := len(t.columns)-1, string(t.separator); len(values) > last+1 {
		values[last] = strings.TrimRight(strings.Join(values[last:], separator), separator)
		values = values[:last+1]
	}
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	write := func(before byte, text string) {
		out.WriteByte(before)
		_ = encoder.Encode(text)    // A string always encodes.
		out.Truncate(out.Len() - 1) // its newline
	}
	beforeKey := byte('{')
	for i, value := range values {
		if i > 0 && strings.EqualFold(t.columns[i], "time") && strings.EqualFold(t.columns[i-1], "date") {
			value = values[i-1] + " " + value
		}
		write(beforeKey, t.columns[i])
		write(':', strings.TrimLeft(value, " "))
		beforeKey = ','
	}
	return append(out.Bytes(), '}')
}
