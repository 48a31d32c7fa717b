// Package chart draws a query's result, or a log's timeline, as a picture that reads on a phone.
//
// It draws on golang.org/x/image. go-analyze/charts reads only TrueType fonts, which Noto's
// Chinese ones are not, and gonum.org/v1/plot makes the binary 6 MB larger.
package chart

import (
	"cmp"
	"errors"
	"fmt"
	"image/color"
	"math"
	"slices"
	"time"

	"nightjar/internal/i18n"
	"nightjar/internal/logs"
	"nightjar/internal/logs/sqlbox"
)

// Kind is a way to draw.
type Kind string

// The kinds of chart.
const (
	Line    Kind = "line"
	Bar     Kind = "bar"
	Stacked Kind = "stacked"
)

const (
	// MaxRows is how many rows a chart can take.
	MaxRows = 10_000
	// MaxSeries is how many colours can be told apart.
	MaxSeries = 8
)

// scale says what an axis holds.
type scale int

const (
	names scale = iota
	numbers
	times
)

// Chart is some series over one axis.
type Chart struct {
	Title string
	// Zone names that of the times, if it is known.
	Zone string
	// Language is that of the dates on its axis.
	Language i18n.Language
	// OmittedSeries and OmittedBars count those that there is no room for.
	OmittedSeries, OmittedBars int

	kind   Kind
	scale  scale
	points []point
	series []series
}

// point is a place on the axis. That of a time is its clock's, in seconds.
type point struct {
	label string
	at    float64
}

type series struct {
	name string
	// values has one for each point, which is NaN if there is none.
	values []float64
	color  color.RGBA
}

// Of makes a chart of a result whose first column is the axis. Either each other column is a
// series, or there are two: the name of a series, and its value.
func Of(kind Kind, r sqlbox.Result) (*Chart, error) {
	rows := slices.DeleteFunc(slices.Clone(r.Rows), func(row []sqlbox.Value) bool { return row[0].Kind == sqlbox.Null })
	switch {
	case kind != Line && kind != Bar && kind != Stacked:
		return nil, fmt.Errorf("kind is %s, %s or %s", Line, Bar, Stacked)
	case r.Cut:
		return nil, fmt.Errorf("a chart takes at most %d rows: group them, as with time_bucket", MaxRows)
	case len(r.Columns) < 2:
		return nil, errors.New("select the axis, and then at least one column of numbers")
	case len(rows) == 0:
		return nil, errors.New("there is nothing to draw: the query gave no row with a value in its first column")
	}
	c := &Chart{kind: kind}
	places := c.placeRows(rows)
	var err error
	if hasNames := slices.ContainsFunc(rows, func(row []sqlbox.Value) bool { return row[1].Kind == sqlbox.String }); len(r.Columns) == 3 && (hasNames || len(c.points) < len(rows)) {
		err = c.addNamedSeries(r.Columns, rows, places)
	} else {
		err = c.addColumns(r.Columns, rows, places)
	}
	if err != nil {
		return nil, err
	}
	return c, c.fit()
}

// placeRows makes the axis, and returns each label's place on it. Names keep their order, and so do the numbers under bars.
func (c *Chart) placeRows(rows [][]sqlbox.Value) map[string]int {
	all := func(is func(sqlbox.Value) bool) bool {
		return !slices.ContainsFunc(rows, func(row []sqlbox.Value) bool { return !is(row[0]) })
	}
	if all(func(v sqlbox.Value) bool { _, ok := sqlbox.ParseTime(v.Text); return ok }) {
		c.scale = times
	} else if c.kind == Line && all(func(v sqlbox.Value) bool { _, ok := v.Number(); return ok }) {
		c.scale = numbers
	}
	places := map[string]int{}
	for _, row := range rows {
		if _, known := places[row[0].String()]; !known {
			places[row[0].String()] = 0
			c.points = append(c.points, point{row[0].String(), c.positionOf(row[0])})
		}
	}
	slices.SortStableFunc(c.points, func(p, q point) int { return cmp.Compare(p.at, q.at) })
	for i, p := range c.points {
		places[p.label] = i
	}
	return places
}

func (c *Chart) positionOf(v sqlbox.Value) float64 {
	switch c.scale {
	case times:
		t, _ := sqlbox.ParseTime(v.Text)
		return float64(t.Unix())
	case numbers:
		x, _ := v.Number()
		return x
	}
	return float64(len(c.points))
}

