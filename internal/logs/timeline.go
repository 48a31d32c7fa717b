package logs

import (
	"maps"
	"slices"
	"time"
)

const maxBuckets = 240

// NextWidth returns the next width of bucket, in seconds. Each divides the
// next, so that counts can be merged without knowing the times behind them.
func NextWidth(width int64) int64 {
	for _, next := range [...]int64{5, 10, 30, 60, 300, 600, 1800, 3600, 3 * 3600, 6 * 3600, 12 * 3600} {
		if next > width {
			return next
		}
	}
	return width * 2
}

// grid divides time into at most maxBuckets occupied buckets, widening them as
// the span becomes known. Buckets have slots, numbered in order of first use.
type grid struct {
	zone   *time.Location
	width  int64 // in seconds
	shift  int64 // the zone's offset, so that days start at midnight
	slots  []cell
	index  map[int64]int
	recent int
	// start is the first bucket of the timeline, and length counts them, once that is made.
	start  int64
	length int
	// regroup moves whatever is counted by slot to the new slots.
	regroup func(moved []int)
}

type cell struct {
	bucket      int64
	first, last int64 // nanoseconds
	count       int
}

func (g *grid) bucketOf(nanos int64) int64 { return (nanos/1e9 + g.shift) / g.width }

// add counts an instant, and returns its slot.
func (g *grid) add(nanos int64) int {
	if len(g.slots) == 0 {
		const margin = 64 * 24 * 3600 // keeps 1 January 1970 positive in any zone
		_, offset := time.Unix(0, nanos).In(g.zone).Zone()
		g.shift = int64(offset) + margin
	}
	if g.recent >= len(g.slots) || nanos < g.slots[g.recent].first || nanos > g.slots[g.recent].last {
		g.recent = g.slotOf(nanos)
	}
	c := &g.slots[g.recent]
	c.first, c.last = min(c.first, nanos), max(c.last, nanos)
	c.count++
	return g.recent
}

func (g *grid) slotOf(nanos int64) int {
	bucket := g.bucketOf(nanos)
	if g.recent < len(g.slots) && g.slots[g.recent].bucket == bucket {
		return g.recent
	}
	if slot, ok := g.index[bucket]; ok {
		return slot
	}
	if len(g.slots) == maxBuckets {
		g.widen()
		return g.slotOf(nanos)
	}
	g.index[bucket] = len(g.slots)
	g.slots = append(g.slots, cell{bucket, nanos, nanos, 0})
	return len(g.slots) - 1
}

func (g *grid) widen() {
	old := g.slots
	g.width = NextWidth(g.width)
	g.slots, g.index, g.recent = nil, map[int64]int{}, 0
	moved := make([]int, len(old))
	for i, from := range old {
		moved[i] = g.slotOf(from.first)
		c := &g.slots[moved[i]]
		c.first, c.last = min(c.first, from.first), max(c.last, from.last)
		c.count += from.count
	}
	g.regroup(moved)
}

// settle widens the buckets until the span fits, and returns the occupied ones
// in order. It leaves out a few events that lie far from all the others, such
// as those from a clock that was not yet set.
func (g *grid) settle() []cell {
	for {
		var cells []cell
		total := 0
		for _, bucket := range slices.Sorted(maps.Keys(g.index)) {
			cells = append(cells, g.slots[g.index[bucket]])
			total += cells[len(cells)-1].count
		}
		cells = withoutStrays(cells, total/100)
		if len(cells) == 0 || cells[len(cells)-1].bucket-cells[0].bucket < maxBuckets {
			return cells
		}
		g.widen()
	}
}

// withoutStrays drops up to allowance events at each end that are over a day,
// and over ten times the span of the rest, away from it.
func withoutStrays(cells []cell, allowance int) []cell {
	low, high := 0, len(cells)-1
	for n := 0; low < high && n+cells[low].count <= allowance; low++ {
		n += cells[low].count
	}
	for n := 0; low < high && n+cells[high].count <= allowance; high-- {
		n += cells[high].count
	}
	if high < 0 {
		return nil
	}
	reach := max((cells[high].last-cells[low].first)/1e9*10, int64(24*time.Hour/time.Second))
	first, last := cells[low].first/1e9-reach, cells[high].last/1e9+reach
	return slices.DeleteFunc(cells, func(c cell) bool { return c.last/1e9 < first || c.first/1e9 > last })
}

// timeline settles the grid, and returns an empty bucket for each step from the first cell to the last.
func (g *grid) timeline() Timeline {
	cells := g.settle()
	t := Timeline{Buckets: []Bucket{}}
	if len(cells) == 0 {
		return t
	}
	t.Seconds = g.width
	for bucket := cells[0].bucket; bucket <= cells[len(cells)-1].bucket; bucket++ {
		t.Buckets = append(t.Buckets, Bucket{Start: time.Unix(bucket*g.width-g.shift, 0).In(g.zone)})
	}
	for _, c := range cells {
		b := &t.Buckets[c.bucket-cells[0].bucket]
		b.First, b.Last = instant(c.first, g.zone), instant(c.last, g.zone)
	}
	g.start, g.length = cells[0].bucket, len(t.Buckets)
	return t
}

// place returns where a slot lies on the timeline. A stray one lies outside it.
func (g *grid) place(slot int) int { return int(g.slots[slot].bucket - g.start) }

// spread adds counts by slot to counts by the timeline's buckets, which may be nil at first.
func (g *grid) spread(counts slotCounts, buckets []int) []int {
	for slot, n := range counts {
		if place := g.place(slot); n > 0 && place >= 0 && place < g.length {
			if buckets == nil {
				buckets = make([]int, g.length)
			}
			buckets[place] += int(n)
		}
	}
	return buckets
}

// noSlot is that of an event with no time.
const noSlot = -1

// slotCounts counts events by the grid's slots.
type slotCounts []uint32

func (c *slotCounts) add(slot int, n uint32) {
	if slot == noSlot {
		return
	}
	if slot >= len(*c) {
		*c = append(*c, make([]uint32, slot+1-len(*c))...)
	}
	(*c)[slot] += n
}

func (c *slotCounts) regroup(moved []int) {
	old := *c
	*c = nil
	for slot, n := range old {
		c.add(moved[slot], n)
	}
}

// Floor rounds a time down to a step on its own zone's clock.
func Floor(t time.Time, step time.Duration) time.Time {
	_, offset := t.Zone()
	shift := time.Duration(offset) * time.Second
	return t.Add(shift).Truncate(step).Add(-shift)
}

// RoundStep returns the shortest step of the clock that is at least so long: 1 s, 15 min or 2 days.
func RoundStep(least time.Duration) time.Duration {
	const minute, hour, day = 60, 3600, 24 * time.Hour
	for _, seconds := range [...]int{1, 2, 5, 15, 30, minute, 2 * minute, 5 * minute, 10 * minute, 15 * minute, 30 * minute, hour, 2 * hour, 3 * hour, 6 * hour, 12 * hour} {
		if step := time.Duration(seconds) * time.Second; step >= least {
			return step
		}
	}
	return (least + day - 1).Truncate(day)
}
