package evidence

import (
	"context"
	"iter"
	"math"
	"slices"
)

// Most small counts and many times are somewhere in any result, so it says little that a tool showed one.
// Each figure is therefore weighed against all that its place in the text could have had:
// clues give every candidate a likelihood, and signs say whether another value is far likelier than its own.

const (
	// maxDoubt is the logarithm of the odds that a figure is wrong, above which it fails.
	maxDoubt = 1.75
	// maxWeighed bounds the work, since each figure is held against every source. Later ones need only have been shown.
	maxWeighed = 100
)

// candidate is a source, or a value that the text implies, in the place of a figure.
type candidate struct {
	fit fit
	// name is the same for all of one value.
	name string
	// nearness is how easily it is mistaken for the figure, from 0 to 1. A close one differs by a slip in counting, or by minutes.
	nearness       float64
	isOwn, isClose bool
}

// isRival leaves out the values that the text has another use for.
func (c *candidate) isRival() bool {
	return !c.isOwn && !c.fit.hasAny(usedInSentence, usedInText, isRepeated)
}

func (c *candidate) isInUnnamedRow() bool {
	sharesNoWord := c.fit.hasAny(keyIsUnnamed) && !c.fit.hasAny(sentenceInRow, clauseInKey)
	return sharesNoWord || c.fit.hasAny(otherRowIsNamed)
}

// weighing has all the candidates for one figure.
type weighing struct {
	stated
	class      class
	candidates []candidate
	// figures is how many its text has.
	figures int
}

// weigh passes over the sentences in which something has failed, since one wrong figure makes the others fit badly.
func (c *figureCheck) weigh(ctx context.Context, mentions []mention, failed []stated) iter.Seq[weighing] {
	return func(yield func(weighing) bool) {
		if len(c.figures) == 0 || ctx.Err() != nil {
			return
		}
		w := newWeigher(c, mentions)
		for i, s := range w.figures {
			hasFailed := slices.ContainsFunc(failed, func(other stated) bool { return other.sentence == s.sentence })
			if hasFailed || slices.ContainsFunc(w.citedIn(s.around()), (*claim).hasFailed) {
				continue
			}
			class, isWeighed := w.classOf(i)
			if ctx.Err() != nil || isWeighed && !yield(weighing{s, class, w.candidatesFor(i), len(w.figures)}) {
				return
			}
		}
	}
}

// likelihoods returns that of each candidate, and that of the figure's own value.
func (w weighing) likelihoods() (each []float64, own float64) {
	total := 1.0 // for a value from nowhere
	own = w.chance()
	for i := range w.candidates {
		c, score := &w.candidates[i], 0.0
		for clue, strength := range &c.fit {
			score += strength * clueWeights[clue][w.class]
		}
		each = append(each, math.Exp(score))
		total += each[i]
		if c.isOwn {
			own += each[i]
		}
	}
	for i := range each {
		each[i] /= total
	}
	return each, own / total
}

// chance is how likely a value from nowhere is to be the figure's.
func (w weighing) chance() float64 {
	if w.class == counts {
		return 0.15 / (w.value + 5)
	}
	return 0.01
}

func (w weighing) signs(each []float64, own float64) (signs [signCount]float64) {
	const leastOwn, leastRival, manyFigures = 5e-5, 1e-3, 12 // Past these, nothing changes.
	rivals, likeliest, near := map[string]float64{}, 0.0, 0.0
	for i := range w.candidates {
		c := &w.candidates[i]
		if !c.isRival() {
			continue
		}
		rivals[c.name] += each[i] * c.nearness
		likeliest = max(likeliest, rivals[c.name])
		if c.isClose {
			near += each[i]
		}
	}
	return [signCount]float64{
		always:       1,
		logOwn:       math.Log(max(own, leastOwn)),
		bestRival:    likeliest,
		logBestRival: math.Log(likeliest + leastRival),
		logClose:     math.Log(near + leastRival),
		logFigures:   math.Log(float64(min(w.figures, manyFigures))),
		isSmall:      oneIf(w.isSmall()),
		countsThings: oneIf(w.counts),
	}
}

// doubt is high where another value fits a figure's place far better than its own does.
func (w weighing) doubt() (doubt float64) {
	each, own := w.likelihoods()
	switch {
	case !w.hasSource():
		return math.Inf(-1)
	case w.isOfAnotherRow(each, own):
		return math.Inf(1)
	}
	for sign, strength := range w.signs(each, own) {
		doubt += strength * signWeights[sign][w.class]
	}
	return doubt
}

// hasSource is false of a time or a name that passed for another reason. Any count may have been worked out.
func (w weighing) hasSource() bool {
	return w.class == counts || slices.ContainsFunc(w.candidates, func(c candidate) bool { return c.isOwn })
}

// isOfAnotherRow reports whether a count is clearly given for one row of a table, and was shown only for others.
// That is wrong however far apart their values are.
func (w weighing) isOfAnotherRow(each []float64, own float64) bool {
	const clearly, far = 0.4, 10
	inNamedRow, isShown := 0.0, false
	for i := range w.candidates {
		switch c := &w.candidates[i]; {
		case !c.isOwn:
			inNamedRow += each[i] * c.fit[rowIsNamed]
		case c.isInUnnamedRow():
			isShown = true
		case !c.fit.hasAny(isIncidental, isSubtotal, isCombined):
			return false
		}
	}
	return w.class == counts && isShown && inNamedRow > max(clearly, far*own)
}
