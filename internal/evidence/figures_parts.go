package evidence

import (
	"math"
	"slices"
)

// partsLead matches what brings in the parts of a count.
var partsLead = lazyRegexp(`: |：`)

// partsOf returns the counts that a total is broken into, in the rest of its sentence: "58 of 900: 32 dock, 16 brake and 10 battery".
func (c *figureCheck) partsOf(i int) (parts []stated) {
	s := c.figures[i]
	_, after := s.surroundings(c.text)
	lead := partsLead().FindStringIndex(after)
	if lead == nil || !s.opensSentence || !s.isCount() {
		return nil
	}
	for _, part := range c.figures[i+1:] {
		if part.start >= s.end+len(after) {
			break
		} else if part.start >= s.end+lead[1] && part.isCount() {
			parts = append(parts, part)
		}
	}
	return parts
}

// isCount is true of an exact whole number with no unit and no name.
func (s stated) isCount() bool {
	return s.kind == number && s.unit == plain && s.step == 1 && s.hedge == exact && !s.named
}

func totalOf(parts []stated) (total float64) {
	for _, part := range parts {
		total += part.value
	}
	return total
}

// isSumOfParts reports whether a count is that of its parts, and they are known.
func (c *figureCheck) isSumOfParts(i int) bool {
	parts := c.partsOf(i)
	areKnown := !slices.ContainsFunc(parts, func(part stated) bool { return !part.known && !part.isSmall() })
	return len(parts) > 1 && areKnown && totalOf(parts) == c.figures[i].value
}

// missesItsParts reports whether a count's parts nearly add up to it. Parts that are far off are a selection, or are of something else.
func (c *figureCheck) missesItsParts(i int) bool {
	s, parts := c.figures[i], c.partsOf(i)
	for n := range len(parts) + 1 {
		if totalOf(parts[:n]) == s.value {
			return false
		}
	}
	return len(parts) > 1 && math.Abs(totalOf(parts)-s.value) <= s.value/4
}
