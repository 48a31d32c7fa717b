package chart

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strings"
)

// ordinal matches the names that follow one another, as 09, 14:05 and 2025-03 do.
var ordinal = regexp.MustCompile(`^(?:\d\d?|[\d-]*[ T]?\d\d[:-]\d\d(?::\d\d)?|\d{4}-\d\d(?:-\d\d \d\d)?)$`)

// isSideways reports whether bars lie under their names, which then have the picture's whole width.
func (c *Chart) isSideways() bool {
	isSequence := slices.IsSortedFunc(c.points, byLabel) && !slices.ContainsFunc(c.points, func(p point) bool { return !ordinal.MatchString(p.label) })
	return c.kind != Line && c.scale == names && !isSequence
}

func byLabel(p, q point) int {
	return cmp.Or(len(p.label)-len(q.label), strings.Compare(p.label, q.label))
}

const barThickness, barGap = 30.0, 6.0

func (c *Chart) rowHeight() float64 {
	return lineHeight + float64(c.barsAbreast())*(barThickness+barGap) + barGap
}

func (c *Chart) roomForRows() int {
	const room = 1400
	return int(room / c.rowHeight())
}

func (d *drawing) sidewaysBars() {
	const gap = 14.0
	low, high, _ := d.extent()
	valueRoom := 0.0
	for i := range d.points {
		for _, value := range d.valueTexts(i) {
			valueRoom = max(valueRoom, d.width(value, textSize)+gap)
		}
	}
	x := between(low, max(high, math.Nextafter(low, 1)), margin, width-margin-valueRoom)
	d.top += barGap
	for i, p := range d.points {
		d.write(d.label(p.label, width-2*margin), xy{margin, d.top + lineHeight/2}, textSize, ink)
		ends := make([]float64, d.barsAbreast())
		topOf := func(lane int) float64 { return d.top + lineHeight + float64(lane)*(barThickness+barGap) }
		for n, bar := range d.spans(i) {
			lane := n % d.barsAbreast()
			ends[lane] = max(ends[lane], bar.to)
			if bar.from != bar.to {
				d.box(xy{x(bar.from), topOf(lane)}, xy{x(bar.to), topOf(lane) + barThickness}, d.series[n].color)
			}
		}
		for lane, value := range d.valueTexts(i) {
			d.write(value, xy{x(ends[lane]) + gap, topOf(lane) + barThickness/2}, textSize, faint)
		}
		d.top += d.rowHeight()
	}
	if d.OmittedBars > 0 {
		d.write(omitted(d.OmittedBars), xy{margin, d.top + lineHeight/2}, textSize, faint)
		d.top += lineHeight
	}
}

// valueTexts has what stands after each bar at a point. After a stack, that is its total.
func (c *Chart) valueTexts(point int) []string {
	texts, totals := slices.Repeat([]string{"–"}, c.barsAbreast()), make([]float64, c.barsAbreast())
	for n, s := range c.series {
		if lane := n % len(texts); !math.IsNaN(s.values[point]) {
			totals[lane] += s.values[point]
			texts[lane] = valueText(totals[lane])
		}
	}
	return texts
}
