package evidence

import (
	"context"
	"regexp"
	"slices"

	"nightjar/agent"
)

// stated is a figure that a text gives as a fact.
type stated struct {
	figure
	hedge    hedge
	sentence sentence
	// markAt is where the text says that it is unverified: after it, or after the quote that it is in.
	markAt int
	known  bool
}

// figureCheck holds a text's figures against what its model was shown.
type figureCheck struct {
	knowledge
	offsets []float64
	text    string
	figures []stated
}

// newFigureCheck has no figures if the text is not about files.
func newFigureCheck(scope agent.Scope, shown shownTo, text string, quotes []quotation, mentions []mention) *figureCheck {
	c := &figureCheck{text: text, figures: ownFigures(text, quotes, mentions)}
	if len(c.figures) == 0 {
		return c
	}
	sentences := findSentences(text)
	for i := range c.figures {
		s := &c.figures[i]
		for sentences[0].end <= s.start {
			sentences = sentences[1:]
		}
		s.sentence, s.hedge = sentences[0], hedgeOf(s.figure, text)
	}
	isChecked := subjectOf(scope, text, mentions)
	c.figures = slices.DeleteFunc(c.figures, func(s stated) bool { return !s.isClaim(text) || !isChecked(s) })
	if len(c.figures) > 0 {
		c.knowledge, c.offsets = shown.knowledge(), offsetsFor(scope.Input.Text+"\n"+text, scope.Input.Location())
	}
	return c
}

// ownFigures leaves out those in citations, in programs, and in quotes of anything but a log's line.
func ownFigures(text string, quotes []quotation, mentions []mention) (own []stated) {
	for _, f := range findFigures(text) {
		s := stated{figure: f, markAt: f.end}
		q, _ := quoteBefore(quotes, f.start+1)
		inQuote := f.end <= q.end
		if inQuote && q.literal {
			s.markAt = q.end
		}
		after := mentionFrom(mentions, f.start+1)
		inCitation := after > 0 && f.start < mentions[after-1].end
		isOthers := inQuote && (q.program || s.markAt == q.end && !logLine.MatchString(q.text) && (q.block || f.kind == number))
		if !inCitation && !isOthers {
			own = append(own, s)
		}
	}
	return own
}

var (
	blocking = regexp.MustCompile(`(?i)(?:block|ban|deny|封禁|屏蔽|拉黑)\W*$`)
	listItem = regexp.MustCompile(`^\s*\d+[.)、]`)
	// factor matches what follows a multiple, and rate what follows a rate.
	factor = regexp.MustCompile(`^\+? ?(?:倍|[×x] (?:high|low|more|slow|fast|the|as)|times (?:high|low|more|slow|fast|the|as|[/` + "`" + `])|-fold)`)
	rate   = regexp.MustCompile(`^(?: \w+){0,2}(?: (?:per|an?|each) (?:second|minute|hour|day|month)|/(?:s|min|h)\b| each\b)|^ ?\p{Han}?/[秒分]`)
)

// isClaim leaves out advice, and the numbers that are judged by eye: multiples, rough rates, and small ones that count nothing in a file.
// An address to block is checked even so.
func (s stated) isClaim(text string) bool {
	if s.start >= s.sentence.claimEnd {
		return s.kind == address && blocking.MatchString(text[max(s.start-16, 0):s.start])
	} else if s.kind != number {
		return true
	}
	after := text[s.end:min(s.end+40, len(text))]
	isTrivial := s.isSmall() && !s.countsThings(text) || s.value == 0 || s.unit.dimension == share && s.value == 100
	isIndex := s.start-s.sentence.start < 4 && listItem.MatchString(text[s.sentence.start:s.sentence.end]) && s.step == 1
	isRough := s.hedge != exact || s.value < 100*s.step
	isRoughRate := isRough && rate.MatchString(after)
	return !isTrivial && !isIndex && !factor.MatchString(after) && !isRoughRate
}

func (c *figureCheck) isIn(k *facts, s stated) bool {
	switch s.kind {
	case number:
		return k.hasNumber(s.figure, s.roundedFrom(s.hedge))
	case clock:
		return k.hasClock(s.figure, s.hedge, c.offsets)
	}
	return k.hasName(s.figure)
}

func (c *figureCheck) isCounted(s stated) bool {
	return c.isIn(c.stated, s) || s.kind == number && c.isIn(&c.derived.facts, s)
}

// isOnALine allows a count no rounding, since lines are full of ports and ids that are near any.
func (c *figureCheck) isOnALine(s stated) bool {
	if s.kind == number && s.unit == plain && s.step == 1 {
		return c.quoted.hasNumber(s.figure, interval{s.value - 0.5, s.value + 0.5})
	}
	return c.isIn(c.quoted, s)
}

// unknown returns the figures that were neither shown nor follow from those that were. What is left when ctx ends is unknown.
func (c *figureCheck) unknown(ctx context.Context) (failed []stated) {
	for i, s := range c.figures {
		c.figures[i].known = ctx.Err() == nil && !s.isSmall() && (c.isCounted(s) || c.isOnALine(s))
	}
	for i, s := range c.figures {
		switch {
		case s.known || s.kind != number || ctx.Err() != nil:
		case s.isSmall():
			c.figures[i].known = c.isTallied(s, c.knownNear(i))
		default:
			c.figures[i].known = c.isWorkedOut(s, c.knownNear(i))
		}
		if !c.figures[i].known {
			failed = append(failed, s)
		}
	}
	return failed
}

func (c *figureCheck) knownNear(i int) (near []figure) {
	const reach = 6
	for _, s := range c.figures[max(i-reach, 0):min(i+reach+1, len(c.figures))] {
		if s.known {
			near = append(near, s.figure)
		}
	}
	return near
}

// isWorkedOut allows one step of arithmetic on the figures nearby. One operand may be a tool's
// instead, where the result is a share or a length of time, or too precise to be met by chance.
func (c *figureCheck) isWorkedOut(s stated, near []figure) bool {
	written := s.roundedFrom(s.hedge)
	if s.followsFrom(written, near) {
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
		switch {
		case other.kind != number || other.unit != plain:
			return false
		case s.unit.dimension == share:
			return slices.ContainsFunc(c.derived.wholes, func(whole float64) bool {
				return amount.holds(other.value/whole) || amount.holds(1-other.value/whole)
			})
		case precision >= 1e4 && (written.plus(other.value).meets(shown) || written.negated().plus(other.value).meets(shown)):
			return true
		}
		return precision >= 1e3 && written.times(other.value).meets(shown)
	})
}
