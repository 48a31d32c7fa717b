package evidence

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"nightjar/internal/mask"
)

type figureKind int

const (
	noFigure figureKind = iota
	number
	clock
	address
	identifier
)

// figure is a number, a time of day, an address or an id, as a text has it.
type figure struct {
	start, end int
	kind       figureKind
	// text is in lower case.
	text string
	// value is a number as it is written, or a clock's seconds since midnight. Step is the worth of its last digit.
	value, step float64
	unit        unit
	// eitherHalf is true of a clock that may be of the morning or the evening.
	eitherHalf bool
}

// before and after return the few words of a text on each side of a figure.
func (f figure) before(text string) string { return text[max(f.start-24, 0):f.start] }
func (f figure) after(text string) string  { return text[f.end:min(f.end+60, len(text))] }

// isWhole is true of a whole number with no unit.
func (f figure) isWhole() bool { return f.kind == number && f.unit == plain && f.step == 1 }

// findFigures returns those of a text, in order. Dates, line numbers and the like are none.
func findFigures(text string) (all []figure) {
	for at := 0; at < len(text); {
		f := figureAt(text, at)
		f.start, f.end = at, at+max(len(f.text), 1)
		at = f.end
		if f.kind == noFigure {
			continue
		}
		f.text = strings.ToLower(f.text)
		last := len(all) - 1
		switch {
		case last >= 0 && all[last].isContinuedBy(f, text):
			all[last] = all[last].plus(f)
		default:
			if last >= 0 && all[last].opensRangeTo(f, text) {
				all[last].unit = f.unit
			}
			all = append(all, f)
		}
	}
	return all
}

func isDigit(c byte) bool    { return c >= '0' && c <= '9' }
func isLetter(r rune) bool   { return r|0x20 >= 'a' && r|0x20 <= 'z' }
func isWordByte(c byte) bool { return isDigit(c) || c == '_' || isLetter(rune(c)) }

const (
	month      = `(?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?|Sep(?:t|tember)?|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?)\b`
	sourceFile = `\.(?:go|java|kt|py|[jt]sx?|rb|rs|cs|c|cpp|php)`
	// maxFigure bounds the text in which one is looked for.
	maxFigure = 120
)

var (
	// inBrackets matches a citation.
	inBrackets = lazyRegexp(`^\[[^]\n]*[^\d\n]:\d+(?:-\d+)?]`)
	date       = lazyRegexp(`^(?:(?:0[1-9]|1[0-2])-[0-3]\d \||\d{4}[-/]\d\d?[-/]\d\d?T?|(?:19|20)\d\d-[01]\d\b|\d\d?/\d\d?/\d{4}|\d\d/` + month + `/\d{4}:?|\d{4} ?年|\d\d? ?[月日号]|` +
		`(?:[0-2]?\d|3[01])(?:(?:[-–]| and | to )\d\d?)?(?:st|nd|rd|th)? (?:of )?` + month + `(?:,? \d{4}\b)?|\d+(?:st|nd|rd|th)\b)`)
	// label matches what makes the next number a date, a place or a name: "March 4", "line 7", "#2" and "UTC+8".
	label = lazyRegexp(`^(?:(?:` + month + `|(?:Jan|Feb|Mar|Apr|Aug|Sept?|Oct|Nov|Dec)\.) +(?:\d\d?(?:, |[-–]))?|(?i:(?:lines?|rows?|page|step|top|first|last|rfc|iso|pattern) )(?:\d+ ?[-–] ?)?|[第前] ?|#|(?:UTC|GMT) ?[-+−])$`)
	// sourceBefore and sourceAfter match a place in a program, which only a log can have told: "Shift.java, line 118" and "line 118 of Shift.java".
	sourceBefore = lazyRegexp(sourceFile + `\W{1,3}(?:(?:at |on )?line |的?第 ?)$`)
	sourceAfter  = lazyRegexp(`^ (?:of|in) (?:the same file|\W?[\w/.-]+` + sourceFile + `\b)`)
	ipv4         = lazyRegexp(`^\d{1,3}(?:\.\d{1,3}){3}\b(/\d\d?\b)?`)
	ipv6         = lazyRegexp(`^(?i:(?:[0-9a-f]{1,4}:){7}[0-9a-f]{1,4}|(?:[0-9a-f]{1,4}:){2,6}(?::[0-9a-f]{1,4})+)\b`)
	mac          = lazyRegexp(`^(?i:(?:[0-9a-f]{2}:){5}[0-9a-f]{2})\b`)
	// standard matches the words with many digits that are nobody's id.
	standard = lazyRegexp(`(?i)^(?:(?:sha|aes|rsa|iso|rfc|cp|windows|int|uint|float|http|tls|tlsv|cve)-?[\d.-]+|p(?:\d\d|999)(?:\.\d+)?|p-(?:256|384|521)|ed25519|x\.?509|x86.64|[\d.]+x|\d+-\pL+)$`)
)

