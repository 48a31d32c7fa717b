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

// coverage says what was read and what was assumed.
func (w *writer) coverage() {
	w.line("%s: %s in %s.", i18n.Coverage(w.Analysis), i18n.Plural(w.Events, "event"), i18n.Plural(len(w.Patterns), "pattern"))
	w.section("", w.notes())
	if !w.First.IsZero() {
		span := i18n.Duration(w.Last.Sub(w.First)).String()
		if guesses := i18n.Guesses(w.Analysis).String(); guesses != "" {
			span += "; " + guesses
		}
		w.line("Time: %s to %s %s (%s)", w.First.Format(time.DateTime), w.clock(w.Last), w.Zone, span)
	}
	for _, skew := range w.Skews[:min(len(w.Skews), w.size.items)] {
		w.line("Check the zone: %s", i18n.Skew(skew))
	}
}

func (w *writer) notes() (entries []func() string) {
	for _, note := range notes(w.Analysis) {
		entries = append(entries, note.String)
	}
	return entries
}

func (w *writer) counts() {
	if w.Events == 0 {
		return
	}
	if w.HasLevels() {
		w.line("\nLevels: %s", i18n.Levels(w.Levels))
	} else {
		w.line("\nLevels: no line states one, so failures are not counted")
	}
	if len(w.Services) == 1 {
		for _, measure := range w.measures(w.Services[0]) {
			w.line("%s", measure)
		}
	} else {
		w.section("Sources", w.sources())
	}
}

// byConcern has the sources with a suspect first, and then those with the most failures.
func byConcern(f *diagnose.Findings) []logs.Service {
	suspicion := map[string]int{}
	for i, s := range f.Suspects {
		suspicion[s.Source] = max(suspicion[s.Source], len(f.Suspects)-i)
	}
	return slices.SortedStableFunc(slices.Values(f.Services), func(x, y logs.Service) int {
		return cmp.Or(suspicion[y.Name]-suspicion[x.Name], y.Levels.Failures()-x.Levels.Failures(), y.Levels.Total()-x.Levels.Total())
	})
}

func (w *writer) sources() (entries []func() string) {
	for _, s := range byConcern(w.Findings) {
		parts := []string{i18n.Levels(s.Levels).String()}
		if !s.First.Time.IsZero() {
			parts = append(parts, w.period(s.First.Time, s.Last.Time))
		}
		entries = append(entries, fixed("%s: %s", s.Name, strings.Join(append(parts, w.measures(s)...), "; ")))
	}
	return entries
}

// measures gives a source's statuses, and its durations with what they are of.
func (w *writer) measures(s logs.Service) (all []string) {
	if len(s.Statuses) > 0 {
		all = append(all, "Status: "+w.statuses(s.Statuses))
	}
	switch {
	case !hasPercentiles(s):
	case s.LatencyOf == 0:
		all = append(all, fmt.Sprintf("Latency in ms: %s (%s)", s.Latency, i18n.Plural(s.Latency.Count, "request")))
	default:
		of := quote.Shorten(w.Pattern(s.LatencyOf).Template, w.size.width/2)
		all = append(all, fmt.Sprintf("Duration in ms of “%s”: %s (%s)", of, s.Latency, i18n.Plural(s.Latency.Count, "event")))
	}
	return all
}

// hasPercentiles reports whether a source states enough durations for those to mean anything.
func hasPercentiles(s logs.Service) bool {
	const fewest = 5
	return s.Latency != nil && s.Latency.Count >= fewest
}

func (w *writer) statuses(counts map[int]int) string {
	codes := slices.SortedFunc(maps.Keys(counts), func(x, y int) int { return cmp.Or(counts[y]-counts[x], x-y) })
	var parts []string
	for _, code := range codes[:min(len(codes), 2*w.size.items+2)] {
		parts = append(parts, fmt.Sprintf("%d ×%s", code, i18n.Number(counts[code])))
	}
	if len(parts) < len(codes) {
		parts = append(parts, "…")
	}
	return strings.Join(parts, ", ")
}

func (w *writer) episodes() (entries []func() string) {
	for _, b := range w.RankedBursts() {
		text := fmt.Sprintf("%s: %s %s where %s are usual", w.period(b.Start, b.End), i18n.Number(b.Count), b.Of, i18n.Number(b.Usual))
		text += "; mostly " + ids(b.Patterns[:min(len(b.Patterns), 3)])
		if len(b.Before) > 0 {
			text += "; new just before: " + ids(b.Before)
		}
		entries = append(entries, fixed("%s", text))
	}
	for i, s := range w.Silences {
		entry := fixed("%s: nothing logged for %s", w.period(s.Start, s.End), i18n.Duration(s.Length()))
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

func (w *writer) costs() (entries []func() string) {
	for _, p := range head(costliest(w.Analysis), min(5, w.size.items)).Items {
		entries = append(entries, fixed("#%d %s in %s: %s", p.ID, millis(p.Millis), i18n.Plural(p.Count, "event"), quote.Shorten(p.Template, w.size.width)))
	}
	return entries
}

// costliest ranks the patterns whose events took a second or more in all, if there are several to compare.
func costliest(a *logs.Analysis) []logs.Pattern {
	const leastMillis = 1000
	timed := slices.DeleteFunc(slices.Clone(a.Patterns), func(p logs.Pattern) bool { return p.Millis == 0 })
	if len(timed) < 2 {
		return nil
	}
	slices.SortStableFunc(timed, func(x, y logs.Pattern) int { return cmp.Compare(y.Millis, x.Millis) })
	return slices.DeleteFunc(timed, func(p logs.Pattern) bool { return p.Millis < leastMillis })
}
