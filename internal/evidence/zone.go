package evidence

import (
	"cmp"
	"iter"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// zoneHours has the names of zones that keep one offset, and zonePlaces the usual names of the others that are no city's.
var (
	zoneHours = map[string][]float64{
		"UTC": {0}, "GMT": {0}, "CET": {1}, "CEST": {2}, "BST": {1}, "EET": {2}, "EEST": {3}, "MSK": {3}, "IST": {5.5}, "SGT": {8}, "HKT": {8},
		"JST": {9}, "KST": {9}, "AEST": {10}, "AEDT": {11}, "EST": {-5}, "EDT": {-4}, "CST": {8, -6}, "CDT": {-5}, "MST": {-7}, "MDT": {-6},
		"PST": {-8}, "PDT": {-7}, "Beijing": {8}, "China": {8}, "India": {5.5},
		"北京时间": {8}, "东八区": {8}, "上海时间": {8}, "台北时间": {8}, "香港时间": {8}, "新加坡时间": {8}, "东京时间": {9},
	}
	zonePlaces = map[string]string{
		"ET": "America/New_York", "Eastern": "America/New_York", "CT": "America/Chicago", "Central time": "America/Chicago",
		"Mountain time": "America/Denver", "PT": "America/Los_Angeles", "Pacific": "America/Los_Angeles", "UK time": "Europe/London",
	}
)

var (
	// zoneName matches UTC+8, CET, Europe/Oslo, "New York time" and "your time".
	zoneName = `(?:UTC|GMT) ?([-+−])(\d\d?)(?::?(\d\d))?|\b([A-Z][a-z]+/[A-Z][A-Za-z_]+)|` +
		`(` + anyOf(maps.Keys(zoneHours)) + `|` + anyOf(maps.Keys(zonePlaces)) + `)|\b((?:[A-Z][a-z]+ )?[A-Z][a-z]+) time\b|\byour time\b`
	anyZone = lazyRegexp(zoneName)
	// zoneAfter matches the zone that follows a clock or its period, and zoneBefore the one that Chinese puts before them.
	zoneAfter  = lazyRegexp(`^(?: ?(?:to|and|until|[-–~至到]) ?(?:about )?[\d:]+(?: ?[AP]M)?)?\** ?[(（]?(?:` + zoneName + `)`)
	zoneBefore = lazyRegexp(`(?:` + zoneName + `)(?:[ *]*\d+ ?[年月日])*[ *]*(?:[\d:]+ ?[-–~至到] ?)?$`)
	// ofSomethingElse matches what follows a zone's name that is the next clock's, or a place's.
	ofSomethingElse = lazyRegexp(`^[:： *]*(?:\d+ ?[年月日] ?)*\d\d?[:：]\d\d|^:\d\d|^ (?:region|cluster|office|site)`)
	// writtenOffset matches the zone that a program writes after the seconds.
	writtenOffset = lazyRegexp(`^ ?([-+])(\d\d):?(\d\d)(?:[^\d:]|$)`)
	isoDay        = lazyRegexp(`\b20\d\d-\d\d-\d\d`)
)

// anyOf is an expression for the longest of some words.
func anyOf(words iter.Seq[string]) string {
	var choices []string
	for _, w := range slices.SortedFunc(words, func(a, b string) int { return len(b) - len(a) }) {
		choice := regexp.QuoteMeta(w)
		if isWordByte(w[0]) {
			choice = `\b` + choice + `\b`
		}
		choices = append(choices, choice)
	}
	return strings.Join(choices, "|")
}

// zones are the offsets from UTC, in seconds, that the clocks of a text and of its tools may have.
type zones struct {
	user *time.Location
	// days are those that the tools showed. They say whether a zone is on summer time.
	days []time.Time
	// assumed are for a clock that was shown with no zone, and usual for one that the text gives with none.
	assumed, usual []float64
}

// zonesOf takes the zone that tools show times in, and any that the question, a call or a file names.
func zonesOf(tools, user *time.Location, shown shownTo, text string) zones {
	const maxDays = 100
	z := zones{user: user}
	results := strings.Join(shown.resultTexts(), "\n")
	for _, day := range slices.Compact(isoDay().FindAllString(results+strings.Join(shown.said, "\n"), maxDays)) {
		start, _ := time.Parse(time.DateOnly, day)
		z.days = append(z.days, start, start.AddDate(0, 0, 1))
	}
	if len(z.days) == 0 {
		z.days = []time.Time{time.Now(), time.Now().AddDate(0, 6, 0)}
	}
	z.assumed = distinct([]float64{0}, z.offsetsOf(tools), z.namedIn(shown.question), z.namedIn(strings.Join(shown.asked, "\n")), abbreviatedIn(results))
	z.usual = distinct(z.assumed, z.offsetsOf(user), z.namedIn(text))
	return z
}

// abbreviatedIn looks for fixed zones word by word, since namedIn is too slow for whole results.
func abbreviatedIn(text string) (offsets []float64) {
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return !isLetter(r) }) {
		offsets = append(offsets, fixedOffsets(word)...)
	}
	return offsets
}

