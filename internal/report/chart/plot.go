package chart

import (
	"math"
	"slices"
)

const plotHeight = 560.0

// plot draws lines or upright bars over the axis.
func (d *drawing) plot() {
	const gap = 16.0
	low, high, whole := d.extent()
	ticks := roundTicks(low, high, 5, whole)
	left, right := 0.0, width-margin
	for _, v := range ticks {
		left = max(left, margin+d.width(tickText(v, ticks), textSize)+gap)
	}
	bottom := d.top + margin + plotHeight
	y := between(ticks[0], ticks[len(ticks)-1], bottom, bottom-plotHeight)
	for _, v := range ticks {
		d.box(xy{left, y(v) - 1}, xy{right, y(v) + 1}, rule)
		text := tickText(v, ticks)
		d.write(text, xy{left - gap - d.width(text, textSize), y(v)}, textSize, faint)
	}

	step, isRegular := d.step()
	first, last := d.points[0].at, d.points[len(d.points)-1].at
	x := between(first, last, left+gap, right-gap)
	if d.kind == Line {
		d.curves(x, y, step, isRegular)
	} else {
		x = between(first-step/2, last+step/2, left, right)
		d.uprightBars(x, y, x(first+step)-x(first))
	}
	d.axis(d.axisTicks(first, last, step), x, bottom)
	d.top = bottom + gap + lineHeight
}

// step returns the least distance between two points, and whether they lie on a grid of it, as buckets of time do.
func (c *Chart) step() (least float64, isRegular bool) {
	var gaps []float64
	for i := 1; i < len(c.points); i++ {
		if gap := c.points[i].at - c.points[i-1].at; gap > 0 {
			gaps = append(gaps, gap)
		}
	}
	if len(gaps) == 0 {
		return 1, true
	}
	slices.Sort(gaps)
	isOffGrid := func(gap float64) bool { return math.Mod(gap, gaps[0]) != 0 }
	return gaps[0], gaps[len(gaps)/2] == gaps[0] && !slices.ContainsFunc(gaps, isOffGrid)
}

// curves breaks a line where a value or a whole bucket is missing, since a line across would invent some.
func (d *drawing) curves(x, y func(float64) float64, step float64, isRegular bool) {
	thickness := 5.0
	if len(d.points) > 150 {
		thickness = 3
	}
	for _, s := range slices.Backward(d.series) {
		var paths [][]xy
		previous := math.Inf(-1)
		for i, p := range d.points {
			if math.IsNaN(s.values[i]) {
				continue
			}
			if paths == nil || isRegular && p.at-previous > step {
				paths = append(paths, nil)
			}
			paths[len(paths)-1] = append(paths[len(paths)-1], xy{x(p.at), y(s.values[i])})
			previous = p.at
		}
		d.lines(paths, thickness, s.color)
	}
}

func (d *drawing) uprightBars(x, y func(float64) float64, slot float64) {
	const widestBar = 120.0
	abreast := float64(d.barsAbreast())
	each := min(slot*0.8/abreast, widestBar)
	for i, p := range d.points {
		// The first series is drawn last, so that a sliver of it is not covered.
		for n, bar := range slices.Backward(d.spans(i)) {
			if left := x(p.at) + each*(float64(n%d.barsAbreast())-abreast/2); bar.from != bar.to {
				d.box(xy{left, y(bar.from)}, xy{left + each, y(bar.to)}, d.series[n].color)
			}
		}
	}
}

func (c *Chart) axisTicks(first, last, step float64) (ticks []point) {
	switch {
	case c.scale == names || len(c.points) == 1:
		return c.points
	case c.scale == times:
		return timeTicks(first, last, step, c.Language)
	}
	round := roundTicks(first, last, 6, step >= 1)
	for _, v := range round {
		if first <= v && v <= last {
			ticks = append(ticks, point{tickText(v, round), v})
		}
	}
	return ticks
}

// axis labels every tick, or every so many if they would touch.
func (d *drawing) axis(ticks []point, x func(float64) float64, bottom float64) {
	const gap, widest, mostTicks = 24.0, 330.0, 12
	every := max(1, (len(ticks)+mostTicks-1)/mostTicks)
	needed := 0.0
	for i := 0; i < len(ticks); i += every {
		if text := oneLine(ticks[i].label, 40); d.fonts.canWrite(text) {
			needed = max(needed, min(d.width(text, textSize), widest))
		}
	}
	for every < len(ticks) && x(ticks[every].at)-x(ticks[0].at) < max(needed, 2*gap)+gap {
		every++
	}
	free := 0.0
	for i := 0; i < len(ticks); i += every {
		text, at := d.label(ticks[i].label, widest), x(ticks[i].at)
		size := d.width(text, textSize)
		d.box(xy{at - 1, bottom}, xy{at + 1, bottom + 10}, faint)
		if start := min(max(at-size/2, gap/2), width-gap/2-size); start >= free {
			d.write(text, xy{start, bottom + 14 + lineHeight/2}, textSize, faint)
			free = start + size + gap/2
		}
	}
}
