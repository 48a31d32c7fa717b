package logs

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"time"
)

// Side is one of the two parts of a log that were compared.
type Side struct {
	Row
	From, To time.Time
	// Size is what its counts are divided by to give rates.
	Size float64
}

// Change is a pattern's count on each side.
type Change struct {
	Pattern       int
	Before, After int
	// Example is its first event after, or before if there is none after.
	Example Example
}

// Comparison says how one part of a log differs from another.
type Comparison struct {
	Before, After Side
	// Unit is "minute" if both sides have times, and else "1,000 events".
	Unit string
	// Changed patterns at least doubled or halved in rate, by more than chance.
	// Each list has the most severe first. Then New has the earliest first, and the others the largest.
	New, Gone, Changed []Change
}

// Compare compares the events that two filters select, whose texts are not used.
func (l Log) Compare(ctx context.Context, before, after Filter) (Comparison, error) {
	a, filters := l.Analysis, [2]Filter{before, after}
	if err := cmp.Or(before.check(a), after.check(a)); err != nil {
		return Comparison{}, err
	}
	totals := [2]counter{{spread: &spread{}}, {spread: &spread{}}}
	counts, firsts, quotes := make([][2]int, len(a.Patterns)), make([][2]quote, len(a.Patterns)), quoter{mask: l.Options.Mask}
	err := l.replay(ctx, nil, func(e *event, at Event) error {
		for side, f := range filters {
			if i := at.Pattern - 1; f.admits(at) {
				totals[side].add(at.Level, e.Millis, e.Timed)
				if counts[i][side]++; counts[i][side] == 1 || e.nanos != noTime && e.nanos < firsts[i][side].nanos {
					quotes.keep(&firsts[i][side], e, mark{nanos: e.nanos, file: e.file, number: e.number})
				}
			}
		}
		return nil
	})
	if err != nil {
		return Comparison{}, err
	}
	var sides [2]Side
	for i, name := range [...]string{"before", "after"} {
		s := Side{Row: totals[i].row(name)}
		if s.Levels.Total() == 0 {
			return Comparison{}, fmt.Errorf("the %q side has no events; the log runs from %s to %s", name, a.First.Format(time.DateTime), a.Last.Format(time.DateTime))
		}
		s.From, s.To = a.window(filters[i])
		s.Size = s.To.Sub(s.From).Minutes()
		sides[i] = s
	}
	c := Comparison{Before: sides[0], After: sides[1], Unit: "minute"}
	if min(c.Before.Size, c.After.Size) < time.Second.Minutes() {
		c.Unit, c.Before.Size, c.After.Size = "1,000 events", float64(c.Before.Levels.Total())/1000, float64(c.After.Levels.Total())/1000
	}
	for i, n := range counts {
		if err := ctx.Err(); err != nil {
			return Comparison{}, err
		}
		change, first := Change{Pattern: i + 1, Before: n[0], After: n[1]}, firsts[i][min(n[1], 1)]
		if list := c.listFor(change); list != nil {
			change.Example = quotes.example(first, first.sighting(a.Files[first.file].Name, l.Options.zone()))
			*list = append(*list, change)
		}
	}
	c.rank(a)
	return c, nil
}

// surprise is how many standard deviations a pattern is from having one rate on both sides.
func (c *Comparison) surprise(change Change) float64 {
	total, share := float64(change.Before+change.After), c.After.Size/(c.Before.Size+c.After.Size)
	return math.Abs(float64(change.After)-total*share) / math.Sqrt(total*share*(1-share))
}

// listFor returns the list to which a change belongs, or nil if it is none to speak of.
func (c *Comparison) listFor(change Change) *[]Change {
	switch ratio := float64(change.After) / c.After.Size / (float64(change.Before) / c.Before.Size); {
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

func (c *Comparison) rank(a *Analysis) {
	by := func(list []Change, then func(x, y Change) int) {
		slices.SortStableFunc(list, func(x, y Change) int {
			return cmp.Or(cmp.Compare(max(a.Pattern(y.Pattern).Level, Info), max(a.Pattern(x.Pattern).Level, Info)), then(x, y))
		})
	}
	largest := func(x, y Change) int { return cmp.Compare(c.surprise(y), c.surprise(x)) }
	by(c.New, func(x, y Change) int {
		return cmp.Or(x.Example.Time.Compare(y.Example.Time), x.Example.Line-y.Example.Line)
	})
	by(c.Gone, largest)
	by(c.Changed, largest)
}
