package report

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"strings"
	"text/tabwriter"
	"unicode/utf8"

	"nightjar/internal/logs/quote"
	"nightjar/internal/logs/sqlbox"
)

var oneLine = strings.NewReplacer("\n", `\n`, "\t", " ")

func cellText(v sqlbox.Value) string {
	if v.Kind == sqlbox.Null {
		return "NULL"
	}
	return oneLine.Replace(v.String())
}

// ResultLines returns a query's heading and its first rows, a line each, in at most limit bytes.
// Cells are cut to leave room for one row at least.
func ResultLines(r sqlbox.Result, limit int) (heading string, rows []string) {
	width := min(max(limit/2/len(r.Columns), 40), 1000)
	line := func(cells []string) string {
		for i, cell := range cells {
			cells[i] = quote.Cut(cell, width)
		}
		return quote.Cut(strings.Join(cells, " | "), limit*2/3)
	}
	heading = quote.Cut(line(headings(r)), limit/4)
	limit -= len(heading)
	for _, row := range r.Rows {
		text := line(cellTexts(row))
		if limit -= len(text) + len("; "); limit < 0 {
			break
		}
		rows = append(rows, text)
	}
	return heading, rows
}

func headings(r sqlbox.Result) (names []string) {
	for _, name := range r.Columns {
		names = append(names, quote.Printable(strings.Join(strings.Fields(name), " ")))
	}
	return names
}

func cellTexts(row []sqlbox.Value) (cells []string) {
	for _, v := range row {
		cells = append(cells, cellText(v))
	}
	return cells
}

// ResultTable returns a query's result in aligned columns, for a terminal.
func ResultTable(r sqlbox.Result) []byte {
	var out bytes.Buffer
	w := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	write := func(cells []string) { _, _ = w.Write([]byte(strings.Join(cells, "\t") + "\n")) } // A buffer takes all.
	write(headings(r))
	for _, row := range r.Rows {
		write(cellTexts(row))
	}
	_ = w.Flush()
	return out.Bytes()
}

// ResultJSON returns a query's result as an array of objects, whose keys are in the order of the columns.
func ResultJSON(r sqlbox.Result) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	writeText := func(text string) {
		_ = encoder.Encode(text) // A text always encodes.
		out.Truncate(out.Len() - len("\n"))
	}
	keys := distinctKeys(r.Columns)
	out.WriteString("[")
	for n, row := range r.Rows {
		if n > 0 {
			out.WriteString(",\n")
		}
		out.WriteString("{")
		for i, v := range row {
			if i > 0 {
				out.WriteString(",")
			}
			writeText(keys[i])
			out.WriteString(":")
			if _, isNumber := v.Number(); isNumber {
				out.WriteString(v.String())
			} else if v.Kind == sqlbox.Null {
				out.WriteString("null")
			} else {
				writeText(v.String())
			}
		}
		out.WriteString("}")
	}
	out.WriteString("]\n")
	return out.Bytes()
}

// distinctKeys keeps both of two columns of one name, as a join may have.
func distinctKeys(columns []string) (keys []string) {
	taken := map[string]bool{}
	for _, key := range columns {
		for taken[key] {
			key += "_"
		}
		keys, taken[key] = append(keys, key), true
	}
	return keys
}

// ResultCSV returns a query's result for a spreadsheet: marked as UTF-8, and with no text that would run as a formula.
func ResultCSV(r sqlbox.Result) []byte {
	out := bytes.NewBufferString("\ufeff")
	records := [][]string{nil}
	for _, name := range headings(r) {
		records[0] = append(records[0], inertText(name))
	}
	for _, row := range r.Rows {
		cells := make([]string, len(row))
		for i, v := range row {
			cells[i] = v.String()
			if v.Kind == sqlbox.String {
				cells[i] = inertText(v.Text)
			}
		}
		records = append(records, cells)
	}
	_ = csv.NewWriter(out).WriteAll(records) // A buffer takes all.
	return out.Bytes()
}

func inertText(text string) string {
	if first, _ := utf8.DecodeRuneInString(strings.TrimSpace(text)); strings.ContainsRune("=+-@＝＋－＠", first) {
		return "'" + text
	}
	return text
}
