package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"nightjar/internal/i18n"
	"nightjar/internal/logs"
	"nightjar/internal/logs/diagnose"
)

const (
	// mostBars leaves each wide enough to tap.
	mostBars  = 40
	mostLanes = 6
)

// chart is the timeline as a lane for each source, or for each kind of level if there is one source.
// Failures have their own scale, so that ten errors still show beside a million ordinary lines.
type chart struct {
	Lanes []lane
	// MoreSources counts those that have no lane.
	MoreSources int
	Step        time.Duration
	Ticks       []tick
	Bands       []band
	Columns     []column

	start   time.Time
	perBar  int // buckets
	buckets int
}

type lane struct {
	Name  i18n.Text
	Class string
	// Counts and Failures are by bar. Only a source's lane has Failures and Marks.
	Counts, Failures []int
	Marks            []mark
}

// Positions across the chart are in percent.
type (
	band struct{ X, Width float64 }
	tick struct {
		X     float64
		Label i18n.Text
	}
	mark struct {
		X    float64
		Turn diagnose.Turn
	}
)

// column is one bar of every lane.
type column struct {
	Start time.Time
	// Burst is the place, from 1, of the listed burst that it lies in, if it does.
	Burst int
}

// draw returns nil if there is no stretch of time to show.
func draw(f *diagnose.Findings, bursts []diagnose.Burst) *chart {
	buckets := f.Timeline.Buckets
	if len(buckets) < 2 {
		return nil
	}
	c := &chart{start: buckets[0].Start, buckets: len(buckets), perBar: (len(buckets) + mostBars - 1) / mostBars}
	c.Step = f.Timeline.Step() * time.Duration(c.perBar)
	for i := 0; i < len(buckets); i += c.perBar {
		start := buckets[i].Start
		overlaps := func(b diagnose.Burst) bool { return b.Start.Before(start.Add(c.Step)) && start.Before(b.End) }
		c.Columns = append(c.Columns, column{start, slices.IndexFunc(bursts, overlaps) + 1})
	}
	for _, b := range bursts {
		c.Bands = append(c.Bands, band{c.x(b.Start), c.x(b.End) - c.x(b.Start)})
	}
	if len(f.Services) > 1 {
		c.addSources(f)
	} else {
		c.addLevels(f)
	}
	step, layout := tickStep(c.length())
	for t := logs.Floor(c.start, step); c.x(t) < 94; t = t.Add(step) {
		if c.x(t) > 6 { // nearer an edge, a label would hang over it
			c.Ticks = append(c.Ticks, tick{c.x(t), layout.Date(t)})
		}
	}
	return c
}

func (c *chart) length() time.Duration { return c.Step * time.Duration(len(c.Columns)) }

func (c *chart) x(t time.Time) float64 { return 100 * float64(t.Sub(c.start)) / float64(c.length()) }

// byBar sums counts that are by bucket.
func (c *chart) byBar(counts []int) []int {
	sums := make([]int, len(c.Columns))
	for i, n := range counts {
		sums[i/c.perBar] += n
	}
	return sums
}

func (c *chart) addLevels(f *diagnose.Findings) {
	add := func(name i18n.Text, class string, kind diagnose.Kind) {
		counts := make([]int, c.buckets)
		for i, b := range f.Timeline.Buckets {
			counts[i] = kind.Count(b.Levels)
		}
		if slices.Max(counts) > 0 {
			c.Lanes = append(c.Lanes, lane{Name: name, Class: class, Counts: c.byBar(counts)})
		}
	}
	add(errorsTitle, "error", diagnose.Errors)
	add(warningsTitle, "warn", diagnose.Warnings)
	add(i18n.New("All events", "全部事件"), "info", diagnose.Events)
	if len(c.Lanes) > 0 && len(f.Services) == 1 {
		c.Lanes[0].Marks = c.marks(f.Chain, f.Services[0].Name)
	}
}

// addSources has those of most concern, in the order in which they were drawn into the chain.
func (c *chart) addSources(f *diagnose.Findings) {
	timed := slices.DeleteFunc(byConcern(f), func(s logs.Service) bool { return s.Buckets == nil })
	drawn := head(timed, mostLanes)
	entry := func(s logs.Service) uint {
		return uint(slices.IndexFunc(f.Chain, func(link diagnose.Link) bool { return link.Source == s.Name })) // Absent is last.
	}
	slices.SortStableFunc(drawn.Items, func(x, y logs.Service) int { return cmp.Compare(entry(x), entry(y)) })
	for _, s := range drawn.Items {
		c.Lanes = append(c.Lanes, lane{i18n.Source(f.SourceLabel(s.Name)), "source", c.byBar(s.Buckets), c.byBar(s.Failures), c.marks(f.Chain, s.Name)})
	}
	c.MoreSources = drawn.More
}

// marks has a source's first failure, and its changes.
func (c *chart) marks(chain []diagnose.Link, source string) (marks []mark) {
	hasFailed := false
	for _, link := range chain {
		x := c.x(link.Time)
		if link.Source != source || x < 0 || x > 100 {
			continue
		}
		switch link.Turn {
		case diagnose.Failed:
			if !hasFailed {
				marks, hasFailed = append(marks, mark{x, diagnose.Failed}), true
			}
		case diagnose.Changed, diagnose.Restarted, diagnose.Stopped:
			marks = append(marks, mark{x, diagnose.Changed})
		}
	}
	return marks
}

// MostFailures is the scale of every lane's failures, so that a stray does not look like an outage.
func (c *chart) MostFailures() (most int) {
	for _, l := range c.Lanes {
		for _, n := range l.Failures {
			most = max(most, n)
		}
	}
	return most
}

// HasMarks reports whether any lane has.
func (c *chart) HasMarks() bool {
	return slices.ContainsFunc(c.Lanes, func(l lane) bool { return len(l.Marks) > 0 })
}

// tickStep returns a round step of which at most five fit, and how to write its times.
func tickStep(length time.Duration) (step time.Duration, layout i18n.Text) {
	const day = 24 * time.Hour
	switch step = logs.RoundStep(length / 5); {
	case step < time.Minute:
		return step, i18n.Verbatim(time.TimeOnly)
	case length <= day:
		return step, i18n.Verbatim("15:04")
	case step < day:
		return step, i18n.New("2\u00a0Jan 15:04", "1月2日 15:04")
	}
	return step, i18n.New("2\u00a0Jan 2006", "2006年 1月2日")
}

// BarHeight returns a count in percent of a peak. The smallest count still gets a visible bar.
func BarHeight(count, peak int) int {
	const lowest = 8
	if count == 0 {
		return 0
	}
	return max(lowest, 100*count/peak)
}

// bars returns an SVG path that fills a box of 100 by 100.
func bars(counts []int, peak int) string {
	var path strings.Builder
	for i, n := range counts {
		if width := 100 / float64(len(counts)); n > 0 {
			fmt.Fprintf(&path, "M%.2f 100V%dh%.2fV100z", float64(i)*width, 100-BarHeight(n, peak), width*0.85)
		}
	}
	return path.String()
}
