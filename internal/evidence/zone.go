package evidence

import (
	"iter"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// zoneHours has the usual names of zones that are no city's.
var zoneHours = map[string][]float64{
	"CET": {1}, "CEST": {2}, "BST": {1}, "EET": {2}, "EEST": {3}, "MSK": {3}, "IST": {5.5}, "SGT": {8}, "HKT": {8}, "JST": {9}, "KST": {9},
	"AEST": {10}, "AEDT": {11}, "EST": {-5}, "EDT": {-4}, "ET": {-5, -4}, "Eastern": {-5, -4}, "CST": {8, -6}, "CDT": {-5}, "MST": {-7}, "MDT": {-6},
	"PST": {-8}, "PDT": {-7}, "PT": {-8, -7}, "Pacific": {-8, -7}, "Beijing": {8}, "China": {8}, "India": {5.5}, "北京时间": {8}, "东八区": {8}, "东京时间": {9},
}

var (
	zoneName   = lazyRegexp(anyOf(maps.Keys(zoneHours)))
	zoneOffset = lazyRegexp(`(?:UTC|GMT) ?([-+−])(\d\d?)(?::(\d\d))?`)
	zoneCity   = lazyRegexp(`\b[A-Z][a-z]+/([A-Z][A-Za-z_]+)|\b((?:[A-Z][a-z]+ )?[A-Z][a-z]+) time\b`)
)

// anyOf is an expression for the longest of some words.
func anyOf(words iter.Seq[string]) string {
	var choices []string
	for _, w := range slices.SortedFunc(words, func(a, b string) int { return len(b) - len(a) }) {
		choice := regexp.QuoteMeta(w)
		if isWordByte(w[len(w)-1]) {
			choice += `\b`
		}
		choices = append(choices, choice)
	}
	return strings.Join(choices, "|")
}

// offsetsFor returns the seconds by which a text's clocks may differ from those shown: between
// UTC, the user's zone and any that it names, in winter or summer.
func offsetsFor(text string, user *time.Location) []float64 {
	const maxNames = 4
	zones := append(offsetsOf(user), 0)
	for _, name := range zoneName().FindAllString(text, maxNames) {
		for _, hours := range zoneHours[name] {
			zones = append(zones, hours*3600)
		}
	}
	for _, parts := range zoneOffset().FindAllStringSubmatch(text, maxNames) {
		hours, _ := strconv.Atoi(parts[2])
		minutes, _ := strconv.Atoi(parts[3])
		offset := float64(hours*3600 + minutes*60)
		if parts[1] != "+" {
			offset = -offset
		}
		zones = append(zones, offset)
	}
	for _, parts := range zoneCity().FindAllStringSubmatch(text, maxNames) {
		zones = append(zones, offsetsOfCity(parts[1]+parts[2])...)
	}
	var offsets []float64
	for _, written := range zones {
		for _, shown := range append(offsetsOf(user), 0) {
			offsets = append(offsets, written-shown)
		}
	}
	slices.Sort(offsets)
	return slices.DeleteFunc(slices.Compact(offsets), func(offset float64) bool { return isSeasonal(offset, zones) })
}

// isSeasonal is true of the hour between one zone's winter and summer, which is no conversion.
func isSeasonal(offset float64, zones []float64) bool {
	return math.Abs(offset) == 3600 && !slices.Contains(zones, 3600) && !slices.Contains(zones, -3600)
}

func offsetsOf(zone *time.Location) (offsets []float64) {
	for _, month := range []time.Month{time.January, time.July} {
		_, offset := time.Date(time.Now().Year(), month, 15, 0, 0, 0, 0, zone).Zone()
		offsets = append(offsets, float64(offset))
	}
	return offsets
}

// offsetsOfCity reads "New York", and "In Tokyo".
func offsetsOfCity(name string) []float64 {
	_, lastWord, _ := strings.Cut(name, " ")
	for _, city := range []string{strings.ReplaceAll(name, " ", "_"), lastWord} {
		for _, area := range []string{"Europe/", "Asia/", "America/", "Australia/", "Africa/"} {
			if zone, err := time.LoadLocation(area + city); err == nil {
				return offsetsOf(zone)
			}
		}
	}
	return nil
}