func (c *Chart) newSeries(name string) series {
	return series{name: name, values: slices.Repeat([]float64{math.NaN()}, len(c.points))}
}

func (c *Chart) addColumns(columns []string, rows [][]sqlbox.Value, places map[string]int) error {
	for i := 1; i < len(columns); i++ {
		s := c.newSeries(columns[i])
		for _, row := range rows {
			if err := s.set(places[row[0].String()], row[0], row[i], columns[i]); err != nil {
				return err
			}
		}
		c.series = append(c.series, s)
	}
	return nil
}

// addNamedSeries keeps the largest, since a column may have any number of names.
func (c *Chart) addNamedSeries(columns []string, rows [][]sqlbox.Value, places map[string]int) error {
	nameOf := func(row []sqlbox.Value) string { return cmp.Or(row[1].String(), "NULL") }
	totals := map[string]float64{}
	var all []string
	for _, row := range rows {
		if _, known := totals[nameOf(row)]; !known {
			all = append(all, nameOf(row))
		}
		value, _ := row[2].Number()
		totals[nameOf(row)] += math.Abs(value)
	}
	slices.SortStableFunc(all, func(x, y string) int { return cmp.Compare(totals[y], totals[x]) })
	c.OmittedSeries = max(len(all)-MaxSeries, 0)
	for _, name := range all[:len(all)-c.OmittedSeries] {
		s := c.newSeries(name)
		for _, row := range rows {
			if nameOf(row) != name {
				continue
			}
			if err := s.set(places[row[0].String()], row[0], row[2], columns[2]); err != nil {
				return err
			}
		}
		c.series = append(c.series, s)
	}
	return nil
}

func (s series) set(place int, axis, cell sqlbox.Value, column string) error {
	const largest = 1e100 // Sums and spans of such can still be worked out.
	if logs.IsNumber(cell.Text) {
		cell = sqlbox.OfNumber(cell.Text)
	}
	value, isNumber := cell.Number()
	switch {
	case cell.Kind == sqlbox.Null:
		return nil
	case !isNumber || math.Abs(value) > largest:
		return fmt.Errorf("column %s has %.40q, which cannot be drawn: select the axis and numbers, or the axis, a series' name and one number", column, cell.String())
	case !math.IsNaN(s.values[place]):
		return fmt.Errorf("there are several rows for %.40q: group by the first column", axis.String())
	}
	s.values[place] = value
	return nil
}

// fit leaves out what there is no room for, and gives the series their colours.
func (c *Chart) fit() error {
	if surplus := len(c.series) - MaxSeries; surplus > 0 {
		c.series, c.OmittedSeries = c.series[:MaxSeries], surplus
	}
	if room := c.roomForRows(); c.isSideways() && len(c.points) > room {
		c.points, c.OmittedBars = c.points[:room], len(c.points)-room
		for i := range c.series {
			c.series[i].values = c.series[i].values[:room]
		}
	}
	c.paint()
	for _, s := range c.series {
		if slices.ContainsFunc(s.values, func(v float64) bool { return !math.IsNaN(v) }) {
			return nil
		}
	}
	return errors.New("there is nothing to draw: every value is NULL")
}

// Timeline makes a chart of a log's events by level. It is nil if they do not span some time.
func Timeline(a *logs.Analysis, language i18n.Language) *Chart {
	if len(a.Timeline.Buckets) < 2 {
		return nil
	}
	r := sqlbox.Result{Columns: []string{"time", "level", "events"}}
	legend := map[string]i18n.Text{}
	for level := range logs.Fatal + 1 {
		legend[level.String()] = i18n.Level(level)
		counts := map[string]int64{} // Where the clocks were put back, two buckets share a time.
		for _, b := range a.Timeline.Buckets {
			counts[b.Start.Format(time.DateTime)] += int64(b.Levels.Of(level))
		}
		for start, count := range counts {
			if a.Levels.Of(level) > 0 {
				r.Rows = append(r.Rows, []sqlbox.Value{sqlbox.OfText(start), sqlbox.OfText(level.String()), sqlbox.OfInt(count)})
			}
		}
	}
	c, _ := Of(Stacked, r) // It has a number for each time and level.
	for i, s := range c.series {
		c.series[i].name = legend[s.name].In(language)
	}
	if !a.HasLevels() {
		c.series[0].name, c.series[0].color = i18n.New("events", "事件").In(language), palette[0]
	}
	c.Zone, c.Language = a.Zone, language
	return c
}
