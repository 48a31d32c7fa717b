package logs

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

// Summary returns the main findings as plain text that fits a phone's screen or two.
func (a *Analysis) Summary() string {
	text, _ := a.describe(1500, false)
	return text
}

// Describe returns the findings as plain text of at most limit bytes, with
// pattern IDs and example lines. What was not read comes first, and causes before symptoms.
func (a *Analysis) Describe(limit int) string {
	text, _ := a.describe(limit, true)
	return text
}

// DescribeQuoting is Describe, and also returns the lines that the text quotes.
func (a *Analysis) DescribeQuoting(limit int) (string, []Span) { return a.describe(limit, true) }

// describe shortens the lists, and then the lines, until the text fits.
func (a *Analysis) describe(limit int, detailed bool) (text string, quoted []Span) {
	for _, size := range [...]struct{ items, width int }{{12, 220}, {8, 220}, {5, 200}, {4, 160}, {3, 140}, {3, 100}, {2, 100}, {1, 80}} {
		if !detailed && size.items > 3 {
			continue
		}
		w := writer{Analysis: a, items: size.items, width: size.width, detailed: detailed, shown: map[int]bool{}}
		if text = w.write(); len(text) <= limit {
			return text, w.quoted
		}
	}
	return text[:boundary(text, max(limit-len("…"), 0))] + "…", nil
}

func shorten(text string, limit int) string {
	if utf8.RuneCountInString(text) <= limit {
		return text
	}
	return string([]rune(text)[:limit-1]) + "…"
}

// Citation returns the place in the form that answers cite: [app.log:40].
func (s Sighting) Citation() string { return fmt.Sprintf("[%s:%d]", s.File, s.Line) }

func (p Percentiles) String() string {
	number := func(v float64) string { return strconv.FormatFloat(float64(float32(v)), 'f', -1, 32) }
	return fmt.Sprintf("p50 %s, p95 %s, p99 %s, max %s", number(p.P50), number(p.P95), number(p.P99), number(p.Max))
}

// Coverage says in a line how much was read.
func (a *Analysis) Coverage() string {
	read := "Read all "
	if !a.Complete() {
		read = "PARTLY READ: "
	}
	where := plural(len(a.Files), "file")
	if len(a.Files) == 1 {
		where = a.Files[0].Name
	}
	return read + plural(a.Lines, "line") + " of " + where
}

// Gaps says what was not read and why, a file a line. It is empty if all was read.
func (a *Analysis) Gaps() string {
	var gaps []string
	for _, f := range a.Files {
		if f.unread() {
			gaps = append(gaps, f.Name+": "+f.Gap())
		}
	}
	return strings.Join(gaps, "\n")
}

type writer struct {
	*Analysis
	out          strings.Builder
	items, width int
	detailed     bool
	shown        map[int]bool
	quoted       []Span
}

func (w *writer) write() string {
	w.overview()
	w.leadUp()
	w.section("Stack traces, by root cause", w.traces())
	w.section("Errors", w.patterns(func(p Pattern) bool { return p.Level >= Error }))
	w.section("Bursts and silences", w.episodes())
	w.section("Warnings", w.patterns(func(p Pattern) bool { return p.Level == Warn }))
	if w.detailed || w.Levels.Failures()+w.Levels.Warn == 0 {
		w.section("Started late", w.patterns(func(p Pattern) bool { return p.Late }))
		w.section("Other patterns, by count", w.patterns(func(p Pattern) bool { return !p.Rare }))
		w.section("Rare", w.patterns(func(p Pattern) bool { return p.Rare }))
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
		w.out.WriteString("- and " + comma(more) + " more\n")
	}
}

func fixed(format string, args ...any) func() string {
	return func() string { return fmt.Sprintf(format, args...) }
}

