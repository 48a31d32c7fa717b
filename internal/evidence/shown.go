package evidence

import (
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"nightjar/agent"
)

// shownTo is all that a model has been told in a run.
type shownTo struct {
	// said is the conversation, with what it recalls of earlier runs.
	said []string
	// asked are the arguments of calls that read files, which may hold a window or a threshold.
	asked []string
	// results are those of this run's tools, and quoted the lines of files in them.
	results, quoted []string
	// remarks are the other lines of those results.
	remarks []string
	// calculations are the statements that read no table. They are in none of the above.
	calculations []exchange
}

func newShownTo(scope agent.Scope) shownTo {
	session := scope.Session
	s := shownTo{said: slices.Concat(session.Memories, []string{session.Summary, scope.Input.Text})}
	for _, message := range session.Messages {
		s.said = append(s.said, message.Content)
	}
	for _, a := range session.Attachments {
		s.said = append(s.said, a.Name, a.Summary)
	}
	for _, a := range session.Artifacts {
		s.said = append(s.said, a.Name)
	}
	for _, line := range session.Digest {
		s.recall(line)
	}
	arguments := map[string]string{}
	for _, step := range scope.Steps {
		s.said = append(s.said, step.Transcript)
		if step.Reply != nil {
			for _, call := range step.Reply.Calls {
				arguments[call.ID] = call.Arguments
			}
		}
		if r := step.Result; r != nil && !isReport(*r) {
			s.addCall(arguments[r.CallID], *r)
		}
	}
	return s
}

// isReport is true of a result that repeats the figures which failed their check.
func isReport(r agent.ToolResult) bool {
	return len(r.Artifacts) > 0 && r.Artifacts[0].Kind == agent.KindReport
}

// runsSQL is true of the tools that take a statement.
func runsSQL(tool string) bool { return tool == "query" || tool == "chart" }

// recall takes a line of the digest, such as "query: SELECT 1 → 1 row: 1; 1".
func (s *shownTo) recall(line string) {
	tool, _, _ := strings.Cut(line, ": ")
	statement, rows, _ := strings.Cut(line, " → ")
	if !runsSQL(tool) {
		s.said = append(s.said, line)
	} else if e := newExchange(statement, rows); e.isCalculation {
		s.calculations = append(s.calculations, e)
	} else {
		s.said, s.asked = append(s.said, e.result), append(s.asked, e.statement)
	}
}

func (s *shownTo) addCall(arguments string, r agent.ToolResult) {
	result := r.Model
	var input struct{ SQL string }
	if runsSQL(r.Tool) && json.Unmarshal([]byte(arguments), &input) == nil {
		e := newExchange(input.SQL, result)
		if e.isCalculation {
			s.calculations = append(s.calculations, e)
			return
		}
		arguments, result = e.statement, e.result
	}
	if r.Status == agent.ToolOK && !r.Seen.Empty() {
		s.asked = append(s.asked, arguments)
	}
	s.results = append(s.results, result)
	for line := range strings.Lines(result) {
		if text, isQuoted := quotedLine(line); isQuoted {
			s.quoted = append(s.quoted, text)
		} else {
			s.remarks = append(s.remarks, line)
		}
	}
}

// lineNumbering matches what tools put before a line of a file.
var lineNumbering = regexp.MustCompile(`^ *\d+(?:[:|-] |\t)`)

// quotedLine returns the line of a file that a line of a result holds, if it holds one and is no row of a table.
func quotedLine(line string) (text string, found bool) {
	number := lineNumbering.FindString(line)
	isRow := strings.Contains(line, " | ") && !strings.Contains(line, "\t")
	return line[len(number):], number != "" && !isRow
}

// text is all of it, in lower case.
func (s shownTo) text() string {
	return strings.ToLower(strings.Join(slices.Concat(s.said, s.asked, s.results), "\n"))
}

// pointedAt returns the single lines that tools cite, as they do an outage's last, whether or not they quote them.
func (s shownTo) pointedAt() (spans []agent.Span) {
	for _, remark := range s.remarks {
		for _, cited := range citationsIn(remark) {
			if line, _ := strconv.Atoi(cited[2]); cited[3] == "" {
				spans = append(spans, agent.Span{File: cited[1], From: line, To: line})
			}
		}
	}
	return spans
}

// citation matches one as tools write it.
var citation = regexp.MustCompile(`\[([^][\n]+):(\d+)(-\d+)?]`)

func citationsIn(line string) [][]string { return citation.FindAllStringSubmatch(line, -1) }

// knowledge is the figures that a model was shown, and those that follow from them.
type knowledge struct {
	// quoted are the facts on lines of files, and stated all the others.
	quoted, stated *facts
	derived        *derived
	tallies        tallies
}

func (s shownTo) knowledge() knowledge {
	k := knowledge{
		quoted:  factsOf(append(s.quoted, time.Now().Format("2006"))...),
		stated:  factsOf(s.said...),
		derived: derive(s.results),
	}
	k.tallies.add(k.stated.written...)
	k.tallies.add(k.derived.amounts[count]...)
	k.tallies.addResults(s.results)
	k.stated.learn(slices.Concat(s.asked, s.remarks)...)
	for _, c := range s.calculations {
		if !slices.ContainsFunc(c.operands, k.lacks) {
			k.stated.learn(c.result)
			k.tallies.addResults([]string{c.result})
		}
	}
	return k
}