// figureAt reads what starts at a place. Whatever its kind, its text is what was read.
func figureAt(text string, at int) figure {
	rest := text[at:min(len(text), at+maxFigure)]
	before := text[max(at-24, 0):at]
	if rest[0] >= utf8.RuneSelf {
		_, width := utf8.DecodeRuneInString(rest)
		return speltNumber(rest[:width], before)
	} else if rest[0] == '[' {
		if masked := mask.Placeholder.FindString(rest); masked != "" && strings.HasPrefix(rest, masked) {
			return figure{kind: identifier, text: masked}
		}
		return figure{text: inBrackets().FindString(rest)}
	}
	whole := firstWord(rest)
	if whole == "" {
		return figure{}
	}
	const addressColons = 3 // at least
	if mayBeAddress := strings.HasPrefix(rest[len(whole):], ":") && strings.Count(rest[:min(len(rest), 20)], ":") >= addressColons; mayBeAddress {
		if found := cmp.Or(ipv6().FindString(rest), mac().FindString(rest)); found != "" {
			return figure{kind: address, text: found}
		}
	}
	if strings.Contains(whole, "@") && strings.Contains(whole, ".") {
		return figure{kind: address, text: whole}
	}
	if isUUID := len(whole) == 36 && strings.Count(whole, "-") == 4; isDigit(rest[0]) && !isUUID {
		if f, found := numeral(rest, before); found {
			return f
		}
	}
	if isID := digitsIn(whole) >= 3 || digitsIn(whole) > 0 && !isDigit(whole[0]); isID && !standard().MatchString(whole) {
		return figure{kind: identifier, text: whole}
	}
	return speltNumber(whole, before)
}

// firstWord returns the word that a text starts with, such as "pool.max" or "web-1".
func firstWord(text string) string {
	end := 0
	for at := range len(text) {
		isJoint := at > 0 && at == end && strings.IndexByte("-.@", text[at]) >= 0
		if isWordByte(text[at]) {
			end = at + 1
		} else if !isJoint {
			break
		}
	}
	return text[:end]
}

// isHash is true of the id of a commit or a trace, which nobody gives as an example.
func (f figure) isHash() bool {
	const shortest = 7
	return f.kind == identifier && len(f.text) >= shortest && strings.Trim(f.text, "0123456789abcdef-") == ""
}

func digitsIn(text string) int { return len(text) - len(strings.Map(withoutDigits, text)) }

// bareName is without the "v" of a version.
func (f figure) bareName() string {
	if strings.Contains(f.text, ".") {
		return strings.TrimPrefix(f.text, "v")
	}
	return f.text
}

// series is what an id shares with its like: "web-" for web-2, and "inv-" for INV-25122.
func (f figure) series() string { return f.text[:max(strings.IndexAny(f.text, "0123456789"), 0)] }

// isNumbered is true of a name with few digits. It may be one of a series, as api2 is, or a word, as utf8 is.
func (f figure) isNumbered() bool {
	return f.kind == identifier && digitsIn(f.text) < 3 && f.text[0] != '['
}

func withoutDigits(r rune) rune {
	if r >= '0' && r <= '9' {
		return -1
	}
	return r
}

// numeral reads what starts with a digit. The mark after its first digits rules most kinds out.
func numeral(rest, before string) (f figure, found bool) {
	mark, _ := utf8.DecodeRuneInString(strings.TrimPrefix(strings.TrimLeft(rest, "0123456789"), " "))
	if mark == '.' {
		if match := ipv4().FindString(rest); strings.Contains(match, "/") { // a range
			return figure{text: match}, true
		} else if match != "" {
			return figure{kind: address, text: match}, true
		}
	}
	if strings.ContainsRune("-–/年月日号asnrtoJFMASOND", mark) {
		if day := date().FindString(rest); day != "" {
			return figure{text: day}, true
		}
	}
	if strings.ContainsRune(":：点时", mark) {
		f, found = clockAt(rest)
	}
	if isOffset := strings.HasSuffix(before, "+"); found && isOffset {
		return figure{text: f.text}, true
	} else if found {
		return f, true
	}
	if mark == '点' && bareHour().MatchString(rest) {
		return figure{text: bareHour().FindString(rest)}, true
	}
	if mark == 'h' || mark == 'm' {
		if f, found = joinedDurationAt(rest); found {
			return f, true
		}
	}
	f, found = numberAt(rest)
	isLabelled := found && f.unit == plain && endsInLabel(before) && !isInProgram(before, rest[len(f.text):]) && !isGiven(f, before)
	if isFragment := strings.HasSuffix(before, " ."); isLabelled || isFragment {
		f.kind = noFigure
	}
	return f, found
}

// isInProgram reports whether the words on each side of a line's number name a program's file.
func isInProgram(before, after string) bool {
	return sourceBefore().MatchString(before) || sourceAfter().MatchString(after)
}

