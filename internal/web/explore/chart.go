package explore

import (
	"time"

	"nightjar/internal/logs"
	"nightjar/internal/logs/query"
	"nightjar/internal/report"
)

type chart struct {
	From, To time.Time
	Step     time.Duration
	Bars     []bar
}

// bar is a step of time, and a link into it. Heights are in percent, each of its own peak,
// so that ten errors still show beside a million ordinary lines.
type bar struct {
	Start         time.Time
	Levels        logs.Levels
	Zoom          address
	All, Failures int
}

// draw returns nil if there is no stretch of time to show.
func draw(o *query.Overview, at address) *chart {
	if len(o.Buckets) < 2 || o.Levels.Total() == 0 {
		return nil
	}
	mostEvents, mostFailures := 0, 0
	for _, levels := range o.Buckets {
		mostEvents, mostFailures = max(mostEvents, levels.Total()), max(mostFailures, levels.Failures())
	}
	c := &chart{From: o.Start, To: o.Start, Step: o.Step}
	for _, levels := range o.Buckets {
		start := c.To
		c.To = start.Add(o.Step)
		all, failures := report.BarHeight(levels.Total(), mostEvents), report.BarHeight(levels.Failures(), mostFailures)
		c.Bars = append(c.Bars, bar{start, levels, at.between(start, c.To), all, failures})
	}
	return c
}

// HasFailures reports whether any bar has.
func (c *chart) HasFailures() bool {
	for _, b := range c.Bars {
		if b.Failures > 0 {
			return true
		}
	}
	return false
}
