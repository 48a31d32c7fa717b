package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"nightjar/internal/i18n"
	"nightjar/internal/logs"
	"nightjar/internal/logs/diagnose"
	"nightjar/internal/logs/quote"
)

// Summary returns the main findings as plain text that fits a phone's screen or two.
func Summary(f *diagnose.Findings) string {
	text, _ := describe(f, 1500, false)
	return text
}

// Digest returns the findings as plain text of at most limit bytes, with pattern IDs and example
// lines, and the lines that it quotes. What was not read comes first, and causes before symptoms.
func Digest(f *diagnose.Findings, limit int) (string, []logs.Span) { return describe(f, limit, true) }

// describe shortens the lists, and then the lines, until the text fits.
func describe(f *diagnose.Findings, limit int, detailed bool) (text string, quoted []logs.Span) {
	for _, size := range [...]struct{ items, width int }{{12, 220}, {8, 220}, {5, 200}, {4, 160}, {3, 140}, {3, 100}, {2, 100}, {1, 80}} {
		if !detailed && size.items > 3 {
			continue
		}
		w := writer{Findings: f, items: size.items, width: size.width, detailed: detailed, shown: map[int]bool{}}
		if text = w.write(); len(text) <= limit {
			return text, w.quoted
		}
	}
	return text[:quote.RuneStart(text, max(limit-len("…"), 0))] + "…", nil
}

type writer struct {
	*diagnose.Findings
	out          strings.Builder
	items, width int
	detailed     bool
	shown        map[int]bool
	quoted       []logs.Span
}

func (w *writer) write() string {
	w.overview()
	w.leadUp()
	w.section("Stack traces, by root cause", w.traces())
	w.section("Errors", w.patterns(func(p logs.Pattern) bool { return p.Level >= logs.Error }))
	w.section("Bursts and silences", w.episodes())
	w.section("Warnings", w.patterns(func(p logs.Pattern) bool { return p.Level == logs.Warn }))
	if w.detailed || w.Levels.Failures()+w.Levels.Warn == 0 {
		w.section("Started late", w.patterns(func(p logs.Pattern) bool { return p.Late }))
		w.section("Other patterns, by count", w.patterns(func(p logs.Pattern) bool { return !p.Rare }))
		w.section("Rare", w.patterns(func(p logs.Pattern) bool { return p.Rare }))
	}
	return strings.TrimSpace(w.out.String())
}

func (w *writer) section(title string, entries []func() string) {
	if len(entries) == 0 {
		return
	}
	if title != "" {
		w.out.WriteString("\n" + title + ":\n")
	}
	for _, entry := range entries[:min(len(entries), w.items)] {
		w.out.WriteString("- " + entry() + "\n")
	}
	if more := len(entries) - w.items; more > 0 {
		w.out.WriteString("- and " + i18n.Number(more) + " more\n")
	}
}

func fixed(format string, args ...any) func() string {
	return func() string { return fmt.Sprintf(format, args...) }
}

func (w *writer) overview() {
	fmt.Fprintf(&w.out, "%s: %s in %s.\n", i18n.Coverage(w.Analysis), i18n.Plural(w.Events, "event"), i18n.Plural(len(w.Patterns), "pattern"))
	w.section("", w.notes())
	if !w.First.IsZero() {
		fmt.Fprintf(&w.out, "Time: %s to %s %s (%s)\n", w.First.Format(time.DateTime), w.clock(w.Last), w.Zone, i18n.Duration(w.Last.Sub(w.First)))
	}
	if w.Events > w.Levels.Unknown {
		fmt.Fprintf(&w.out, "Levels: %s\n", i18n.Levels(w.Levels))
	} else if w.Events > 0 {
		w.out.WriteString("Levels: no line states one, so failures are not counted\n")
	}
	if len(w.Statuses) > 0 {
		codes := slices.SortedFunc(maps.Keys(w.Statuses), func(x, y int) int { return cmp.Or(w.Statuses[y]-w.Statuses[x], x-y) })
		var parts []string
		for _, code := range codes[:min(len(codes), 2*w.items+2)] {
			parts = append(parts, fmt.Sprintf("%d ×%s", code, i18n.Number(w.Statuses[code])))
		}
		if len(parts) < len(codes) {
			parts = append(parts, "…")
		}
		fmt.Fprintf(&w.out, "Status: %s\n", strings.Join(parts, ", "))
	}
	if w.Latency != nil {
		fmt.Fprintf(&w.out, "Latency in ms: %s (%s)\n", w.Latency, i18n.Plural(w.Latency.Count, "event"))
	}
	if w.detailed && len(w.Files) > 1 {
		var files []func() string
		for _, f := range w.Files {
			if f.Events > 0 {
				files = append(files, fixed("%s: %s of %s; %s", f.Name, i18n.Plural(f.Lines, "line"), f.Format, i18n.Levels(f.Levels)))
			}
		}
		w.section("Files", files)
	}
}

