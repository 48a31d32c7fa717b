package report

import (
	"html/template"
	"slices"
	"strings"
	"time"

	"nightjar/internal/i18n"
	"nightjar/internal/logs/diagnose"
	"nightjar/internal/mask"
)

// nouns are what the templates count.
var nouns = map[string]i18n.Noun{
	"event":       i18n.Event,
	"line":        i18n.Line,
	"file":        i18n.File,
	"time":        i18n.Noun(i18n.New("time", "次")),
	"request":     i18n.Noun(i18n.New("request", "个请求")),
	"cause":       i18n.Noun(i18n.New("cause", "个根因")),
	"pattern":     i18n.Noun(i18n.New("pattern", "种模式")),
	"burst":       i18n.Noun(i18n.New("burst", "次突增")),
	"silence":     i18n.Noun(i18n.New("silence", "段静默")),
	"source":      i18n.Noun(i18n.New("source", "个来源")),
	"change":      i18n.Noun(i18n.New("change", "处变化")),
	"failed test": i18n.Noun(i18n.New("failed test", "个失败的测试")),
	"errors":      i18n.Noun(i18n.New("error", "条错误")),
	"warnings":    i18n.Noun(i18n.New("warning", "条警告")),
	"events":      i18n.Event,
}

// formats are the ways in which the templates write numbers, times and findings. Those that give a Text go to say or t.
var formats = template.FuncMap{
	"number":   i18n.Number,
	"count":    func(n int, noun string) i18n.Text { return nouns[noun].Count(n) },
	"share":    i18n.Share,
	"levels":   i18n.Levels,
	"day":      i18n.Day.Date,
	"moment":   i18n.DayAndTime.Date,
	"created":  i18n.ZonedTime.Date,
	"period":   i18n.Period,
	"between":  func(from, to time.Time) i18n.Text { return i18n.Duration(to.Sub(from)) },
	"duration": i18n.Duration,
	"millis":   millis,
	"rate":     rate,
	"bars":     bars,
	"peak":     slices.Max[[]int],
	"next":     func(i int) int { return i + 1 },

	"note":           i18n.Note,
	"format":         i18n.Format,
	"state":          i18n.State,
	"verdict":        i18n.Verdict,
	"reasons":        func(s diagnose.Suspect) i18n.Text { return i18n.List(i18n.Reasons(s)...) },
	"values":         i18n.Values,
	"skew":           i18n.Skew,
	"guesses":        i18n.Guesses,
	"turn":           i18n.Turn,
	"outcome":        i18n.Outcome,
	"hasPercentiles": hasPercentiles,
}

// quoting is how the templates write any text that comes from a file, a user or a model.
func quoting(masker *mask.Masker, language i18n.Language) template.FuncMap {
	clip := func(limit int, text string) string { return language.Clip(limit, masker.Text(text)) }
	return template.FuncMap{
		"clip": clip,
		"fixed": func(pattern string) []string {
			return strings.Split(mask.Varied.ReplaceAllString(clip(300, pattern), "<*>"), "<*>")
		},
	}
}

func millis(ms float64) i18n.Text {
	return i18n.Duration(time.Duration(ms * float64(time.Millisecond)))
}
