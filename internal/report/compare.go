package report

import (
	"math"
	"slices"

	"github.com/dustin/go-humanize"

	"nightjar/internal/logs"
)

// Comparison is the engine's, with the file on each side.
type Comparison struct {
	logs.Comparison
	BeforeFile, AfterFile string
}

// contrast is a comparison, cut and ordered for the page.
type contrast struct {
	*Comparison
	Measures []measure
	Changes  []change
	More     int
}

type measure struct{ Name, Before, After string }

type change struct {
	logs.Change
	Kind    string
	Pattern *logs.Pattern
}

func compare(a *logs.Analysis, c *Comparison) *contrast {
	if c == nil {
		return nil
	}
	v := &contrast{Comparison: c}
	add := func(name string, value func(logs.Side) string) {
		v.Measures = append(v.Measures, measure{name, value(c.Before), value(c.After)})
	}
	add("Events", func(s logs.Side) string { return number(s.Levels.Total()) })
	if a.Levels.Unknown < a.Events {
		add("Errors", func(s logs.Side) string { return number(s.Levels.Failures()) })
		add("Errors / "+c.Unit, func(s logs.Side) string { return rate(s.Levels.Failures(), s) })
		add("Warnings / "+c.Unit, func(s logs.Side) string { return rate(s.Levels.Warn, s) })
	}
	if c.Before.Percentiles != nil && c.After.Percentiles != nil {
		add("Median latency", func(s logs.Side) string { return millis(s.Percentiles.P50) })
		add("p95 latency", func(s logs.Side) string { return millis(s.Percentiles.P95) })
	}
	for i, list := range [][]logs.Change{c.New, c.Changed, c.Gone} {
		listed := head(list, 5)
		for _, item := range listed.Items {
			v.Changes = append(v.Changes, change{item, [...]string{"new", "changed", "gone"}[i], a.Pattern(item.Pattern)})
		}
		v.More += listed.More
	}
	slices.SortStableFunc(v.Changes, func(x, y change) int {
		return int(max(y.Pattern.Level, logs.Info)) - int(max(x.Pattern.Level, logs.Info))
	})
	return v
}

// rate never rounds some to none.
func rate(count int, side logs.Side) string {
	value := float64(count) / side.Size
	if count > 0 && value < 0.1 {
		return "<0.1"
	}
	return humanize.Commaf(math.Round(value*10) / 10)
}
