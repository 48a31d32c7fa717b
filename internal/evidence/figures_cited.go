package evidence

import (
	"maps"
	"math"
	"slices"
	"strings"
)

// example matches what makes a citation one of many lines, and no source of the figures before it.
var example = lazyRegexp(`(?i)(?:(?:e\.g\.|\b(?:such as|like|example|first|last)\b)|例如|比如|首次|最早)[^\d\n]{0,12}$`)

func (m mention) isExample(text string) bool {
	return example().MatchString(text[max(m.start-24, 0):m.start])
}

// learnCited takes the lines of the claims that stand as shown, since that may have been in an earlier run.
// A reader also sees what parts their times and their counts.
func (c *figureCheck) learnCited(claims []*claim, lines cited) {
	if len(c.figures) == 0 {
		return
	}
	standing := cited{}
	for _, cl := range claims {
		for n := cl.From; cl.problem == "" && n <= cl.To; n++ {
			standing[place{cl.File, n}] = lines[place{cl.File, n}]
		}
	}
	on := factsOf()
	learn(slices.Collect(maps.Values(standing)), c.quoted, on)
	for a, b := range pairsOf(on.clocks.written) {
		c.derived.amounts[duration] = append(c.derived.amounts[duration], between(a, b))
	}
	slices.Sort(c.derived.amounts[duration])
	large := slices.DeleteFunc(on.amounts[count], func(n float64) bool { return n < commonCounts })
	for a, b := range pairsOf(large) {
		c.derived.ofPairs[a+b], c.derived.ofPairs[math.Abs(a-b)] = true, true
	}
}

// checkCited fails the citations whose lines lack a figure that is given as theirs.
func (c *figureCheck) checkCited(mentions []mention, lines cited) {
	figures := c.figures
	for len(mentions) > 0 {
		var group mention
		group, mentions = c.joined(mentions)
		var given []stated
		given, figures = c.givenAs(group, mentions, figures)
		hasFailed := slices.ContainsFunc(group.claims, (*claim).hasFailed)
		if len(given) == 0 || hasFailed || group.isExample(c.text) {
			continue
		}
		if absent := c.absentFrom(c.factsOn(group.claims, lines), given, c.inClauseOf(group, given)); len(absent) > 0 {
			for _, cl := range group.claims {
				cl.problem = c.text[absent[0].start:absent[0].end] + " is not on those lines"
			}
		}
	}
}

// joined makes one of the first mention and those that follow it directly.
func (c *figureCheck) joined(mentions []mention) (group mention, rest []mention) {
	group = mention{mentions[0].start, mentions[0].end, slices.Clone(mentions[0].claims)}
	for rest = mentions[1:]; len(rest) > 0 && joiner().MatchString(c.text[min(group.end, rest[0].start):rest[0].start]); rest = rest[1:] {
		group.end, group.claims = rest[0].end, append(group.claims, rest[0].claims...)
	}
	return group, rest
}

// givenAs takes the figures that lead up to a citation in its sentence, or that follow it where it opens one and is its only one.
func (c *figureCheck) givenAs(m mention, later []mention, figures []stated) (given, rest []stated) {
	for rest = figures; len(rest) > 0; rest = rest[1:] {
		s := rest[0].sentence
		isAlone := len(later) == 0 || later[0].start >= s.end
		isOpenedBy := s.start <= m.start && m.start-s.start <= len("- At **") && isAlone
		if rest[0].start > m.start && !isOpenedBy {
			break
		}
		if m.start < s.end {
			given = append(given, rest[0])
		}
	}
	return given, rest
}

// factsOn has the cited lines, and the times that tools gave them, which may be in another zone or form.
func (c *figureCheck) factsOn(claims []*claim, lines cited) *facts {
	var texts []string
	for _, cl := range claims {
		for n := cl.From; n <= cl.To; n++ {
			texts = append(texts, lines[place{cl.File, n}])
		}
	}
	on := factsOf(texts...)
	for _, cl := range claims {
		for _, value := range c.derived.clocksBeside[place{cl.File, cl.From}] {
			on.clocks.addZoneless(value)
		}
	}
	on.sort()
	return on
}

// clauseBreak matches where a sentence turns to another event. A second verb does, as in "began at 02:15 and succeeded at 02:45".
var clauseBreak = lazyRegexp(`(?i)[;；→]|, (?:and|so|with|which|from which)\b|\b(?:but|then|while|whereas|after|before|until|because|followed by|later|earlier|unlike|not|than)\b|[^,] when\b|` +
	`\band (?:\w+ly )?(?:\w{2,}ed|was|were|got|left|ran|went|came|began|hit)\b|\band \S+ at\b|` +
	`随后|然后|之后|之前|此前|此后|接着|直到|因为|导致|[后前]，|，(?:但|而|其中|并|最终)`)

