package evidence

import (
	"iter"
	"math"
	"slices"
	"strconv"
	"strings"
)

// derived is what a reader would work out from tools' results at a glance. Any two
// numbers give too many sums for one to mean anything, so only related ones are combined.
type derived struct {
	facts
	// wholes are what a share may be of: all that was read, and the total of a column.
	wholes []float64
	// totals are how much each tool found, and the totals of columns.
	totals map[float64]bool
	// subtotals are the sums of some of a column's rows. They are many, and so near most numbers.
	subtotals facts
	// ofPairs are the differences of two counts in a row or a headline, and the sums and differences of two on cited lines.
	ofPairs map[float64]bool
	// neighbours are each two counts of a row or a headline, in both orders.
	neighbours map[[2]float64]bool
	// clocksBeside are the times that tools gave each line that they cite.
	clocksBeside map[place][]float64
}

func derive(results []result, shown *sources) *derived {
	d := &derived{totals: map[float64]bool{}, ofPairs: map[float64]bool{}, neighbours: map[[2]float64]bool{}, clocksBeside: map[place][]float64{}}
	d.addSources(shown.all)
	for _, result := range results {
		for _, line := range result.lines {
			if !line.isQuoted {
				d.addLine(line)
			}
		}
	}
	d.written = d.amounts[count] // A sum may be of days, or of anything else.
	d.sort()
	d.subtotals.sort()
	return d
}

// addLine adds the time between the clocks on a line, and the share of each count in a breakdown such as "3 error, 97 info".
func (d *derived) addLine(line resultLine) {
	clocks := line.valuesOf(clock)
	var counts []float64
	for _, f := range line.figures {
		if f.kind == number && f.unit == plain && !isLatency(line.text[:f.start]) {
			counts = append(counts, f.value)
		}
	}
	for i := 1; i < len(clocks); i++ {
		d.amounts[duration] = append(d.amounts[duration], between(clocks[i-1], clocks[i]))
	}
	if line.cells != nil || headline().MatchString(line.text) {
		for a, b := range pairsOf(counts) {
			d.ofPairs[math.Abs(a-b)] = true
			d.neighbours[[2]float64{a, b}], d.neighbours[[2]float64{b, a}] = true, true
		}
	}
	citations := citationsIn(line.text)
	for i := range min(len(citations), len(clocks)) {
		number, _ := strconv.Atoi(citations[i][2])
		at := place{citations[i][1], number}
		d.clocksBeside[at] = append(d.clocksBeside[at], clocks[i])
	}
	if strings.HasPrefix(line.text, "Read ") && len(counts) > 0 {
		d.wholes = append(d.wholes, counts[:min(len(counts), 2)]...)
		d.amounts[count] = append(d.amounts[count], counts[0]-1) // the rows under a header
	} else if slices.Contains(d.wholes, sum(counts)) {
		d.addShares(counts, sum(counts))
	}
}

// pairsOf yields each two of a few numbers. It yields none of many, which could make any number.
func pairsOf(values []float64) iter.Seq2[float64, float64] {
	const few = 8
	return func(yield func(a, b float64) bool) {
		for i := 0; i < len(values) && len(values) <= few; i++ {
			for _, other := range values[:i] {
				if !yield(values[i], other) {
					return
				}
			}
		}
	}
}

func (d *derived) addShares(parts []float64, whole float64) {
	for _, part := range parts {
		if part < whole {
			d.amounts[share] = append(d.amounts[share], part/whole, 1-part/whole)
		}
	}
}

// between is the milliseconds from one clock to another, the short way round.
func between(a, b float64) float64 {
	apart := math.Abs(a-b) * second
	return min(apart, day-apart)
}

// addSources adds the sums and the groups of tables, and how much each tool found.
func (d *derived) addSources(all []*source) {
	for _, one := range all {
		if one.kind != number {
			continue
		}
		switch one.role {
		case subtotal:
			d.subtotals.amounts[count] = append(d.subtotals.amounts[count], one.value)
		case grouped, combined:
			d.amounts[count] = append(d.amounts[count], one.value)
		case tally:
			d.totals[one.value] = true
			if one.row.isWorkedOut {
				d.amounts[count], d.wholes = append(d.amounts[count], one.value), append(d.wholes, one.value)
			}
		}
	}
}
