package report

import (
	"cmp"
	"slices"
	"strings"

	"nightjar/internal/i18n"
	"nightjar/internal/logs"
	"nightjar/internal/logs/diagnose"
	"nightjar/internal/logs/unpack"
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
	// AreRuns says that every file is a build or the like, whose counts would say little.
	AreRuns  bool
	ReadFrom int // how many files gave lines, or had none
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

var errorsTitle, warningsTitle = i18n.New("Errors", "错误"), i18n.New("Warnings", "警告")

// group is a titled list of patterns. No pattern is in two groups.
type group struct {
	Title i18n.Text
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
		AreRuns:  isAllRuns(a),
		Contrast: compare(a.Analysis, d.Comparison),
	}
	if !f.AreRuns {
		f.Groups, f.Chart = groups(a.Patterns), draw(a, f.Peaks.Items)
	}
	for _, file := range a.Files {
		if file.Lines > 0 || file.State == unpack.Empty {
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
		{errorsTitle, head(failures, 15)},
		{warningsTitle, head(warnings, 10)},
		{i18n.New("New or rare", "新出现或少见"), head(unusual, 8)},
		{i18n.New("Most frequent", "最频繁"), head(routine, 8)},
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

// NeedsSource reports whether a file's name leaves open which source wrote a line of it.
func (f *findings) NeedsSource(source, file string) bool {
	return len(f.Services) > 1 && source != file
}

// SpansDays reports whether a time needs its date.
func (f *findings) SpansDays() bool { return spansDays(f.Analysis) }

// excerptRow is a line of a job on the page.
type excerptRow struct {
	diagnose.ExcerptLine
	FollowsGap, IsSuspect bool
}

// Excerpt returns about two screens of a job's lines.
func (f *findings) Excerpt(job diagnose.Job) (rows []excerptRow) {
	const room, leading = 3000, 3
	for i, line := range worthiest(job.Excerpt, room) {
		isSuspect := slices.ContainsFunc(head(f.Suspects, leading).Items, func(s diagnose.Suspect) bool { return s.File == job.File && s.Line == line.Number })
		line.Text = strings.TrimSpace(line.Text)
		rows = append(rows, excerptRow{line, i > 0 && line.Number > rows[i-1].Number+2, isSuspect})
	}
	return rows
}
