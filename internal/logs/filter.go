package logs

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"
)

// ErrNoTimes refuses a question about time that the log cannot answer.
var ErrNoTimes = errors.New("no line of this log has a time")

var errNoLevels = errors.New(`no line of this log states a level: search for words such as "fail" instead`)

// Filter selects events. Its zero value selects all.
type Filter struct {
	// Text must occur in one of the event's lines, in any case. If Regex is set
	// it is an RE2 expression, and case counts unless it starts with (?i).
	// Text with a placeholder of Options.Mask in it is sought in masked lines.
	Text  string
	Regex bool
	// Level is the least severe level wanted.
	Level Level
	// From is included and To is not. Either leaves out events with no time.
	From, To time.Time
	Pattern  int
	// Source is the name of one of Analysis.Services.
	Source string
	// File is a file's name, or that of an archive or folder that holds several.
	File string
	// Others has the events that are not selected come too, for context.
	Others bool
}

func (f Filter) covers(file string) bool {
	rest, inside := strings.CutPrefix(file, f.File)
	atBoundary := rest == "" || rest[0] == '/' || strings.HasSuffix(f.File, "/")
	return f.File == "" || inside && atBoundary
}

// Admits applies all of the filter but its text.
func (f Filter) Admits(e Entry) bool {
	tooEarly := !f.From.IsZero() && e.Time.Before(f.From)
	tooLate := !f.To.IsZero() && (e.Time.IsZero() || !e.Time.Before(f.To))
	otherPattern := f.Pattern != 0 && f.Pattern != e.Pattern
	otherSource := f.Source != "" && f.Source != e.Source
	return e.Level >= f.Level && !otherPattern && !otherSource && !tooEarly && !tooLate && f.covers(e.File)
}

// Check refuses a filter that could match nothing, since "none found" would mislead.
func (f Filter) Check(a *Analysis) error {
	switch {
	case f.Pattern < 0 || f.Pattern > len(a.Patterns):
		return fmt.Errorf("there is no pattern %d: they go from 1 to %d", f.Pattern, len(a.Patterns))
	case f.File != "" && !a.anyFile(func(c Coverage) bool { return f.covers(c.Name) }):
		return fmt.Errorf("there is no file %q among those read", f.File)
	case (!f.From.IsZero() || !f.To.IsZero()) && a.First.IsZero():
		return ErrNoTimes
	case f.Level != Unknown && a.Events > 0 && !a.HasLevels():
		return errNoLevels
	case !f.To.IsZero() && !f.From.Before(f.To):
		return fmt.Errorf("the window ends at %s, which is not after its start", f.To.Format(time.RFC3339))
	}
	return nil
}

// Window returns the part of the log's time that f selects, leaving out stray times. The end is not included.
func (a *Analysis) Window(f Filter) (from, to time.Time) {
	for _, file := range a.Files {
		if f.covers(file.Name) && !file.First.IsZero() {
			from = earlier(cmp.Or(from, file.First), file.First)
			to = later(to, file.Last.Add(time.Nanosecond))
		}
	}
	if from.IsZero() {
		return from, to
	}
	if buckets := a.Timeline.Buckets; a.Timeline.Outside > 0 && f.File == "" {
		from = later(from, buckets[0].Start)
		to = earlier(to, buckets[len(buckets)-1].Start.Add(a.Timeline.Step()))
	}
	return later(from, f.From), earlier(to, cmp.Or(f.To, to))
}

func earlier(x, y time.Time) time.Time {
	if y.Before(x) {
		return y
	}
	return x
}

func later(x, y time.Time) time.Time {
	if y.After(x) {
		return y
	}
	return x
}

// ParseTime reads a time as someone asking about this log would give it: with
// or without a zone, seconds or a date. A time of day means its last occurrence in the log.
func (l Log) ParseTime(text string) (time.Time, error) {
	zone, a := l.Options.Location(), l.Analysis
	text = strings.Replace(strings.TrimSpace(text), "T", " ", 1)
	if text == "" {
		return time.Time{}, nil
	}
	for _, layout := range [...]string{"2006-01-02 15:04:05Z07:00", "2006-01-02 15:04Z07:00", time.DateTime, "2006-01-02 15:04", time.DateOnly} {
		if t, err := time.ParseInLocation(layout, text, zone); err == nil {
			return t.In(zone), nil
		}
	}
	for _, layout := range [...]string{time.DateTime, "2006-01-02 15:04"} {
		onLastDay, err := time.ParseInLocation(layout, a.Last.In(zone).Format("2006-01-02 ")+text, zone)
		if err != nil {
			continue
		}
		dayBefore := onLastDay.AddDate(0, 0, -1)
		if isNearer := a.First.Sub(dayBefore) < onLastDay.Sub(a.Last); onLastDay.After(a.Last) && isNearer {
			return dayBefore, nil
		}
		return onLastDay, nil
	}
	return time.Time{}, fmt.Errorf("%q is not a time: write it as 2006-01-02 15:04:05, 15:04 or RFC 3339", text)
}
