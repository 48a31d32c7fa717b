package evidence

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
)

var (
	// numberedPattern matches a line of an analysis that gives one, and sampled any that ends with a sample of the file.
	numberedPattern = lazyRegexp(`^(?:- |\d+\. )(?:\[[^]]+] )?#(\d+) `)
	sampled         = lazyRegexp(`^(?:- |\d+\. )(?:[^[]*\[[^]]+:\d+]|#\d)`)
	// commonest matches a line that counts the values of a field.
	commonest = lazyRegexp(`^(?: +commonest [^:]+|Status): .* ×\d`)
	// headline matches the line on which a tool says how much it found.
	headline = lazyRegexp(`^(?:Matching events: |By .*, )?\d[\d,]*(?: events? match| rows?\b| values| \(|;|\s*$)`)
	// labelBefore and labelAfter match the words that a line gives a number: "failed=3" or "3 tests failed".
	labelBefore = lazyRegexp(`[A-Za-z_]+[ =:"]{1,3}$`)
	labelAfter  = lazyRegexp(`^ ?[A-Za-z]+(?: [A-Za-z]+)?`)
	// outcome matches the label of a count that adds up with its like.
	outcome = lazyRegexp(`(?i)pass|fail|skip|error|test|warn|fatal|info|unknown`)
)

// addLines adds those of a result that are no rows of its table. An indented one goes on about the line above.
func (s *sources) addLines(lines []resultLine, t table) {
	above := ""
	for i, line := range lines {
		if !strings.HasPrefix(line.text, " ") {
			above = ""
		}
		headsQuote := strings.HasPrefix(line.text, "[") && i+1 < len(lines) && lines[i+1].isQuoted
		switch {
		case line.isQuoted:
			s.addQuoted(line, t.call)
		case headsQuote:
			s.addSaid(line, s.addRow(t.call, line.text+lines[i+1].text), t)
		case commonest().MatchString(line.text):
			s.addCommonest(line.text, above, t.call)
		case line.cells == nil || strings.HasPrefix(line.text, "By "):
			s.addSaid(line, s.addRow(t.call, line.text), t)
		}
		above = cmp.Or(above, line.text)
	}
}

// addCommonest reads "commonest user: root ×369, uucp ×5" as a table about a pattern.
func (s *sources) addCommonest(line, pattern string, call row) {
	field, items, _ := strings.Cut(strings.TrimSpace(line), ": ")
	s.columns += 2
	about := wordsOf(pattern)
	maps.DeleteFunc(about, func(word string, _ bool) bool { return digitsIn(word) > 0 }) // Those are its sample's, such as another address.
	for i, item := range strings.Split(items, ", ") {
		value, times, _ := strings.Cut(item, " ×")
		n, err := strconv.ParseFloat(strings.ReplaceAll(times, ",", ""), 64)
		if err != nil {
			continue
		}
		r := s.addRow(call, field+" "+value)
		maps.Copy(r.words, about)
		s.addKey(r, wordsOf(value))
		r.numbers = []float64{n}
		for _, f := range findFigures(value) {
			s.add(source{figure: f, row: r, role: cell, label: wordsOf(field), column: s.columns - 1, isTop: i == 0}, value)
		}
		s.addNumber(source{row: r, role: counted, column: s.columns, isTop: i == 0}, n)
	}
}

// quotedAt is a file's line and its number.
type quotedAt struct {
	text   string
	number int
}

// addQuoted adds a file's line, unless an earlier result has it.
func (s *sources) addQuoted(line resultLine, call row) {
	at := quotedAt{line.text, line.number}
	if s.quoted[at] {
		return
	}
	s.quoted[at], call.isOfFile = true, true
	r := s.addRow(call, line.text)
	s.addBreakdown(line, r)
	for _, f := range line.figures {
		s.add(source{figure: f, row: r, label: labelOf(f, line.text), line: line.number}, line.text)
	}
}

