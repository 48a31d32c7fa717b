package export

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"nightjar/internal/logs/ascii"
	"nightjar/internal/logs/format"
)

const (
	maxTitleLines = 20
	maxSampleRows = 1000
	maxColumns    = 16_384 // as in Excel
)

// statedSeparator is the first line with which a file tells Excel its separator.
var statedSeparator = regexp.MustCompile(`^"?sep=([^"\r\n])"?\r?\n`)

// tableIn returns the table that head starts, if one of its first lines names columns.
func tableIn(head []byte) *Export {
	separators := []byte(",;\t|")
	if stated := statedSeparator.FindSubmatch(head); stated != nil {
		separators = stated[1][:1]
	}
	table := headedTable(head, separators)
	if table == nil {
		return nil
	}
	return &Export{Name: "CSV", Table: table, framing: table, window: window{wholeLines: true}}
}

// headedTable prefers the header of a log, and then the widest: a title may have separators too.
func headedTable(head []byte, separators []byte) (best *Table) {
	at, number := 0, 0
	for line := range bytes.Lines(head) {
		number++
		if number > maxTitleLines || !mayBeTitle(line) {
			break
		}
		for _, s := range separators {
			t := tableUnder(head, at, separator(s))
			if t != nil && t.IsLog {
				return t
			}
			if t != nil && (best == nil || len(t.Columns) > len(best.Columns)) {
				best = t
			}
		}
		at += len(line)
	}
	return best
}

// mayBeTitle is false for a line of a log or a trace, and for the directives with which some formats name their own columns.
func mayBeTitle(line []byte) bool {
	if ascii.HasPrefix(line, "#separator", "#fields", "#Fields:", `{"`) {
		return false
	}
	var p format.Parser
	var l format.Line
	p.Use(format.Layout{})
	p.Parse(trimEnd(line), &l)
	return l.Role < format.Frame && (!l.Dated || l.Level == format.Unknown)
}

// tableUnder returns nil unless the row at a place is a header.
func tableUnder(head []byte, at int, s separator) *Table {
	cells, length, how := s.row(nil, head[at:])
	cells = withoutEmptyEnd(cells, 0)
	if how != whole || len(cells) < 2 || len(cells) > maxColumns {
		return nil
	}
	header := make([]string, len(cells))
	for i, c := range cells {
		header[i] = string(c.text)
	}
	if !areNames(header) {
		return nil
	}
	above := min(at+length+1, len(head))
	rows, misfits := sampleRows(head[above:], s, len(header))
	rows = slices.DeleteFunc(rows, func(row []cell) bool { return repeats(row, header) })
	t := newTable(header, s, rows)
	t.above = above
	rowsFit := len(rows) > 0 && misfits <= 1+len(rows)/5 && misfits < len(rows)
	isSpaced := bytes.Contains(head[at:above], []byte{byte(s), ' '})
	if t.namesLog || rowsFit && s != '|' && standsOut(header, rows, isSpaced) {
		return t
	}
	return nil
}

// areNames reports whether most cells of a row could be the names of columns, and none is a time or a sentence.
func areNames(cells []string) bool {
	const maxName, maxWords = 100, 12
	named := 0
	for _, name := range cells {
		if len(name) > maxName || strings.Count(name, " ") >= maxWords || isTime([]byte(name)) {
			return false
		}
		if strings.ContainsFunc(name, unicode.IsLetter) {
			named++
		}
	}
	return named > 1 && named*2 >= len(cells) || strings.ContainsFunc(cells[0], unicode.IsLetter)
}

// standsOut tells a header from the first of some lines that merely have as many commas.
func standsOut(header []string, rows [][]cell, isSpaced bool) bool {
	headsValues := false
	for i, name := range header {
		first, _, _ := strings.Cut(name, " ")
		recurs := name != "" && slices.ContainsFunc(rows, func(row []cell) bool { return string(row[i].text) == name })
		startsLogLine := i == 0 && ascii.IsCapitals([]byte(strings.Trim(first, "[]:"))) && isLevel([]byte(strings.Trim(first, "[]:")))
		if recurs || startsLogLine || strings.ContainsAny(name, "={}") || isNumber([]byte(name)) && !isYear(name) {
			return false
		}
		headsValues = headsValues || most(rows, i, isNumber) || most(rows, i, isTime)
	}
	isTerse := !isSpaced && !slices.ContainsFunc(header, func(name string) bool { return strings.Count(name, " ") > 2 })
	return headsValues || isTerse
}

func isYear(name string) bool {
	return len(name) == 4 && (strings.HasPrefix(name, "19") || strings.HasPrefix(name, "20"))
}

// sampleRows returns the first rows that have a width, and counts those that do not.
func sampleRows(text []byte, s separator, width int) (rows [][]cell, misfits int) {
	for len(text) > 0 && len(rows)+misfits < maxSampleRows {
		cells, end, how := s.row(nil, text)
		text = text[min(end+1, len(text)):]
		switch cells = withoutEmptyEnd(cells, width); {
		case len(withoutEmptyEnd(cells, 0)) == 0:
		case how == whole && len(cells) == width:
			rows = append(rows, cells)
		default:
			misfits++
		}
	}
	return rows, misfits
}

// most reports whether nine in ten of a column's values are of a kind, and it has some.
func most(rows [][]cell, column int, is func([]byte) bool) bool {
	values, others := 0, 0
	for _, row := range rows {
		if text := row[column].text; !isMissing(text) {
			values++
			if !is(text) {
				others++
			}
		}
	}
	return values > 0 && others*10 <= values
}

func isMissing(text []byte) bool {
	switch string(text) {
	case "", "-", "NA", "N/A", "n/a", "#N/A", "NaN", "null", "NULL", "None":
		return true
	}
	return false
}

// repeats reports whether a row is the header again, as where files were joined.
func repeats(row []cell, header []string) bool {
	return slices.EqualFunc(row, header, func(c cell, name string) bool { return string(c.text) == name })
}
