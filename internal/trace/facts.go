package trace

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"nightjar/agent"
	"nightjar/storage"
)

// factsOf returns a run's stored facts, and those that its own record and steps
// hold. These cost no write, and no crash loses them.
func (s Store) factsOf(tx *storage.Tx, run agent.Run) []agent.TraceFact {
	all := slices.Concat([]agent.TraceFact{{Kind: agent.FactQueued, Time: run.Submitted}}, slices.Concat(facts.All(tx, run.ID)...))
	calls := map[string]agent.ToolCall{}
	for _, step := range run.Steps {
		fact := agent.TraceFact{Kind: agent.EventKind(step.Kind), Time: step.Started.Add(step.Duration), Duration: step.Duration}
		switch {
		case step.Reply != nil:
			for _, call := range step.Reply.Calls {
				calls[call.ID] = call
			}
			continue
		case step.Result != nil:
			continue
		case step.Decision != nil:
			fact = s.calling(fact, calls[step.Decision.CallID])
			if fact.Detail = "allowed by " + step.Decision.By; !step.Decision.Allowed {
				fact.Code, fact.Detail = agent.CodeDenied, "denied by "+cmp.Or(step.Decision.By, "the time limit")
			}
		case step.Attachment != nil:
			fact.Detail = s.clean(step.Attachment.Name, maxDetail)
		default:
			fact.Detail = s.clean(step.Instruction, maxDetail)
		}
		all = append(all, s.failed(fact, step.Failure))
	}
	if run.Over() {
		if saved := len(run.Exchange()); saved > 0 {
			all = append(all, agent.TraceFact{Kind: agent.FactSessionSaved, Time: run.Ended, Messages: saved})
		}
		if run.Answer != "" {
			all = append(all, agent.TraceFact{Kind: agent.FactAnswer, Time: run.Ended, Detail: s.clean(run.Answer, maxDetail)})
		}
		all = append(all, s.ending(run))
	}
	for i, fact := range all {
		all[i] = of(run, fact)
	}
	slices.SortStableFunc(all, func(a, b agent.TraceFact) int { return a.Time.Compare(b.Time) })
	return all
}

func (s Store) ending(run agent.Run) agent.TraceFact {
	fact := agent.TraceFact{Kind: agent.EventRunEnd, Time: run.Ended, Duration: run.Ended.Sub(run.Submitted), Reason: run.Reason}
	return of(run, s.failed(fact, run.Failure))
}

// of names a fact's run, which a stored fact leaves to its key.
func of(run agent.Run, fact agent.TraceFact) agent.TraceFact {
	fact.RunID, fact.SessionID = run.ID, run.SessionID
	return fact
}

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

// Number writes a count with its thousands apart.
func Number(n int) string { return humanize.Comma(int64(n)) }
