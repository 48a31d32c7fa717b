package evidence

import "slices"

// clue is a sign that a figure of an answer was taken from one source, and not another.
type clue int

const (
	// What a source is.
	isCell            clue = iota // is in a table
	isCounted                     // was counted by a query
	isTally                       // is how much a tool found
	isGrouped                     // counts rows or lines that are alike
	isSubtotal                    // adds up some rows
	isCombined                    // is the sum or the difference of counts in a row
	isIncidental                  // is a latency, a measure and the like
	isOfFile                      // is on a line of a file
	isOfFileAndCounts             // and the figure counts things
	isOfFileAndNamed              // and the figure follows its name
	isAlone                       // is in a table's only row
	isOnTheMinute                 // has no seconds, and the figure has

	// The words that they share.
	nounInLabel // what is counted is in the source's label
	clauseInLabel
	clauseInKey // the clause names the source's row
	clauseInCall
	nounInRow
	sentenceInRow
	questionInRow
	replyInRow // the same for the answer's first figure, with the label and the call
	rowIsNamed
	otherRowIsNamed // the clause, or the question that it answers, names another row of the table
	keyIsUnnamed    // neither question nor answer names the source's row

	// Where the source's line is cited.
	citedInClause
	citedInSentence
	citedInText

	// Which other figures are in the source's row, result or column, or are the source.
	clockInClause
	clockInSentence
	figureInClause
	figureInSentence
	figureInText
	sameResult
	sameColumn
	usedInSentence
	usedInText

	// What the wording asks for.
	isRightEnd    // of a period; it is negative for the wrong one
	isTop         // "the most"
	isDistinct    // "different addresses"
	isWhole       // "of all"
	spansDuration // lies a stated time from another clock

	// What the text's other figures make of the source's value.
	addsUpInSentence // is the sum or the difference of two
	addsUpInText
	completesTotal // is the total of several, or the part that they lack
	countsList     // is the length of a list
	countsCited    // is that of a cited range, or how many citations, times or names follow
	fitsShare

	// A value that no tool showed.
	isImplied
	isRepeated // in the text
	isByEye    // is small
	isByEyeAndLarger
	isByEyeAndTally

	clueCount
)

// fit is how far each clue holds, mostly from 0 to 1.
type fit [clueCount]float64

func (f *fit) set(c clue, holds bool) { f[c] = oneIf(holds) }

func (f *fit) hasAny(clues ...clue) bool {
	return slices.ContainsFunc(clues, func(c clue) bool { return f[c] > 0 })
}

func oneIf(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

// sign says how far to doubt a figure, once its candidates have their likelihoods.
type sign int

const (
	always    sign = iota
	logOwn         // of the likelihood of its own value
	bestRival      // the likelihood of the likeliest other value
	logBestRival
	logClose   // of the likelihood of all close values
	logFigures // of how many the text has, since few texts have more than one that is wrong
	isSmall
	countsThings

	signCount
)
