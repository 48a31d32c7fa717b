package evidence

import (
	"math"
	"strconv"
	"strings"
)

// sentence is a part of a text. What follows its claimEnd is advice, or supposes something.
type sentence struct{ start, claimEnd, end int }

const imperatives = `set|raise|lower|increase|decrease|reduce|bump|add|alert|use|try|consider|check|run|restore|roll back|revert|keep|cap|limit|` +
	`retry|wait|watch|monitor|take|pull|fetch|look|search (?:your|the|for)|upgrade|pin|scale|move|switch|enable|disable|configure|give|make|aim|allow|rotate|restart|schedule|change|put|send`

var (
	sentenceBreak = lazyRegexp(`[.!?]\**\s|[。！？\n]`)
	// supposing matches where a sentence stops saying what happened.
	supposing = lazyRegexp(`(?i)(?:^[\s*_>\d.)-]*|[:,;—]\**\s+|\b(?:and|then|also|so|please|just|(?:needs?|want|have|has|is|best|time) to) )(?:` + imperatives + `) |` +
		`^[\s*_-]*(?:next|fix|to do|action)\**:|\b(?:should|would|could|might|will|i['’]d|recommend\w*|suggest|typical\w*|usually|expects|defaults?|e\.g|if|unless|next steps?|my guess|i(?:['’]d)? guess|may be)\b|(?:^\W*|\b(?:by|worth|try) )(?:rais|lower|increas|reduc|sett|add)ing\b|` +
		`(?:^|[^,] |\()for example|建议|可以[^看]|可将|可把|(?:^|[^申邀])请[^求]|应该|应当|最好[^，。、的]|推测|估计|我猜|不妨|考虑|如果|若[^干]|假如|预计|通常|一般|默认|例如|比如|下一步|^[\s*\d.、-]*(?:把|将|设置|增加|添加|调大|调整|检查|使用)`)
	// adviceHeading matches a line above a list of things to do.
	adviceHeading = lazyRegexp(`(?i)^[\s#*]*(?:next(?: steps?)?|what to \w+(?: next)?|recommend\w*|suggest\w*|action\w*(?: items)?|follow-ups?|fix(?:es)?|to ?do|` +
		`prevention|remediation|[\p{Han}]{0,4}(?:建议|措施|下一步)[\p{Han}]{0,4})[\s*:：]*$`)
	// reason matches where advice goes back to what happened.
	reason      = lazyRegexp(`\bbecause |, but |因为|，但`)
	clauseStart = lazyRegexp(`^|[,;:] | (?:and|so|which|that) `)
	heading     = lazyRegexp(`^\s*(?:#|\*\*[^*]+\*\*[:：]?\s*$)`)
)

// suppositionStart takes in the subject of a "would", as in "Exit code 137 would confirm it".
func suppositionStart(sentence string, at int) int {
	if !strings.HasPrefix(sentence[at:], "would") {
		return at
	}
	clauses := clauseStart().FindAllStringIndex(sentence[:at], -1)
	return clauses[len(clauses)-1][0]
}

func findSentences(text string) (all []sentence) {
	start, inAdvice := 0, false
	for line := range strings.Lines(text) {
		if isAdvice := adviceHeading().MatchString(line); isAdvice || heading().MatchString(line) {
			inAdvice = isAdvice
		}
		from := 0
		for _, stop := range append(sentenceBreak().FindAllStringIndex(line, -1), []int{len(line), len(line)}) {
			if isAbbreviation := strings.HasSuffix(line[:stop[0]], "e.g"); isAbbreviation || stop[1] == from {
				continue
			}
			s := sentence{start + from, start + stop[1], start + stop[1]}
			if inAdvice {
				s.claimEnd = s.start
			} else if at := supposing().FindStringIndex(line[from:stop[1]]); at != nil {
				s.claimEnd = s.start + suppositionStart(line[from:stop[1]], at[0])
			}
			if at := reason().FindStringIndex(text[s.claimEnd:s.end]); at != nil {
				all = append(all, sentence{s.start, s.claimEnd, s.claimEnd + at[0]})
				s = sentence{s.claimEnd + at[0], s.end, s.end}
			}
			all, from = append(all, s), stop[1]
		}
		start += len(line)
	}
	return all
}

// reporting matches the signs of a clause that says what is or was: a tense, a time, a citation or a label.
var reporting = lazyRegexp(`(?i)\b(?:was|were|is|are|has|have|had|did|took|got|ran|went|came|made|sent|saw|hit|left|\w{2,}ed)\b|['’]s\b|[:：|[]|[了过共有是为达占]|持续|耗时|失败|出现`)

// isSetting reports whether a number is one that a person would choose, in a clause that reports
// nothing, as in "Delete in batches of 5,000". So advice need not use a word that is known here.
func (s stated) isSetting(text string) bool {
	digits := strings.TrimRight(strconv.FormatFloat(s.value, 'f', -1, 64), "0")
	isRound := s.value >= 5 && len(digits) == 1 && math.Mod(s.value, 5) == 0 || s.value == 15 || s.value == 24
	isLater := s.sentence.start > 0 && !s.opensSentence
	return s.kind == number && isRound && s.hedge == exact && isLater && !reporting().MatchString(s.clauseOf(text))
}

// span is a part of a text.
type span struct{ start, end int }

func (s span) has(at int) bool { return s.start <= at && at < s.end }

// around returns a figure's sentence, within reason.
func (s stated) around() span {
	const reach = 200
	return span{max(s.sentence.start, s.start-reach), max(s.end, min(s.sentence.end, s.end+reach))}
}

// surroundings returns that on each side of the figure.
func (s stated) surroundings(text string) (before, after string) {
	sentence := s.around()
	return text[sentence.start:s.start], text[s.end:sentence.end]
}

// clauseEnd matches what parts one count and its subject from the next.
var clauseEnd = lazyRegexp(`[,;] |[，；、]| and `)

// clauseIn returns the words that a figure stands among. In a table those are its row.
func (s stated) clauseIn(text string) span {
	before, after := s.surroundings(text)
	starts := clauseEnd().Split(before, -1)
	return span{s.start - len(starts[len(starts)-1]), s.end + len(clauseEnd().Split(after, 2)[0])}
}

// clauseOf returns those words, without the figure.
func (s stated) clauseOf(text string) string {
	clause := s.clauseIn(text)
	return text[clause.start:s.start] + " " + text[s.end:clause.end]
}

// definite matches what makes a count that of known things.
var definite = lazyRegexp(`(?i)(?:\b(?:the(?: same| other)?|all|those|these) |[这那的] ?)\**$`)

// isDefinite is true of "the 5 failing tests" and "23 requests", which are facts in advice too: no one would choose 23.
func (s stated) isDefinite(text string) bool {
	if !s.isWhole() || !isDigit(s.text[0]) || !things().MatchString(s.after(text)) && !countOf().MatchString(s.after(text)) {
		return false
	}
	isOdd := !s.isSmall() && math.Mod(s.value, 5) != 0 && math.Mod(s.value, 4) != 0
	return isOdd || definite().MatchString(s.before(text))
}
