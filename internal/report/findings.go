package report

import (
	"cmp"
	"slices"

	"nightjar/internal/logs"
	"nightjar/internal/logs/diagnose"
)

// findings is an analysis, cut and ordered for the page.
type findings struct {
	*diagnose.Findings
	Listed   top[logs.Coverage]
	Peaks    top[diagnose.Burst]
	Gaps     top[diagnose.Silence]
	Stacks   top[logs.Trace]
	Groups   []group
	Chart    *chart
	Contrast *contrast
	Runs     top[diagnose.Job]
	ReadFrom int // how many files gave lines
}

// top is the head of a list, and how many items were left out.
type top[T any] struct {
	Items []T
	More  int
}

func head[T any](items []T, n int) top[T] {
	n = min(n, len(items))
	return top[T]{items[:n], len(items) - n}
}

// group is a titled list of patterns. No pattern is in two groups.
type group struct {
	Title string
	top[logs.Pattern]
}

func find(d Document) *findings {
	a := d.Findings
	if a == nil {
		return nil
	}
	f := &findings{
		Findings: a,
		Listed:   head(a.Files, 30),
		Peaks:    head(a.RankedBursts(), 5),
		Runs:     head(a.Jobs, 5),
		Gaps:     head(a.Silences, 3),
		Stacks:   head(a.Traces, 8),
		Groups:   groups(a.Patterns),
		Chart:    draw(a),
		Contrast: compare(a.Analysis, d.Comparison),
	}
	for _, file := range a.Files {
		if file.Lines > 0 {
			f.ReadFrom++
		}
	}
	return f
}

func groups(patterns []logs.Pattern) []group {
	var failures, warnings, unusual, routine []logs.Pattern
	for _, p := range patterns {
		switch {
		case p.Level >= logs.Error:
			failures = append(failures, p)
		case p.Level == logs.Warn:
			warnings = append(warnings, p)
		case p.Late || p.Rare:
			unusual = append(unusual, p)
		default:
			routine = append(routine, p)
		}
	}
	// One fatal line outranks a thousand errors, so the cut must not take it.
	slices.SortStableFunc(failures, func(a, b logs.Pattern) int { return cmp.Compare(b.Level, a.Level) })
	return slices.DeleteFunc([]group{
		{"Errors", head(failures, 15)},
		{"Warnings", head(warnings, 10)},
		{"New or rare", head(unusual, 8)},
		{"Most frequent", head(routine, 8)},
	}, func(g group) bool { return len(g.Items) == 0 })
}

// Likeliest returns the first suspect, or nil.
func (f *findings) Likeliest() *diagnose.Suspect {
	if len(f.Suspects) == 0 {
		return nil
	}
	return &f.Suspects[0]
}

// Measured returns the sources that have statuses or durations to show.
func (f *findings) Measured() top[logs.Service] {
	hasNone := func(s logs.Service) bool { return len(s.Statuses) == 0 && !hasPercentiles(s) }
	return head(slices.DeleteFunc(slices.Clone(f.Services), hasNone), 6)
}

// Few returns the first three of the patterns with the given ids.
func (f *findings) Few(ids []int) (patterns []*logs.Pattern) {
	for _, id := range head(ids, 3).Items {
		patterns = append(patterns, f.Pattern(id))
	}
	return patterns
}
