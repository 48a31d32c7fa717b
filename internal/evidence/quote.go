package evidence

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// quotation is text that a model presents as someone else's.
type quotation struct {
	start, end int
	text       string
	// block is set for lines of their own, and literal for code and quotation marks.
	block, literal bool
	// program is set for a command, a setting to make, or a block in a language that logs are not written in.
	program bool
}

func (q quotation) holds(m mention) bool { return q.start < m.start && m.end <= q.end }

var (
	quoting = regexp.MustCompile("(?m)^[ \\t]*```([^`\\n]*)\\n((?s:.*?))(?:^[ \\t]*```|\\z)" +
		"|^[ \\t]*(>.*(?:\\n[ \\t]*>.*)*)" +
		"|``[^\\n]+?``|`[^`\\n]+`" + `|"(?:[^"\\\n]|\\.)+"|\B'[^'\n]+'\B|“[^”\n]+”|„[^“\n]+“|«[^»\n]+»|「[^」\n]+」`)
	logLanguage = regexp.MustCompile(`(?i)^\s*(?:|logs?|te?xt|plain(?:text)?|jsonl?|csv|\w*trace\w*)\s*$`)
	logLine     = regexp.MustCompile(`^\W*(?:(?:INFO|WARN|WARNING|ERROR|FATAL)\]? |\d{4}-\d\d-\d\d|\d\d:\d\d:\d\d|[\w.]+(?:Exception|Error): |Traceback \()`)
	command     = regexp.MustCompile("^[\\s`]*(?:\\$|sudo|kubectl|helm|docker|systemctl|journalctl|git|grep|curl|psql|redis-cli) [a-z-]")
	advice      = regexp.MustCompile(`(?i)\b(?:run|set|use|try|add|restore)\W*$`)
)

func findQuotes(text string) []quotation {
	var quotes []quotation
	for _, m := range quoting.FindAllStringSubmatchIndex(text, -1) {
		q := quotation{start: m[0], end: m[1], text: text[m[0]:m[1]], block: m[4] >= 0 || m[6] >= 0, literal: m[6] < 0}
		if m[4] >= 0 {
			q.text, q.program = text[m[4]:m[5]], !logLanguage.MatchString(text[m[2]:m[3]])
		}
		q.program = (q.program || command.MatchString(q.text) || advice.MatchString(text[max(q.start-12, 0):q.start])) && !logLine.MatchString(q.text)
		quotes = append(quotes, q)
	}
	return quotes
}

// attribution is a quoted line, and the claims whose lines must hold it.
type attribution struct {
	text   string
	claims []*claim
	// apart is set if words part the two. The quote may then recall lines that are cited elsewhere.
	apart bool
}

// attribute says which citations each quote stands beside. A quote that is beside none is not checked.
func attribute(text string, quotes []quotation, mentions []mention) []attribution {
	var all []attribution
	for i, q := range quotes {
		if q.program || slices.ContainsFunc(mentions, func(m mention) bool { return m.start <= q.start && q.end <= m.end }) {
			continue
		}
		if slices.ContainsFunc(mentions, q.holds) {
			all = append(all, citedWithin(text, q, mentions)...)
			continue
		}
		// Only the nearest quote, or list of quotes, is beside a citation.
		first, last := i, i
		for first > 0 && listed(text, quotes[first-1], quotes[first]) {
			first--
		}
		for last+1 < len(quotes) && listed(text, quotes[last], quotes[last+1]) {
			last++
		}
		q.start, q.end = quotes[first].start, quotes[last].end
		from, to := 0, len(text)
		if first > 0 {
			from = quotes[first-1].end
		}
		if last+1 < len(quotes) {
			to = quotes[last+1].start
		}
		next, _ := slices.BinarySearchFunc(mentions, q.end, func(m mention, at int) int { return m.start - at })
		before, after := far, far
		if next > 0 && mentions[next-1].end >= from {
			before = q.distance(text[min(mentions[next-1].end, q.start):q.start], false)
		}
		if next < len(mentions) && mentions[next].start <= to {
			after = q.distance(text[q.end:mentions[next].start], true)
		}
		var claims []*claim
		if before < far && before <= after {
			claims = neighbours(text, mentions, next-1, -1)
		}
		if after < far && after <= before {
			claims = append(claims, neighbours(text, mentions, next, 1)...)
		}
		for line := range strings.Lines(q.text) {
			all = append(all, attribution{line, claims, min(before, after) > 1 || first < last})
		}
	}
	return all
}

// listed reports whether two quotes of several words are parted only by a comma or an "and".
func listed(text string, a, b quotation) bool {
	return !a.block && !b.block && strings.Contains(a.text, " ") && strings.Contains(b.text, " ") && joiner.MatchString(text[a.end:b.start])
}

// citedWithin handles a quote that holds its citations: each vouches for the rest of its line.
func citedWithin(text string, q quotation, mentions []mention) (all []attribution) {
	start := q.start
	for line := range strings.Lines(text[q.start:q.end]) {
		var a attribution
		end := start + len(line)
		for _, m := range mentions {
			if start <= m.start && m.end <= end {
				a.text, a.claims, start = a.text+text[start:m.start]+" ", append(a.claims, m.claims...), m.end
			}
		}
		a.text, start = a.text+text[start:end], end
		all = append(all, a)
	}
	return all
}

