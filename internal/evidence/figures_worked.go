package evidence

import (
	"math"
	"slices"
)

// follows reports whether a figure that no tool showed is worked out from the text's other figures.
func (c *figureCheck) follows(i int) bool {
	s := c.figures[i]
	near := c.knownNear(i)
	switch {
	case s.kind == clock:
		return s.isOffsetFrom(near) || c.endsAStep(i)
	case c.isSumOfParts(i):
		return true
	case s.kind != number || s.isContradicted:
		return false
	case c.isTotal(i) || c.isKnownInLastUnit(i, near):
		return true
	case s.isSmall():
		return c.isAddedUp(s, near)
	}
	return s.isAside(i, near) || c.isRemainder(s, near) || c.isOfNamedRows(s) || c.isWorkedOut(s, near)
}

func (s stated) isOperand() bool { return s.known && !s.named }

// nearby is how many figures away one is still near another.
const nearby = 6

func (c *figureCheck) knownNear(i int) (near []figure) {
	for _, s := range c.figures[max(i-nearby, 0):min(i+nearby+1, len(c.figures))] {
		if s.isOperand() {
			near = append(near, s.figure)
		}
	}
	return near
}

// isOffsetFrom allows a clock that is some stated time from another: "logged at 09:12:42 after 412 s, so it began at 09:05:50".
func (s stated) isOffsetFrom(near []figure) bool {
	return slices.ContainsFunc(near, func(from figure) bool {
		return from.kind == clock && slices.ContainsFunc(near, func(gap figure) bool {
			return gap.unit.dimension == duration && math.Abs(between(s.value, from.value)-gap.amount()) <= s.step*second
		})
	})
}

// endsAStep allows the 12:00 of "11:00–12:00", where a series was shown by the start of each step.
func (c *figureCheck) endsAStep(i int) bool {
	if i == 0 || c.figures[i-1].kind != clock || !c.figures[i-1].known || !closesBefore().MatchString(c.figures[i].before(c.text)) {
		return false
	}
	from, to := c.figures[i-1], c.figures[i]
	step := between(from.value, to.value)
	return from.step > 1 && slices.Contains([]float64{5, 10, 15, 30, 60}, step/minute) && math.Mod(from.value*second, step) == 0
}

// isWorkedOut allows one step of arithmetic on the figures nearby. One operand may be a tool's
// instead, where the result is a share or a length of time, or too precise to be met by chance.
func (c *figureCheck) isWorkedOut(s stated, near []figure) bool {
	written := s.roundedFrom(s.hedge)
	result := written
	if s.isCommonCount() && !s.isQuotient(c.text) {
		result = interval{s.value, s.value} // Some quotient is near any such number.
	}
	if s.followsFrom(result, near) || s.unit.dimension == share && c.isShareOfAll(written.times(s.unit.size), near) {
		return true
	}
	amount, shown := written.times(s.unit.size), c.stated.amounts[count]
	clocks := slices.DeleteFunc(slices.Clone(near), func(f figure) bool { return f.kind != clock })
	if isToTheSecond := amount.high-amount.low < 2*second; s.unit.dimension == duration && (len(clocks) <= 2 || isToTheSecond) {
		apart := amount.times(1 / second)
		return slices.ContainsFunc(clocks, func(f figure) bool {
			return apart.plus(f.value).meets(c.stated.clocks.written) || apart.negated().plus(f.value).meets(c.stated.clocks.written)
		})
	}
	precision := s.value / (written.high - written.low)
	return slices.ContainsFunc(near, func(other figure) bool {
		isOperand := other.kind == number && (other.unit == plain || other.unit.dimension == duration) // as in "1,543 a day over 28 days"
		switch {
		case !isOperand || s.unit.dimension == share:
			return false
		case precision >= 1e4 && (written.plus(other.value).meets(shown) || written.negated().plus(other.value).meets(shown)):
			return true
		}
		return precision >= 1e3 && written.times(other.value).meets(shown)
	})
}

func (s stated) isQuotient(text string) bool {
	after := s.after(text)
	return rate().MatchString(after) || apiece().MatchString(after)
}

