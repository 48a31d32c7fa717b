package report

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"nightjar/internal/logs"
	"nightjar/internal/logs/diagnose"
)

// chart is the timeline as one lane for each kind of level. Each has its own scale, so that
// ten errors still show beside a million ordinary lines.
type chart struct {
	Lanes []lane
	Step  time.Duration
	Ticks []tick
}

type lane struct {
	Name, Class string
	Peak        int
	Bars        string
	Bursts      []band
}

// Positions across the chart are in percent.
type band struct{ X, Width float64 }

type tick struct {
	X     float64
	Label string
}

// draw returns nil if there is no stretch of time to show.
func draw(a *diagnose.Findings) *chart {
	buckets := a.Timeline.Buckets
	if len(buckets) < 2 {
		return nil
	}
	c := &chart{Step: a.Timeline.Step()}
	start, length := buckets[0].Start, float64(c.Step)*float64(len(buckets))
	x := func(t time.Time) float64 { return 100 * float64(t.Sub(start)) / length }

	add := func(name, class string, kind diagnose.Kind) {
		counts := make([]int, len(buckets))
		for i, b := range buckets {
			counts[i] = kind.Count(b.Levels)
		}
		l := lane{Name: name, Class: class, Peak: slices.Max(counts), Bars: bars(counts)}
		for _, b := range a.Bursts {
			if b.Of == kind {
				l.Bursts = append(l.Bursts, band{x(b.Start) - 0.5, x(b.End) - x(b.Start) + 1})
			}
		}
		if l.Peak > 0 {
			c.Lanes = append(c.Lanes, l)
		}
	}
	add("Errors", "error", diagnose.Errors)
	add("Warnings", "warn", diagnose.Warnings)
	add("All events", "info", diagnose.Events)

	step, layout := tickStep(time.Duration(length))
	for t := logs.Floor(start, step); x(t) < 94; t = t.Add(step) {
		if x(t) > 6 { // nearer an edge, a label would hang over it
			c.Ticks = append(c.Ticks, tick{x(t), t.Format(layout)})
		}
	}
	return c
}

// tickStep returns a round step of which at most five fit, and how to write its times.
func tickStep(length time.Duration) (step time.Duration, layout string) {
	const minute, hour, day = 60, 3600, 86400
	for _, seconds := range [...]int{1, 2, 5, 15, 30, minute, 2 * minute, 5 * minute, 10 * minute, 15 * minute, 30 * minute, hour, 2 * hour, 3 * hour, 6 * hour, 12 * hour, day} {
		step = time.Duration(seconds) * time.Second
		if step >= length/5 {
			break
		}
	}
	switch {
	case step < time.Minute:
		return step, time.TimeOnly
	case length <= 24*time.Hour:
		return step, "15:04"
	case step < 24*time.Hour:
		return step, "2\u00a0Jan 15:04"
	}
	return (length/5 + step - 1).Truncate(step), "2\u00a0Jan 2006"
}

// bars returns an SVG path that fills a box of 100 by 100. The smallest count still gets a visible bar.
func bars(counts []int) string {
	var path strings.Builder
	peak, width := slices.Max(counts), 100/float64(len(counts))
	for i, n := range counts {
		if n > 0 {
			fmt.Fprintf(&path, "M%.2f 100V%dh%.2fV100z", float64(i)*width, 100-max(6, 100*n/peak), width*0.85)
		}
	}
	return path.String()
}
