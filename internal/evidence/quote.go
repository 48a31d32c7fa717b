package evidence

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// quotation is text that a model presents as someone else's.
type quotation struct {
	start, end int
	text       string
	// block is set for lines of their own, and literal for code and quotation marks.
	block, literal bool
	// program is set for a name, a command, a setting to make, or a block in a language that logs are not written in.
	program bool
}

func (q quotation) holds(m mention) bool { return q.start < m.start && m.end <= q.end }

var (
	// bareName matches max_connections, left-pad and shop/refund, but no setting with its value.
	bareName    = lazyRegexp(`^[\pL@./_-][^\s=]*$`)
	failureName = lazyRegexp(`(?:Error|Exception|Killed|BackOff)$|^[A-Z]{5,}$`)
)

// isName reports whether a code span names something, and quotes no line: it is one word, or
// a command that was shown as one. The name of a failure must be in what was shown, which is in lower case.
func (q quotation) isName(shown string) bool {
	name := strings.Trim(q.text, "`")
	wasShown := func(text string) bool { return strings.Contains(shown, strings.ToLower(text)) }
	switch {
	case q.block || name == q.text:
		return false
	case bareName().MatchString(name):
		return !failureName().MatchString(name) || wasShown(name)
	}
	return wasShown("$ "+name) || wasShown("run "+name)
}

var (
	// quoting lets no mark open a quote within one of its own kind, or many that are never closed would each cost a whole line.
	quoting = lazyRegexp("(?m)^[ \\t]*```([^`\\n]*)\\n((?s:.*?))(?:^[ \\t]*```|\\z)" +
		"|^[ \\t]*(>.*(?:\\n[ \\t]*>.*)*)" +
		"|``[^\\n]+?``|`[^`\\n]+`" + `|\\"|"(?:[^"\\\n]|\\.)+"|\B'[^'\n]+'\B|“[^“”\n]+”|„[^„“\n]+“|«[^«»\n]+»|「[^「」\n]+」`)
	logLanguage = lazyRegexp(`(?i)^\s*(?:|logs?|te?xt|plain(?:text)?|jsonl?|csv|\w*trace\w*)\s*$`)
	logLine     = lazyRegexp(`^\W*(?:(?:INFO|WARN|WARNING|ERROR|FATAL)\]? |\d{4}-\d\d-\d\d|\d\d:\d\d:\d\d|[\w.]+(?:Exception|Error): |Traceback \()`)
	command     = lazyRegexp("^[\\s`]*(?:\\$|sudo|kubectl|helm|docker|systemctl|journalctl|git|grep|curl|psql|redis-cli|" +
		"make|go|npm|npx|yarn|pnpm|pip|cargo|mvn|gradle|bundle|pytest|apt|terraform) [a-z-]|^`?[a-z][\\w.-]*(?: [a-z][\\w:./-]*){0,3} --?[a-z]")
	advice = lazyRegexp(`(?i)\b(?:run|set|use|try|add|restore)\W*$`)
)

func findQuotes(text string) []quotation {
	var quotes []quotation
	for _, m := range quoting().FindAllStringSubmatchIndex(text, -1) {
		if text[m[0]:m[1]] == `\"` {
			continue
		}
		q := quotation{start: m[0], end: m[1], text: text[m[0]:m[1]], block: m[4] >= 0 || m[6] >= 0, literal: m[6] < 0}
		if m[4] >= 0 {
			q.text, q.program = text[m[4]:m[5]], !logLanguage().MatchString(text[m[2]:m[3]])
		}
		q.program = (q.program || command().MatchString(q.text) || advice().MatchString(text[max(q.start-12, 0):q.start])) && !logLine().MatchString(q.text)
		quotes = append(quotes, q)
	}
	return quotes
}

