package evidence

import (
	"iter"
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// dimension is what a number is of.
type dimension int

const (
	count dimension = iota
	duration
	size
	share
	dimensions
)

// unit has a size in milliseconds, in bytes, or as a part of one.
type unit struct {
	dimension dimension
	size      float64
}

var plain unit

const second, minute, hour, day = 1e3, 60e3, 3600e3, 86400e3

var units = spellings(map[unit]string{
	{duration, 1e-3}:   "µs 微秒",
	{duration, 1}:      "ms millisecond milliseconds 毫秒",
	{duration, second}: "s sec secs second seconds 秒",
	{duration, minute}: "min mins minute minutes 分钟 分",
	{duration, hour}:   "h hr hrs hour hours 小时 个小时",
	{duration, day}:    "day days 天",
	{size, 1}:          "byte bytes 字节",
	{size, 1e3}:        "kb kilobytes", {size, 1e6}: "mb megabytes", {size, 1e9}: "gb gigabytes", {size, 1e12}: "tb terabytes",
	{size, 1 << 10}: "kib ki", {size, 1 << 20}: "mib mi", {size, 1 << 30}: "gib gi", {size, 1 << 40}: "tib",
	{share, 0.01}: "% ％ percent points 个百分点",
})

var scales = map[string]float64{"k": 1e3, "K": 1e3, "thousand": 1e3, "M": 1e6, "million": 1e6, "megapixels": 1e6, "billion": 1e9, "千": 1e3, "万": 1e4, "亿": 1e8}

// scaleAt reads the "k" of 48k and the " 万" of 4.8 万. The scale is 0 if there is none.
func scaleAt(text string) (scale float64, rest string) {
	for name, rest := range namesAt(strings.TrimPrefix(text, " ")) {
		if scale := scales[name]; scale > 0 {
			return scale, rest
		}
	}
	return 0, text
}

// unitAt reads the " ms" of 30 ms and the " 多秒" of 30 多秒.
func unitAt(text string) (_ unit, rest string) {
	named := strings.TrimPrefix(strings.TrimPrefix(text, " and a half"), " ")
	for _, mark := range []string{"多", "余", " "} {
		named = strings.TrimPrefix(named, mark)
	}
	for name, rest := range namesAt(named) {
		if u, isUnit := units[strings.ToLower(name)]; isUnit {
			return u, rest
		}
	}
	return plain, text
}

// namesAt yields each start of a text that may name a unit, the longest first, and what follows it. None ends within a word.
func namesAt(text string) iter.Seq2[string, string] {
	return func(yield func(name, rest string) bool) {
		for end := min(len(text), len("milliseconds")); end > 0; end-- {
			isCut := end < len(text) && (!utf8.RuneStart(text[end]) || isWordByte(text[end-1]) && isWordByte(text[end]))
			if !isCut && !yield(text[:end], text[end:]) {
				return
			}
		}
	}
}

func spellings(names map[unit]string) map[string]unit {
	byName := map[string]unit{}
	for u, list := range names {
		for name := range strings.FieldsSeq(list) {
			byName[name] = u
		}
	}
	return byName
}

// amount is a number in its dimension's own unit.
func (f figure) amount() float64 {
	if f.unit == plain {
		return f.value
	}
	return f.value * f.unit.size
}

// isCompound is true of "2 h 40 min", whose last part is not rounded to tens.
func (f figure) isCompound() bool { return strings.Count(f.text, " ") > 1 }

// interval is the values that a figure may stand for.
type interval struct{ low, high float64 }

func (i interval) times(x float64) interval { return interval{i.low * x, i.high * x} }
func (i interval) plus(x float64) interval  { return interval{i.low + x, i.high + x} }
func (i interval) negated() interval        { return interval{-i.high, -i.low} }
func (i interval) holds(x float64) bool     { return i.low <= x && x <= i.high }

// meets reports whether the interval holds any of some sorted values.
func (i interval) meets(sorted []float64) bool {
	at, _ := slices.BinarySearch(sorted, i.low)
	return at < len(sorted) && sorted[at] <= i.high
}

// hedge is a word that loosens a figure.
type hedge int

const (
	exact hedge = iota
	about
	over
	under
)

var hedges = [...]struct{ before, after func() *regexp.Regexp }{
	about: {hedgeBefore(`about|around|roughly|approximately|approx\.|nearly|almost|close to|some|~|≈|约|近|大概|差不多`), lazyRegexp(`^\p{Han}? ?(?:左右|前后|上下|or so)`)},
	over:  {hedgeBefore(`over|more than|at least|above|>|≥|超过|超|至少|逾`), lazyRegexp(`^(?:\+|-odd|-plus| ?(?:[多余]|出头)|\p{Han}?以上)`)},
	under: {hedgeBefore(`under|less than|fewer than|at most|below|within|up to|<|≤|不到|不足|低于`), lazyRegexp(`^\p{Han}?(?:以?内|以下)`)},
}

func hedgeBefore(words string) func() *regexp.Regexp {
	return lazyRegexp(`(?i)(?:` + words + `)[为有是了占\s*$€£¥]*$`)
}

// deadline matches what leads up to a clock that may have been rounded up.
var deadline = hedgeBefore(`\b(?:by|before|until)|到|至`)

func hedgeOf(f figure, text string) hedge {
	before, after := f.before(text), f.after(text)
	if f.kind == clock && deadline().MatchString(before) {
		return under
	}
	for h := about; h <= under; h++ {
		if hedges[h].before().MatchString(before) || hedges[h].after().MatchString(after) {
			return h
		}
	}
	return exact
}

// roundedFrom returns what a number may have been rounded from. Its last zeros count as
// rounding where it is hedged, has a unit, or is large and has two, but never for more than a tenth of it.
func (f figure) roundedFrom(h hedge) interval {
	const slack = 1e-9
	round := f.step
	for f.value > 0 && f.step >= 1 && math.Mod(f.value, round*10) == 0 {
		round *= 10
	}
	half := f.step / 2
	switch {
	case h == over:
		return interval{f.value - half, f.value + max(min(round, f.value/4), f.step)}
	case h == under:
		return interval{f.value - max(min(round, f.value/4), f.step), f.value + half}
	case h == about:
		half = max(half, min(round/2, f.value/10), f.value/40)
	case f.value >= 1000 && round >= 100*f.step || f.unit != plain && !f.isCompound():
		half = max(half, min(round/2, f.value/20))
	}
	above := half
	if mayBeCut := f.unit == units["min"]; mayBeCut { // 17 min 40 s is also called 17 minutes.
		above = max(half, f.step-2*slack)
	}
	return interval{f.value - half - slack, f.value + above + slack}
}
