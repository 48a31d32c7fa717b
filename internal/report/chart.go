package report

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"nightjar/internal/logs"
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
func draw(a *logs.Analysis) *chart {
	buckets := a.Timeline.Buckets
	if len(buckets) < 2 {
		return nil
	}
	c := &chart{Step: time.Duration(a.Timeline.Seconds) * time.Second}
	start, length := buckets[0].Start, float64(c.Step)*float64(len(buckets))
	x := func(t time.Time) float64 { return 100 * float64(t.Sub(start)) / length }

	add := func(name, class, burstsOf string, count func(logs.Levels) int) {
		counts := make([]int, len(buckets))
		for i, b := range buckets {
			counts[i] = count(b.Levels)
		}
		l := lane{Name: name, Class: class, Peak: slices.Max(counts), Bars: bars(counts)}
		for _, b := range a.Bursts {
			if b.Of == burstsOf {
				l.Bursts = append(l.Bursts, band{x(b.Start), max(x(b.End)-x(b.Start), 0.5)})
			}
		}
		if l.Peak > 0 {
			c.Lanes = append(c.Lanes, l)
		}
	}
	add("Errors", "error", "errors", logs.Levels.Failures)
	add("Warnings", "warn", "warnings", func(l logs.Levels) int { return l.Warn })
	add("All events", "info", "events", logs.Levels.Total)

	layout := tickLayout(time.Duration(length))
	stride := len(buckets)/5 + 1
	for i := stride / 2; i < len(buckets); i += stride {
		if at := x(buckets[i].Start); at > 6 && at < 94 { // nearer the edge, a label would hang over it
			c.Ticks = append(c.Ticks, tick{at, buckets[i].Start.Format(layout)})
		}
	}
	return c
}

func tickLayout(length time.Duration) string {
	const day = 24 * time.Hour
	switch {
	case length < 10*time.Minute:
		return time.TimeOnly
	case length <= day:
		return "15:04"
	case length < 10*day:
		return "2 Jan 15:04"
	case length < 365*day:
		return "2 Jan"
	}
	return "Jan 2006"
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