func (w *writer) overview() {
	fmt.Fprintf(&w.out, "%s: %s in %s.\n", w.Coverage(), plural(w.Events, "event"), plural(len(w.Patterns), "pattern"))
	w.section("", w.notes())
	if !w.First.IsZero() {
		fmt.Fprintf(&w.out, "Time: %s to %s %s (%s)\n", w.First.Format(time.DateTime), w.clock(w.Last), w.Zone, span(w.Last.Sub(w.First)))
	}
	if w.Events > w.Levels.Unknown {
		fmt.Fprintf(&w.out, "Levels: %s\n", w.Levels)
	} else if w.Events > 0 {
		w.out.WriteString("Levels: no line states one, so failures are not counted\n")
	}
	if len(w.Statuses) > 0 {
		codes := slices.SortedFunc(maps.Keys(w.Statuses), func(x, y int) int { return cmp.Or(w.Statuses[y]-w.Statuses[x], x-y) })
		var parts []string
		for _, code := range codes[:min(len(codes), 2*w.items+2)] {
			parts = append(parts, fmt.Sprintf("%d ×%s", code, comma(w.Statuses[code])))
		}
		if len(parts) < len(codes) {
			parts = append(parts, "…")
		}
		fmt.Fprintf(&w.out, "Status: %s\n", strings.Join(parts, ", "))
	}
	if w.Latency != nil {
		fmt.Fprintf(&w.out, "Latency in ms: %s (%s)\n", w.Latency, plural(w.Latency.Count, "event"))
	}
	if w.detailed && len(w.Files) > 1 {
		var files []func() string
		for _, f := range w.Files {
			if f.Events > 0 {
				files = append(files, fixed("%s: %s of %s; %s", f.Name, plural(f.Lines, "line"), f.Format, f.Levels))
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
			for _, note := range f.Notes {
				if f.unread() == unread {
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
		entries = append(entries, fixed("%s came after the cap on patterns: counted, but not grouped", plural(w.Overflow, "event")))
	}
	if w.Timeline.Outside > 0 {
		entries = append(entries, fixed("%s far from the rest in time left off the timeline", plural(w.Timeline.Outside, "event")))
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
		largest := slices.MaxFunc(w.Bursts, func(x, y Burst) int {
			return cmp.Or(strings.Compare(y.Of[:2], x.Of[:2]), x.Count-y.Count) // Errors come first.
		})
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
func (w *writer) patterns(wanted func(Pattern) bool) (entries []func() string) {
	var frequent []*Pattern
	for i, p := range w.Patterns {
		if wanted(p) && !w.shown[p.ID] {
			frequent = append(frequent, &w.Patterns[i])
		}
	}
	early := slices.Clone(frequent)
	slices.SortStableFunc(early, func(x, y *Pattern) int {
		if x.Level < Warn && y.Level < Warn && !x.Rare {
			return 0
		}
		return cmp.Or(cmp.Compare(y.Level, x.Level), x.First.Time.Compare(y.First.Time), x.First.Line-y.First.Line)
	})
	listed := map[*Pattern]bool{}
	for i := range frequent {
		for _, p := range []*Pattern{early[i], frequent[i]} {
			if !listed[p] {
				listed[p], entries = true, append(entries, func() string { return w.pattern(p) })
			}
		}
	}
	return entries
}

func (w *writer) pattern(p *Pattern) string {
	w.shown[p.ID] = true
	when := w.clock(p.First.Time)
	if last := w.clock(p.Last.Time); last != when && w.detailed {
		when += " to " + last
	} else if p.Count > 1 && when != "" && !w.detailed {
		when = "from " + when
	}
	head := strings.Join(strings.Fields(fmt.Sprintf("%s× %s %s", comma(p.Count), strings.TrimPrefix(p.Level.String(), "unknown"), when)), " ")
	example := p.Examples[0].Text
	switch {
	case !w.detailed && p.Count == 1:
		return fmt.Sprintf("%s: %s %s", head, shorten(messageIn(example, p.Template), w.width), p.First.Citation())
	case !w.detailed:
		return fmt.Sprintf("%s: %s %s", head, shorten(p.Template, w.width), p.First.Citation())
	case p.Level < Warn && !p.Rare && !p.Late && p.Count > 1:
		return fmt.Sprintf("#%d %s: %s", p.ID, head, shorten(p.Template, w.width))
	}
	if w.quoted = append(w.quoted, p.Examples[0].Span()); p.Count == 1 && len(example) <= w.width {
		return fmt.Sprintf("#%d %s\n  %s %s", p.ID, head, p.First.Citation(), example)
	}
	return fmt.Sprintf("#%d %s: %s\n  %s %s", p.ID, head, shorten(p.Template, w.width), p.First.Citation(), shorten(example, w.width))
}

// messageIn returns a line from where its template starts, so that it shows the values.
func messageIn(example, template string) string {
	start, _, _ := strings.Cut(template, "<*>")
	if at := strings.Index(example, start); at >= 0 && start != "" && start != template && example[0] != '{' {
		return example[at:]
	}
	return template
}

func (w *writer) traces() (entries []func() string) {
	for _, t := range w.Traces {
		entries = append(entries, func() string {
			text := fmt.Sprintf("%s× %s %s", comma(t.Count), shorten(t.Cause, w.width), Sighting{File: t.First.File, Line: t.CauseLine}.Citation())
			if w.detailed {
				for _, line := range []int{t.CauseLine, cmp.Or(t.FrameLine, t.CauseLine)} {
					w.quoted = append(w.quoted, Span{t.First.File, line, line})
				}
				text += fmt.Sprintf("\n  %s, at %s; first in lines %d-%d, pattern #%d", t.Language, shorten(t.Frame, w.width), t.First.Line, t.First.Line+t.Lines-1, t.Pattern)
			}
			return text
		})
	}
	return entries
}

func (w *writer) episodes() (entries []func() string) {
	for _, b := range slices.SortedStableFunc(slices.Values(w.Bursts), func(x, y Burst) int { return y.Count - x.Count }) {
		text := fmt.Sprintf("%s to %s: %s %s where %s are usual", w.clock(b.Start), w.clock(b.End), comma(b.Count), b.Of, comma(b.Usual))
		if w.detailed {
			text += "; mostly " + ids(b.Patterns[:min(len(b.Patterns), 3)])
			if len(b.Before) > 0 {
				text += "; new just before: " + ids(b.Before)
			}
		}
		entries = append(entries, fixed("%s", text))
	}
	for i, s := range w.Silences {
		entry := fixed("%s to %s: nothing logged for %s", w.clock(s.Start), w.clock(s.End), span(s.End.Sub(s.Start)))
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

func span(d time.Duration) string {
	switch seconds := int(d.Round(time.Second).Seconds()); {
	case d < time.Minute:
		return fmt.Sprintf("%d s", seconds)
	case d < time.Hour:
		return fmt.Sprintf("%d min %d s", seconds/60, seconds%60)
	case d < 48*time.Hour:
		return fmt.Sprintf("%d h %d min", seconds/3600, seconds/60%60)
	default:
		return fmt.Sprintf("%d days", seconds/86400)
	}
}