// inClauseOf keeps the figures that no such turn parts from a citation.
func (c *figureCheck) inClauseOf(m mention, given []stated) []stated {
	from, to := min(given[0].start, m.start), max(given[len(given)-1].end, m.end)
	start, end := from, to
	for _, at := range clauseBreak().FindAllStringIndex(c.text[from:to], -1) {
		if turn := from + at[0]; turn < m.start {
			start = turn
		} else if turn >= m.end {
			end = min(end, turn)
		}
	}
	return slices.DeleteFunc(slices.Clone(given), func(s stated) bool { return s.start < start || s.start > end })
}

// absentFrom returns figures that some lines lack, though they have others of its kind. Each address and id in their
// clause must be on them, and its last time. If that names no address or no id, one from the rest of the sentence must.
func (c *figureCheck) absentFrom(on *facts, inSentence, inClause []stated) []stated {
	isOn := func(s stated) bool { return c.isIn(on, s) }
	for _, kind := range []figureKind{address, identifier, clock, number} {
		isOfOtherKind := func(s stated) bool { return s.kind != kind || !on.hasLike(s.figure) || c.isName(s) }
		given := slices.DeleteFunc(slices.Clone(inClause), isOfOtherKind)
		switch earlier := slices.DeleteFunc(slices.Clone(inSentence), isOfOtherKind); {
		case kind == number:
			given = c.takenFromLines(on, given)
		case kind == identifier && slices.ContainsFunc(given, isOn): // as in "api2 and api3 were both down"
			given = slices.DeleteFunc(given, stated.isNumbered)
		case kind == clock && (c.isInPeriod(on, earlier) || len(given) > 0 && isOn(given[len(given)-1])):
			continue
		case kind != clock && len(given) == 0 && !slices.ContainsFunc(earlier, isOn):
			given = earlier
		}
		if absent := slices.DeleteFunc(given, isOn); len(absent) > 0 {
			return absent
		}
	}
	return nil
}

// takenFromLines keeps the numbers that only lines hold, and no tool's count. A measure may be set
// against the cited line's own, as in "from 1988 MB to 2046 MB". A port or an order's number may not.
func (c *figureCheck) takenFromLines(on *facts, numbers []stated) []stated {
	hasOwn := slices.ContainsFunc(numbers, func(s stated) bool { return c.isIn(on, s) })
	return slices.DeleteFunc(numbers, func(s stated) bool {
		isLikeAnID := len(s.text) >= 4 && digitsIn(s.text) == len(s.text)
		isACount := s.isSmall() || c.isCounted(s)
		isFromALine := s.unit.dimension != share && s.hedge == exact && c.isOnALine(s) && !isACount
		isGiven := s.named && c.isNamedOn(on, s) || isFromALine && (isLikeAnID || !hasOwn)
		return !isGiven
	})
}

// isNamedOn reports whether lines have the name of a number such as "port 22", and so must have the number.
func (c *figureCheck) isNamedOn(on *facts, s stated) bool {
	name := strings.Trim(nameBefore().FindString(s.before(c.text)), " *")
	return strings.Contains(on.text, strings.ToLower(name))
}

// periodLink matches what parts the two ends of a period.
var periodLink = lazyRegexp(`(?i)^[^\pL\d]*(?:UTC)?[^\pL\d]*[-–—~～→]|\b(?:to|until|till|through|last|end(?:ed|ing|s)|stop(?:ped|ping|s))\b|[至到]|最后`)

// isInPeriod reports whether some clocks give a period, and lines fall in it.
func (c *figureCheck) isInPeriod(on *facts, clocks []stated) bool {
	for i := 1; i < len(clocks); i++ {
		from, to := clocks[i-1], clocks[i]
		lead := strings.ToLower(c.text[max(clocks[0].start-40, clocks[0].sentence.start):clocks[0].start])
		if !strings.Contains(lead, "between") && !periodLink().MatchString(c.text[from.end:to.start]) {
			continue
		}
		length := math.Mod(to.value-from.value+secondsADay, secondsADay)
		isAnEnd := slices.ContainsFunc(clocks, func(s stated) bool { return c.isIn(on, s) })
		return isAnEnd || on.clocks.hasIn(interval{from.value, from.value + length}, from.zone, c.zones)
	}
	return false
}

// isCitedClock is true of a time that a citation follows closely. It is given as that line's, even in advice or an example.
func (s stated) isCitedClock(text string, mentions []mention) bool {
	const longestGap = len(" Buenos Aires time ")
	if s.kind != clock {
		return false
	}
	next := mentionFrom(mentions, s.end)
	if next == len(mentions) || mentions[next].start > min(s.end+longestGap, s.sentence.end) {
		return false
	}
	return !clauseEnd().MatchString(text[s.end:mentions[next].start])
}