// quoteBefore returns the last quote that starts before a place, if there is one.
func quoteBefore(quotes []quotation, at int) (quotation, bool) {
	next, _ := slices.BinarySearchFunc(quotes, at, func(q quotation, at int) int { return q.start - at })
	if next == 0 {
		return quotation{}, false
	}
	return quotes[next-1], true
}

// mentionFrom returns the index of the first mention that starts at a place or after it.
func mentionFrom(mentions []mention, at int) int {
	i, _ := slices.BinarySearchFunc(mentions, at, func(m mention, at int) int { return m.start - at })
	return i
}

// attribution is some quoted lines, and the claims whose lines must hold each.
type attribution struct {
	lines  []string
	claims []*claim
	// apart is set if words part the two. A quote may then recall lines that are cited elsewhere.
	apart bool
}

// attribute says which citations each quote stands beside. A quote that is beside none is not checked.
func attribute(text string, quotes []quotation, mentions []mention) (all []attribution) {
	for last := 0; last < len(quotes); last++ {
		first := last
		for last+1 < len(quotes) && listed(text, quotes[last], quotes[last+1]) {
			last++
		}
		var a attribution
		for _, q := range quotes[first : last+1] {
			after := mentionFrom(mentions, q.start+1)
			inCitation := after > 0 && q.end <= mentions[after-1].end
			switch {
			case q.program || inCitation:
			case after < len(mentions) && q.holds(mentions[after]):
				all = append(all, citedWithin(text, q, mentions[after:])...)
			default:
				a.lines = slices.AppendSeq(a.lines, strings.Lines(q.text))
			}
		}
		if len(a.lines) > 0 {
			a.claims, a.apart = beside(text, quotes, first, last, mentions)
			all = append(all, a)
		}
	}
	return all
}

// beside returns the claims next to a quote, or to a list of them, if no other quote is nearer.
func beside(text string, quotes []quotation, first, last int, mentions []mention) (claims []*claim, apart bool) {
	from, to := 0, len(text)
	if first > 0 {
		from = quotes[first-1].end
	}
	if last+1 < len(quotes) {
		to = quotes[last+1].start
	}
	opening, closing := quotes[first], quotes[last]
	next := mentionFrom(mentions, closing.end)
	before, after := far, far
	if next > 0 && mentions[next-1].end >= from {
		before = opening.distance(text[min(mentions[next-1].end, opening.start):opening.start], false)
	}
	if next < len(mentions) && mentions[next].start <= to {
		after = closing.distance(text[closing.end:mentions[next].start], true)
	}
	if before < far && before <= after {
		claims = neighbours(text, mentions, next-1, -1)
	}
	if after < far && after <= before {
		claims = append(claims, neighbours(text, mentions, next, 1)...)
	}
	return claims, min(before, after) > 1 || first < last
}

// listed reports whether two quotes of several words are parted only by a comma or an "and".
func listed(text string, a, b quotation) bool {
	return !a.block && !b.block && strings.Contains(a.text, " ") && strings.Contains(b.text, " ") && joiner().MatchString(text[a.end:b.start])
}

// citedWithin handles a quote that holds the first of the mentions: each vouches for the rest of its line.
func citedWithin(text string, q quotation, mentions []mention) (all []attribution) {
	start := q.start
	for line := range strings.Lines(text[q.start:q.end]) {
		var rest []string
		var claims []*claim
		end := start + len(line)
		for ; len(mentions) > 0 && mentions[0].end <= end; mentions = mentions[1:] {
			if m := mentions[0]; start <= m.start {
				rest, claims = append(rest, text[start:m.start]), append(claims, m.claims...)
				start = m.end
			}
		}
		rest = append(rest, text[start:end])
		all = append(all, attribution{lines: []string{strings.Join(rest, " ")}, claims: claims})
		start = end
	}
	return all
}

