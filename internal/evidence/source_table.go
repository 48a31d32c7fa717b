package evidence

import (
	"maps"
	"slices"
	"strconv"
	"strings"
)

// maxColumns is how many of a table's are added up.
const maxColumns = 12

// table is that of a result. It has no titles if there is none.
type table struct {
	call   row
	titles []title
	lines  []resultLine
	// isCut is true if it has as many rows as its statement allows.
	isCut bool
}

// title heads a column.
type title struct {
	name string
	// meaning also has the expression that the name stands for, in lower case.
	meaning string
	label   words
	column  int
}

// aliased matches an expression of SQL and the name that it is given.
var aliased = lazyRegexp(`(?i)(\w+\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)(?: filter ?\([^()]*\))?) +(?:as +)?(\w+)`)

var rowLimit = lazyRegexp(`(?i)limit (\d+)`)

func newTable(r result, call row, earlierColumns int) table {
	t := table{call: call, lines: slices.DeleteFunc(slices.Clone(r.lines), func(line resultLine) bool { return line.cells == nil })}
	if len(t.lines) == 0 {
		return t
	}
	expressions := map[string]string{}
	for _, match := range aliased().FindAllStringSubmatch(r.asked, -1) {
		expressions[match[2]] = match[1]
	}
	for i, name := range t.lines[0].cells {
		meaning := name + " " + expressions[name]
		t.titles = append(t.titles, title{name, strings.ToLower(meaning), wordsOf(meaning), earlierColumns + i + 1})
	}
	t.lines = slices.DeleteFunc(t.lines[1:], func(line resultLine) bool { return len(line.cells) != len(t.titles) })
	isItsLength := func(match []string) bool { return match[1] == strconv.Itoa(len(t.lines)) }
	t.isCut = slices.ContainsFunc(rowLimit().FindAllStringSubmatch(r.asked, -1), isItsLength)
	return t
}

func (t title) has(function string) bool { return strings.Contains(t.meaning, function) }

// ofHour matches the meaning of a column that has the hour of a time.
var ofHour = lazyRegexp(`^(?:hour|hr|h)\b|'%h'|substr\(\w+, ?12, ?2\)`)

func (t title) isHour() bool { return ofHour().MatchString(t.meaning) && !t.isCounted() }

func (t title) isCounted() bool {
	return t.name == "events" || t.name == "errors" || t.has("count(") || t.has("sum(")
}

// asRowCount makes a tool's "7 rows" the number of different values in the first column, unless there were more.
func (t table) asRowCount(one source) source {
	if t.isCut {
		one.role = mentioned
	} else if len(t.titles) > 0 {
		one.label, one.countsDistinct = t.titles[0].label, true
	}
	return one
}

func (t table) numbersIn(column int) (values []float64) {
	for _, line := range t.lines {
		if value, err := strconv.ParseFloat(line.cells[column], 64); err == nil {
			values = append(values, value)
		}
	}
	return values
}

// sumsByCell adds up a column's numbers by each cell before them in their rows.
func (t table) sumsByCell(column int) map[string]float64 {
	sums := map[string]float64{}
	for _, line := range t.lines {
		if value, err := strconv.ParseFloat(line.cells[column], 64); err == nil {
			for _, text := range line.cells[:column] {
				sums[text] += value
			}
		}
	}
	return sums
}

func (s *sources) addTable(t table) {
	largest := make([]float64, len(t.titles))
	for column := range t.titles {
		largest[column] = slices.Max(append(t.numbersIn(column), 0))
	}
	for i, line := range t.lines {
		s.addCells(t, line, largest, i == 0)
	}
	for column, title := range t.titles[:min(len(t.titles), maxColumns)] {
		if title.name != "line" && len(t.lines) > 1 {
			s.addGroups(t, column)
			s.addSums(t, column)
		}
	}
}

