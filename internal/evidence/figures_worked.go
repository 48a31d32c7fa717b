package evidence

import "slices"

func (c *figureCheck) knownNear(i int) (near []figure) {
	const reach = 6
	for _, s := range c.figures[max(i-reach, 0):min(i+reach+1, len(c.figures))] {
		if s.known && !s.named {
			near = append(near, s.figure)
		}
	}
	return near
}

// isWorkedOut allows one step of arithmetic on the figures nearby. One operand may be a tool's
// instead, where the result is a share or a length of time, or too precise to be met by chance.
func (c *figureCheck) isWorkedOut(s stated, near []figure) bool {
	written := s.roundedFrom(s.hedge)
	result := written
	isPlainCount := s.unit == plain && s.hedge == exact && s.step == 1 && s.value < 100
	if isPlainCount && !rate().MatchString(s.after(c.text)) {
		result = interval{s.value, s.value} // Some quotient is near any such number.
	}
	if s.followsFrom(result, near) || s.unit.dimension == share && c.isShareOfAll(written.times(s.unit.size), near) {
		return true
	}
	amount, shown := written.times(s.unit.size), c.stated.amounts[count]
	clocks := slices.DeleteFunc(slices.Clone(near), func(f figure) bool { return f.kind != clock })
	if isToTheSecond := amount.high-amount.low < 2*second; s.unit.dimension == duration && (len(clocks) == 1 || isToTheSecond) {
		apart := amount.times(1 / second)
		return slices.ContainsFunc(clocks, func(f figure) bool {
			return apart.plus(f.value).meets(c.stated.clocks) || apart.negated().plus(f.value).meets(c.stated.clocks)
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

// isShareOfAll allows the part that a figure nearby, or two in a row, are of a total or of a log's time.
func (c *figureCheck) isShareOfAll(written interval, near []figure) bool {
	isPart := func(part float64, wholes []float64) bool {
		return slices.ContainsFunc(wholes, func(whole float64) bool { return written.holds(part / whole) })
	}
	previous := 0.0
	for _, f := range near {
		switch {
		case f.kind != number:
		case f.unit.dimension == duration && isPart(f.amount(), c.derived.spans):
			return true
		case f.unit == plain:
			isRest := slices.ContainsFunc(c.derived.wholes, func(whole float64) bool { return written.holds(1 - f.value/whole) })
			if isRest || isPart(f.value, c.derived.wholes) || isPart(previous+f.value, c.derived.wholes) {
				return true
			}
			previous = f.value
		}
	}
	return false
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
		return []float64{between(a.value, b.value)}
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
