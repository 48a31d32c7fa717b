package trace

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"nightjar/agent"
	"nightjar/internal/i18n"
	"nightjar/internal/logs/quote"
)

// Line is a fact as people read it.
type Line struct {
	agent.TraceFact
	// Offset is when it began, from the run's submission.
	Offset time.Duration
}

// Timeline returns the facts, less the start of each call whose end says it all.
func (t Trace) Timeline() (lines []Line) {
	for _, fact := range t.Facts {
		if start, ends := starts[fact.Kind]; ends {
			for i, line := range slices.Backward(lines) {
				if line.Kind == start {
					lines = slices.Delete(lines, i, i+1)
					break
				}
			}
		}
		if fact.Kind == agent.EventRunEnd {
			fact.Duration = 0
		}
		lines = append(lines, Line{fact, max(0, fact.Time.Sub(t.Submitted)-fact.Duration)})
	}
	slices.SortStableFunc(lines, func(a, b Line) int { return cmp.Compare(a.Offset, b.Offset) })
	return lines
}

var starts = map[agent.EventKind]agent.EventKind{agent.EventModelEnd: agent.EventModelStart, agent.EventToolEnd: agent.EventToolStart}

// Label says what kind of thing happened, and to which model or tool.
func (l Line) Label() string {
	kind := string(l.Kind)
	if _, ends := starts[l.Kind]; ends {
		kind = strings.TrimSuffix(kind, "_end")
	}
	return strings.TrimSpace(strings.ReplaceAll(kind, "_", " ") + " " + l.Model + l.Tool)
}

// Took is the line's duration, if it has one.
func (l Line) Took() string {
	if l.Duration == 0 {
		return ""
	}
	return i18n.Duration(l.Duration).String()
}

// Figures gives a line's numbers and codes.
func (l Line) Figures() string {
	var parts []string
	add := func(known bool, text string) {
		if known {
			parts = append(parts, text)
		}
	}
	add(l.Try > 1, fmt.Sprint("try ", l.Try))
	add(l.Messages > 0, fmt.Sprint(l.Messages, " messages"))
	add(l.Usage != agent.Usage{}, fmt.Sprintf("%s tokens in, %s out", i18n.Number(l.Usage.Input), i18n.Number(l.Usage.Output)))
	add(l.Usage.Cached > 0, i18n.Number(l.Usage.Cached)+" cached")
	add(l.Finish != "", "ended with "+l.Finish)
	add(l.Reason != "", string(l.Reason))
	add(l.Code != "", string(l.Code))
	return strings.Join(parts, ", ")
}

// ShortID is enough of the run's id to find it.
func (s Summary) ShortID() string { return s.ID[:8] }

// Tokens counts those in and out.
func (s Summary) Tokens() int { return s.Usage.Input + s.Usage.Output }

// Note says why a run failed, or where it stands.
func (s Summary) Note() string {
	if w := s.Waiting; w != nil {
		return fmt.Sprintf("waiting for %s, %s so far", strings.TrimSpace(string(w.For)+" "+w.Name), i18n.Duration(w.Duration))
	}
	if s.Code != "" {
		return string(s.Code) + ": " + s.Cause
	}
	return ""
}

// OneLine puts text on one line, in which nothing can steer a terminal or reorder what follows.
func OneLine(text string) string {
	return quote.Printable(strings.Join(strings.Fields(text), " "))
}