func fixedOffsets(name string) (offsets []float64) {
	for _, hours := range zoneHours[name] {
		offsets = append(offsets, hours*3600)
	}
	return offsets
}

func distinct(lists ...[]float64) []float64 {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(lists...))))
}

func (z zones) namedIn(text string) (offsets []float64) {
	const maxNames = 20
	for _, name := range anyZone().FindAllStringSubmatch(text, maxNames) {
		offsets = append(offsets, z.offsetsNamed(name)...)
	}
	return offsets
}

// beside returns the offsets of the zone that a text names for a clock, if it names one that is known here.
func (z zones) beside(f figure, text string) []float64 {
	const reach = 60
	after := f.after(text)
	if name := zoneAfter().FindStringSubmatch(after); name != nil && !ofSomethingElse().MatchString(after[len(name[0]):]) {
		return z.offsetsNamed(name)
	}
	name := zoneBefore().FindStringSubmatch(text[max(f.start-reach, 0):f.start])
	if isChinese := name != nil && !isWordByte(name[0][0]); isChinese {
		return z.offsetsNamed(name)
	}
	return nil
}

// offsetsNamed reads a match of zoneName.
func (z zones) offsetsNamed(match []string) []float64 {
	sign, name, city := match[1], match[5], match[6]
	place := cmp.Or(match[4], zonePlaces[name])
	switch {
	case sign != "":
		return []float64{offsetFrom(match)}
	case place != "":
		zone, _ := time.LoadLocation(place)
		return z.offsetsOf(zone)
	case city != "":
		return z.offsetsOf(zoneOfCity(city))
	case name == "":
		return z.offsetsOf(z.user)
	}
	return fixedOffsets(name)
}

// offsetFrom reads a match of a sign, hours and minutes.
func offsetFrom(match []string) float64 {
	hours, _ := strconv.Atoi(match[2])
	minutes, _ := strconv.Atoi(match[3])
	if match[1] == "+" {
		return float64(hours*3600 + minutes*60)
	}
	return -float64(hours*3600 + minutes*60)
}

// ownOffset returns that of a clock which a program wrote with its zone.
func (f figure) ownOffset(text string) (offset float64, found bool) {
	if strings.HasSuffix(f.text, "z") {
		return 0, true
	}
	match := writtenOffset().FindStringSubmatch(f.after(text))
	if match == nil || f.step > 1 {
		return 0, false
	}
	return offsetFrom(match), true
}

// offsetsOf has none for a nil zone.
func (z zones) offsetsOf(zone *time.Location) (offsets []float64) {
	for i := 0; zone != nil && i < len(z.days); i++ {
		_, offset := z.days[i].In(zone).Zone()
		offsets = append(offsets, float64(offset))
	}
	return distinct(offsets)
}

// zoneOfCity reads "New York", and "In Tokyo". It is nil for any other name.
func zoneOfCity(name string) *time.Location {
	_, lastWord, _ := strings.Cut(name, " ")
	for _, city := range []string{strings.ReplaceAll(name, " ", "_"), lastWord} {
		for _, area := range []string{"Europe/", "Asia/", "America/", "Australia/", "Africa/", "Pacific/"} {
			if zone, err := time.LoadLocation(area + city); err == nil {
				return zone
			}
		}
	}
	return nil
}
