package query

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"nightjar/internal/logs"
)

// Side is one of the two parts of a log that were compared.
type Side struct {
	Row
	// File is that of its filter.
	File     string
	From, To time.Time
	size     float64 // in the comparison's unit
}

// Rate returns a count on this side, per minute or per 1,000 events.
func (s Side) Rate(count int) float64 { return float64(count) / s.size }

// Change is a pattern's count on each side.
type Change struct {
	Pattern       int
	Before, After int
	// Example is its first event after, or before if there is none after.
	Example logs.Example
}

// Comparison says how one part of a log differs from another.
type Comparison struct {
	Before, After Side
	// PerMinute is the unit of rates if both sides have times. Otherwise they are per 1,000 events.
	PerMinute bool
	// Changed patterns at least doubled or halved in rate, by more than chance.
	// Each list has the most severe first. Then New has the earliest first, and the others the largest.
	New, Gone, Changed []Change
	// Revisions has the lines that differ within a pattern, the most telling first.
	Revisions []Revision
}

// Compare compares the events that two filters select, whose texts are not used.
func Compare(ctx context.Context, log logs.Log, beforeFilter, afterFilter logs.Filter) (Comparison, error) {
	a := log.Analysis
	if err := cmp.Or(beforeFilter.Check(a), afterFilter.Check(a)); err != nil {
		return Comparison{}, err
	}
	before, after := newTally("before", beforeFilter, a), newTally("after", afterFilter, a)
	for e, err := range log.Events(ctx, logs.Filter{}) {
		if err != nil {
			return Comparison{}, err
		}
		before.add(e, a)
		after.add(e, a)
	}
	if err := cmp.Or(before.check(a), after.check(a)); err != nil {
		return Comparison{}, err
	}
	c := Comparison{Before: before.side(a), After: after.side(a), Revisions: revisions(before, after, isRun(a, afterFilter))}
	c.chooseUnit()
	for i := range a.Patterns {
		if err := ctx.Err(); err != nil {
			return Comparison{}, err
		}
		change := Change{Pattern: i + 1, Before: before.patterns[i].count, After: after.patterns[i].count}
		first := after.patterns[i]
		if change.After == 0 {
			first = before.patterns[i]
		}
		if list := c.listFor(change); list != nil {
			change.Example = first.Example(first.at)
			*list = append(*list, change)
		}
	}
	c.rank(a)
	return c, nil
}

// isRun reports whether a side is one job's output, or other text with no times.
func isRun(a *logs.Analysis, side logs.Filter) bool {
	return slices.ContainsFunc(a.Files, func(f logs.Coverage) bool { return f.Name == side.File && (f.Job || f.First.IsZero()) })
}

// tally counts one side.
type tally struct {
	filter   logs.Filter
	total    *counter
	patterns []sightings
	facts    facts
}

// sightings counts a pattern's events, and keeps the first.
type sightings struct {
	count int
	at    logs.Sighting
	logs.Kept
}

func newTally(name string, f logs.Filter, a *logs.Analysis) *tally {
	return &tally{f, newCounter(name), make([]sightings, len(a.Patterns)), facts{}}
}

func (t *tally) add(e *logs.Event, a *logs.Analysis) {
	if !t.filter.Admits(e.Entry) {
		return
	}
	millis, timed := e.Millis()
	t.total.add(e.Level, millis, timed)
	s := &t.patterns[e.Pattern-1]
	if s.count == 0 || !e.Time.IsZero() && e.Time.Before(s.at.Time) {
		s.at = e.Sighting()
		e.Keep(&s.Kept)
	}
	s.count++
	t.facts.add(e, a)
}

func (t *tally) check(a *logs.Analysis) error {
	if t.total.levels.Total() == 0 {
		return fmt.Errorf("the %q side has no events; the log runs from %s to %s", t.total.label, a.First.Format(time.DateTime), a.Last.Format(time.DateTime))
	}
	return nil
}

func (t *tally) side(a *logs.Analysis) Side {
	from, to := a.Window(t.filter)
	return Side{Row: t.total.row(), File: t.filter.File, From: from, To: to}
}

func (c *Comparison) chooseUnit() {
	c.PerMinute = min(c.Before.To.Sub(c.Before.From), c.After.To.Sub(c.After.From)) >= time.Second
	for _, s := range []*Side{&c.Before, &c.After} {
		if c.PerMinute {
			s.size = s.To.Sub(s.From).Minutes()
		} else {
			s.size = float64(s.Levels.Total()) / 1000
		}
	}
}

// surprise is how many standard deviations a pattern is from having one rate on both sides.
func (c *Comparison) surprise(change Change) float64 {
	total := float64(change.Before + change.After)
	share := c.After.size / (c.Before.size + c.After.size)
	return math.Abs(float64(change.After)-total*share) / math.Sqrt(total*share*(1-share))
}

// listFor returns the list to which a change belongs, or nil if it is none to speak of.
func (c *Comparison) listFor(change Change) *[]Change {
	switch ratio := c.After.Rate(change.After) / c.Before.Rate(change.Before); {
	case change.Before+change.After == 0:
	case change.Before == 0:
		return &c.New
	case change.After == 0:
		return &c.Gone
	case (ratio >= 2 || ratio <= 0.5) && c.surprise(change) >= 3:
		return &c.Changed
	}
	return nil
}

func (c *Comparison) rank(a *logs.Analysis) {
	gravest := func(list []Change, then func(x, y Change) int) {
		slices.SortStableFunc(list, func(x, y Change) int {
			return cmp.Or(logs.Gravity(a.Pattern(y.Pattern).Level)-logs.Gravity(a.Pattern(x.Pattern).Level), then(x, y))
		})
	}
	largest := func(x, y Change) int { return cmp.Compare(c.surprise(y), c.surprise(x)) }
	earliest := func(x, y Change) int {
		return cmp.Or(x.Example.Time.Compare(y.Example.Time), x.Example.Line-y.Example.Line)
	}
	gravest(c.New, earliest)
	gravest(c.Gone, largest)
	gravest(c.Changed, largest)
}
