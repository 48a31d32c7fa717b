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
	at, number, titles := 0, 0, 0
	for line := range bytes.Lines(head) {
		number++
		if number > maxTitleLines || ascii.HasPrefix(line, "#separator", "#fields", "#Fields:", `{"`) {
			break // Those formats name their own columns.
		}
		for _, s := range separators {
			t := tableUnder(head, at, separator(s))
			if t != nil && (best == nil || t.IsLog || len(t.Columns) > len(best.Columns)) {
				best, t.titles = t, titles
			}
			if t != nil && t.IsLog {
				return t
			}
		}
		if !mayBeTitle(line) {
			break
		}
		if bytes.ContainsFunc(line, unicode.IsLetter) && !statedSeparator.Match(line) && !IsFence(line) {
			titles++
		}
		at += len(line)
	}
	return best
}

// mayBeTitle is false for a line of a log or a trace.
func mayBeTitle(line []byte) bool {
	var p format.Parser
	var l format.Line
	p.Use(format.Layout{})
	p.Parse(trimEnd(line), &l)
	return l.Role < format.Frame && l.Level == format.Unknown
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
	if isIndented := len(header) == 2 && header[0] == ""; isIndented && s == '\t' || !areNames(header) {
		return nil
	}
	if isEventViewers(header) {
		header = append(header, "Message")
	}
	above := min(at+length+1, len(head))
	rows, misfits := sampleRows(head[above:], s, len(header))
	rows = slices.DeleteFunc(rows, func(row []cell) bool { return repeats(row, header) || isTotal(row) })
	units := make([]cell, len(header))
	if next, length, _ := s.row(nil, head[above:]); len(rows) > 1 && len(next) >= len(header) && areUnits(next[:len(header)], rows[1:]) {
		units, rows, above = next, rows[1:], min(above+length+1, len(head))
	}
	t := newTable(header, units, s, rows)
	t.above = above
	rowsFit := len(rows) > 0 && misfits <= 1+len(rows)/5 && misfits < len(rows)
	isSpaced := bytes.Contains(head[at:at+length], []byte{byte(s), ' '})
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
		isPhrase := strings.ContainsAny(name, "={}<>") || strings.HasSuffix(name, ":") || strings.HasSuffix(name, ".") && strings.Count(name, " ") > 1
		if recurs || startsLogLine || isPhrase || isNumber([]byte(name)) && !isYear(name) {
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

// areUnits reports whether a row has only words such as "ms", over columns of numbers.
func areUnits(row []cell, below [][]cell) (hasUnit bool) {
	for i, c := range row {
		if isMissing(c.text) {
			continue
		}
		if bytes.ContainsAny(c.text, "0123456789") || !most(below, i, isNumber) {
			return false
		}
		hasUnit = true
	}
	return hasUnit
}

var totalLabel = regexp.MustCompile(`(?i)^(?:(?:grand )?totals?|sum|summe|gesamt|итого|合计|总计|合計)[:：]?$`)

// isTotal reports whether a row starts with the label of a sum.
func isTotal(row []cell) bool {
	const longestLabel = len("Grand total:")
	for _, c := range row {
		if len(c.text) > 0 {
			return len(c.text) <= longestLabel && !ascii.IsDigit(c.text[0]) && totalLabel.Match(c.text)
		}
	}
	return false
}

// isEventViewers recognises the header that Windows' Event Viewer saves, which leaves out the message's column.
func isEventViewers(header []string) bool {
	rest := header[1:] // The first is the level, or the Security log's keywords.
	return slices.Equal(rest, []string{"Date and Time", "Source", "Event ID", "Task Category"}) ||
		slices.Equal(rest, []string{"日期和时间", "来源", "事件 ID", "任务类别"})
}
