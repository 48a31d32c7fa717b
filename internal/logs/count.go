package logs

import (
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"hash/maphash"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"nightjar/internal/logs/pattern"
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
	Levels Levels
	// Percentiles is nil if no event had the measure, or the row came after the first 2,000.
	Percentiles *Percentiles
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

type counter struct {
	levels Levels
	spread *spread
	label  string
	order  int // of first appearance
}

func (c *counter) add(level Level, value float64, measured bool) {
	if *c.levels.at(level)++; measured && c.spread != nil {
		c.spread.add(value)
	}
}

func (c *counter) row(value string) Row {
	if c.spread == nil {
		return Row{Value: value, Levels: c.levels}
	}
	return Row{value, c.levels, c.spread.percentiles()}
}

// Count divides the events that f selects.
func (l Log) Count(ctx context.Context, f Filter, b Breakdown) (Counts, error) {
	var counts Counts
	var starts []time.Time
	counters := map[string]*counter{}
	if b.By == "time" {
		var err error
		if starts, counts.Bucket, err = l.timeRows(f, b.Bucket); err != nil {
			return counts, err
		}
	}
	all := counter{spread: &spread{}}
	var key []byte
	mask, seed, hidden := masker(l.Options.Mask), maphash.MakeSeed(), false
	err := l.filtered(ctx, f, func(e *event, at Event, selected bool) {
		if !selected {
			return
		}
		value, measured := e.measure(b.Measure)
		if measured && b.Measure != "" && all.spread.count == 0 && !hidden { // Its maximum would give a secret away.
			hidden = placeholder.Match(mask.part(e.field(b.Measure), e.body))
		}
		measured = measured && !hidden
		all.add(at.Level, value, measured)
		var field []byte
		switch key = key[:0]; b.By {
		case "level":
			key = append(key, at.Level.String()...)
		case "pattern":
			key = strconv.AppendInt(key, int64(at.Pattern), 10)
		case "file":
			key = append(key, at.File...)
		case "time":
			if row := int64(at.Time.Sub(starts[0]) / counts.Bucket); !at.Time.Before(starts[0]) && row < int64(len(starts)) {
				key = strconv.AppendInt(key, row, 10)
			}
		default:
			if field = e.field(b.By); len(field) > 0 {
				key = binary.LittleEndian.AppendUint64(key, maphash.Bytes(seed, field))
			}
		}
		c := counters[string(key)]
		switch {
		case len(key) == 0:
			counts.Missing++
			return
		case c == nil && len(counters) == maxValues:
			counts.Other++
			return
		case c == nil:
			if c = (&counter{label: string(key), order: len(counters)}); field != nil {
				c.label = Quote(mask.part(field, e.body), maxValue)
			}
			if counters[string(key)] = c; len(counters) <= maxMeasured {
				c.spread = &spread{}
			}
		}
		c.add(at.Level, value, measured)
	})
	if err != nil {
		return counts, err
	}
	counts.All = all.row("all")
	for i, start := range starts {
		counts.Rows = append(counts.Rows, cmp.Or(counters[strconv.Itoa(i)], &counter{}).row(start.Format(time.DateTime)))
	}
	if starts == nil {
		for _, c := range slices.SortedFunc(maps.Values(counters), func(x, y *counter) int {
			if more := y.levels.Total() - x.levels.Total(); more != 0 {
				return more
			}
			return cmp.Or(strings.Compare(x.label, y.label), x.order-y.order)
		}) {
			counts.Rows = append(counts.Rows, c.row(c.label))
		}
	}
	return counts, nil
}

// measure returns the number in a field, in milliseconds if it has a unit of time.
func (e *event) measure(name string) (float64, bool) {
	if name == "" {
		return e.Millis, e.Timed
	}
	field := e.field(name)
	if value, err := strconv.ParseFloat(string(field), 64); err == nil {
		return value, true
	}
	return pattern.Millis(field, 0)
}

// timeRows returns the starts of the buckets that cover the part of the timeline that f selects.
func (l Log) timeRows(f Filter, step time.Duration) ([]time.Time, time.Duration, error) {
	from, to := l.Analysis.window(f)
	if from.IsZero() {
		return nil, 0, errNoTimes
	}
	if step <= 0 {
		seconds := int64(1)
		for to.Sub(from).Seconds() > float64(seconds*60) {
			seconds = nextWidth(seconds)
		}
		step = time.Duration(seconds) * time.Second
	}
	_, offset := from.In(l.Options.zone()).Zone()
	shift := time.Duration(offset) * time.Second
	starts := []time.Time{from.Add(shift).Truncate(step).Add(-shift).In(l.Options.zone())}
	for start := starts[0].Add(step); start.Before(to); start = start.Add(step) {
		if starts = append(starts, start); len(starts) > MaxTimeRows {
			return nil, 0, fmt.Errorf("buckets of %s over %s would make more than %d rows: widen them, or narrow the window", step, span(to.Sub(from)), MaxTimeRows)
		}
	}
	return starts, step, nil
}

// window returns the part of the log's time that f selects, leaving out stray times. The end is not included.
func (a *Analysis) window(f Filter) (from, to time.Time) {
	for _, file := range a.Files {
		if f.covers(file.Name) && !file.First.IsZero() {
			from, to = earliest(cmp.Or(from, file.First), file.First), latest(to, file.Last.Add(1))
		}
	}
	if buckets := a.Timeline.Buckets; a.Timeline.Outside > 0 && f.File == "" {
		from = latest(from, buckets[0].Start)
		to = earliest(to, buckets[len(buckets)-1].Start.Add(time.Duration(a.Timeline.Seconds)*time.Second))
	}
	if from.IsZero() {
		return from, to
	}
	return latest(from, f.From), earliest(to, cmp.Or(f.To, to))
}

func earliest(x, y time.Time) time.Time { return slices.MinFunc([]time.Time{x, y}, time.Time.Compare) }

func latest(x, y time.Time) time.Time { return slices.MaxFunc([]time.Time{x, y}, time.Time.Compare) }
