package diagnose

import (
	"cmp"
	"slices"
	"time"

	"nightjar/internal/logs"
)

// Silence is an unusually long gap between two events.
type Silence struct {
	Start time.Time `json:"start"`
	End   time.Time `json:"end"`
}

// Length is how long it lasted.
func (s Silence) Length() time.Duration { return s.End.Sub(s.Start) }

func findSilences(a *logs.Analysis) []Silence {
	const shortest = 10 * time.Second
	occupied := slices.DeleteFunc(slices.Clone(a.Timeline.Buckets), func(b logs.Bucket) bool { return b.First.IsZero() })
	if len(occupied) < 2 || a.Events < 2*unlikely {
		return nil
	}
	var gaps []Silence // between the last event of a bucket and the next event
	var counts []int
	for i, b := range occupied[1:] {
		gaps = append(gaps, Silence{occupied[i].Last, b.First})
		counts = append(counts, b.Levels.Total())
	}
	slices.Sort(counts)
	slices.SortStableFunc(gaps, func(x, y Silence) int { return cmp.Compare(y.Length(), x.Length()) })
	usualGap := gaps[len(gaps)-1-(len(gaps)-1)*3/4].Length()
	step, usualCount := a.Timeline.Step(), counts[len(counts)/2]

	var found []Silence
	for _, gap := range gaps[:min(len(gaps), maxFindings)] {
		expected := float64(gap.Length()) / float64(step) * float64(usualCount)
		if gap.Length() >= max(step, shortest) && expected >= unlikely && gap.Length()/5 >= usualGap {
			found = append(found, gap)
		}
	}
	slices.SortFunc(found, func(x, y Silence) int { return x.Start.Compare(y.Start) })
	return found
}
