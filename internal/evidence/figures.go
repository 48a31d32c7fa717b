package evidence

import (
	"context"
	"math"
	"slices"
	"strings"
	"time"

	"nightjar/agent"
)

// stated is a figure that a text gives as a fact.
type stated struct {
	figure
	hedge hedge
	// zone has the offsets of the one that a clock is said to be in, if any.
	zone []float64
	// counts is true of a number of things, as in "7 requests", and named of one that follows its name, as in "exit code 2".
	counts, named bool
	// isAdvice is true in a program too.
	isAdvice bool
	// opensSentence is true of a figure that is the first, and among the first few words.
	opensSentence bool
	sentence      sentence
	// markAt is where the text says that it is unverified: after it, or after the quote that it is in.
	markAt int
	known  bool
	// isContradicted is true if the text's own figures say that it is wrong.
	isContradicted bool
	// isDoubted is true if tools showed another value for what it is said of.
	isDoubted bool
}

// isReply is true of the figure that an answer starts with, which is of what the question asks.
func (s stated) isReply() bool { return s.opensSentence && s.sentence.start == 0 }

// isInteger is true of an exact whole number with no unit and no name.
func (s stated) isInteger() bool {
	return s.isWhole() && s.hedge == exact && !s.named
}

// problem tells the model why a figure failed.
func (s stated) problem() string {
	switch {
	case s.isContradicted:
		return "it does not agree with the parts or the share that you give for it"
	case s.isDoubted:
		return "no tool has shown this figure for what you say it of"
	case s.zone != nil:
		return "no tool has shown this time in the zone that you name for it"
	}
	return "no tool has shown this figure"
}

// figureCheck holds a text's figures against what its model was shown.
type figureCheck struct {
	knowledge
	zones   zones
	text    string
	figures []stated
	// asked are the words of the question.
	asked      words
	asksForTop bool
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
		isFirst := i == 0 || c.figures[i-1].sentence != s.sentence
		s.opensSentence = isFirst && s.start-s.sentence.start <= len("There were **")
		isSupposed := s.start >= s.sentence.claimEnd && !s.isCitedClock(text, mentions)
		s.isAdvice = s.isAdvice || (isSupposed || s.isSetting(text)) && !s.isDefinite(text)
		if s.kind == number && s.unit == plain {
			s.named = nameBefore().MatchString(s.before(text))
			s.counts = !s.named && s.hedge == exact && s.isOfThings(text)
		}
	}
	isChecked := subjectOf(scope, text, mentions)
	c.figures = slices.DeleteFunc(c.figures, func(s stated) bool { return !s.isClaim(text) || !isChecked(s) })
	if len(c.figures) > 0 {
		c.knowledge = shown.knowledge()
		c.asked, c.asksForTop = wordsSaidIn(shown.question), superlative().MatchString(shown.question)
	}
	return c
}

// placeClocks gives each clock its zone. Tools show times in the first one.
func (c *figureCheck) placeClocks(tools, user *time.Location, shown shownTo) {
	if !slices.ContainsFunc(c.figures, func(s stated) bool { return s.kind == clock }) {
		return
	}
	c.zones = zonesOf(tools, user, shown, c.text)
	for i, s := range c.figures {
		if s.kind == clock {
			c.figures[i].zone = c.zones.beside(s.figure, c.text)
		}
	}
}

// ownFigures leaves out those in citations, and in quotes of anything but a program or a log's line.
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
		isOthers := inQuote && s.markAt == q.end && !logLine().MatchString(q.text) && (q.block || f.kind == number)
		s.isAdvice = inQuote && q.program
		if !inCitation && (!isOthers || s.isAdvice) {
			own = append(own, s)
		}
	}
	return own
}

