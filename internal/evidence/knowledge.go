package evidence

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// knowledge is the figures that a model was shown, and those that follow from them.
type knowledge struct {
	// quoted are the facts on lines of files, and stated all the others. Said are those of the conversation.
	quoted, stated, said *facts
	derived              *derived
	tallies              tallies
	sources              *sources
}

func (s shownTo) knowledge() knowledge {
	k := knowledge{said: factsOf(), stated: factsOf(), quoted: factsOf(time.Now().Format("2006"))}
	learn(s.said, k.said, k.stated)
	k.tallies.add(k.said.written...)
	learn(s.asked, k.stated)
	var results []result
	for _, e := range s.results {
		results = append(results, k.read(e))
	}
	k.sources = sourcesOf(results)
	k.derived = derive(results, k.sources)
	k.tallies.add(k.derived.wholes...)
	for _, c := range s.calculations {
		if !slices.ContainsFunc(c.operands, k.lacks) {
			k.sources.addResult(k.read(c))
		}
	}
	k.tallies.addSources(k.sources.all)
	return k
}

// result is what a tool was asked, and the lines that it gave.
type result struct {
	asked string
	lines []resultLine
}

// resultLine is a line of a tool's result: a file's own, or else what the tool says.
type resultLine struct {
	text     string
	isQuoted bool
	// number is that of a quoted line in its file.
	number  int
	figures []figure
	// cells are nil unless it is a row of a table.
	cells []string
}

// valuesOf returns those of its figures of one kind.
func (l resultLine) valuesOf(kind figureKind) (values []float64) {
	for _, f := range l.figures {
		if f.kind == kind {
			values = append(values, f.value)
		}
	}
	return values
}

// read learns the figures of a result, and returns its lines.
func (k *knowledge) read(e exchange) result {
	var lines []resultLine
	var quoted, said []string
	inCounts := false // where "404: 21" is no line 404
	for text := range strings.Lines(e.result) {
		inCounts = inCounts || strings.HasPrefix(text, "By ")
		if number, own, isQuoted := quotedLine(text); isQuoted && !inCounts {
			line := resultLine{text: own, isQuoted: true, number: number, figures: findFigures(own)}
			lines, quoted = append(lines, line), append(quoted, own)
			k.quoted.add(own, line.figures)
			continue
		}
		line := resultLine{text: text, figures: findFigures(text), cells: cellsOf(text)}
		lines, said = append(lines, line), append(said, text)
		k.stated.add(text, line.figures)
	}
	k.quoted.settle(strings.Join(quoted, ""))
	k.stated.settle(strings.Join(said, ""))
	return result{e.statement, lines}
}

// quotedLine returns the file's line in the likes of "40: ERROR no disk", unless that is a row of a table.
func quotedLine(line string) (number int, text string, found bool) {
	numbered := strings.TrimLeft(line, " ")
	rest := strings.TrimLeft(numbered, "0123456789")
	if isRow := strings.Contains(line, " | ") && !strings.Contains(line, "\t"); isRow || rest == numbered {
		return 0, "", false
	}
	for _, mark := range []string{": ", "| ", "- ", "\t"} {
		if text, found = strings.CutPrefix(rest, mark); found {
			number, _ = strconv.Atoi(strings.TrimSuffix(numbered, rest))
			return number, text, true
		}
	}
	return 0, "", false
}

// countedRow matches one of count_log's, such as "ups: 660 (5 error or fatal)".
var countedRow = lazyRegexp(`^(.+): (\d+)(?: \((\d+) error or fatal\))?$`)

// cellsOf is nil for a line that is no row of a table, nor its heading.
func cellsOf(line string) []string {
	line, _, _ = strings.Cut(strings.TrimSpace(line), "; p50 ")
	mayEndInCount := line != "" && (isDigit(line[len(line)-1]) || strings.HasSuffix(line, "fatal)"))
	switch {
	case strings.Contains(line, " | "):
		return strings.Split(line, " | ")
	case strings.HasPrefix(line, "By "):
		return []string{line, "events", "errors"}
	case !mayEndInCount || strings.HasPrefix(line, "Matching events"):
		return nil
	}
	if row := countedRow().FindStringSubmatch(line); row != nil {
		return []string{row[1], row[2], cmp.Or(row[3], "0")}
	}
	return nil
}

// citation matches one as tools write it.
var citation = lazyRegexp(`\[([^][\n]+):(\d+)(-\d+)?]`)

func citationsIn(line string) [][]string {
	return citation().FindAllStringSubmatch(line[:strings.LastIndexByte(line, ']')+1], -1)
}
