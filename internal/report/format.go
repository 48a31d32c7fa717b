package report

import (
	"fmt"
	"html/template"
	"regexp"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"nightjar/internal/logs"
	"nightjar/internal/mask"
)

// formats are the ways in which the templates write numbers and times.
var formats = template.FuncMap{
	"number":   number,
	"count":    func(n int, noun string) string { return number(n) + " " + english.PluralWord(n, noun, "") },
	"share":    share,
	"moment":   func(t time.Time) string { return t.Format("2 Jan 15:04:05") },
	"period":   period,
	"between":  func(from, to time.Time) string { return duration(to.Sub(from)) },
	"duration": duration,
	"millis":   millis,
	"rate":     rate,
	"bars":     bars,
	"message":  message,
}

// variedPlaceholder is what a pattern makes of masked values that differ.
var variedPlaceholder = regexp.MustCompile(`\[(?:secret|email|ip):<\*>\]?`)

// quoting is how the templates write any text that comes from a file, a user or a model.
func quoting(masker mask.Masker) template.FuncMap {
	clip := func(limit int, text string) string { return logs.Quote([]byte(masker.Text(text)), limit) }
	return template.FuncMap{
		"clip": clip,
		"fixed": func(pattern string) []string {
			return strings.Split(variedPlaceholder.ReplaceAllString(clip(300, pattern), "<*>"), "<*>")
		},
	}
}

func number(n int) string {
	return humanize.Comma(int64(n))
}

func millis(ms float64) string {
	return duration(time.Duration(ms * float64(time.Millisecond)))
}

// message is a pattern's first event without its header, where the template shows what that is.
func message(p *logs.Pattern) string {
	text := p.Examples[0].Text
	start, _, _ := strings.Cut(p.Template, "<*>")
	if at := strings.Index(text, start); at >= 0 && !strings.HasPrefix(text, "{") {
		return text[at:]
	} else if start == p.Template {
		return start
	}
	return text
}

// share never rounds some to none.
func share(part, whole int) string {
	percent := 100 * float64(part) / float64(max(whole, 1))
	if part > 0 && percent < 0.1 {
		return "<0.1%"
	}
	return humanize.FtoaWithDigits(percent+0.05, 1) + "%"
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

// duration is in the largest units that leave a telling number.
func duration(d time.Duration) string {
	switch {
	case d >= 100*24*time.Hour:
		return fmt.Sprintf("%.0f days", d.Hours()/24)
	case d >= 48*time.Hour:
		return fmt.Sprintf("%.3g days", d.Hours()/24)
	case d >= time.Hour:
		return strings.TrimSuffix(fmt.Sprintf("%d h %d min", d/time.Hour, d%time.Hour/time.Minute), " 0 min")
	case d >= time.Minute:
		return strings.TrimSuffix(fmt.Sprintf("%d min %d s", d/time.Minute, d%time.Minute/time.Second), " 0 s")
	case d.Round(time.Millisecond) >= time.Second:
		return fmt.Sprintf("%.3g s", d.Seconds())
	}
	return fmt.Sprintf("%.3g ms", d.Seconds()*1000)
}