var (
	nameBefore = lazyRegexp(`(?i)(?:\b(?:code|status|version|port|[up]?id|goroutine)|码|版本|端口|进程)[是为 *]*$|#$`)
	rateBefore = lazyRegexp(`(?i)(?:\bper|\bevery|\b\d in|\b(?:1|one) \w+ in|每隔?|每(?:秒|分|小时|天)\p{Han}{0,4}) ?$`)
	// denial matches what leads up to a figure that is said to be absent: "no 500s or ".
	denial   = lazyRegexp(`(?i)(?:\bno|没有(?:发现|出现)?|未见) ?(?:\d+s?(?:,| ?or| ?[或和、]) ?)*$`)
	listItem = lazyRegexp(`^\s*\d\d?[.)、]`)
	// factor matches what follows a multiple, and rate what follows a rate.
	factor = lazyRegexp(`^\+? ?(?:倍|[×x] (?:high|low|more|slow|fast|the|as)|times (?:high|low|more|slow|fast|the|as|[/` + "`" + `])|-fold)`)
	rate   = lazyRegexp(`^(?: \w+){0,2}(?: (?:per|an?|each) (?:second|minute|hour|day|month)|/(?:s|min|h)\b)|^ ?\p{Han}?/[秒分]`)
	// apiece matches what follows a mean, or a count that several share.
	apiece = lazyRegexp(`^(?: \w+){0,2} each\b`)
)

// isClaim leaves out advice, what is denied, and the numbers that are judged by eye: multiples, ratios, rough rates and the likes of "15-minute".
func (s stated) isClaim(text string) bool {
	if s.isAdvice {
		return s.isTarget()
	} else if s.kind != number {
		return true
	}
	after := s.after(text)
	isTrivial := s.value == 0 || s.unit.dimension == share && s.value == 100
	opensItem := s.start-s.sentence.start < 4 && listItem().MatchString(text[s.sentence.start:s.sentence.end]) && s.step == 1
	isIndex := opensItem && (s.value == 1 || !s.isReply())
	isRough := s.hedge != exact || s.value < 100*s.step
	isMean := !s.isInteger() && apiece().MatchString(after)
	isRoughRate := isRough && (isMean || rate().MatchString(after) || rateBefore().MatchString(s.before(text)))
	isAdjective := s.hedge == exact && len(after) > 1 && after[0] == '-' && isLetter(rune(after[1]))
	isDenied := denial().MatchString(s.before(text))
	return !isTrivial && !isIndex && !isAdjective && !isDenied && !factor().MatchString(after) && !isRoughRate
}

// isTarget is true of what advice can only have from a file: an address to block, a commit to revert, an order to refund.
// A version to install and the addresses that every machine knows are not.
func (f figure) isTarget() bool {
	if f.kind == address {
		return !strings.Contains(f.text, "@") && !slices.Contains([]string{"0.0.0.0", "127.0.0.1", "1.1.1.1", "8.8.8.8"}, f.text)
	}
	const fewestDigits = 7 // of a number that is an id
	isLongNumber := f.isWhole() && digitsIn(strings.TrimRight(f.text, "0")) >= fewestDigits && !strings.Contains(f.text, ",") && !isConversion(f.value)
	return isLongNumber || f.kind == identifier && !f.isNumbered() && !strings.Contains(f.text, ".")
}

func (c *figureCheck) isIn(k *facts, s stated) bool {
	switch s.kind {
	case number:
		if s.counts && s.step == 1 {
			return s.roundedFrom(s.hedge).meets(k.amounts[count])
		}
		return k.hasNumber(s.figure, s.roundedFrom(s.hedge))
	case clock:
		return k.clocks.has(s, c.zones)
	}
	return k.hasName(s.figure)
}

func (c *figureCheck) isCounted(s stated) bool {
	switch {
	case s.isSmall():
		return c.tallies[int(s.value)]
	case c.isIn(c.stated, s):
		return true
	case s.kind == clock:
		return c.isShownHour(s)
	case s.kind != number:
		return false
	}
	return c.isIn(&c.derived.facts, s) || c.isSubtotal(s)
}

// isShownHour allows 14:00 for a table's hour 14, and "after 22:00" for times in the hour that follows.
func (c *figureCheck) isShownHour(s stated) bool {
	const anHour = hour / second
	if s.step == 1 || math.Mod(s.value, anHour) != 0 {
		return false
	}
	switch before := strings.ToLower(s.before(c.text)); {
	case strings.HasSuffix(before, "after "):
		return c.stated.clocks.hasIn(interval{s.value, s.value + anHour}, s.zone, c.zones)
	case strings.HasSuffix(before, "before "):
		return c.stated.clocks.hasIn(interval{s.value - anHour, s.value}, s.zone, c.zones)
	}
	return c.sources.hours[s.value/anHour]
}

