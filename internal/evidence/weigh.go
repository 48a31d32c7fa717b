package evidence

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// weigher finds the clues that tie a text's figures to sources.
type weigher struct {
	*figureCheck
	// figures are the first of the check's, and shownAs has the sources of each.
	figures  []stated
	shownAs  []map[*source]bool
	mentions []mention
}

func newWeigher(c *figureCheck, mentions []mention) *weigher {
	w := &weigher{figureCheck: c, figures: c.figures[:min(len(c.figures), maxWeighed)], mentions: mentions}
	for _, s := range w.figures {
		own := map[*source]bool{}
		for _, one := range c.sources.all {
			if c.isSourceOf(one, s) {
				own[one] = true
			}
		}
		w.shownAs = append(w.shownAs, own)
	}
	return w
}

func (c *figureCheck) isSourceOf(one *source, s stated) bool {
	switch {
	case one.kind != s.kind:
		return false
	case s.kind == clock:
		return one.at.has(s, c.zones)
	case s.kind == number:
		written := s.roundedFrom(s.hedge)
		return written.holds(one.value) || s.unit != plain && written.times(s.unit.size).holds(one.amount())
	}
	return one.bareName() == s.bareName() || s.isHash() && strings.HasPrefix(one.text, s.text)
}

// candidatesFor returns the sources of a figure's kind, and for a count the values that its text implies.
func (w *weigher) candidatesFor(i int) []candidate {
	s := w.figures[i]
	possible := slices.DeleteFunc(slices.Clone(w.sources.all), func(one *source) bool { return !s.mayBeFrom(one) })
	at, others, implied := w.settingOf(i), w.companyOf(i), w.impliedFor(i)
	near, ofRows := w.near(i), map[*row]*fit{}
	all := slices.Grow(implied.candidatesFor(s, w.text), len(possible))
	for _, one := range possible {
		if ofRows[one.row] == nil || s.isAddressOrID() { // A name is no evidence of itself.
			ofRows[one.row] = at.fitOf(one, &w.sources.rarity)
		}
		c := candidate{fit: *ofRows[one.row], name: one.text, nearness: 1, isOwn: w.shownAs[i][one]}
		c.fit.addRole(one, s)
		at.addWording(&c.fit, one, &w.sources.rarity)
		others.addTo(&c.fit, one)
		switch s.kind {
		case clock:
			isClose := func(offset float64) bool { return between(one.value+offset, s.value) <= 15*minute }
			c.name, c.isClose = strconv.Itoa(int(one.value)), slices.ContainsFunc(w.zones.usual, isClose)
			c.fit.set(spansDuration, w.spansDuration(s, near, one.value))
		case number:
			c.setCount(math.Round(one.value), s.value, implied)
		}
		all = append(all, c)
	}
	return all
}

func (f figure) isAddressOrID() bool { return f.kind == address || f.kind == identifier }

func (s stated) mayBeFrom(one *source) bool {
	switch {
	case one.kind != s.kind:
		return false
	case s.kind == number:
		return one.value >= 0.5
	case s.kind == clock:
		return !one.row.isWorkedOut
	case s.isHash() || one.isHash():
		return s.isHash() && one.isHash()
	}
	return s.kind == address || one.series() == s.series()
}

func (f *fit) addRole(one *source, s stated) {
	f.set(isCell, one.role == cell || one.role == counted)
	f.set(isCounted, one.role == counted)
	f.set(isTally, one.role == tally)
	f.set(isGrouped, one.role == grouped)
	f.set(isSubtotal, one.role == subtotal)
	f.set(isCombined, one.role == combined)
	isMeasure := one.kind == number && (one.unit != plain || one.value != math.Trunc(one.value))
	f.set(isIncidental, one.role == incidental || isMeasure)
	f.set(isOfFile, one.isOfFile)
	f.set(isOfFileAndCounts, one.isOfFile && s.counts)
	f.set(isOfFileAndNamed, one.isOfFile && s.named)
	f.set(isAlone, one.row.isAlone)
	f.set(isOnTheMinute, s.kind == clock && s.step == 1 && math.Mod(one.value, 60) == 0)
}

// spansDuration reports whether a time, in a clock's place, would lie a stated length from another clock of its sentence.
func (w *weigher) spansDuration(s stated, near []stated, time float64) bool {
	for _, length := range near {
		if length.unit.dimension != duration {
			continue
		}
		written := length.roundedFrom(length.hedge).times(length.unit.size)
		written = interval{max(written.low-s.step*second, 1), written.high + s.step*second}
		for _, other := range near {
			isApart := func(offset float64) bool { return written.holds(between(time+offset, other.value)) }
			if other.kind == clock && other.sentence == s.sentence && slices.ContainsFunc(w.zones.usual, isApart) {
				return true
			}
		}
	}
	return false
}

// near returns the figures around one, without it.
func (w *weigher) near(i int) []stated {
	return slices.Concat(w.figures[max(i-nearby, 0):i], w.figures[i+1:min(i+nearby+1, len(w.figures))])
}