// isAside is true of a rough length of time, size, share or fraction that has a checked figure near it to come from.
// Those are often worked out in steps that the text leaves out. The figure that a text leads with is no aside.
func (s stated) isAside(i int, near []figure) bool {
	const maxDigits = 3
	isMeasure := s.unit != plain || s.step < 1
	isFine := digitsIn(s.text) > maxDigits && !s.isCompound() || s.unit.dimension == duration && s.unit.size*s.step < second
	leads := i == 0 || s.sentence.start == 0 && s.step < 1
	return isMeasure && !isFine && !leads && len(near) > 0
}

// isTotal reports whether a number is the sum of those that come just before it or just after it.
// Small ones may be left out, as the "three" of "900 in three parts: 400, 300 and 200".
func (c *figureCheck) isTotal(i int) bool {
	const reach = 12
	s := c.figures[i]
	written := s.roundedFrom(s.hedge)
	for _, step := range []int{-1, 1} {
		total, small := 0.0, 0.0
		for at := i + step; at >= max(i-reach, 0) && at < min(i+reach, len(c.figures)); at += step {
			if part := c.figures[at]; part.isOperand() && part.kind == number && part.unit == s.unit {
				total += part.value
				if part.isSmall() {
					small += part.value
				}
			}
			if written.holds(total) || written.holds(total-small) {
				return true
			}
		}
	}
	return false
}

// isKnownInLastUnit reads a bare number in the unit of the one before it, as in "82 s of the 197",
// or of one that it repeats, as in "928 in 20 minutes, and 347 in the 20 before".
func (c *figureCheck) isKnownInLastUnit(i int, near []figure) bool {
	s := c.figures[i]
	if i == 0 || s.unit != plain || s.isOfThings(c.text) || s.named {
		return false
	}
	if c.repeatsAMeasure(i) {
		return true
	}
	last := c.figures[i-1]
	if last.sentence != s.sentence || last.unit == plain || last.unit.dimension == share {
		return false
	}
	s.unit = last.unit
	return c.isCounted(s) || c.isOnALine(s) || s.isAside(i, near) || c.isWorkedOut(s, near)
}

func (c *figureCheck) repeatsAMeasure(i int) bool {
	s := c.figures[i]
	return !s.counts && slices.ContainsFunc(c.figures[max(i-nearby, 0):i], func(earlier stated) bool {
		return earlier.known && earlier.sentence == s.sentence && earlier.unit != plain && earlier.value == s.value
	})
}

// isShareOfAll allows the part that a number nearby is of a total, or leaves of it.
func (c *figureCheck) isShareOfAll(written interval, near []figure) bool {
	return slices.ContainsFunc(near, func(part figure) bool {
		isItsWhole := func(whole float64) bool { return written.holds(part.value/whole) || written.holds(1-part.value/whole) }
		return part.kind == number && part.unit == plain && slices.ContainsFunc(c.derived.wholes, isItsWhole)
	})
}

// followsFrom reports whether a number is one step of arithmetic from two others of its text.
func (f figure) followsFrom(written interval, others []figure) bool {
	if f.unit != plain {
		written = written.times(f.unit.size)
	}
	for i, a := range others {
		for _, b := range others[:i] {
			if slices.ContainsFunc(outcomes(a, b, f.unit.dimension), written.holds) {
				return true
			}
		}
	}
	return false
}

// outcomes returns the amounts of a dimension that two figures give.
func outcomes(a, b figure, of dimension) []float64 {
	if a.kind == clock && b.kind == clock && of == duration {
		return []float64{between(a.value, b.value), day - between(a.value, b.value)}
	} else if a.kind != number || b.kind != number {
		return nil
	}
	x, y := max(a.amount(), b.amount()), min(a.amount(), b.amount())
	switch areAlike := a.unit.dimension == b.unit.dimension; {
	case of == share && areAlike:
		return []float64{y / x, 1 - y/x, y / (x + y), x / (x + y), x/y - 1, x / y}
	case areAlike && of == count && a.unit == plain:
		return []float64{x + y, x - y, x * y, x / y}
	case areAlike && of == a.unit.dimension:
		return []float64{x + y, x - y}
	case areAlike && of != count:
		return nil
	case of == count:
		return []float64{a.value * b.value, a.value / b.value, b.value / a.value, x * y, x * (1 - y)}
	}
	return []float64{x / y, x * y}
}