func (s *sources) addCells(t table, line resultLine, largest []float64, isFirst bool) {
	const mostCombined = 3
	r, fileLine := s.addTableRow(t, line)
	var counts []float64
	for column, text := range line.cells {
		title := t.titles[column]
		one := source{
			row: r, role: cell, label: title.label, column: title.column, line: fileLine,
			opens: title.has("min("), closes: title.has("max("), countsDistinct: title.has("distinct"),
		}
		value, err := strconv.ParseFloat(text, 64)
		if err != nil {
			one.isTop = isFirst && !r.isAlone
			s.addWithin(one, text)
			continue
		} else if title.name == "line" {
			continue
		}
		one.isTop = value == largest[column] && !r.isAlone
		if title.isCounted() {
			one.role, counts = counted, append(counts, value)
		}
		if title.isHour() {
			s.hours[value], s.hours[value+1] = true, true // Each ends at the next.
		}
		r.numbers = append(r.numbers, value)
		s.addNumber(one, value)
	}
	counts = slices.DeleteFunc(counts, func(n float64) bool { return n == 0 })
	for a, b := range pairsOf(counts[:min(len(counts), mostCombined)]) {
		s.addNumber(source{row: r, role: combined}, a-b)
		s.addNumber(source{row: r, role: combined}, a+b)
	}
	_, latencies, _ := strings.Cut(line.text, "; p50 ")
	s.addWithin(source{row: r, role: incidental}, latencies)
}

// addTableRow also returns the line of a file that the row gives, if any.
func (s *sources) addTableRow(t table, line resultLine) (r *row, fileLine int) {
	r = s.addRow(t.call, line.text)
	r.isAlone = len(t.lines) == 1
	s.addKey(r, t.keyOf(line))
	for column, text := range line.cells {
		switch t.titles[column].name {
		case "line":
			fileLine, _ = strconv.Atoi(text)
			r.isOfFile = true
		case "pattern":
			maps.Copy(r.words, s.patterns[text])
		}
	}
	return r, fileLine
}

// keyOf returns the words that tell a row from the others: those of its first cell, and of a second that is a name.
func (t table) keyOf(line resultLine) words {
	const longest = 40 // More is a message.
	key := words{}
	for column, text := range line.cells[:min(len(line.cells), 2)] {
		_, err := strconv.ParseFloat(text, 64)
		isKey := (err != nil || column == 0) && len(text) < longest && t.titles[column].name != "file"
		if isKey && len(t.lines) > 1 {
			maps.Copy(key, wordsOf(text))
		}
	}
	return key
}

// addGroups adds how often each cell of a column comes, and how many differ.
func (s *sources) addGroups(t table, column int) {
	times := map[string]float64{}
	for _, line := range t.lines {
		times[line.cells[column]]++
	}
	like := source{role: grouped, label: t.titles[column].label}
	for _, text := range slices.Sorted(maps.Keys(times)) {
		if times[text] > 1 {
			s.addWorkedOut(like, t.call, text, times[text])
		}
	}
	if len(times) < len(t.lines) {
		like.countsDistinct = true
		s.addWorkedOut(like, t.call, "", float64(len(times)))
	}
}

// addSums adds those of a column: of all rows, of those that share a cell, and in a short
// table of its first rows, of its last, and of two neighbours.
func (s *sources) addSums(t table, column int) {
	const maxShortRows = 20
	values := t.numbersIn(column)
	if len(values) < 2 {
		return
	}
	like := source{role: tally, label: t.titles[column].label, column: t.titles[column].column}
	s.addWorkedOut(like, t.call, "", sum(values))
	like.role = grouped
	byCell := t.sumsByCell(column)
	for _, text := range slices.Sorted(maps.Keys(byCell)) {
		if !slices.Contains(values, byCell[text]) {
			s.addWorkedOut(like, t.call, text, byCell[text])
		}
	}
	like.role = subtotal
	for from := 0; from < len(values) && len(values) <= maxShortRows; from++ {
		for to := from + 2; to <= len(values); to++ {
			isAtOneEnd := (from == 0) != (to == len(values))
			if isPair := to == from+2 && to < len(values); isAtOneEnd || isPair {
				ends := t.lines[from].cells[0] + " " + t.lines[min(to, len(t.lines)-1)].cells[0]
				s.addWorkedOut(like, t.call, ends, sum(values[from:to]))
			}
		}
	}
}

func sum(values []float64) (total float64) {
	for _, value := range values {
		total += value
	}
	return total
}
