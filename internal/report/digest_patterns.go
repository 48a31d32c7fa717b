package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"nightjar/internal/i18n"
	"nightjar/internal/logs"
	"nightjar/internal/logs/quote"
)

// inventory lists the traces and patterns that no suspect stands for.
func (w *writer) inventory() {
	w.section("Stack traces, by root cause", w.traces())
	w.section("Errors", w.patterns(func(p logs.Pattern) bool { return p.Level >= logs.Error }))
	w.section("Warnings", w.patterns(func(p logs.Pattern) bool { return p.Level == logs.Warn }))
	w.section("Started late", w.patterns(func(p logs.Pattern) bool { return p.Level < logs.Warn && p.Late }))
	w.section("Other patterns, by count", w.patterns(func(p logs.Pattern) bool { return p.Level < logs.Warn && !p.Rare }))
	w.section("Rare", w.patterns(func(p logs.Pattern) bool { return p.Level < logs.Warn && p.Rare }))
}

// patterns lists those not yet shown. Among failures, the earliest and the
// fatal alternate with the most frequent, so that symptoms cannot drown a cause.
func (w *writer) patterns(wanted func(logs.Pattern) bool) (entries []func() string) {
	var frequent []*logs.Pattern
	for i, p := range w.Patterns {
		if wanted(p) && !w.shown[p.ID] {
			frequent = append(frequent, &w.Patterns[i])
		}
	}
	early := slices.Clone(frequent)
	slices.SortStableFunc(early, func(x, y *logs.Pattern) int {
		if x.Level < logs.Warn && y.Level < logs.Warn && !x.Rare {
			return 0
		}
		return cmp.Or(cmp.Compare(y.Level, x.Level), x.First.Time.Compare(y.First.Time), x.First.Line-y.First.Line)
	})
	listed := map[*logs.Pattern]bool{}
	for i := range frequent {
		for _, p := range []*logs.Pattern{early[i], frequent[i]} {
			if !listed[p] {
				listed[p], entries = true, append(entries, func() string { return w.pattern(p) })
			}
		}
	}
	return entries
}

// pattern gives the template of what is routine, and a line of anything else.
func (w *writer) pattern(p *logs.Pattern) string {
	w.shown[p.ID] = true
	head := strings.TrimSpace(fmt.Sprintf("#%d %s", p.ID, w.often(p.Count, p.Level, p.First.Time, p.Last.Time)))
	if isRoutine := p.Level < logs.Warn && !p.Rare && !p.Late && p.Count > 1; isRoutine {
		return head + ": " + quote.Shorten(p.Template, w.size.width)
	}
	return w.cite(p.Examples[0], head, w.size.width)
}

func (w *writer) traces() (entries []func() string) {
	for _, t := range w.Traces {
		entries = append(entries, func() string {
			text := fmt.Sprintf("%s× %s %s", i18n.Number(t.Count), quote.Shorten(t.Cause, w.size.width), logs.Sighting{File: t.First.File, Line: t.CauseLine}.Citation())
			for _, line := range []int{t.CauseLine, cmp.Or(t.FrameLine, t.CauseLine)} {
				w.quoted = append(w.quoted, logs.Span{File: t.First.File, From: line, To: line})
			}
			text += fmt.Sprintf("\n  %s, at %s; first in lines %d-%d, pattern #%d", t.Language, quote.Shorten(t.Frame, w.size.width), t.First.Line, t.First.Line+t.Lines-1, t.Pattern)
			return text
		})
	}
	return entries
}
