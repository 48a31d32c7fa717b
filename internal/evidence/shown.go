package evidence

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"nightjar/agent"
)

// shownTo is all that a model has been told in a run.
type shownTo struct {
	question string
	// said is the conversation, with what it recalls of earlier runs.
	said []string
	// asked are the arguments of calls that read files, which may hold a window or a threshold.
	asked []string
	// results are those of this run's tools.
	results []exchange
	// calculations are the statements that read no table. They are in none of the above.
	calculations []exchange
}

func newShownTo(scope agent.Scope) shownTo {
	session := scope.Session
	s := shownTo{question: scope.Input.Text, said: slices.Concat(session.Memories, []string{session.Summary, scope.Input.Text})}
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
	s.results = append(s.results, exchange{statement: arguments, result: result})
}

func (s shownTo) resultTexts() (texts []string) {
	for _, e := range s.results {
		texts = append(texts, e.result)
	}
	return texts
}

// text is all of it, in lower case.
func (s shownTo) text() string {
	return strings.ToLower(strings.Join(slices.Concat(s.said, s.asked, s.resultTexts()), "\n"))
}

// pointedAt returns the single lines that tools cite, as they do an outage's last, whether or not they quote them.
func (s shownTo) pointedAt() (spans []agent.Span) {
	for line := range strings.Lines(strings.Join(s.resultTexts(), "\n")) {
		if _, _, isQuoted := quotedLine(line); isQuoted {
			continue
		}
		for _, cited := range citationsIn(line) {
			if number, _ := strconv.Atoi(cited[2]); cited[3] == "" {
				spans = append(spans, agent.Span{File: cited[1], From: number, To: number})
			}
		}
	}
	return spans
}
