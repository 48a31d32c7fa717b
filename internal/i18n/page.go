package i18n

import (
	"html/template"
	"time"

	"nightjar/internal/logs"
)

// Tag returns the language's IETF tag, as a page states it.
func (l Language) Tag() string {
	if l == Chinese {
		return "zh-Hans"
	}
	return "en"
}

// Funcs are how a page speaks the language. {{t "Line %d" "第 %d 行" .Line}} is New and With,
// {{say .Title}} takes a Text, {{level .Level}} and {{source .Name}} say those, and {{lang}} is the tag.
// All give plain text, which the page escapes.
func (l Language) Funcs() template.FuncMap {
	return template.FuncMap{
		"t":      func(en, zh string, args ...any) string { return New(en, zh).With(args...).In(l) },
		"say":    func(text Text) string { return text.In(l) },
		"level":  func(level logs.Level) string { return Level(level).In(l) },
		"source": func(name string) string { return Source(name).In(l) },
		"lang":   l.Tag,
	}
}

// The layouts of times, for Text.Date.
var (
	Day        = New("2 Jan", "1月2日")
	DayAndTime = New("2 Jan 15:04:05", "1月2日 15:04:05")
	FullTime   = New("2 Jan 2006, 15:04:05", "2006年1月2日 15:04:05")
	ZonedTime  = New("2 Jan 2006, 15:04 MST", "2006年1月2日 15:04 MST")
)

// Expiry writes when a link or a file ends, in its reader's zone. It rounds down, so the thing still works then.
func Expiry(at time.Time, zone *time.Location) Text { return ZonedTime.Date(at.In(zone)) }

// Period writes a stretch of time, and names its day once if it can.
func Period(from, to time.Time) Text {
	start, end := FullTime.Date(from), FullTime.Date(to)
	if start == end {
		return start
	}
	if from.Format(time.DateOnly) == to.Format(time.DateOnly) {
		end = Verbatim(to.Format(time.TimeOnly))
	}
	return Verbatim(" – ").Join(start, end)
}
