package report

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"nightjar/internal/i18n"
	"nightjar/internal/logs"
	"nightjar/internal/logs/diagnose"
	"nightjar/internal/logs/query"
	"nightjar/internal/logs/quote"
)

// ModelDigest returns what a model is given of an analysis: a digest of under 9,000 bytes.
func ModelDigest(f *diagnose.Findings) (string, []logs.Span) {
	const limit = 9000 - len("\n")
	preface := ""
	if hasOutcome := len(f.Jobs) > 0 && f.Jobs[0].Outcome != diagnose.Unclear; !f.IsLog() && !hasOutcome {
		preface = "This does not look like a log: few lines have a time or a level. If it is a document, use read_file.\n"
	}
	text, quoted := Digest(f, limit-len(preface))
	return preface + text, quoted
}

// maxSchemaBytes is the room for the tables and columns that SQL can read.
const maxSchemaBytes = 600

// size says how many suspects and other items are listed, and how many bytes of a line are quoted.
type size struct{ suspects, items, width int }

var sizes = []size{{10, 12, 220}, {10, 8, 220}, {10, 5, 200}, {8, 4, 180}, {8, 3, 160}, {8, 2, 160}, {8, 1, 160}, {6, 1, 140}, {5, 1, 120}, {3, 1, 100}, {2, 1, 100}, {1, 1, 80}}

// Digest returns the findings as plain text of at most limit bytes, with pattern IDs and example
// lines, and the lines that it quotes. What was not read comes first, and causes before symptoms.
// It shortens the lists, and then the lines, until they fit. Jobs' lines fill what is left.
func Digest(f *diagnose.Findings, limit int) (text string, quoted []logs.Span) {
	var w *writer
	for _, size := range sizes {
		w = &writer{Findings: f, size: size, shown: map[int]bool{}}
		if w.write(); w.out.Len() <= limit-roomForExcerpts(f, limit) {
			break
		}
	}
	w.excerpts(limit - w.out.Len())
	if text = strings.TrimSpace(w.out.String()); len(text) > limit {
		return text[:quote.RuneStart(text, max(limit-len("…"), 0))] + "…", nil
	}
	return text, w.quoted
}

func roomForExcerpts(f *diagnose.Findings, limit int) int {
	switch {
	case len(f.Jobs) == 0 || f.Jobs[0].Outcome == diagnose.NoFailure:
		return 0
	case isAllRuns(f):
		return limit * 3 / 4
	}
	return limit / 3
}

// isAllRuns reports whether every file is a job with an outcome, whose counts would say little.
func isAllRuns(f *diagnose.Findings) bool {
	runs := map[string]bool{}
	for _, job := range f.Jobs {
		runs[job.File] = job.Outcome != diagnose.Unclear
	}
	isOther := func(file logs.Coverage) bool { return file.Events > 0 && !runs[file.Name] && !file.Job }
	return len(f.Jobs) > 0 && !slices.ContainsFunc(f.Files, isOther)
}

type writer struct {
	*diagnose.Findings
	out    strings.Builder
	size   size
	shown  map[int]bool // by pattern
	quoted []logs.Span
}

func (w *writer) write() {
	w.coverage()
	w.line("Verdict: %s", i18n.Verdict(w.Findings))
	w.suspects()
	w.jobs()
	if isAllRuns(w.Findings) {
		return
	}
	w.chain()
	w.counts()
	w.section("Bursts and silences", w.episodes())
	w.section("Most time spent", w.costs())
	w.inventory()
	w.line("\nFor query: %s", query.Describe(w.Analysis, maxSchemaBytes))
}

func (w *writer) line(format string, args ...any) { fmt.Fprintf(&w.out, format+"\n", args...) }

func (w *writer) heading(title string) { w.line("\n%s:", title) }

// section lists entries. Only those that there is room for are made, since making one notes it as shown.
func (w *writer) section(title string, entries []func() string) {
	if len(entries) == 0 {
		return
	}
	if title != "" {
		w.heading(title)
	}
	for _, entry := range entries[:min(len(entries), w.size.items)] {
		w.line("- %s", entry())
	}
	if more := len(entries) - w.size.items; more > 0 {
		w.line("- and %s more", i18n.Number(more))
	}
}

func fixed(format string, args ...any) func() string {
	return func() string { return fmt.Sprintf(format, args...) }
}

// often says how many events there were, and when: "12× error 14:31:05 to 14:40:00".
func (w *writer) often(count int, level logs.Level, from, until time.Time) string {
	var parts []string
	if count > 1 {
		parts = append(parts, i18n.Number(count)+"×")
	}
	if level != logs.Unknown {
		parts = append(parts, level.String())
	}
	if !from.IsZero() {
		parts = append(parts, w.period(from, until))
	}
	return strings.Join(parts, " ")
}

// period gives its date once, and one time if it lies within a second.
func (w *writer) period(from, until time.Time) string {
	switch {
	case until.Unix() <= from.Unix():
		return w.clock(from)
	case from.Format(time.DateOnly) == until.Format(time.DateOnly):
		return w.clock(from) + " to " + until.Format(time.TimeOnly)
	}
	return w.clock(from) + " to " + w.clock(until)
}

// clock leaves out the date if the log lies within one day.
func (w *writer) clock(t time.Time) string {
	switch {
	case t.IsZero():
		return ""
	case !spansDays(w.Analysis):
		return t.Format(time.TimeOnly)
	}
	return t.Format(time.DateTime)
}

func spansDays(a *logs.Analysis) bool {
	return a.First.Format(time.DateOnly) != a.Last.Format(time.DateOnly)
}
