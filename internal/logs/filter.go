package logs

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"
)

var (
	errNoTimes  = errors.New("no line of this log has a time")
	errNoLevels = errors.New("no line of this log states a level: search for words such as \"fail\" instead")
)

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
	// File is a file's name, or that of an archive or folder that holds several.
	File string
}

func (f Filter) covers(file string) bool {
	rest, ok := strings.CutPrefix(file, f.File)
	return f.File == "" || ok && (rest == "" || rest[0] == '/' || strings.HasSuffix(f.File, "/"))
}

// admits applies all of the filter but its text.
func (f Filter) admits(e Event) bool {
	return e.Level >= f.Level && (f.Pattern == 0 || f.Pattern == e.Pattern) && f.covers(e.File) &&
		(f.From.IsZero() || !e.Time.Before(f.From)) && (f.To.IsZero() || !e.Time.IsZero() && e.Time.Before(f.To))
}

// check refuses a filter that could match nothing, since "none found" would mislead.
func (f Filter) check(a *Analysis) error {
	switch {
	case f.Pattern < 0 || f.Pattern > len(a.Patterns):
		return fmt.Errorf("there is no pattern %d: they go from 1 to %d", f.Pattern, len(a.Patterns))
	case f.File != "" && !a.anyFile(func(c Coverage) bool { return f.covers(c.Name) }):
		return fmt.Errorf("there is no file %q among those read", f.File)
	case (!f.From.IsZero() || !f.To.IsZero()) && a.First.IsZero():
		return errNoTimes
	case f.Level != Unknown && a.Levels.Unknown == a.Events && a.Events > 0:
		return errNoLevels
	case !f.To.IsZero() && !f.From.Before(f.To):
		return fmt.Errorf("the window ends at %s, which is not after its start", f.To.Format(time.RFC3339))
	}
	return nil
}

// filtered calls fn with every event, saying whether the filter selects it.
func (l Log) filtered(ctx context.Context, f Filter, fn func(e *event, at Event, selected bool)) error {
	find, err := f.finder()
	if err != nil {
		return err
	}
	if err := f.check(l.Analysis); err != nil {
		return err
	}
	var match func([]byte) bool
	if mask := masker(l.Options.Mask); placeholder.MatchString(f.Text) {
		match = func(text []byte) bool { return find(mask.lines(text)) >= 0 }
	} else if find != nil {
		// What is masked cannot be found, or a secret could be spelt out by searching.
		match = func(text []byte) bool { return find(text) >= 0 && find(mask.lines(text)) >= 0 }
	}
	return l.replay(ctx, match, func(e *event, at Event) error {
		fn(e, at, (find == nil || e.matched) && f.admits(at))
		return nil
	})
}

// ParseTime reads a time as someone asking about this log would give it: with
// or without a zone, seconds or a date. A time of day means its last occurrence in the log.
func (l Log) ParseTime(text string) (time.Time, error) {
	zone, a := l.Options.zone(), l.Analysis
	if text = strings.Replace(strings.TrimSpace(text), "T", " ", 1); text == "" {
		return time.Time{}, nil
	}
	for _, layout := range [...]string{"2006-01-02 15:04:05Z07:00", "2006-01-02 15:04Z07:00", time.DateTime, "2006-01-02 15:04", time.DateOnly} {
		if t, err := time.ParseInLocation(layout, text, zone); err == nil {
			return t.In(zone), nil
		}
	}
	for _, layout := range [...]string{time.DateTime, "2006-01-02 15:04"} {
		if t, err := time.ParseInLocation(layout, a.Last.In(zone).Format("2006-01-02 ")+text, zone); err == nil {
			if earlier := t.AddDate(0, 0, -1); t.After(a.Last) && a.First.Sub(earlier) < t.Sub(a.Last) {
				return earlier, nil
			}
			return t, nil
		}
	}
	return time.Time{}, fmt.Errorf("%q is not a time: write it as 2006-01-02 15:04:05, 15:04 or RFC 3339", text)
}

// String says in a few words what the filter selects.
func (f Filter) String() string {
	var parts []string
	add := func(given bool, part string) {
		if given {
			parts = append(parts, part)
		}
	}
	add(f.File != "", f.File)
	add(f.Text != "", fmt.Sprintf("%q", shorten(f.Text, 80)))
	add(f.Level != Unknown, f.Level.String()+" and worse")
	add(f.Pattern != 0, fmt.Sprintf("pattern #%d", f.Pattern))
	add(!f.From.IsZero(), "from "+f.From.Format(time.DateTime))
	add(!f.To.IsZero(), "until "+f.To.Format(time.DateTime))
	add(len(parts) == 0, "everything")
	return strings.Join(parts, " ")
}
