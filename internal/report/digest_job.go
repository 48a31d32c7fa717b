package report

import (
	"fmt"
	"slices"
	"strings"

	"nightjar/internal/i18n"
	"nightjar/internal/logs"
	"nightjar/internal/logs/diagnose"
	"nightjar/internal/logs/quote"
)

// excerptWidth bounds the bytes of an excerpt's line.
const excerptWidth = 240

func (w *writer) jobs() {
	var others []func() string
	for _, job := range w.Jobs {
		if job.Exit == nil && job.Step == nil && job.TestsFailed == 0 {
			others = append(others, i18n.Outcome(job).String)
			continue
		}
		w.heading(i18n.Outcome(job).String())
		if job.Step != nil {
			w.line("- step: %s", w.cite(*job.Step, "", w.size.width))
		}
		w.failedTests(job)
		if job.Exit != nil {
			w.line("- end: %s", w.cite(*job.Exit, "", w.size.width))
		}
	}
	if len(w.Files) > 1 {
		w.section("Other runs", others)
	}
}

func (w *writer) failedTests(job diagnose.Job) {
	listed := job.Tests[:min(len(job.Tests), w.size.items)]
	for _, test := range listed {
		w.line("- failed test: %s", w.cite(test, "", w.size.width))
	}
	if more := job.TestsFailed - len(listed); more > 0 {
		w.line("- and %s", i18n.Plural(more, "more failed test"))
	}
}

// excerpts spends some bytes on the jobs' own lines, in equal shares. If any failed, only those are quoted.
func (w *writer) excerpts(room int) {
	quoted := slices.DeleteFunc(slices.Clone(w.Jobs), func(job diagnose.Job) bool {
		return len(job.Excerpt) == 0 || job.Outcome != w.Jobs[0].Outcome
	})
	for i, job := range quoted {
		before := w.out.Len()
		w.excerpt(job, room/(len(quoted)-i))
		room -= w.out.Len() - before
	}
}

func (w *writer) excerpt(job diagnose.Job, room int) {
	title := "Lines of " + job.File
	lines := worthiest(job.Excerpt, room-len("\n"+title+":\n"))
	if len(lines) > 0 {
		w.heading(title)
	}
	for _, line := range lines {
		w.out.WriteString(numbered(line))
		w.quoted = append(w.quoted, logs.Span{File: job.File, From: line.Number, To: line.Number})
	}
}

// worthiest returns the lines of most worth that fit, in order.
func worthiest(all []diagnose.ExcerptLine, room int) (kept []diagnose.ExcerptLine) {
	for _, line := range slices.SortedStableFunc(slices.Values(all), func(x, y diagnose.ExcerptLine) int { return y.Worth - x.Worth }) {
		if room -= len(numbered(line)); room < 0 {
			break
		}
		kept = append(kept, line)
	}
	slices.SortFunc(kept, func(x, y diagnose.ExcerptLine) int { return x.Number - y.Number })
	return kept
}

func numbered(line diagnose.ExcerptLine) string {
	return fmt.Sprintf("%d| %s\n", line.Number, quote.Shorten(strings.TrimSpace(line.Text), excerptWidth))
}