// neighbours returns the claims of a mention, and of those that follow it directly in one direction.
func neighbours(text string, mentions []mention, i, step int) []*claim {
	claims := slices.Clone(mentions[i].claims)
	for j := i + step; j >= 0 && j < len(mentions); j += step {
		left, right := mentions[min(j, j-step)], mentions[max(j, j-step)]
		if !joiner().MatchString(text[min(left.end, right.start):right.start]) {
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
	joiner      = lazyRegexp(`^[ ,;/–-]*(?:\pL{1,3} )?$`)
	sentenceEnd = lazyRegexp(`[.!?]\**\s|[。！？]`)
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
	isLogLine := logLine().MatchString(q.text)
	lead := strings.TrimSpace(gap)
	isOneClause := words <= 3*maxWords && !sentenceEnd().MatchString(gap) && !strings.Contains(lead, "\n")
	introduces := isOneClause && strings.HasSuffix(lead, ":") && (isLogLine || strings.HasPrefix(q.text, `"`))
	isOnNextLine := gap == "\n" && isLogLine
	return introduces || isOnNextLine
}

// partedBy reports whether a gap is too much for the quote to be beside the citation.
func (q quotation) partedBy(gap string, words int, follows bool) bool {
	const maxBytes = 30 // not letters, since a Chinese sign says as much as three
	isLong := words > maxWords || len(fold(gap)) > maxBytes
	isName := !strings.Contains(q.text, " ") // such as that of a setting to change
	belowBlock := follows && q.block
	mustTouch := isName || belowBlock
	endsSentence := sentenceEnd().MatchString(gap) && (words > 0 || !follows && !q.block)
	endsLine := strings.Contains(gap, "\n") && !q.block && (follows || !strings.HasPrefix(gap, ":"))
	startsNextItem := belowBlock && strings.ContainsAny(gap, "-*#0123456789")
	return isLong || mustTouch && words > 0 || endsSentence || endsLine || startsNextItem
}

var (
	omission = lazyRegexp(`…(?: \[[\d,]+ bytes cut\])?|\.\.\.|<[*\w]+>|\*|\{\w*\}|→|\b[NX]+(?:m?s)?\b|(?i:\[(?:redacted|masked)\])`)
	// moment matches a time, whose date, decimals and zone a quote may leave out or respell.
	moment = lazyRegexp(`(?:T|\b)(\d\d:\d\d:\d\d(?:[.,]\d+)?)(?:Z| UTC)?`)
	// remark matches a note that a model adds to a quoted line.
	remark     = lazyRegexp(`\s(?:<-+|←|\s#|\s//) .*`)
	lineNumber = lazyRegexp(`^[\s>"` + "`" + `]*\d+(?:[:-] | ?\|)`)
	escape     = lazyRegexp(`\\(?:[nrt]|u[[:xdigit:]]{4})`)
	foldable   = lazyRegexp(`\pN+|[\pL\pM]+`)
)

// fold keeps only the words of text, in lower case, since models change spacing, escapes and marks.
func fold(text string) string {
	text = escape().ReplaceAllStringFunc(text, func(escaped string) string {
		r, _, _, _ := strconv.UnquoteChar(escaped, 0) // Half of a surrogate pair gives no letter.
		return string(r)
	})
	return strings.Join(foldable().FindAllString(strings.ToLower(text), -1), " ")
}

// excerpt is a quote's folded parts, between which it leaves something out.
type excerpt []string

func excerptOf(quoted string) excerpt {
	quoted = remark().ReplaceAllString(lineNumber().ReplaceAllString(quoted, ""), "")
	if strings.Contains(quoted, "→") { // As in "size: 50 → 5".
		quoted = strings.ReplaceAll(quoted, ": ", "…")
	}
	parts := omission().Split(moment().ReplaceAllString(quoted, "…$1…"), -1)
	for i, part := range parts {
		parts[i] = fold(part)
	}
	return parts
}

// occursIn reports whether folded lines hold the parts in order.
func (e excerpt) occursIn(folded string) bool {
	for i, part := range e {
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
			if (i > 0 || !inNumber(folded, at)) && (i < len(e)-1 || !inNumber(folded, end)) {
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
