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
	if !s.isInteger() {
		return nil
	}
	_, after := s.surroundings(c.text)
	lead := partsLead().FindStringIndex(after)
	if lead == nil {
		return nil
	}
	start, end := s.end+lead[1], s.end+len(after)
	isNextToLead := i+1 < len(c.figures) && c.figures[i+1].start >= start
	if !s.opensSentence && !isNextToLead {
		return nil
	}
	for _, part := range c.figures[i+1:] {
		if part.start >= end {
			break
		} else if part.start >= start && part.isInteger() {
			parts = append(parts, part)
		}
	}
	return parts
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
	areKnown := !slices.ContainsFunc(parts, func(part stated) bool { return !part.known })
	return len(parts) > 1 && areKnown && totalOf(parts) == c.figures[i].value
}

// missesItsParts reports whether a count's parts come to a little more than it, or to a little less that was shown as a count.
// Other parts are a selection, or are of something else.
func (c *figureCheck) missesItsParts(i int) bool {
	s, parts := c.figures[i], c.partsOf(i)
	isWhole := c.isPartOfNext(i - 1) // The parts are those of the count before it.
	if len(parts) < 2 || isWhole {
		return false
	}
	for n := range len(parts) + 1 {
		if totalOf(parts[:n]) == s.value {
			return false
		}
	}
	total := totalOf(parts)
	isNear := math.Abs(total-s.value) <= s.value/4
	mayBeSelection := total < s.value && !interval{total, total}.meets(c.stated.amounts[count])
	return isNear && !mayBeSelection
}

var (
	// outOf matches what parts a count from its whole.
	outOf = lazyRegexp(`^\**(?: \w+)? (?:of|out of|in) (?:the |its |all )?\**$`)
	// shareAfter and shareBefore match what parts those two from a share that restates them.
	shareAfter  = lazyRegexp(`^\**(?:(?: [a-z]+){0,4}, or |(?: [a-z]+)? \()\**$`)
	shareBefore = lazyRegexp(`^\**(?:, or |: | \()\**$`)
)

// gapAfter returns the text between a figure and the next.
func (c *figureCheck) gapAfter(i int) string { return c.text[c.figures[i].end:c.figures[i+1].start] }

// isPartOfNext reports whether a figure and the next are a count and its whole, as in "57 of 82".
func (c *figureCheck) isPartOfNext(i int) bool {
	areCounts := i >= 0 && i+1 < len(c.figures) && c.figures[i].isInteger() && c.figures[i+1].isInteger()
	return areCounts && outOf().MatchString(c.gapAfter(i))
}

// missesItsShare reports whether a part of a whole that was shown is not the share beside them, as in "57 of 82 (63.4%)".
func (c *figureCheck) missesItsShare(i int) bool {
	if !c.isPartOfNext(i) {
		return false
	}
	isShare := func(at int) bool { return at >= 0 && at < len(c.figures) && c.figures[at].unit.dimension == share }
	var given stated
	switch {
	case isShare(i+2) && shareAfter().MatchString(c.gapAfter(i+1)):
		given = c.figures[i+2]
	case isShare(i-1) && shareBefore().MatchString(c.gapAfter(i-1)):
		given = c.figures[i-1]
	default:
		return false
	}
	written := given.roundedFrom(given.hedge).times(given.unit.size)
	part := c.figures[i].value / c.figures[i+1].value
	return !written.holds(part) && !written.holds(1-part) && c.isShown(c.figures[i+1])
}

// isContradicted reports whether the text's own figures say that a count is wrong.
func (c *figureCheck) isContradicted(i int) bool {
	return c.missesItsList(c.figures[i]) || c.missesItsParts(i) || c.missesItsShare(i)
}

var (
	// listLead matches what may part a count from the list of all that it counts: a few words and a colon.
	listLead = lazyRegexp(`^[^\d两三四五六七八九十:：,，。.(（\n]{0,40}(?:: |:\n|：)`)
	// oneName matches an item that is only a name in code, an id or a time.
	oneName = lazyRegexp("^ ?(?:`[^`]+`|[\\w.:-]*\\d[\\w.:-]*\\w)[.。]?\\s*$")
)

// namesListedAfter returns how many a count introduces, as in "2 hosts: web-1 and web-2". It is 0 if what follows is no such list.
func (c *figureCheck) namesListedAfter(s stated) float64 {
	if !s.isInteger() || !listLead().MatchString(s.after(c.text)) {
		return 0
	}
	items := itemsAfter(c.text, s)
	if len(items) < 2 || slices.ContainsFunc(items, func(item string) bool { return !oneName().MatchString(item) }) {
		return 0
	}
	return float64(len(items))
}

func (c *figureCheck) missesItsList(s stated) bool {
	listed := c.namesListedAfter(s)
	return s.isSmall() && s.opensSentence && listed > 0 && listed != s.value
}