// isSubtotal allows the sum of some rows where the text takes rows together: in its own clause, for a common count.
// One that is too precise to be met by chance needs no such words.
func (c *figureCheck) isSubtotal(s stated) bool {
	if !c.isIn(&c.derived.subtotals, s) {
		return false
	} else if s.isCommonCount() {
		return addsRows().MatchString(s.clauseOf(c.text))
	}
	before, after := s.surroundings(c.text)
	isPrecise := s.hedge == exact && digitsIn(s.text) > 3
	return isPrecise || addsRows().MatchString(before+after)
}

// addsRows matches the words, and the times, with which a text takes some rows together.
var addsRows = lazyRegexp(`(?i)\b(?:top|first|last|other|rest|remaining|both|two|three|together|combined|total|before|after|since)\b|\d:\d\d|[前后余共总两]|合计|其他`)

// isOnALine allows a count no rounding, since lines are full of ports and ids that are near any.
func (c *figureCheck) isOnALine(s stated) bool {
	if s.isWhole() {
		_, isCopied := slices.BinarySearch(c.quoted.written, s.value)
		return isCopied && (!s.counts || interval{s.value, s.value}.meets(c.quoted.amounts[count]))
	}
	return c.isIn(c.quoted, s)
}

// isName reports whether a figure is part of a name that was shown, as 21 is of "Java 21.0.3" and 53 of "route53",
// or is a word such as "utf8", or "AES256-GCM" in advice, of whose series nothing was shown.
func (c *figureCheck) isName(s stated) bool {
	if s.isNumbered() || s.isAdvice && s.kind == identifier && !s.isHash() {
		return !c.stated.hasLike(s.figure) && !c.quoted.hasLike(s.figure)
	}
	wasShown := func(text string) bool {
		return strings.Contains(c.stated.text, text) || strings.Contains(c.quoted.text, text)
	}
	words := strings.Fields(c.text[max(s.start-24, 0):s.start])
	if s.kind != number || len(words) == 0 {
		return false
	}
	name := words[len(words)-1]
	isProper := name[0] >= 'A' && name[0] <= 'Z'
	name = strings.ToLower(name)
	return wasShown(name+" "+s.text+".") || isProper && wasShown(name+s.text)
}

func (c *figureCheck) isShown(s stated) bool { return c.isCounted(s) || c.isOnALine(s) || c.isName(s) }

// unknown returns the figures that were neither shown nor follow from those that were. What is left when ctx ends is unknown.
func (c *figureCheck) unknown(ctx context.Context) (failed []stated) {
	for i, s := range c.figures {
		if ctx.Err() != nil {
			break
		}
		c.figures[i].isContradicted = c.isContradicted(i)
		c.figures[i].known = !c.figures[i].isContradicted && c.isShown(s)
	}
	for i, s := range c.figures {
		c.figures[i].known = s.known || ctx.Err() == nil && c.follows(i)
	}
	for i, s := range c.figures {
		mayPrecedeItsWorking := s.unit.dimension == share
		if !s.known && mayPrecedeItsWorking && ctx.Err() == nil && c.follows(i) {
			continue
		}
		mayCountOwnPoints := s.isSmall() && !s.named && !s.isTally(c.text) && !s.isContradicted
		if !s.known && !mayCountOwnPoints {
			failed = append(failed, s)
		}
	}
	return failed
}

// failed returns the figures that are unknown or doubted, in order.
func (c *figureCheck) failed(ctx context.Context, mentions []mention) []stated {
	failed := c.unknown(ctx)
	for w := range c.weigh(ctx, mentions, failed) {
		w.isDoubted = w.doubt() > maxDoubt
		if w.isDoubted {
			failed = append(failed, w.stated)
		}
	}
	slices.SortFunc(failed, func(a, b stated) int { return a.start - b.start })
	return failed
}
