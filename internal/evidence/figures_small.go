package evidence

import (
	"math"
	"slices"
	"strings"
	"unicode/utf8"
)

// largestSmall bounds the numbers that also number lists and steps, and that a reader counts by eye.
const largestSmall = 10

func (f figure) isSmall() bool {
	return f.isWhole() && f.value <= largestSmall
}

// spelt has no "one" and no "two", which more often point at things than count them.
var spelt = map[string]float64{
	"three": 3, "four": 4, "five": 5, "six": 6, "seven": 7, "eight": 8, "nine": 9, "ten": 10,
	"三": 3, "四": 4, "五": 5, "六": 6, "七": 7, "八": 8, "九": 9, "十": 10,
}

// speltNumber reads a word as a small number, unless it ends a longer one, as in 十三.
func speltNumber(word, before string) figure {
	value := spelt[strings.ToLower(word)]
	previous, _ := utf8.DecodeLastRuneInString(before)
	if value == 0 || strings.ContainsRune("一二两三四五六七八九十百千几数周期", previous) || endsInLabel(before) {
		return figure{text: word}
	}
	return figure{kind: number, text: word, value: value, step: 1}
}

const (
	countedThings = `(?:errors?|warnings?|requests?|events?|lines?|rows?|failures?|failed|timeouts?|log-?ins?|exceptions?|attempts?|retries|times|` +
		`users?|customers?|accounts?|hosts?|address(?:es)?|IPs?|clients?|orders?|tests?|jobs?|pods?|restarts?|crash(?:es)?|deadlocks?|quer(?:y|ies)|entries|occurrences?|[45]\d\ds)\b`
	countedInChinese = `错误|报错|失败|请求|日志|记录|事件|超时|告警|警告|异常|登录|用户|账[号户]|地址|IP|主机|订单|测试|用例|任务|查询`
)

var (
	// countOf matches what follows a count of something in a file: " of 12 failed logins", or " 个请求".
	countOf = lazyRegexp(`(?i)^\**(?: of (?:the )?[\d,]+)?\** (?:[\w-]{3,} ){0,2}` + countedThings +
		`|^\** ?(?:[次笔单]|[个条][。，：]|[条个名位台行] ?\p{Han}{0,3} ?(?:` + countedInChinese + `))`)
	// countFor matches what precedes one: "Errors: ", or a table's first cell.
	countFor = lazyRegexp(`(?i)(?:(?:` + countedThings + `|` + countedInChinese + `)\**[:：]|[^\n]\|)[ *]*$`)
	// reply matches the start of an answer that gives its count with no noun: "Yes, ".
	reply    = lazyRegexp(`^(?:(?:Yes|Only|Just|There (?:are|were)|有|共|一共),? ?)?\**$`)
	endOfRow = lazyRegexp(`^[ *]*(?:[|[\n，；。：]|[.,;:](?:\s|$)|in (?:all|total)|$)`)
)

// things matches any plural, and any of the words that Chinese counts with.
var things = lazyRegexp(`^\** (?:[a-z][\w-]{2,} )?[a-z]{3,}s\b|^\** ?[个条次张笔单台名位封件趟]`)

// isOfThings reports whether a number counts something. A small one may count the text's own points, so it must count what files hold.
func (f figure) isOfThings(text string) bool {
	return countOf().MatchString(f.after(text)) || !f.isSmall() && things().MatchString(f.after(text))
}

// isTally reports whether a small number says exactly how many of something a file has.
func (s stated) isTally(text string) bool {
	before := s.before(text)
	isRange := strings.HasSuffix(before, "-") || strings.HasSuffix(before, "–") || strings.HasSuffix(before, " or ")
	if s.hedge != exact || isRange {
		return false
	}
	isBareReply := s.isReply() && reply().MatchString(before)
	return s.counts || endOfRow().MatchString(s.after(text)) && (isBareReply || countFor().MatchString(before))
}

// tallies has the small numbers that were given as counts, or can be counted by eye.
// Any result is full of others: those of its lists, its pages and its patterns.
type tallies [largestSmall + 1]bool

func (t *tallies) add(values ...float64) {
	for _, value := range values {
		if value >= 0 && value <= largestSmall && value == math.Trunc(value) {
			t[int(value)] = true
		}
	}
}

func (t *tallies) addSources(all []*source) {
	for _, one := range all {
		isSaid := one.role == mentioned && !one.row.isOfFile && len(one.row.words) > 0
		if one.isWhole() && (isSaid || slices.Contains([]role{tally, cell, counted, grouped}, one.role)) {
			t.add(one.value)
		}
	}
}

// isAddedUp allows a small count that the text itself spells out, or that is the sum or the difference of two nearby.
func (c *figureCheck) isAddedUp(s stated, near []figure) bool {
	if float64(len(itemsAfter(c.text, s))) == s.value {
		return true
	}
	counts := slices.DeleteFunc(slices.Clone(near), func(f figure) bool { return f.kind != number || f.unit != plain })
	for i, a := range counts {
		if slices.ContainsFunc(counts[:i], func(b figure) bool { return a.value+b.value == s.value || math.Abs(a.value-b.value) == s.value }) {
			return true
		}
	}
	return false
}

var (
	bullet    = lazyRegexp(`^(?:[-*•]|\d+[.)、]) ?`)
	separator = lazyRegexp(`,? and |, |[、，和与及]`)
)

// itemsAfter returns what a count introduces: the list below its sentence, or the one after a colon or a bracket in it.
func itemsAfter(text string, s stated) (items []string) {
	const reach = 2000
	end := min(s.end+reach, len(text))
	_, below, _ := strings.Cut(text[s.end:end], "\n")
	for line := range strings.Lines(strings.TrimLeft(below, "\n")) {
		if mark := bullet().FindString(line); mark != "" {
			items = append(items, line[len(mark):])
		} else if line[0] != ' ' {
			break
		}
	}
	rest := strings.TrimSpace(text[s.end:min(max(s.sentence.end, s.end), end)])
	if strings.HasSuffix(rest, ":") || strings.HasSuffix(rest, "：") {
		return items
	}
	if at := listOpening().FindStringIndex(rest); at != nil {
		list, _, _ := strings.Cut(strings.ReplaceAll(rest[at[1]:], "）", ")"), ")")
		return separator().Split(list, -1)
	}
	return nil
}

var listOpening = lazyRegexp(`: |[：(（]`)

// commonCounts bounds the numbers that almost any result has.
const commonCounts = 100

// isCommonCount is true of an exact whole number that is low enough to be met by chance. One in words was counted by eye.
func (s stated) isCommonCount() bool {
	return s.isInteger() && isDigit(s.text[0]) && s.value < commonCounts
}
