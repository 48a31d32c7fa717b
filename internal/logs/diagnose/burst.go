package diagnose

import (
	"cmp"
	"math"
	"slices"
	"time"

	"nightjar/internal/logs"
)

// fewestBuckets is the least that show what is usual.
const fewestBuckets = 6

// Kind says which events a burst is of.
type Kind string

// The kinds of burst.
const (
	Errors   Kind = "errors" // with fatal
	Warnings Kind = "warnings"
	Events   Kind = "events"
)

// Kinds has the gravest first.
var Kinds = []Kind{Errors, Warnings, Events}

// Count returns how many of some events are of the kind.
func (k Kind) Count(levels logs.Levels) int {
	switch k {
	case Errors:
		return levels.Failures()
	case Warnings:
		return levels.Warn
	}
	return levels.Total()
}

func (k Kind) includes(level logs.Level) bool {
	var one logs.Levels
	one.Add(level, 1)
	return k.Count(one) > 0
}

// Burst is a stretch with far more events than usual.
type Burst struct {
	Of    Kind      `json:"of"`
	Start time.Time `json:"start"`
	End   time.Time `json:"end"`
	Count int       `json:"count"`
	// Usual is the count expected in a stretch of this length.
	Usual int `json:"usual"`
	// Patterns lists the largest contributors, largest first.
	Patterns []int `json:"patterns"`
	// Before lists the patterns that first appeared just before it, earliest first.
	Before []int `json:"before,omitempty"`
	// Lines has the first within it of each of its patterns that is trouble.
	Lines []BurstLine `json:"lines,omitempty"`
}

// BurstLine is an event of a burst, with the service that wrote it.
type BurstLine struct {
	logs.Example
	Source string `json:"source"`
}

// RankedBursts returns the bursts with the gravest kind first, and then the largest.
func (f *Findings) RankedBursts() []Burst {
	return slices.SortedStableFunc(slices.Values(f.Bursts), byRank)
}

func byRank(x, y Burst) int {
	return cmp.Or(slices.Index(Kinds, x.Of)-slices.Index(Kinds, y.Of), y.Count-x.Count)
}

func findBursts(a *logs.Analysis) (all []Burst) {
	if len(a.Timeline.Buckets) < fewestBuckets {
		return nil
	}
	for _, kind := range Kinds {
		found := slices.DeleteFunc(burstsOf(a, kind), func(b Burst) bool { return slices.ContainsFunc(all, b.isExplainedBy) })
		slices.SortStableFunc(found, byRank)
		all = append(all, found[:min(len(found), maxFindings)]...)
	}
	slices.SortStableFunc(all, func(x, y Burst) int { return x.Start.Compare(y.Start) })
	return all
}

// isExplainedBy reports whether a graver burst overlaps it, and is not far smaller.
func (b Burst) isExplainedBy(graver Burst) bool {
	overlaps := graver.Start.Before(b.End) && b.Start.Before(graver.End)
	return overlaps && 10*graver.Count >= b.Count-b.Usual
}

// burstsOf finds the runs of buckets far above the usual count.
func burstsOf(a *logs.Analysis, kind Kind) (found []Burst) {
	const maxDip = 2 // buckets
	buckets, usual := a.Timeline.Buckets, usualCount(a.Timeline.Buckets, kind)
	isHigh := func(i int) bool { return float64(kind.Count(buckets[i].Levels)) >= 3*usual+3*math.Sqrt(usual)+2 }
	for from := 0; from < len(buckets); from++ {
		if !isHigh(from) {
			continue
		}
		to := from + 1
		for i := to; i <= to+maxDip && i < len(buckets); i++ {
			if isHigh(i) {
				to = i + 1
			}
		}
		b := describeBurst(a, kind, from, to)
		b.Usual = int(math.Round(min(usual, rateBefore(buckets, from, kind)) * float64(to-from)))
		if b.Count >= 10+2*b.Usual {
			found = append(found, b)
		}
		from = to
	}
	return found
}

// rateBefore is the mean count of the buckets before a burst and its ramp. It is infinite if they are too few to tell.
func rateBefore(buckets []logs.Bucket, from int, kind Kind) float64 {
	const ramp = 2
	if kind == Events || from < fewestBuckets+ramp {
		return math.Inf(1)
	}
	count := 0
	for _, b := range buckets[:from-ramp] {
		count += kind.Count(b.Levels)
	}
	return float64(count) / float64(from-ramp)
}

// usualCount is that of a bucket in which anything was logged.
func usualCount(buckets []logs.Bucket, kind Kind) float64 {
	var counts []int
	for _, b := range buckets {
		if b.Levels.Total() > 0 {
			counts = append(counts, kind.Count(b.Levels))
		}
	}
	slices.Sort(counts)
	median := float64(counts[len(counts)/2])
	if kind == Events {
		return median
	}
	// Failures may fill most of a log that was cut to an incident, so their usual rate is that of its calm part.
	calm := counts[:len(counts)/2+1]
	return min(median, 2*float64(sum(calm))/float64(len(calm)), 3*float64(counts[len(counts)/8])+1)
}

func describeBurst(a *logs.Analysis, kind Kind, from, to int) Burst {
	step := a.Timeline.Step()
	b := Burst{Of: kind, Start: a.Timeline.Buckets[from].Start, End: a.Timeline.Buckets[to-1].Start.Add(step)}
	counts := map[int]int{}
	for i := range a.Patterns {
		p := &a.Patterns[i]
		if n := sum(p.Buckets[from:to]); n > 0 && kind.includes(p.Level) {
			b.Count += n
			b.Patterns = append(b.Patterns, p.ID)
			counts[p.ID] = n
		}
	}
	slices.SortStableFunc(b.Patterns, func(x, y int) int { return counts[y] - counts[x] })
	b.Patterns = b.Patterns[:min(len(b.Patterns), maxFindings)]

	// If its main pattern is new, that dates the burst more exactly than a bucket can.
	anchor := moment{b.Start.Add(step), a.Events}
	if first := startOf(a.Pattern(b.Patterns[0])); !first.time.Before(b.Start.Add(-2*step)) && first.time.Before(anchor.time) {
		anchor = first
	}
	b.Before = newBefore(a, anchor, b.Patterns[0])
	return b
}

func sum(counts []int) (total int) {
	for _, n := range counts {
		total += n
	}
	return total
}

// quoteBursts gives each its lines.
func quoteBursts(bursts []Burst, strands []logs.Strand, services []logs.Service) {
	for i := range bursts {
		b := &bursts[i]
		isWithin := func(o logs.Opening) bool { return !o.Time.Before(b.Start) && o.Time.Before(b.End) }
		for _, s := range strands {
			if first := slices.IndexFunc(s.Openings, isWithin); first >= 0 && slices.Contains(b.Patterns, s.Pattern) && len(b.Lines) < maxFindings {
				b.Lines = append(b.Lines, BurstLine{s.Openings[first].Quote().Example, services[s.Service].Name})
			}
		}
		slices.SortStableFunc(b.Lines, func(x, y BurstLine) int { return byTime(x.Sighting, y.Sighting) })
	}
}
