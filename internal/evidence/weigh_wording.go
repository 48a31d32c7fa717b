package evidence

import (
	"maps"
	"math"
	"slices"
	"strings"
)

// setting is what a text says around one of its figures.
type setting struct {
	// noun is what it counts, and text all but the figure.
	noun, clause, sentence, text, question words
	isFirst                                bool
	// These are the citations in each.
	citedInClause, citedInSentence, citedInText []*claim
	// namedRows are those of tables that it is said of, and namedResults have them.
	namedRows    map[*row]bool
	namedResults map[int]bool
	// These say what its wording asks for.
	opens, closes, isTop, isDistinct, isWhole bool
}

var (
	// nounAfter and nounBefore match the words next to a count, past its whole.
	nounAfter  = lazyRegexp("^\\**(?: of (?:the )?[\\d,]+)?(?: [A-Za-z`][\\w`./-]*){1,3}|^\\** ?\\p{Han}{1,6}")
	nounBefore = lazyRegexp("(?:[A-Za-z`][\\w`./-]*[ :=|(*]+){1,2}$|\\p{Han}{1,6}[ *：]*$")
	// These match what makes a clock the start of a period, or its end.
	opensBefore  = lazyRegexp(`(?i)\b(?:from|between|since|first|beg[ai]n|start\w*)\b[^\d]{0,25}$|(?:从|最早|首次|第一|始于)[^\d]{0,12}$`)
	opensAfter   = lazyRegexp(`^ ?(?:[-–~至到起]|to \d|开始)`)
	closesBefore = lazyRegexp(`(?i)(?:\d (?:[AP]M )?(?:to|and)|until|[-–~至到]) ?$|(?:\blast\b|\bend|\bstop|最后)[^\d]{0,25}$`)

	superlative   = lazyRegexp(`(?i)\b(?:most|top|worst|best|peak\w*|\w{3,}est)\b|最|峰`)
	distinctAfter = lazyRegexp(`(?i)^\**(?: \w+)? (?:different|distinct|unique|addresses|IPs|users|customers|hosts)|^\** ?个`)
	wholeBefore   = lazyRegexp(`(?i)(?:\bof(?: the)?|\ball|total\w*|共|合计|全部)[ *]*$`)
)

func (w *weigher) settingOf(i int) setting {
	const reach = 1000
	s := w.figures[i]
	before, after := s.surroundings(w.text)
	clause := s.clauseOf(w.text)
	noun := nounAfter().FindString(after) + " " + nounBefore().FindString(before)
	if title, inTable := titleAbove(w.text[:s.start]); inTable {
		noun = title
	}
	whole := span{max(s.start-reach, 0), min(s.end+reach, len(w.text))}
	at := setting{
		noun: wordsSaidIn(noun), clause: wordsSaidIn(clause), sentence: wordsSaidIn(before + " " + after),
		text: wordsSaidIn(w.text[whole.start:s.start] + " " + w.text[s.end:whole.end]), question: w.asked, isFirst: i == 0,

		citedInClause: w.citedIn(s.clauseIn(w.text)), citedInSentence: w.citedIn(s.around()), citedInText: w.citedIn(whole),

		opens:      opensBefore().MatchString(before) || opensAfter().MatchString(after),
		closes:     closesBefore().MatchString(before),
		isTop:      superlative().MatchString(clause) || i <= 1 && w.asksForTop,
		isDistinct: distinctAfter().MatchString(after),
		isWhole:    wholeBefore().MatchString(before),
	}
	at.nameRows(w.sources, s.isReply())
	return at
}

// nameRows finds those whose whole key is in the clause, or in the question if the figure is its reply.
func (at *setting) nameRows(all *sources, isReply bool) {
	at.namedRows, at.namedResults = map[*row]bool{}, map[int]bool{}
	for _, r := range all.keyed {
		if r.key.areAllIn(at.clause) || isReply && r.key.areAllIn(at.question) {
			at.namedRows[r], at.namedResults[r.result] = true, true
		}
	}
}

func (w *weigher) citedIn(part span) (claims []*claim) {
	for _, m := range w.mentions[mentionFrom(w.mentions, part.start):mentionFrom(w.mentions, part.end)] {
		if !m.isExample(w.text) {
			claims = append(claims, m.claims...)
		}
	}
	return claims
}

// titleAbove returns that of the column in which a text ends, if it ends in a table.
func titleAbove(text string) (title string, inTable bool) {
	lines := strings.Split(text, "\n")
	column := strings.Count(lines[len(lines)-1], "|")
	for _, line := range slices.Backward(lines) {
		if !strings.HasPrefix(line, "|") {
			break
		}
		if cells := strings.Split(line, "|"); column < len(cells) {
			title, inTable = cells[column], true
		}
	}
	return title, inTable
}

// fitOf has the clues of a source's row. Those of a name leave out its own words.
func (at setting) fitOf(one *source, rare *rarity) *fit {
	r := *one.row
	if one.isAddressOrID() {
		r.words, r.key = maps.Clone(r.words), maps.Clone(r.key)
		for word := range wordsOf(one.text) {
			delete(r.words, word)
			delete(r.key, word)
		}
	}
	var f fit
	f[nounInRow], f[sentenceInRow], f[questionInRow] = rare.shared(at.noun, r.words), rare.shared(at.sentence, r.words), rare.shared(at.question, r.words)
	f.set(rowIsNamed, !one.isAddressOrID() && at.namedRows[one.row])
	f.set(otherRowIsNamed, !one.isAddressOrID() && len(r.key) > 0 && at.namedResults[r.result] && !at.namedRows[one.row])
	f[clauseInKey] = rare.shared(at.clause, r.key)
	if !r.isOfFile {
		f[clauseInCall] = rare.shared(at.clause, r.asked)
	}
	if at.isFirst {
		f[replyInRow] = f[questionInRow] + rare.shared(at.question, r.asked)/2
	}
	unnamed := 0.0
	for word := range r.key {
		if !at.text[word] && !at.question[word] {
			unnamed += rare.of(word)
		}
	}
	f[keyIsUnnamed] = math.Sqrt(unnamed)
	return &f
}

// addWording adds the clues that differ between the sources of a row.
func (at setting) addWording(f *fit, one *source, rare *rarity) {
	f[nounInLabel], f[clauseInLabel] = rare.shared(at.noun, one.label), rare.shared(at.clause, one.label)
	if at.isFirst {
		f[replyInRow] += rare.shared(at.question, one.label)
	}
	cites := func(c *claim) bool { return c.From <= one.line && one.line <= c.To }
	f.set(citedInClause, slices.ContainsFunc(at.citedInClause, cites))
	f.set(citedInSentence, slices.ContainsFunc(at.citedInSentence, cites))
	f.set(citedInText, slices.ContainsFunc(at.citedInText, cites))
	f.set(isTop, at.isTop && one.isTop)
	f.set(isDistinct, at.isDistinct && one.countsDistinct)
	f.set(isWhole, at.isWhole && one.role == tally)
	if one.kind != clock {
		return
	}
	f.set(isRightEnd, at.opens && one.opens || at.closes && one.closes)
	if at.opens && one.closes || at.closes && one.opens {
		f[isRightEnd]--
	}
}
