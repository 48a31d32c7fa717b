package logs

import (
	"cmp"
	"math"
	"slices"
	"time"
)

const (
	maxFindings = 5 // of each kind
	// unlikely is the count that must have been expected where there was none.
	unlikely = 12
)

// findings draws conclusions from the counts of an analysis.
type findings struct {
	*Analysis
	firsts []mark // by pattern
	cells  []cell // the occupied buckets
}

func (f findings) find() {
	f.markPatterns()
	f.findOnset()
	f.findBursts("errors", Levels.Failures, func(l Level) bool { return l >= Error })
	f.findBursts("warnings", func(l Levels) int { return l.Warn }, func(l Level) bool { return l == Warn })
	f.findBursts("events", Levels.Total, func(Level) bool { return true })
	slices.SortStableFunc(f.Bursts, func(x, y Burst) int { return x.Start.Compare(y.Start) })
	f.findSilences()
}

// progress returns the share of the log that came before a pattern's first sighting.
func (f findings) progress(p *Pattern) float64 {
	if p.First.Time.IsZero() {
		return float64(f.firsts[p.ID-1].order) / float64(f.Events)
	}
	before, total, at := 0.0, 0.0, p.First.Time.UnixNano()
	for _, c := range f.cells {
		if total += float64(c.count); at > c.first {
			before += float64(c.count) * min(float64(at-c.first)/float64(c.last-c.first+1), 1)
		}
	}
	return before / total
}

func (f findings) markPatterns() {
	for i := range f.Patterns {
		p := &f.Patterns[i]
		p.Rare = p.Count <= 5 && p.Count*100 <= f.Events
		// Spread evenly, a pattern misses the first share s of a log with chance (1-s)^count.
		share := f.progress(p)
		p.Late = p.Count >= 3 && share >= 0.05 && -math.Log1p(-share)*float64(p.Count) >= unlikely/2
	}
}

func (f findings) findOnset() {
	for _, p := range f.Patterns {
		// A failure that is there from the start and stays rare is everyday noise.
		if p.Level >= Error && p.Count >= 5 && (p.Late || p.Count*2 >= f.Levels.Failures() && f.progress(&p)*float64(p.Count) >= unlikely/2) {
			f.Onset = &Onset{p.ID, f.before(f.firsts[p.ID-1], p.ID)}
			return
		}
	}
}

// before lists the patterns that first appeared shortly before an event. It
// prefers the severe, and then the near, and passes over the everyday.
func (f findings) before(anchor mark, except int) []int {
	reach := max(10*time.Minute, 3*time.Duration(f.Timeline.Seconds)*time.Second)
	var ids []int
	for i, first := range f.firsts {
		p := &f.Patterns[i]
		near := anchor.order-first.order <= 1000
		if anchor.nanos != noTime && first.nanos != noTime {
			near = anchor.nanos-first.nanos <= int64(reach)
		}
		if near && p.ID != except && first.compare(anchor) < 0 && (p.Rare || p.Late) {
			ids = append(ids, p.ID)
		}
	}
	byTime := func(x, y int) int { return f.firsts[x-1].compare(f.firsts[y-1]) }
	slices.SortStableFunc(ids, func(x, y int) int {
		return cmp.Or(cmp.Compare(max(f.Pattern(y).Level, Info), max(f.Pattern(x).Level, Info)), byTime(y, x))
	})
	// The nearest is kept whatever its level: changes are logged as info.
	if len(ids) > maxFindings {
		if calm := slices.IndexFunc(ids, func(id int) bool { return f.Pattern(id).Level < Warn }); calm >= maxFindings {
			ids[maxFindings-1] = ids[calm]
		}
		ids = ids[:maxFindings]
	}
	slices.SortStableFunc(ids, byTime)
	return ids
}

