package logs

import (
	"context"
	"errors"
	"iter"
	"slices"
	"time"

	"nightjar/internal/logs/assemble"
	"nightjar/internal/logs/match"
	"nightjar/internal/logs/quote"
)

// Entry is the part of an event that can be kept.
type Entry struct {
	File    string    `json:"file"`
	Line    int       `json:"line"`
	Lines   int       `json:"lines"`
	Time    time.Time `json:"time,omitzero"`
	Level   Level     `json:"level"`
	Pattern int       `json:"pattern"`
	// Source is the service that wrote it: the container, program or service that
	// it names, or else its file without a rotation suffix.
	Source string `json:"source"`
}

// Span returns the lines of the event.
func (e Entry) Span() Span { return Span{e.File, e.Line, e.Line + e.Lines - 1} }

// Sighting returns where and when the event was seen.
func (e Entry) Sighting() Sighting { return Sighting{e.File, e.Line, e.Time} }

// Event is a line of a log and any that continue it. It is valid until the next
// one is yielded. All text that its methods return is masked, when it is asked for.
type Event struct {
	Entry
	// Selected is false for an event that came only for Filter.Others.
	Selected bool

	raw    *assemble.Event
	stream *stream
}

// Message returns the event's first line without its wrappers and header.
func (e *Event) Message() string {
	return quote.Printable(quote.MaskedPart(e.stream.keeper.mask, e.raw.Message, e.raw.Raw))
}

// Text returns the event's lines as its file has them, up to about assemble.MaxText bytes after the first.
func (e *Event) Text() string {
	text := e.raw.Raw
	if len(e.raw.More) > 0 {
		text = slices.Concat(text, e.raw.More)
	}
	return quote.Printable(quote.Masked(e.stream.keeper.mask, text))
}

// Status returns the event's HTTP status code, or 0.
func (e *Event) Status() int { return int(e.raw.Status) }

// Millis returns how long the event says that something took.
func (e *Event) Millis() (millis float64, stated bool) { return e.raw.Millis, e.raw.Timed }

// stream is what the events of one pass share.
type stream struct {
	keeper  keeper
	sources sourceNames
	find    *match.Expression
	// secretNumbers says, by a field's name, whether its first number was a secret.
	secretNumbers map[string]bool
}

var errChanged = errors.New("the log changed after it was analysed: analyse a copy of it")

// Events reads the sources again, and yields the events that f selects, in the
// order of the files. An error is the last thing that it yields.
func (l Log) Events(ctx context.Context, f Filter) iter.Seq2[*Event, error] {
	return func(yield func(*Event, error) bool) {
		err := l.replay(ctx, f, func(e *Event) bool { return yield(e, nil) })
		if err != nil {
			yield(nil, err)
		}
	}
}

func (l Log) replay(ctx context.Context, f Filter, yield func(*Event) bool) error {
	find, err := f.expression()
	if err != nil {
		return err
	}
	if err := f.Check(l.Analysis); err != nil {
		return err
	}
	mask, zone, grouping := l.Options.Mask, l.Options.Location(), l.Analysis.Grouping
	p := newPass(l.Options, l.Analysis.Files)
	p.reader.Match = matcher(find, f.Text, mask)
	event := Event{stream: &stream{keeper: keeper{mask: mask}, sources: sourceNames{mask: mask}, find: find, secretNumbers: map[string]bool{}}}
	changed, enough := false, false
	_, err = p.read(ctx, l.Sources, func(e *assemble.Event, shape int) bool {
		changed = shape >= len(grouping)
		if changed {
			return false
		}
		event.raw = e
		event.Entry = Entry{
			File: p.file.Name, Line: e.Number, Lines: e.Lines, Time: instant(e.Nanos, zone),
			Level: e.Level, Pattern: grouping[shape], Source: event.stream.sources.of(e, p.file.Name),
		}
		event.Selected = (find == nil || e.Matched) && f.Admits(event.Entry)
		if event.Selected || f.Others {
			enough = !yield(&event)
		}
		return !enough
	})
	switch {
	case enough:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case changed:
		return errChanged
	}
	return err
}

func instant(nanos int64, zone *time.Location) time.Time {
	if nanos == assemble.NoTime {
		return time.Time{}
	}
	return time.Unix(0, nanos).In(zone)
}
