package evidence

import (
	"slices"
	"strconv"
	"strings"
)

// topics has what each of the tools' numbers was shown of. Most numbers under a hundred are
// somewhere in any result, so such a count means something only together with its row or its line.
type topics struct {
	// rows are the names of tables' rows.
	rows map[string]bool
	// shown has each common count with each word of its line, and each row that its call names.
	shown map[wordCount]bool
	// ofRow are the numbers in the rows that start with each name.
	ofRow map[string][][]float64
	// ofLine are the numbers that tools gave beside each line that they cite.
	ofLine map[place][]float64
	// overall are of no one thing: totals, numbers of rows, and what the user said.
	overall map[float64]bool
}

type wordCount struct {
	word  string
	value float64
}

// word matches a name as both a table and a sentence write it, such as api/feed or 192.0.2.7.
var word = lazyRegexp(`\w+(?:[-./]\w+)*`)

func topicsOf(results []result, said []float64) topics {
	t := topics{
		rows: map[string]bool{}, shown: map[wordCount]bool{}, overall: setOf(said),
		ofRow: map[string][][]float64{}, ofLine: map[place][]float64{},
	}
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

// wordsIn returns the first of a text's words that may say what it is about: rows' names, and any that are not short.
func (t topics) wordsIn(text string) []string {
	const maxWords, shortest = 60, 5
	words := word().FindAllString(strings.ToLower(text), maxWords)
	return slices.DeleteFunc(words, func(w string) bool {
		isTelling := len(w) >= shortest && !isDigit(w[0]) && !strings.Contains(w, ".") // A file's name is on every line.
		return !isTelling && !t.rows[w]
	})
}

func (t topics) rowsIn(text string) []string {
	return slices.DeleteFunc(t.wordsIn(text), func(w string) bool { return !t.rows[w] })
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
		t.shown[wordCount{name, n}] = true
	}
	values, byCell := numbersIn(rows, column)
	t.overall[sum(values)] = true
	for cell, total := range byCell {
		t.shown[wordCount{nameOf(cell, 0), total}] = true
	}
}

// addLine gives a line's counts to its words, to the rows that its call names, and to the lines that it cites.
func (t topics) addLine(line resultLine, asked []string) {
	if line.isQuoted && len(t.rowsIn(line.text)) > 0 {
		line.figures = findFigures(line.text)
	}
	var values []float64
	for _, f := range line.figures {
		if f.kind == number && len(values) < 2*maxColumns {
			values = append(values, f.value)
		}
	}
	if len(values) == 0 {
		return
	}
	words := append(t.wordsIn(line.text), asked...)
	if len(line.cells) > 0 {
		name := nameOf(line.cells[0], 0)
		t.ofRow[name] = append(t.ofRow[name], values)
	}
	for _, value := range values {
		for i := 0; value < commonCounts && i < len(words); i++ {
			t.shown[wordCount{words[i], value}] = true
		}
	}
	for _, cited := range citationsIn(line.text) {
		number, _ := strconv.Atoi(cited[2])
		at := place{cited[1], number}
		t.ofLine[at] = append(t.ofLine[at], values...)
	}
	if headline().MatchString(line.text) {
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

// isOfItsWords reports whether a count was shown with a word of its sentence, or a row that the question names.
func (c *figureCheck) isOfItsWords(s stated) bool {
	before, after := s.surroundings(c.text)
	words := append(c.topics.wordsIn(before+" "+after), c.askedRows...)
	return slices.ContainsFunc(words, func(w string) bool { return c.topics.shown[wordCount{w, s.value}] })
}

// isMisplaced reports whether a count is given as a row's, and was only shown of something else.
func (c *figureCheck) isMisplaced(s stated) bool {
	if !s.isCommonCount() || c.topics.overall[s.value] {
		return false
	}
	namesARow := len(c.topics.rowsIn(s.clauseOf(c.text))) > 0 || s.isReply() && len(c.askedRows) > 0
	return namesARow && !c.isOfItsWords(s) && !c.isSubtotal(s)
}

// commonCounts bounds the numbers that almost any result has.
const commonCounts = 100

// isCommonCount is true of an exact whole number that is low enough to be met by chance. One in words was counted by eye.
func (s stated) isCommonCount() bool {
	return s.isInteger() && isDigit(s.text[0]) && s.value < commonCounts
}