// findBursts finds the runs of buckets far above the usual count.
func (f findings) findBursts(of string, count func(Levels) int, includes func(Level) bool) {
	buckets := f.Timeline.Buckets
	if len(buckets) < 6 {
		return
	}
	var counts []int
	for _, b := range buckets {
		if b.Levels.Total() > 0 {
			counts = append(counts, count(b.Levels))
		}
	}
	slices.Sort(counts)
	// Failures may fill most of a log that was cut to an incident, so their usual rate is that of its calm part.
	usual := float64(counts[len(counts)/2])
	if of != "events" {
		calm := counts[:len(counts)/2+1]
		usual = min(usual, 2*float64(sum(calm))/float64(len(calm)), 3*float64(counts[len(counts)/8])+1)
	}
	high := func(i int) bool { return float64(count(buckets[i].Levels)) >= 3*usual+3*math.Sqrt(usual)+2 }
	var found []Burst
	for from := 0; from < len(buckets); from++ {
		if !high(from) {
			continue
		}
		to := from + 1
		for i := to; i < min(to+3, len(buckets)); i++ {
			if high(i) {
				to = i + 1
			}
		}
		b := f.burst(from, to, includes)
		if b.Of, b.Usual = of, int(math.Round(usual*float64(to-from))); b.Count >= 10+2*b.Usual && !f.explained(b) {
			found = append(found, b)
		}
		from = to
	}
	slices.SortStableFunc(found, func(x, y Burst) int { return y.Count - x.Count })
	f.Bursts = append(f.Bursts, found[:min(len(found), maxFindings)]...)
}

// explained reports whether a burst overlaps one of a more severe kind.
func (f findings) explained(b Burst) bool {
	return slices.ContainsFunc(f.Bursts, func(other Burst) bool { return other.Start.Before(b.End) && b.Start.Before(other.End) })
}

func (f findings) burst(from, to int, includes func(Level) bool) Burst {
	width := time.Duration(f.Timeline.Seconds) * time.Second
	b := Burst{Start: f.Timeline.Buckets[from].Start, End: f.Timeline.Buckets[to-1].Start.Add(width)}
	counts := map[int]int{}
	for _, p := range f.Patterns {
		if n := sum(p.Buckets[from:to]); n > 0 && includes(p.Level) {
			b.Count, b.Patterns, counts[p.ID] = b.Count+n, append(b.Patterns, p.ID), n
		}
	}
	slices.SortStableFunc(b.Patterns, func(x, y int) int { return counts[y] - counts[x] })
	b.Patterns = b.Patterns[:min(len(b.Patterns), maxFindings)]
	// If its main pattern is new, that dates the burst more exactly than a bucket can.
	anchor := mark{nanos: b.Start.Add(width).UnixNano(), order: f.Events}
	if first := f.firsts[b.Patterns[0]-1]; first.nanos >= b.Start.Add(-2*width).UnixNano() && first.nanos < anchor.nanos {
		anchor = first
	}
	b.Before = f.before(anchor, b.Patterns[0])
	return b
}

func (f findings) findSilences() {
	if len(f.cells) < 2 || f.Events < 2*unlikely {
		return
	}
	var steps []int64 // between the last event of a bucket and the next event
	var counts []int
	for i, c := range f.cells[1:] {
		steps, counts = append(steps, c.first-f.cells[i].last), append(counts, c.count)
	}
	usualStep := slices.Sorted(slices.Values(steps))[(len(steps)-1)*3/4]
	slices.Sort(counts)
	width := f.Timeline.Seconds * 1e9
	for i, step := range steps {
		expected := float64(step) / float64(width) * float64(counts[len(counts)/2])
		if step >= max(width, int64(10*time.Second)) && expected >= unlikely && step/5 >= usualStep {
			start := time.Unix(0, f.cells[i].last).In(f.First.Location())
			f.Silences = append(f.Silences, Silence{start, start.Add(time.Duration(step))})
		}
	}
	slices.SortStableFunc(f.Silences, func(x, y Silence) int { return cmp.Compare(y.End.Sub(y.Start), x.End.Sub(x.Start)) })
	f.Silences = f.Silences[:min(len(f.Silences), maxFindings)]
	slices.SortFunc(f.Silences, func(x, y Silence) int { return x.Start.Compare(y.Start) })
}

func sum(counts []int) (total int) {
	for _, n := range counts {
		total += n
	}
	return total
}
