package evidence

import "slices"

const secondsADay = day / second

// clocks are times of day that were shown, in seconds since midnight.
type clocks struct {
	// written has all as they were shown. Each is also in one of the others.
	written, zoneless, inUTC []float64
}

func (c *clocks) add(f figure, text string) {
	if offset, isZoned := f.ownOffset(text); isZoned {
		c.written, c.inUTC = append(c.written, f.value), append(c.inUTC, f.value-offset)
	} else {
		c.addZoneless(f.value)
	}
}

func (c *clocks) addZoneless(value float64) {
	c.written, c.zoneless = append(c.written, value), append(c.zoneless, value)
}

func (c *clocks) sort() {
	slices.Sort(c.written)
	slices.Sort(c.zoneless)
	slices.Sort(c.inUTC)
}

// has allows for a time that is cut or rounded, and for its zone. The clocks must be sorted.
func (c *clocks) has(s stated, z zones) bool {
	early, late := s.step/2, s.step-0.5
	if s.step == 1 || s.hedge == under {
		early = s.step // Decimals may have been rounded up, and so may the seconds of "by 09:54".
	} else if s.hedge != exact {
		early, late = 150, 150
	}
	written := interval{s.value - early, s.value + late}
	return c.hasIn(written, s.zone, z) || s.eitherHalf && c.hasIn(written.plus(secondsADay/2), s.zone, z)
}

// hasIn reports whether a clock falls in a period, which is in one of some named zones or, with none, in any that is usual.
func (c *clocks) hasIn(period interval, named []float64, z zones) bool {
	if named == nil {
		return period.meetsOnAnyDay(c.written) || c.hasIn(period, z.usual, z)
	}
	return slices.ContainsFunc(named, func(offset float64) bool {
		inUTC := period.plus(-offset)
		isZoneless := func(assumed float64) bool { return inUTC.plus(assumed).meetsOnAnyDay(c.zoneless) }
		return inUTC.meetsOnAnyDay(c.inUTC) || slices.ContainsFunc(z.assumed, isZoneless)
	})
}

func (i interval) meetsOnAnyDay(sorted []float64) bool {
	return i.meets(sorted) || i.plus(secondsADay).meets(sorted) || i.plus(-secondsADay).meets(sorted)
}