// isGiven is true of "the first 57" and "PR #812", which no one would choose as they do "the first 10" and "cause #2".
func isGiven(f figure, before string) bool {
	isOdd := math.Mod(f.value, 5) != 0 && (strings.HasSuffix(before, "first ") || strings.HasSuffix(before, "last "))
	return f.value > 12 && (isOdd || strings.HasSuffix(before, "#"))
}

// endsInLabel tries only the last word or sign, since most numbers have no label.
func endsInLabel(before string) bool {
	lead := strings.TrimRight(before, "0123456789 ,.-–+−")
	start := len(strings.TrimRightFunc(lead, isLetter))
	if start == len(lead) {
		_, width := utf8.DecodeLastRuneInString(lead)
		start -= width
	}
	return label().MatchString(before[start:])
}

// bareHour matches 11 点, which is too rough to check.
var bareHour = lazyRegexp(`^\d\d? ?点`)

var clockText = lazyRegexp(`^(\d\d?)(?:[:：](\d\d)(?::(\d\d)(?:[.,]\d+)?)?Z?| ?[点时] ?(\d\d?) ?分(?: ?(\d\d?) ?秒)?)(?: ?([apAP])\.?[mM]\b)?`)

// clockAt reads 14:05, 14:05:09.250, 2:05 pm and 14点05分.
func clockAt(rest string) (_ figure, found bool) {
	parts := clockText().FindStringSubmatch(rest)
	if parts == nil || len(rest) > len(parts[0]) && isDigit(rest[len(parts[0])]) {
		return figure{}, false
	}
	hour, _ := strconv.Atoi(parts[1])
	minute, _ := strconv.Atoi(parts[2] + parts[4])
	second, err := strconv.Atoi(parts[3] + parts[5])
	f := figure{kind: clock, text: parts[0], step: 1}
	if err != nil {
		f.step = 60
	}
	switch half := strings.ToLower(parts[6]); half {
	case "a":
		hour %= 12
	case "p":
		hour = hour%12 + 12
	default:
		f.eitherHalf = hour <= 12 && (len(parts[1]) == 1 || parts[4] != "")
	}
	f.value = float64(hour*3600 + minute*60 + second)
	return f, hour <= 24 && minute < 60
}

var joinedDuration = lazyRegexp(`^\d+[hm](?: ?\d+m)?(?: ?\d+(?:\.\d+)?s)?\b`)

// joinedDurationAt reads a length of time in several units, as programs write it: 1h30m, 15m0s and 1m 48s.
func joinedDurationAt(rest string) (_ figure, found bool) {
	text := joinedDuration().FindString(rest)
	length, err := time.ParseDuration(strings.ReplaceAll(text, " ", ""))
	hasSeveral := strings.IndexAny(text, "hm") < len(text)-1
	return figure{kind: number, text: text, value: length.Seconds(), step: 1, unit: units["s"]}, err == nil && hasSeveral
}

var numberText = lazyRegexp(`^(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?`)

// numberAt reads 1,261, 3.4 s, 48k and 4.8 万.
func numberAt(rest string) (_ figure, found bool) {
	digits := rest[:len(rest)-len(strings.TrimLeft(rest, "0123456789"))]
	if strings.HasPrefix(rest[len(digits):], ",") || strings.HasPrefix(rest[len(digits):], ".") {
		digits = numberText().FindString(rest)
	}
	whole, decimals, _ := strings.Cut(digits, ".")
	f := figure{kind: number, step: math.Pow10(-len(decimals))}
	f.value, _ = strconv.ParseFloat(strings.ReplaceAll(digits, ",", ""), 64)
	after := rest[len(digits):]
	if scale, left := scaleAt(after); scale > 0 {
		f.value, f.step, after = f.value*scale, f.step*scale, left
	}
	f.unit, after = unitAt(after)
	f.text = rest[:len(rest)-len(after)]
	isGlued := after != "" && isWordByte(after[0]) && isWordByte(f.text[len(f.text)-1])
	isVersion := len(after) > 1 && after[0] == '.' && isDigit(after[1])
	const maxDigits = 15 // More are an id's.
	return f, !isGlued && !isVersion && len(whole) <= maxDigits
}

// isContinuedBy reports whether two figures are one length of time, as in "6 min 39 s".
func (f figure) isContinuedBy(next figure, text string) bool {
	areDurations := f.unit.dimension == duration && next.unit.dimension == duration
	return areDurations && next.unit.size < f.unit.size && strings.TrimSpace(text[f.end:next.start]) == ""
}

// opensRangeTo reports whether a number shares the unit of the next, as in "3.1–3.4 s".
func (f figure) opensRangeTo(next figure, text string) bool {
	areNumbers := f.kind == number && next.kind == number && f.unit == plain
	return areNumbers && slices.Contains([]string{"-", "–", "~", "～", "to", "and", "到", "至"}, strings.TrimSpace(text[f.end:next.start]))
}

func (f figure) plus(next figure) figure {
	next.start, next.text = f.start, f.text+" "+next.text
	next.value += f.value * f.unit.size / next.unit.size
	return next
}