// notes lists what was not read, and then what was assumed. A note that several files share is given once.
func (w *writer) notes() (entries []func() string) {
	var order []string
	files := map[string][]string{}
	for _, unread := range []bool{true, false} {
		for _, f := range w.Files {
			for _, n := range f.Notes {
				note := i18n.Note(n).String()
				if _, hasGap := f.Gap(); hasGap == unread {
					if files[note] = append(files[note], f.Name); len(files[note]) == 1 {
						order = append(order, note)
					}
				}
			}
		}
	}
	for _, note := range order {
		switch names := files[note]; {
		case len(names) == len(w.Files):
			entries = append(entries, fixed("%s", note))
		case len(names) <= 2:
			entries = append(entries, fixed("%s: %s", strings.Join(names, ", "), note))
		default:
			entries = append(entries, fixed("%s and %d other files: %s", names[0], len(names)-1, note))
		}
	}
	if w.Overflow > 0 {
		entries = append(entries, fixed("%s came after the cap on patterns: counted, but not grouped", i18n.Plural(w.Overflow, "event")))
	}
	if w.Timeline.Outside > 0 {
		entries = append(entries, fixed("%s far from the rest in time left off the timeline", i18n.Plural(w.Timeline.Outside, "event")))
	}
	return entries
}

// leadUp shows what was new just before things went wrong.
func (w *writer) leadUp() {
	var before []int
	var title string
	if w.Onset != nil {
		before, title = slices.Concat(w.Onset.Before, []int{w.Onset.Pattern}), "How the main failure began"
	} else if len(w.Bursts) > 0 {
		largest := w.RankedBursts()[0]
		before, title = largest.Before, "New just before the burst at "+w.clock(largest.Start)
	}
	if len(before) > 0 {
		w.out.WriteString("\n" + title + ":\n")
	}
	for _, id := range before {
		w.out.WriteString("- " + w.pattern(w.Pattern(id)) + "\n")
	}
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

func (w *writer) pattern(p *logs.Pattern) string {
	w.shown[p.ID] = true
	when := w.clock(p.First.Time)
	if last := w.clock(p.Last.Time); last != when && w.detailed {
		when += " to " + last
	} else if p.Count > 1 && when != "" && !w.detailed {
		when = "from " + when
	}
	head := strings.Join(strings.Fields(fmt.Sprintf("%s× %s %s", i18n.Number(p.Count), strings.TrimPrefix(p.Level.String(), "unknown"), when)), " ")
	example := p.Examples[0].Text
	switch {
	case !w.detailed && p.Count == 1:
		return fmt.Sprintf("%s: %s %s", head, quote.Shorten(p.Message(), w.width), p.First.Citation())
	case !w.detailed:
		return fmt.Sprintf("%s: %s %s", head, quote.Shorten(p.Template, w.width), p.First.Citation())
	case p.Level < logs.Warn && !p.Rare && !p.Late && p.Count > 1:
		return fmt.Sprintf("#%d %s: %s", p.ID, head, quote.Shorten(p.Template, w.width))
	}
	if w.quoted = append(w.quoted, p.Examples[0].Span()); p.Count == 1 && len(example) <= w.width {
		return fmt.Sprintf("#%d %s\n  %s %s", p.ID, head, p.First.Citation(), example)
	}
	return fmt.Sprintf("#%d %s: %s\n  %s %s", p.ID, head, quote.Shorten(p.Template, w.width), p.First.Citation(), quote.Shorten(example, w.width))
}

func (w *writer) traces() (entries []func() string) {
	for _, t := range w.Traces {
		entries = append(entries, func() string {
			text := fmt.Sprintf("%s× %s %s", i18n.Number(t.Count), quote.Shorten(t.Cause, w.width), logs.Sighting{File: t.First.File, Line: t.CauseLine}.Citation())
			if w.detailed {
				for _, line := range []int{t.CauseLine, cmp.Or(t.FrameLine, t.CauseLine)} {
					w.quoted = append(w.quoted, logs.Span{File: t.First.File, From: line, To: line})
				}
				text += fmt.Sprintf("\n  %s, at %s; first in lines %d-%d, pattern #%d", t.Language, quote.Shorten(t.Frame, w.width), t.First.Line, t.First.Line+t.Lines-1, t.Pattern)
			}
			return text
		})
	}
	return entries
}

func (w *writer) episodes() (entries []func() string) {
	for _, b := range slices.SortedStableFunc(slices.Values(w.Bursts), func(x, y diagnose.Burst) int { return y.Count - x.Count }) {
		text := fmt.Sprintf("%s to %s: %s %s where %s are usual", w.clock(b.Start), w.clock(b.End), i18n.Number(b.Count), b.Of, i18n.Number(b.Usual))
		if w.detailed {
			text += "; mostly " + ids(b.Patterns[:min(len(b.Patterns), 3)])
			if len(b.Before) > 0 {
				text += "; new just before: " + ids(b.Before)
			}
		}
		entries = append(entries, fixed("%s", text))
	}
	for i, s := range w.Silences {
		entry := fixed("%s to %s: nothing logged for %s", w.clock(s.Start), w.clock(s.End), i18n.Duration(s.Length()))
		entries = slices.Insert(entries, min(2*i+1, len(entries)), entry)
	}
	return entries
}

func ids(patterns []int) string {
	var parts []string
	for _, id := range patterns {
		parts = append(parts, "#"+strconv.Itoa(id))
	}
	return strings.Join(parts, " ")
}

// clock leaves out the date if the log lies within one day.
func (w *writer) clock(t time.Time) string {
	switch {
	case t.IsZero():
		return ""
	case w.First.Format(time.DateOnly) == w.Last.Format(time.DateOnly):
		return t.Format(time.TimeOnly)
	}
	return t.Format(time.DateTime)
}
