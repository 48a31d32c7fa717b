package report

import (
	"html/template"
	"path"
	"strings"
	"time"

	"nightjar/internal/i18n"
	"nightjar/internal/logs"
	"nightjar/internal/logs/diagnose"
	"nightjar/internal/logs/note"
	"nightjar/internal/logs/quote"
	"nightjar/internal/mask"
)

// formats are the ways in which the templates write numbers and times.
var formats = template.FuncMap{
	"number":         i18n.Number,
	"count":          i18n.Plural,
	"note":           func(n note.Note) string { return i18n.Note(n).String() },
	"levels":         i18n.Levels,
	"share":          i18n.Share,
	"moment":         func(t time.Time) string { return t.Format("2 Jan 15:04:05") },
	"period":         period,
	"between":        func(from, to time.Time) i18n.Text { return i18n.Duration(to.Sub(from)) },
	"duration":       i18n.Duration,
	"millis":         millis,
	"rate":           rate,
	"bars":           bars,
	"verdict":        func(f *findings) i18n.Text { return i18n.Verdict(f.Findings) },
	"reasons":        func(s diagnose.Suspect) string { return i18n.List(i18n.Reasons(s)...).String() },
	"values":         func(v diagnose.Values) string { return i18n.Values(v).String() },
	"skew":           func(s diagnose.Skew) string { return i18n.Skew(s).String() },
	"guesses":        func(a *logs.Analysis) string { return i18n.Guesses(a).String() },
	"base":           path.Base,
	"turn":           i18n.Turn,
	"outcome":        func(job diagnose.Job) string { return outcomes[job.Outcome] },
	"excerpt":        func(job diagnose.Job) []diagnose.ExcerptLine { return worthiest(job.Excerpt, 8000) },
	"hasPercentiles": hasPercentiles,
}

// quoting is how the templates write any text that comes from a file, a user or a model.
func quoting(masker *mask.Masker) template.FuncMap {
	clip := func(limit int, text string) string { return quote.Cut(masker.Text(text), limit) }
	return template.FuncMap{
		"clip": clip,
		"fixed": func(pattern string) []string {
			return strings.Split(mask.Varied.ReplaceAllString(clip(300, pattern), "<*>"), "<*>")
		},
	}
}

func millis(ms float64) string {
	return i18n.Duration(time.Duration(ms * float64(time.Millisecond))).String()
}

// period names the day once if it can.
func period(from, to time.Time) string {
	const day, full = "2 Jan 2006", "2 Jan 2006, 15:04:05"
	switch {
	case from.Format(full) == to.Format(full):
		return from.Format(full)
	case from.Format(day) == to.Format(day):
		return from.Format(full) + " – " + to.Format(time.TimeOnly)
	}
	return from.Format(full) + " – " + to.Format(full)
}
