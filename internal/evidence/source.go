package evidence

import (
	"maps"
	"math"
)

// source is a figure that a tool showed, or that a reader would add up from its result, with what it was shown of.
type source struct {
	figure
	row  *row
	role role
	// label is its column's title, or the words beside it.
	label words
	// column is 0 outside a table, and no two tables share one.
	column int
	// line is the file's that it is on, or that a tool cites for it.
	line int
	// at holds it alone, if it is a clock.
	at clocks
	// opens and closes are true of the ends of a period.
	opens, closes bool
	// isOfFile is true of what a file itself says, even in a sample that a tool gives.
	isOfFile bool
	// isTop is true of a column's largest number, and of the texts in a table's first row.
	isTop          bool
	countsDistinct bool
}

// role is what a source is in its result.
type role int

const (
	mentioned  role = iota
	tally           // how much a tool found, or the total of a column
	cell            // of a table
	counted         // a cell that SQL or count_log counted
	grouped         // how many rows or lines are alike, or their sum
	subtotal        // the sum of some of a column's rows
	combined        // the sum or the difference of counts in one row
	incidental      // a latency, a page's number and the like
)

// row is a line of a result.
type row struct {
	result int
	words  words
	// key names a table's row, and asked is of its call.
	key, asked words
	// numbers are those of a table's row.
	numbers []float64
	// isOfFile is true of a file's own line or row, and isAlone of a table's only one.
	isOfFile, isAlone bool
	// isWorkedOut is true of one that no tool wrote, such as a table's total.
	isWorkedOut bool
}

// sources are those of all results, in order.
type sources struct {
	all []*source
	// keyed are the rows that have a key.
	keyed  []*row
	rarity rarity
	// patterns have the words of those that an analysis has numbered.
	patterns map[string]words
	// hours are those of the day that tables have as bare numbers.
	hours map[float64]bool
	// quoted are the lines of files so far, and results and columns how many there have been.
	quoted           map[quotedAt]bool
	results, columns int
}

func sourcesOf(results []result) *sources {
	s := &sources{rarity: rarity{with: map[string]int{}}, patterns: map[string]words{}, hours: map[float64]bool{}, quoted: map[quotedAt]bool{}}
	for _, r := range results {
		s.addResult(r)
	}
	return s
}

var (
	// patternAsked matches where a call names one by its number.
	patternAsked = lazyRegexp(`pattern"? ?[=:] ?(\d+)`)
	// placeBefore matches what makes a number a place or a code, as in "cache.go:31" and "status=404".
	placeBefore = lazyRegexp(`(?i)(?:\w\.\w+:|\d:|status"?[=:])$`)
)

func (s *sources) addResult(r result) {
	s.results++
	call := row{result: s.results, asked: wordsOf(r.asked)}
	for _, match := range patternAsked().FindAllStringSubmatch(r.asked, -1) {
		maps.Copy(call.asked, s.patterns[match[1]])
	}
	s.addWithin(source{row: s.addRow(call, "")}, r.asked)
	t := newTable(r, call, s.columns)
	s.columns += len(t.titles)
	s.addLines(r.lines, t)
	s.addAlike(r.lines, call)
	s.addOutcomes(r.lines, call)
	s.addTable(t)
}

// addRow adds one of a call's.
func (s *sources) addRow(call row, text string) *row {
	call.words = wordsOf(text)
	s.rarity.add(call.words)
	return &call
}

func (s *sources) addKey(r *row, key words) {
	if len(key) > 0 {
		r.key, s.keyed = key, append(s.keyed, r)
	}
}

// add takes a source whose figure is in a text.
func (s *sources) add(one source, text string) {
	one.isOfFile = one.isOfFile || one.row.isOfFile
	if one.kind == number && one.isOfFile && placeBefore().MatchString(one.before(text)) {
		one.role = incidental
	}
	if one.kind == clock {
		one.at.add(one.figure, text)
	}
	s.all = append(s.all, &one)
}

// addWithin adds each figure of a text. A number among a cell's words is not the cell's.
func (s *sources) addWithin(like source, text string) {
	for _, f := range findFigures(text) {
		one := like
		one.figure = f
		if f.kind == number && one.role == cell {
			one.role, one.label, one.isTop = mentioned, labelOf(f, text), false
		}
		s.add(one, text)
	}
}

// addNumber takes a source by its value. Answers give a loss without its sign.
func (s *sources) addNumber(one source, value float64) {
	one.figure = figure{kind: number, value: math.Abs(value), step: 1}
	s.add(one, "")
}

// addWorkedOut gives a count a row of its own, with the names and times of what it is of.
func (s *sources) addWorkedOut(one source, call row, of string, value float64) {
	call.words, call.isWorkedOut = wordsOf(of), true
	one.row = &call
	s.addNumber(one, value)
	for _, f := range findFigures(of) {
		if f.kind == clock {
			s.add(source{figure: f, row: &call, role: incidental}, of)
		}
	}
}
