package logs

import (
	"context"
	"errors"
	"time"
)

// Event is one entry of a log: a line, and any that continue it.
type Event struct {
	File    string    `json:"file"`
	Line    int       `json:"line"`
	Lines   int       `json:"lines"`
	Time    time.Time `json:"time,omitzero"`
	Level   Level     `json:"level"`
	Pattern int       `json:"pattern"`
}

// Log is a set of sources with their analysis, which was made with the same options.
// Each of its methods reads the sources again, to their end.
type Log struct {
	Sources  []Source
	Options  Options
	Analysis *Analysis
}

var errChanged = errors.New("the log changed after it was analysed: analyse a copy of it")

// Each calls fn with every event in the order of the files, until fn fails.
func (l Log) Each(ctx context.Context, fn func(Event) error) error {
	return l.replay(ctx, nil, func(_ *event, e Event) error { return fn(e) })
}

func (l Log) replay(ctx context.Context, match func([]byte) bool, fn func(*event, Event) error) error {
	a := l.Analysis
	s := &scanner{opts: l.Options, earlier: a.Files, match: match}
	s.handle = func(e *event) {
		switch shape := s.shape(ctx, e); {
		case s.err != nil:
		case shape >= len(a.Grouping):
			s.err = errChanged
		default:
			at := s.sighting(mark{nanos: e.nanos, file: e.file, number: e.number})
			s.err = fn(e, Event{at.File, at.Line, e.lines, at.Time, e.level, a.Grouping[shape]})
		}
	}
	err := s.scan(ctx, l.Sources)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return err
}
