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
	Unit     i18n.Text
	Measures []measure
	Changes  []change
	Revised  []query.Revision
	More     int
}

type measure struct{ Name, Before, After i18n.Text }

type change struct {
	query.Change
	Kind    i18n.Text
	Pattern *logs.Pattern
}

func compare(a *logs.Analysis, c *query.Comparison) *contrast {
	if c == nil {
		return nil
	}
	v := &contrast{Comparison: c, Unit: RateUnit(*c), Revised: head(c.Revisions, 8).Items}
	add := func(name i18n.Text, value func(query.Side) i18n.Text) {
		v.Measures = append(v.Measures, measure{name, value(c.Before), value(c.After)})
	}
	add(i18n.New("Events", "事件"), func(s query.Side) i18n.Text { return i18n.Verbatim(i18n.Number(s.Levels.Total())) })
	if a.HasLevels() {
		per := i18n.Verbatim(" / ")
		add(errorsTitle, func(s query.Side) i18n.Text { return i18n.Verbatim(i18n.Number(s.Levels.Failures())) })
		add(per.Join(errorsTitle, v.Unit), func(s query.Side) i18n.Text { return i18n.Verbatim(rate(s.Levels.Failures(), s)) })
		add(per.Join(warningsTitle, v.Unit), func(s query.Side) i18n.Text { return i18n.Verbatim(rate(s.Levels.Warn, s)) })
	}
	if c.Before.Percentiles != nil && c.After.Percentiles != nil {
		add(i18n.New("Median latency", "延迟中位数"), func(s query.Side) i18n.Text { return millis(s.Percentiles.P50) })
		add(i18n.New("p95 latency", "p95 延迟"), func(s query.Side) i18n.Text { return millis(s.Percentiles.P95) })
	}
	kinds := [...]i18n.Text{i18n.New("new", "新增"), i18n.New("changed", "变化"), i18n.New("gone", "消失")}
	for i, list := range [][]query.Change{c.New, c.Changed, c.Gone} {
		listed := head(list, 5)
		for _, item := range listed.Items {
			v.Changes = append(v.Changes, change{item, kinds[i], a.Pattern(item.Pattern)})
		}
		v.More += listed.More
	}
	slices.SortStableFunc(v.Changes, func(x, y change) int { return logs.Gravity(y.Pattern.Level) - logs.Gravity(x.Pattern.Level) })
	return v
}

func rate(count int, side query.Side) string { return i18n.Rate(side.Rate(count)) }

// RateUnit is what the rates of a comparison are per.
func RateUnit(c query.Comparison) i18n.Text {
	if c.PerMinute {
		return i18n.New("minute", "分钟")
	}
	return i18n.New("1,000 events", "千条事件")
}