// addSaid adds what a tool says in its own words. Its clocks are those of its citations, in order.
func (s *sources) addSaid(line resultLine, r *row, t table) {
	if match := numberedPattern().FindStringSubmatch(line.text); match != nil {
		s.patterns[match[1]] = r.words
	}
	s.addBreakdown(line, r)
	cited, hasSample := citationsIn(line.text), sampled().MatchString(line.text)
	isPeriod, earlierClocks := len(line.valuesOf(clock)) > 1, 0
	for i, f := range line.figures {
		one := source{figure: f, row: r, role: roleOf(f, line.text, i == 0), label: labelOf(f, line.text)}
		one.isOfFile = hasSample && f.kind == number && one.role == mentioned
		citation := 0
		if f.kind == clock {
			one.opens, one.closes = isPeriod && earlierClocks == 0, isPeriod && earlierClocks == 1
			citation = earlierClocks
			earlierClocks++
		}
		if citation < len(cited) {
			one.line, _ = strconv.Atoi(cited[citation][2])
		}
		after := f.after(line.text)
		if countsRows := strings.HasPrefix(after, " row") || strings.HasPrefix(after, " values"); countsRows {
			one = t.asRowCount(one)
		}
		s.add(one, line.text)
	}
}

func roleOf(f figure, line string, isFirst bool) role {
	isRepeats := strings.HasPrefix(f.after(line), "×")
	switch {
	case f.kind != number:
		return mentioned
	case isFurniture(f, line):
		return incidental
	case isRepeats || strings.HasPrefix(line, "Levels: ") || isFirst && headline().MatchString(line):
		return tally
	}
	return mentioned
}

// isFurniture is true of the numbers on a tool's line that count nothing in a file: those of its lists, its pages and its patterns.
func isFurniture(f figure, line string) bool {
	before, after := line[:f.start], line[f.end:]
	isIndex := before == "" && strings.HasPrefix(after, ". ")
	isOfPatterns := strings.HasSuffix(before, "#") || strings.HasPrefix(after, " pattern")
	isOfPages := strings.HasPrefix(line, "Shown: ") || strings.HasPrefix(line, "[More lines")
	return isIndex || isOfPatterns || isOfPages || isLatency(before)
}

func labelOf(f figure, text string) words { return wordsOf(labelText(f, text)) }

func labelText(f figure, text string) string {
	if !f.isWhole() {
		return ""
	}
	return strings.TrimSpace(labelBefore().FindString(f.before(text)) + " " + labelAfter().FindString(f.after(text)))
}

// addBreakdown adds the running totals of a line such as "8 failed, 307 passed, 11 skipped".
func (s *sources) addBreakdown(line resultLine, r *row) {
	total, parts := 0.0, 0
	for _, f := range line.figures {
		if !f.isWhole() || !outcome().MatchString(firstWord(strings.TrimPrefix(f.after(line.text), " "))) {
			continue
		}
		total, parts = total+f.value, parts+1
		if parts > 1 {
			s.addNumber(source{row: r, role: combined, line: line.number}, total)
		}
	}
}

// addAlike counts the quoted lines that differ only in their numbers, and those of each level.
func (s *sources) addAlike(lines []resultLine, call row) {
	alike := map[string]float64{}
	for _, line := range lines {
		if line.isQuoted {
			alike[strings.Map(withoutDigits, line.text)]++
			alike[severityOf(line.text)]++
		}
	}
	for _, shape := range slices.Sorted(maps.Keys(alike)) {
		if alike[shape] > 1 {
			s.addWorkedOut(source{role: grouped}, call, shape, alike[shape])
		}
	}
}

func severityOf(line string) string {
	for _, level := range []string{"WARN", "ERROR", "FATAL", "FAIL"} {
		if strings.Contains(line, level) {
			return level
		}
	}
	return ""
}

// addOutcomes adds up those that several quoted lines give, such as each module's "Passed: 120".
func (s *sources) addOutcomes(lines []resultLine, call row) {
	byLabel := map[string][]float64{}
	for _, line := range lines {
		if !line.isQuoted {
			continue
		}
		for _, f := range line.figures {
			if label := labelText(f, line.text); outcome().MatchString(label) {
				byLabel[label] = append(byLabel[label], f.value)
			}
		}
	}
	for _, label := range slices.Sorted(maps.Keys(byLabel)) {
		if values := byLabel[label]; len(values) > 1 {
			s.addWorkedOut(source{role: grouped, label: wordsOf(label)}, call, "", sum(values))
		}
	}
}
