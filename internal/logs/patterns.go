package logs

import (
	"context"
	"math"
	"slices"

	"nightjar/internal/logs/assemble"
	"nightjar/internal/logs/cue"
	"nightjar/internal/logs/pattern"
	"nightjar/internal/logs/quote"
)

const maxExamples = 3

// shape is what is known of the events whose messages have the same words.
type shape struct {
	count       int
	level       Level
	source      string // empty if several wrote it
	first, last mark
	examples    []example // the first is the first sighting
	slots       slotCounts
	millis      float64
	cues        cue.Set // of its first message
	mark        cue.Mark
	strand      *strand // of its last event
}

type example struct {
	at mark
	Kept
}

func (s *shape) writtenBy(source string) {
	if s.count == 0 {
		s.source = source
	} else if s.source != source {
		s.source = ""
	}
}

func (s *shape) add(e *assemble.Event, at *mark, keeper *keeper) {
	s.count++
	if e.Timed {
		s.millis += e.Millis
	}
	switch {
	case at.compare(s.first.when) < 0: // Files and exports often come newest first.
		s.first, s.examples[0].at = *at, *at
		keeper.keep(&s.examples[0].Kept, e)
	case s.count <= 2:
		s.examples = append(s.examples, example{at: *at})
		keeper.keep(&s.examples[s.count-1].Kept, e)
	}
	if at.compare(s.last.when) > 0 {
		s.last = *at
	}
}

// addPatterns merges shapes into patterns, and counts them on the timeline.
func (t *tally) addPatterns(ctx context.Context, a *Analysis, locate func(mark) Sighting) {
	a.Patterns, a.Grouping = []Pattern{}, make([]int, len(t.shapes))
	for _, group := range t.groupsByCount(ctx) {
		if ctx.Err() != nil {
			return
		}
		p := t.merge(group, locate)
		p.ID = len(a.Patterns) + 1
		if len(a.Timeline.Buckets) > 0 {
			p.Buckets = make([]int, len(a.Timeline.Buckets))
		}
		for _, id := range group.Shapes {
			a.Grouping[id] = p.ID
			for slot, n := range t.shapes[id].slots {
				a.Timeline.count(&p, t.grid.place(slot), int(n))
			}
		}
		if group.Template == pattern.Other {
			a.Overflow += p.Count
		}
		a.Patterns = append(a.Patterns, p)
	}
	for i := range a.Patterns {
		a.markUnusual(&a.Patterns[i])
	}
}

func (t *Timeline) count(p *Pattern, bucket, n int) {
	if bucket < 0 || bucket >= len(t.Buckets) {
		t.Outside += n
		return
	}
	p.Buckets[bucket] += n
	t.Buckets[bucket].Levels.Add(p.Level, n)
}

func (t *tally) groupsByCount(ctx context.Context) []pattern.Group {
	groups := t.pass.miner.Groups(ctx)
	counts := make([]int, len(t.shapes)) // by a group's first shape
	for _, g := range groups {
		for _, id := range g.Shapes {
			counts[g.Shapes[0]] += t.shapes[id].count
		}
	}
	slices.SortStableFunc(groups, func(x, y pattern.Group) int { return counts[y.Shapes[0]] - counts[x.Shapes[0]] })
	return groups
}

func (t *tally) merge(group pattern.Group, locate func(mark) Sighting) Pattern {
	first := &t.shapes[group.Shapes[0]]
	p := Pattern{Template: quote.Printable(group.Template), Level: first.level, Source: first.source}
	last := first.last
	var examples []example
	for _, id := range group.Shapes {
		s := &t.shapes[id]
		if s.source != p.Source {
			p.Source = ""
		}
		p.Count += s.count
		p.Millis += s.millis
		examples = append(examples, s.examples...)
		if s.last.compare(last.when) > 0 {
			last = s.last
		}
	}
	slices.SortFunc(examples, func(x, y example) int { return x.at.compare(y.at.when) })
	for _, e := range examples[:min(len(examples), maxExamples)] {
		p.Examples = append(p.Examples, e.Example(locate(e.at)))
	}
	p.First, p.Last, p.Preceding = p.Examples[0].Sighting, locate(last), examples[0].at.order
	return p
}

func (a *Analysis) markUnusual(p *Pattern) {
	const unlikely = 6 // as a natural logarithm: one chance in 400
	p.Rare = p.Count <= 5 && p.Count*100 <= a.Events
	// Spread evenly, a pattern misses the first share s of a log with chance (1-s)^count.
	share := a.shareBefore(p)
	p.Late = p.Count >= 3 && share >= 0.05 && -math.Log1p(-share)*float64(p.Count) >= unlikely
}

// shareBefore returns the share of the log's events that came before a pattern's first.
func (a *Analysis) shareBefore(p *Pattern) float64 {
	if p.First.Time.IsZero() {
		return float64(p.Preceding) / float64(a.Events)
	}
	before, total := 0.0, 0.0
	for i := range a.Timeline.Buckets {
		b := &a.Timeline.Buckets[i]
		count := float64(b.Levels.Total())
		total += count
		if count > 0 && p.First.Time.After(b.First) {
			before += count * min(float64(p.First.Time.Sub(b.First))/float64(b.Last.Sub(b.First)+1), 1)
		}
	}
	return before / total
}
