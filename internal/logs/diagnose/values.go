package diagnose

import (
	"cmp"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"

	"nightjar/internal/logs"
	"nightjar/internal/logs/cue"
)

const (
	wildcard = "<*>"
	// maxPlaces bounds the places of a pattern whose values are given, and maxValues those of each.
	maxPlaces = 3
	maxValues = 3
)

// tagged finds a value that makes no sense without its brackets and its tag, as a masked one: [ip:<*>].
var tagged = regexp.MustCompile(`\[\w+:<\*>\]`)

// Values is what stood most often in one of a pattern's variable places.
type Values struct {
	// After is the word that precedes the place, if any does.
	After string  `json:"after,omitempty"`
	Top   []Value `json:"top"`
	// Distinct counts the values that were seen.
	Distinct int `json:"distinct"`
	// Estimated says that the counts are scaled up from a sample.
	Estimated bool `json:"estimated,omitempty"`
}

// Value is a text, and how many events had it.
type Value struct {
	Text  string `json:"text"`
	Count int    `json:"count"`
}

// addValues gives a frequent trouble its commonest values and its counterpart.
func (in *incident) addValues(s *Suspect) {
	i := slices.IndexFunc(in.troubles, func(t *trouble) bool { return t.isAt(*s) })
	if i < 0 || s.Count < several {
		return
	}
	template := in.a.Pattern(s.Pattern).Template
	s.Values = commonestValues(in.troubles[i].strand, template)
	s.Counterpart = counterpartOf(in.a, template)
}

// commonestValues leaves out the places where no value stands out, as with ids, ports and durations.
func commonestValues(s *logs.Strand, template string) (places []Values) {
	fixed := strings.Split(tagged.ReplaceAllLiteralString(template, wildcard), wildcard)
	counts := make([]map[string]float64, len(fixed)-1)
	for i := range counts {
		counts[i] = map[string]float64{}
	}
	for message, weight := range s.Sample() {
		for i, value := range valuesOf(message, fixed) {
			counts[i][value] += weight
		}
	}
	for i, count := range counts {
		place := Values{After: lastWord(fixed[i]), Distinct: len(count), Estimated: !s.IsSampledWhole()}
		texts := slices.SortedFunc(maps.Keys(count), func(x, y string) int { return cmp.Or(cmp.Compare(count[y], count[x]), cmp.Compare(x, y)) })
		for _, text := range texts[:min(len(texts), maxValues)] {
			place.Top = append(place.Top, Value{text, int(math.Round(count[text]))})
		}
		even := float64(s.Count) / float64(len(texts))
		deviation := math.Sqrt(even * (1 - 1/float64(len(texts))))
		standsOut := len(texts) > 1 && place.Top[0].Count >= max(several, s.Count/7, int(even+4*deviation))
		if standsOut && len(places) < maxPlaces {
			places = append(places, place)
		}
	}
	return places
}

// valuesOf returns what stands between the fixed parts of a message, or nil if it does not have them all.
func valuesOf(message string, fixed []string) (values []string) {
	rest, fits := strings.CutPrefix(strings.Join(strings.Fields(message), " "), fixed[0])
	for i := 1; i < len(fixed) && fits; i++ {
		var value string
		if isLast := i == len(fixed)-1; isLast {
			value, fits = strings.CutSuffix(rest, fixed[i])
		} else {
			value, rest, fits = strings.Cut(rest, fixed[i])
		}
		values = append(values, value)
	}
	if !fits {
		return nil
	}
	return values
}

func lastWord(text string) string {
	words := strings.Fields(text)
	if len(words) == 0 {
		return ""
	}
	return strings.Trim(words[len(words)-1], `=:"'([{,`)
}

// counterpartOf finds the pattern that tells of success in mostly the same words, or returns 0.
func counterpartOf(a *logs.Analysis, template string) int {
	words := strings.Fields(template)
	for _, p := range a.Patterns {
		if p.Level >= logs.Warn {
			continue
		}
		others := strings.Fields(p.Template)
		shared := 0
		for _, word := range others {
			if word != wildcard && slices.Contains(words, word) {
				shared++
			}
		}
		if isAlike := shared >= 3 && 2*shared >= len(others); isAlike {
			if cues := cue.Of([]byte(p.Template)); cues.Has(cue.Success) && !cues.Has(cue.Trouble) {
				return p.ID
			}
		}
	}
	return 0
}
