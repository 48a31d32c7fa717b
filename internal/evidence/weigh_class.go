package evidence

import "math"

// class is a kind of figure with weights of its own.
type class int

const (
	counts class = iota
	times
	names

	classCount
)

// classOf says how a figure is weighed. Advice is not, nor what the conversation has, since no result says what that was of.
func (w *weigher) classOf(i int) (_ class, isWeighed bool) {
	s := w.figures[i]
	switch {
	case s.isAdvice || w.isIn(w.said, s):
		return 0, false
	case s.kind == clock:
		return times, !w.boundsCitedLines(s)
	case s.kind == number:
		return counts, s.isPrecise() && !w.isMeasure(i) && !w.isLabel(s) && !w.isSpeltOut(i)
	}
	return names, true
}

var (
	inBetween = lazyRegexp(`(?i)\bbetween\b`)
	// measureAfter and measureBefore match what makes a whole number no count: a unit that is not known here, a sign, a currency or a slash.
	measureAfter  = lazyRegexp(`^(?: ?(?:[-–~～到至]|to|and) ?[-\d.,]+)? ?(?:[°℃元]|欧元|美元|(?:[kM]?Wh?|V|A|k?g|km|EUR|USD)\b)|^[-/]\d\d?\b`)
	measureBefore = lazyRegexp(`(?:[$€£¥−]|[^\n]-|\w/)$`)
	// statusBefore matches what makes a number such as 503 a status, and firstCell what makes one the key of a table's row.
	statusBefore = lazyRegexp(`(?i)(?:\b(?:an?|one|returned|got|HTTP|status)|返回) $`)
	firstCell    = lazyRegexp(`\n\| (?:\w{3} )?$`)
	// ownPoints matches what a text counts of its own.
	ownPoints = lazyRegexp(`^(?: \w+)? (?:causes|things|steps|reasons|options|points|issues|problems|ways|kinds)\b|^ ?(?:个?(?:原因|问题|步骤|方面)|步)`)
)

// boundsCitedLines is true of the ends of a period in which those may lie anywhere.
func (w *weigher) boundsCitedLines(s stated) bool {
	before, _ := s.surroundings(w.text)
	return inBetween().MatchString(before) && len(w.citedIn(s.around())) > 0
}

// isPrecise is true of a whole number in digits that is not rounded. The "over" of "a median over 152 jobs" rounds nothing.
func (s stated) isPrecise() bool {
	isExact := s.hedge == exact || s.hedge == over && math.Mod(s.value, 5) != 0
	return s.isWhole() && isDigit(s.text[0]) && isExact
}

func (w *weigher) isMeasure(i int) bool {
	s := w.figures[i]
	return measureAfter().MatchString(s.after(w.text)) || measureBefore().MatchString(s.before(w.text)) || w.repeatsAMeasure(i)
}

// isLabel is true of a status, a day of the month and the like, which say what other figures are of.
func (w *weigher) isLabel(s stated) bool {
	const lastDay = 31
	before := s.before(w.text)
	isAStatus := isStatus(s.text) && (w.sources.rarity.with[s.text] > 1 || statusBefore().MatchString(before))
	isADay := s.value <= lastDay && firstCell().MatchString(before)
	isOwnPoints := s.isSmall() && ownPoints().MatchString(s.after(w.text))
	return !s.counts && (isAStatus || isADay || isOwnPoints || w.isName(s))
}

// isSpeltOut is true of a count that its sentence proves: by its parts, by its list, or by the rows that it names.
func (w *weigher) isSpeltOut(i int) bool {
	s := w.figures[i]
	return w.isSumOfParts(i) || w.namesListedAfter(s) == s.value || w.combines(w.rowsNamedBy(s), s)
}
