package report

import (
	"fmt"
	"html/template"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"nightjar/internal/logs"
)

// formats are the ways in which the templates write numbers, times and quoted text.
var formats = template.FuncMap{
	"number":   number,
	"count":    func(n int, noun string) string { return number(n) + " " + english.PluralWord(n, noun, "") },
	"share":    share,
	"moment":   func(t time.Time) string { return t.Format("2 Jan 15:04:05") },
	"period":   period,
	"between":  func(from, to time.Time) string { return duration(to.Sub(from)) },
	"duration": duration,
	"millis":   func(ms float64) string { return duration(time.Duration(ms * float64(time.Millisecond))) },
	"clip":     clip,
	"fixed":    func(pattern string) []string { return strings.Split(clip(300, pattern), "<*>") },
	"bars":     bars,
}

func number(n int) string {
	return humanize.Comma(int64(n))
}

func clip(limit int, text string) string {
	return logs.Quote([]byte(text), limit)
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

// duration uses the largest unit that leaves a telling number, to three digits.
func duration(d time.Duration) string {
	switch {
	case d >= 100*24*time.Hour:
		return fmt.Sprintf("%.0f days", d.Hours()/24)
	case d >= 48*time.Hour:
		return fmt.Sprintf("%.3g days", d.Hours()/24)
	case d >= time.Hour:
		return fmt.Sprintf("%.3g h", d.Hours())
	case d >= time.Minute:
		return fmt.Sprintf("%.3g min", d.Minutes())
	case d.Round(time.Millisecond) >= time.Second:
		return fmt.Sprintf("%.3g s", d.Seconds())
	}
	return fmt.Sprintf("%.3g ms", d.Seconds()*1000)
}
