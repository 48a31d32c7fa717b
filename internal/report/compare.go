package report

import (
	"slices"

	"nightjar/internal/i18n"
	"nightjar/internal/logs"
	"nightjar/internal/logs/query"
)

// contrast is a comparison, cut and ordered for the page.
type contrast struct {
	*query.Comparison
	Unit     string
	Measures []measure
	Changes  []change
	Revised  []query.Revision
	More     int
}

type measure struct{ Name, Before, After string }

type change struct {
	query.Change
	Kind    string
	Pattern *logs.Pattern
}

func compare(a *logs.Analysis, c *query.Comparison) *contrast {
	if c == nil {
		return nil
	}
	v := &contrast{Comparison: c, Unit: RateUnit(*c), Revised: head(c.Revisions, 8).Items}
	add := func(name string, value func(query.Side) string) {
		v.Measures = append(v.Measures, measure{name, value(c.Before), value(c.After)})
	}
	add("Events", func(s query.Side) string { return i18n.Number(s.Levels.Total()) })
	if a.HasLevels() {
		add("Errors", func(s query.Side) string { return i18n.Number(s.Levels.Failures()) })
		add("Errors / "+v.Unit, func(s query.Side) string { return rate(s.Levels.Failures(), s) })
		add("Warnings / "+v.Unit, func(s query.Side) string { return rate(s.Levels.Warn, s) })
	}
	if c.Before.Percentiles != nil && c.After.Percentiles != nil {
		add("Median latency", func(s query.Side) string { return millis(s.Percentiles.P50) })
		add("p95 latency", func(s query.Side) string { return millis(s.Percentiles.P95) })
	}
	for i, list := range [][]query.Change{c.New, c.Changed, c.Gone} {
		listed := head(list, 5)
		for _, item := range listed.Items {
			v.Changes = append(v.Changes, change{item, [...]string{"new", "changed", "gone"}[i], a.Pattern(item.Pattern)})
		}
		v.More += listed.More
	}
	slices.SortStableFunc(v.Changes, func(x, y change) int { return logs.Gravity(y.Pattern.Level) - logs.Gravity(x.Pattern.Level) })
	return v
}

func rate(count int, side query.Side) string { return i18n.Rate(side.Rate(count)) }

// RateUnit is what the rates of a comparison are per.
func RateUnit(c query.Comparison) string {
	if c.PerMinute {
		return "minute"
	}
	return "1,000 events"
}