// neighbours returns the claims of a mention, and of those that follow it directly in one direction.
func neighbours(text string, mentions []mention, i, step int) []*claim {
	claims := slices.Clone(mentions[i].claims)
	for j := i + step; j >= 0 && j < len(mentions); j += step {
		left, right := mentions[min(j, j-step)], mentions[max(j, j-step)]
		if !joiner.MatchString(text[min(left.end, right.start):right.start]) {
			break
		}
		claims = append(claims, mentions[j].claims...)
	}
	return claims
}

const (
	far      = 1000
	maxWords = 4
)

var (
	joiner      = regexp.MustCompile(`^[ ,;/–-]*(?:\pL{1,3} )?$`)
	sentenceEnd = regexp.MustCompile(`[.!?]\**\s|[。！？]`)
)

// distance rates the text between a quote and a citation, which may follow it: twice its
// words, and one more across a comma or below a block. It is far if the two are not beside each other.
func (q quotation) distance(gap string, follows bool) int {
	words := len(strings.Fields(fold(gap)))
	switch {
	case !follows && q.announcedBy(gap, words):
		return 2 * words
	case q.partedBy(gap, words, follows):
		return far
	case strings.ContainsAny(gap, ",;") || follows && q.block:
		return 2*words + 1
	}
	return 2 * words
}

// announcedBy reports whether the words after a citation lead up to the quote, as in
// `[app.log:4] has the following warning: "pool full"`.
func (q quotation) announcedBy(gap string, words int) bool {
	isLogLine := logLine.MatchString(q.text)
	lead := strings.TrimSpace(gap)
	isOneClause := words <= 3*maxWords && !sentenceEnd.MatchString(gap) && !strings.Contains(lead, "\n")
	introduces := isOneClause && strings.HasSuffix(lead, ":") && (isLogLine || strings.HasPrefix(q.text, `"`))
	isOnNextLine := gap == "\n" && isLogLine
	return introduces || isOnNextLine
}

// partedBy reports whether a gap is too much for the quote to be beside the citation.
func (q quotation) partedBy(gap string, words int, follows bool) bool {
	const maxLetters = 30
	isLong := words > maxWords || utf8.RuneCountInString(fold(gap)) > maxLetters
	isName := !strings.Contains(q.text, " ") // such as that of a setting to change
	belowBlock := follows && q.block
	mustTouch := isName || belowBlock
	endsSentence := sentenceEnd.MatchString(gap) && (words > 0 || !follows && !q.block)
	endsLine := strings.Contains(gap, "\n") && !q.block && (follows || !strings.HasPrefix(gap, ":"))
	startsNextItem := belowBlock && strings.ContainsAny(gap, "-*#0123456789")
	return isLong || mustTouch && words > 0 || endsSentence || endsLine || startsNextItem
}

var (
	omission = regexp.MustCompile(`…(?: \[[\d,]+ bytes cut\])?|\.\.\.|<[*\w]+>|\*|\{\w*\}|→|\b[NX]+(?:m?s)?\b|(?i:\[(?:redacted|masked)\])`)
	// moment matches a time, whose date, decimals and zone a quote may leave out or respell.
	moment = regexp.MustCompile(`(?:T|\b)(\d\d:\d\d:\d\d(?:[.,]\d+)?)(?:Z| UTC)?`)
	// remark matches a note that a model adds to a quoted line.
	remark     = regexp.MustCompile(`\s(?:<-+|←|\s#|\s//) .*`)
	lineNumber = regexp.MustCompile(`^[\s>"` + "`" + `]*\d+(?:[:-] | ?\|)`)
	escape     = regexp.MustCompile(`\\(?:[nrt]|u[[:xdigit:]]{4})`)
	foldable   = regexp.MustCompile(`\pN+|[\pL\pM]+`)
)

// fold keeps only the words of text, in lower case, since models change spacing, escapes and marks.
func fold(text string) string {
	text = escape.ReplaceAllStringFunc(text, func(escaped string) string {
		r, _, _, _ := strconv.UnquoteChar(escaped, 0) // Half of a surrogate pair gives no letter.
		return string(r)
	})
	return strings.Join(foldable.FindAllString(strings.ToLower(text), -1), " ")
}

// occurs reports whether folded lines hold a quote, with its parts in order where it leaves some out.
func occurs(quoted, folded string) bool {
	quoted = remark.ReplaceAllString(lineNumber.ReplaceAllString(quoted, ""), "")
	if strings.Contains(quoted, "→") { // As in "size: 50 → 5".
		quoted = strings.ReplaceAll(quoted, ": ", "…")
	}
	parts := omission.Split(moment.ReplaceAllString(quoted, "…$1…"), -1)
	for i, part := range parts {
		part = fold(part)
		if part == "" {
			continue
		}
		for {
			at := strings.Index(folded, part)
			if at < 0 {
				return false
			}
			end := at + len(part)
			// "size 2" is not in "size 20", unless the quote says that it is cut there.
			if (i > 0 || !inNumber(folded, at)) && (i < len(parts)-1 || !inNumber(folded, end)) {
				folded = folded[end:]
				break
			}
			for at++; inNumber(folded, at); {
				at++
			}
			folded = folded[at:]
		}
	}
	return true
}

func inNumber(text string, at int) bool {
	return at > 0 && at < len(text) && unicode.IsDigit(rune(text[at-1])) && unicode.IsDigit(rune(text[at]))
}
