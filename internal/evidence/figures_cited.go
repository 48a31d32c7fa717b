package evidence

import (
	"regexp"
	"slices"
	"strings"
)

// example matches what makes a citation one of many lines, and no source of the figures before it.
var example = regexp.MustCompile(`(?i)(?:(?:e\.g\.|\b(?:such as|like|example|first|last)\b)|例如|比如|首次|最早)[^\d\n]{0,12}$`)

// checkCited fails the citations whose lines have none of the clocks, none of the addresses or none of the ids that
// are given as theirs. One is enough, since a sentence may give both ends of a period and cite the first.
func (c *figureCheck) checkCited(mentions []mention, lines cited) {
	figures := c.figures
	for len(mentions) > 0 {
		var group mention
		group, mentions = c.joined(mentions)
		var given []stated
		given, figures = c.givenAs(group, mentions, figures)
		hasFailed := slices.ContainsFunc(group.claims, func(cl *claim) bool { return cl.problem != "" })
		if len(given) == 0 || hasFailed || example.MatchString(c.text[max(group.start-24, 0):group.start]) {
			continue
		}
		if absent, found := c.absentFrom(c.factsOn(group.claims, lines), given); found {
			for _, cl := range group.claims {
				cl.problem = c.text[absent.start:absent.end] + " is not on those lines"
			}
		}
	}
}

// joined makes one of the first mention and those that follow it directly.
func (c *figureCheck) joined(mentions []mention) (group mention, rest []mention) {
	group = mention{mentions[0].start, mentions[0].end, slices.Clone(mentions[0].claims)}
	for rest = mentions[1:]; len(rest) > 0 && joiner.MatchString(c.text[min(group.end, rest[0].start):rest[0].start]); rest = rest[1:] {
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
	on := factsOf(strings.Join(texts, "\n"))
	for _, cl := range claims {
		on.clocks = append(on.clocks, c.derived.clocksBeside[place{cl.File, cl.From}]...)
	}
	on.sort()
	return on
}

// absentFrom returns the first of a kind of figure of which the lines have some, but none that is given.
// A number counts only if it was taken from another line, and is no tool's count.
func (c *figureCheck) absentFrom(on *facts, given []stated) (_ stated, found bool) {
	for _, kind := range []figureKind{address, identifier, clock, number} {
		ofKind := slices.DeleteFunc(slices.Clone(given), func(s stated) bool { return s.kind != kind })
		if !on.has[kind] || slices.ContainsFunc(ofKind, func(s stated) bool { return c.isIn(on, s) }) {
			continue
		}
		for _, s := range ofKind {
			if kind != number || s.unit.dimension != share && c.isOnALine(s) && !c.isCounted(s) {
				return s, true
			}
		}
	}
	return stated{}, false
}
