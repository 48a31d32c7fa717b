package trace

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"nightjar/agent"
	"nightjar/internal/logs"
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
	return Span(l.Duration)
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
	add(l.Usage != agent.Usage{}, fmt.Sprintf("%s tokens in, %s out", Number(l.Usage.Input), Number(l.Usage.Output)))
	add(l.Usage.Cached > 0, Number(l.Usage.Cached)+" cached")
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
		return fmt.Sprintf("waiting for %s, %s so far", strings.TrimSpace(string(w.For)+" "+w.Name), Span(w.Duration))
	}
	if s.Code != "" {
		return string(s.Code) + ": " + s.Cause
	}
	return ""
}

// Span writes a duration to about three digits.
func Span(d time.Duration) string {
	switch {
	case d < time.Second:
		return fmt.Sprint(d.Round(time.Millisecond).Milliseconds(), "ms")
	case d < time.Minute:
		return d.Round(100 * time.Millisecond).String()
	}
	return d.Round(time.Second).String()
}

// Money writes a cost, or a dash where there are no prices.
func Money(cost float64) string {
	if cost == 0 {
		return "–"
	}
	if cost < 0.1 {
		return fmt.Sprintf("%.4f", cost)
	}
	return fmt.Sprintf("%.2f", cost)
}

// Number writes a count with its thousands apart.
func Number(n int) string { return humanize.Comma(int64(n)) }

// OneLine puts text on one line, in which nothing can steer a terminal or reorder what follows.
func OneLine(text string) string {
	return logs.Printable([]byte(strings.Join(strings.Fields(text), " ")))
}
