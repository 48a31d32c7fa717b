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
	supposing = lazyRegexp(`(?i)(?:^[\s*_>\d.)-]*|[:,;—]\**\s+|\b(?:and|then|also|so|please|just|to) )(?:` + imperatives + `) |` +
		`^[\s*_-]*(?:next|fix|to do|action)\**:|\b(?:should|would|could|might|will|i['’]d|recommend\w*|suggest|typical\w*|usually|expects|defaults?|e\.g|for example|if|unless|(?:rais|lower|increas|reduc|sett|add)ing|next steps?)\b|` +
		`建议|可以[^看]|可将|可把|(?:^|[^申邀])请[^求]|应该|应当|最好|不妨|考虑|如果|若[^干]|假如|预计|通常|一般|默认|例如|比如|下一步|^[\s*\d.、-]*(?:把|将|设置|增加|添加|调大|调整|检查|使用)`)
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
