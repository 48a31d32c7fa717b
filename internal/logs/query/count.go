package query

import (
	"cmp"
	"context"
	"fmt"
	"hash/maphash"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"nightjar/internal/logs"
)

const (
	maxValues   = 100_000 // distinct values of a field that are counted apart
	maxMeasured = 2_000   // rows that get percentiles
	maxValue    = 200     // bytes quoted of a value
	// MaxTimeRows bounds the rows of a count by time.
	MaxTimeRows = 120
)

// Breakdown says how to divide a count.
type Breakdown struct {
	// By is "level", "pattern", "file", "time", or else the name of a field.
	By string
	// Bucket is the step of a count by time. With 0, one is chosen.
	Bucket time.Duration
	// Measure names the numeric field to give percentiles of. By default it is the latency, in milliseconds.
	Measure string
}

// Row is the count for one value.
type Row struct {
	Value  string
	Levels logs.Levels
	// Percentiles is nil if no event had the measure, or the row came after the first 2,000.
	Percentiles *logs.Percentiles
}

// Counts is the result of a count.
type Counts struct {
	All Row
	// Rows are in order of falling count, or of time, with empty buckets included.
	Rows []Row
	// Missing counts the events without the field or a time, and Other those past the cap on values.
	Missing, Other int
	Bucket         time.Duration
}

// Count divides the events that f selects.
func Count(ctx context.Context, log logs.Log, f logs.Filter, b Breakdown) (Counts, error) {
	d := divider{by: b.By, seed: maphash.MakeSeed()}
	if b.By == "time" {
		var err error
		if d.starts, d.step, err = timeRows(log, f, b.Bucket); err != nil {
			return Counts{}, err
		}
	}
	counts := Counts{Bucket: d.step}
	all, counters := newCounter("all"), map[uint64]*counter{}
	for e, err := range log.Events(ctx, f) {
		if err != nil {
			return Counts{}, err
		}
		value, measured := e.Millis()
		if b.Measure != "" {
			value, measured = e.Field(b.Measure).Number()
		}
		all.add(e.Level, value, measured)
		key, found := d.key(e)
		c := counters[key]
		switch {
		case !found:
			counts.Missing++
			continue
		case c == nil && len(counters) == maxValues:
			counts.Other++
			continue
		case c == nil:
			c = &counter{label: d.label(e), order: len(counters)}
			if len(counters) < maxMeasured {
				c.spread = new(logs.Spread)
			}
			counters[key] = c
		}
		c.add(e.Level, value, measured)
	}
	counts.All, counts.Rows = all.row(), d.rows(counters)
	return counts, nil
}

// divider says which row an event belongs to.
type divider struct {
	by     string
	seed   maphash.Seed
	starts []time.Time
	step   time.Duration
}

func (d divider) key(e *logs.Event) (key uint64, found bool) {
	switch d.by {
	case "level":
		return uint64(e.Level), true
	case "pattern":
		return uint64(e.Pattern), true
	case "file":
		return maphash.String(d.seed, e.File), true
	case "time":
		row := uint64(e.Time.Sub(d.starts[0]) / d.step)
		return row, !e.Time.Before(d.starts[0]) && row < uint64(len(d.starts))
	}
	field := e.Field(d.by)
	return field.Hash(d.seed), field.Present()
}

func (d divider) label(e *logs.Event) string {
	switch d.by {
	case "level":
		return e.Level.String()
	case "pattern":
		return strconv.Itoa(e.Pattern)
	case "file":
		return e.File
	case "time":
		return "" // Empty rows need a label too.
	}
	return e.Field(d.by).Text(maxValue)
}

func (d divider) rows(counters map[uint64]*counter) (rows []Row) {
	if d.by == "time" {
		for i, start := range d.starts {
			c := cmp.Or(counters[uint64(i)], &counter{})
			c.label = start.Format(time.DateTime)
			rows = append(rows, c.row())
		}
		return rows
	}
	largestFirst := func(x, y *counter) int {
		if more := y.levels.Total() - x.levels.Total(); more != 0 {
			return more
		}
		return cmp.Or(strings.Compare(x.label, y.label), x.order-y.order)
	}
	for _, c := range slices.SortedFunc(maps.Values(counters), largestFirst) {
		rows = append(rows, c.row())
	}
	return rows
}

type counter struct {
	label  string
	order  int // of first appearance
	levels logs.Levels
	spread *logs.Spread // nil if it gets no percentiles
}

func newCounter(label string) *counter { return &counter{label: label, spread: new(logs.Spread)} }

func (c *counter) add(level logs.Level, value float64, measured bool) {
	c.levels.Add(level, 1)
	if measured && c.spread != nil {
		c.spread.Add(value)
	}
}

func (c *counter) row() Row {
	row := Row{Value: c.label, Levels: c.levels}
	if c.spread != nil {
		row.Percentiles = c.spread.Percentiles()
	}
	return row
}

// timeRows returns the starts of the buckets that cover the part of the timeline that f selects.
func timeRows(log logs.Log, f logs.Filter, step time.Duration) ([]time.Time, time.Duration, error) {
	from, to := log.Analysis.Window(f)
	if from.IsZero() {
		return nil, 0, logs.ErrNoTimes
	}
	if step <= 0 {
		seconds := int64(1)
		for to.Sub(from).Seconds() > float64(seconds*MaxTimeRows/2) {
			seconds = logs.NextWidth(seconds)
		}
		step = time.Duration(seconds) * time.Second
	}
	starts := []time.Time{logs.Floor(from.In(log.Options.Location()), step)}
	for start := starts[0].Add(step); start.Before(to); start = start.Add(step) {
		if len(starts) == MaxTimeRows {
			return nil, 0, fmt.Errorf("buckets of %s from %s to %s would make more than %d rows: widen them, or narrow the window",
				step, from.Format(time.DateTime), to.Format(time.DateTime), MaxTimeRows)
		}
		starts = append(starts, start)
	}
	return starts, step, nil
}
