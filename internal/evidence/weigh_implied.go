package evidence

import (
	"maps"
	"math"
	"slices"
	"strconv"
)

// implied has the values that a text's other figures make of a count, with the clues for each.
type implied map[float64][]clue

func (m implied) add(value float64, c clue) {
	if value >= 1 {
		m[value] = append(m[value], c)
	}
}

// impliedFor is nil of all but a number.
func (w *weigher) impliedFor(i int) implied {
	s := w.figures[i]
	if s.kind != number {
		return nil
	}
	m := implied{}
	near := w.near(i)
	whole := slices.DeleteFunc(slices.Clone(near), func(other stated) bool { return !other.isWhole() })
	for at, a := range whole {
		m.add(a.value, isRepeated)
		for _, b := range whole[:at] {
			c := addsUpInText
			if a.sentence == s.sentence && b.sentence == s.sentence {
				c = addsUpInSentence
			}
			m.add(a.value+b.value, c)
			m.add(math.Abs(a.value-b.value), c)
		}
	}
	for _, other := range near {
		if other.unit.dimension == share && other.sentence == s.sentence {
			m.addShare(other, whole)
		}
	}
	w.addTotals(m, i)
	w.addLists(m, s, near)
	return m
}

// addShare adds the parts that a share is of some wholes, and the wholes that they are that share of.
func (m implied) addShare(of stated, others []stated) {
	const most = 40 // A rougher share fits any count.
	written := of.roundedFrom(of.hedge).times(of.unit.size)
	for _, other := range others {
		for _, values := range []interval{written.times(other.value), {other.value / written.high, other.value / written.low}} {
			for n := 0.0; n < most && values.high-values.low < most && values.holds(math.Ceil(values.low)+n); n++ {
				m.add(math.Ceil(values.low)+n, fitsShare)
			}
		}
	}
}

// addTotals adds what makes a run of counts come to the one at either of its ends.
func (w *weigher) addTotals(m implied, i int) {
	const fewest = 3 // others; two are a sum or a difference
	for from := max(i-nearby, 0); from <= i; from++ {
		for to := i; to < min(i+nearby+1, len(w.figures)); to++ {
			others := slices.Concat(w.figures[from:i], w.figures[i+1:to+1])
			others = slices.DeleteFunc(others, func(s stated) bool { return !s.isWhole() || s.named })
			if len(others) < fewest {
				continue
			}
			total := totalOf(others)
			if from == i {
				m.add(total, completesTotal)
			} else {
				m.add(2*others[0].value-total, completesTotal)
			}
			if to > i {
				m.add(2*others[len(others)-1].value-total, completesTotal)
			}
		}
	}
	if parts := w.partsOf(i); len(parts) > 1 {
		m.add(totalOf(parts), completesTotal)
	}
}

// addLists adds the lengths of what a count introduces: items, cited lines, and the times or names after it.
func (w *weigher) addLists(m implied, s stated, near []stated) {
	if items := itemsAfter(w.text, s); len(items) > 1 {
		m.add(float64(len(items)), countsList)
	}
	lengths := []int{len(w.citedIn(span{s.end, s.around().end}))}
	for _, cited := range w.citedIn(s.clauseIn(w.text)) {
		lengths = append(lengths, cited.To-cited.From+1)
	}
	listed := map[figureKind]int{}
	for _, other := range near {
		if other.sentence == s.sentence && other.start > s.start && other.kind != number {
			listed[other.kind]++
		}
	}
	for _, length := range slices.AppendSeq(lengths, maps.Values(listed)) {
		if length > 1 {
			m.add(float64(length), countsCited)
		}
	}
}

// candidatesFor returns the values that a model may have worked out, or counted by eye.
func (m implied) candidatesFor(s stated, text string) (all []candidate) {
	if m == nil {
		return nil
	}
	values := slices.Collect(maps.Keys(m))
	for small := range largestSmall {
		values = append(values, float64(small+1))
	}
	isTally := s.isTally(text)
	for _, value := range distinct(values) {
		c := candidate{isOwn: value == s.value}
		c.setCount(value, s.value, m)
		c.fit.set(isImplied, true)
		c.fit.set(isRepeated, slices.Contains(m[value], isRepeated))
		if value <= largestSmall {
			c.fit[isByEye], c.fit[isByEyeAndLarger] = 1, math.Log(value)
			c.fit.set(isByEyeAndTally, isTally)
		}
		if isGuess := len(m[value]) == 0; isGuess {
			c.nearness, c.isClose = 0, false // It is no rival.
		}
		all = append(all, c)
	}
	return all
}

// setCount gives a candidate its value, in the place of a count.
func (c *candidate) setCount(value, count float64, m implied) {
	c.name, c.nearness = strconv.Itoa(int(value)), nearness(value, count)
	c.isClose = math.Abs(value-count) <= max(2, value/4)
	for _, clue := range m[value] {
		if clue != isRepeated { // A source that the text repeats is one that it has used.
			c.fit[clue] = 1
		}
	}
}

// nearness falls quickly as two counts part, since a model that errs gives one of about the right size.
func nearness(a, b float64) float64 {
	ratio := (min(a, b) + 2) / (max(a, b) + 2)
	return ratio * ratio * ratio
}
