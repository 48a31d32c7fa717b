package evidence

import (
	"slices"
	"strconv"
	"strings"
)

// topics has what each of the tools' numbers was shown of. Most numbers under a hundred are
// somewhere in any result, so such a count means something only together with its row or its line.
type topics struct {
	// rows are the names of tables' rows, and ofRow the numbers that were shown with each.
	rows  map[string]bool
	ofRow map[rowNumber]bool
	// ofLine are the numbers that tools gave beside each line that they cite.
	ofLine map[place][]float64
	// overall are of no one thing: totals, numbers of rows, and what the user said.
	overall map[float64]bool
}

type rowNumber struct {
	row   string
	value float64
}

// word matches a name as both a table and a sentence write it, such as api/feed or 192.0.2.7.
var word = lazyRegexp(`\w+(?:[-./]\w+)*`)

func topicsOf(results []result, said []float64) topics {
	t := topics{rows: map[string]bool{}, ofRow: map[rowNumber]bool{}, ofLine: map[place][]float64{}, overall: setOf(said)}
	for _, result := range results {
		t.addTable(result.rows())
	}
	for _, result := range results {
		for _, f := range findFigures(result.asked) {
			if isThreshold := f.kind == number && !f.isSmall(); isThreshold { // unlike "GROUP BY 2"
				t.overall[f.value] = true
			}
		}
		asked := t.rowsIn(result.asked)
		for _, line := range result.lines {
			t.addLine(line, asked)
		}
	}
	return t
}

// rowsIn returns the first few rows that a text names.
func (t topics) rowsIn(text string) []string {
	names := slices.DeleteFunc(word().FindAllString(strings.ToLower(text), -1), func(name string) bool { return !t.rows[name] })
	return names[:min(len(names), 2*maxColumns)]
}

// nameOf returns the word that a cell goes by: the "corvo" of "Corvo Srl". A time or a number has none, but a status does.
func nameOf(cell string, column int) string {
	const maxWords = 3 // More are a message.
	words := word().FindAllString(strings.ToLower(cell), maxWords+1)
	if len(words) == 0 || len(words) > maxWords {
		return ""
	}
	isStatus := column == 0 && len(cell) == 3
	isNumeric := strings.Trim(cell, "0123456789-:. ") == "" && strings.Count(cell, ".") < 3
	if isNumeric && !isStatus {
		return ""
	}
	return words[0]
}

func (t topics) addTable(rows [][]string) {
	if len(rows) < 2 {
		return
	}
	header, rows := rows[0], rows[1:]
	t.overall[float64(len(rows))] = true
	for column, title := range header[:min(len(header), maxColumns)] {
		if title != "line" {
			t.addColumn(rows, column)
		}
	}
}

// addColumn takes the names in a column for rows, each with how often it comes, and the sums of its numbers.
func (t topics) addColumn(rows [][]string, column int) {
	times := map[string]float64{}
	for _, row := range rows {
		if column < len(row) {
			times[nameOf(row[column], column)]++
		}
	}
	delete(times, "")
	for name, n := range times {
		t.rows[name] = true
		t.ofRow[rowNumber{name, n}] = true
	}
	values, byCell := numbersIn(rows, column)
	t.overall[sum(values)] = true
	for cell, total := range byCell {
		t.ofRow[rowNumber{nameOf(cell, 0), total}] = true
	}
}

// addLine gives a line's numbers to the rows that it or its call names, and to the lines that it cites.
func (t topics) addLine(line resultLine, asked []string) {
	named := t.rowsIn(line.text)
	if line.isQuoted && len(named) > 0 {
		line.figures = findFigures(line.text)
	}
	var values []float64
	for _, f := range line.figures {
		if f.kind == number && len(values) < 2*maxColumns {
			values = append(values, f.value)
		}
	}
	for _, name := range append(named, asked...) {
		for _, value := range values {
			t.ofRow[rowNumber{name, value}] = true
		}
	}
	for _, cited := range citationsIn(line.text) {
		number, _ := strconv.Atoi(cited[2])
		at := place{cited[1], number}
		t.ofLine[at] = append(t.ofLine[at], values...)
	}
	if len(values) > 0 && headline().MatchString(line.text) {
		t.overall[values[0]] = true
	}
}

// headline matches the line on which a tool says how much it found.
var headline = lazyRegexp(`^(?:Matching events: |By .*, )?\d[\d,]*(?: events? match| rows?\b| values| \(|;|\s*$)`)

// clauseEnd matches what parts one count and its subject from the next.
var clauseEnd = lazyRegexp(`[,;] |[，；、]| and `)

// clauseOf returns the words that a figure stands among. In a table those are its row.
func (s stated) clauseOf(text string) string {
	before, after := s.surroundings(text)
	starts := clauseEnd().Split(before, -1)
	return starts[len(starts)-1] + " " + clauseEnd().Split(after, 2)[0]
}

// surroundings returns a figure's sentence on each side of it, within reason.
func (s stated) surroundings(text string) (before, after string) {
	const reach = 200
	return text[max(s.sentence.start, s.start-reach):s.start], text[s.end:max(s.end, min(s.sentence.end, s.end+reach))]
}

// isOfNamedRow reports whether a count was shown of a row that its sentence or the question names.
func (c *figureCheck) isOfNamedRow(s stated) bool {
	before, after := s.surroundings(c.text)
	named := append(c.topics.rowsIn(before+" "+after), c.askedRows...)
	return slices.ContainsFunc(named, func(name string) bool { return c.topics.ofRow[rowNumber{name, s.value}] })
}

// isMisplaced reports whether a count is given as a row's, and was only shown of something else.
func (c *figureCheck) isMisplaced(s stated) bool {
	if !s.isCommonCount() || c.topics.overall[s.value] {
		return false
	}
	namesARow := len(c.topics.rowsIn(s.clauseOf(c.text))) > 0 || s.isReply() && len(c.askedRows) > 0
	return namesARow && !c.isOfNamedRow(s)
}

// commonCounts bounds the numbers that almost any result has.
const commonCounts = 100

// isCommonCount is true of an exact whole number that is low enough to be met by chance. One in words was counted by eye.
func (s stated) isCommonCount() bool {
	isWhole := s.kind == number && s.unit == plain && s.step == 1 && s.hedge == exact
	return isWhole && isDigit(s.text[0]) && !s.named && s.value < commonCounts
}
