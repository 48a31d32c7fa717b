package query

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"nightjar/internal/logs"
)

const (
	// maxFactEvents bounds the events of a pattern whose lines are compared one by one, and maxFacts those lines on each side.
	maxFactEvents = 5000
	maxFacts      = 20_000
	longestFact   = 300 // bytes
	maxRevisions  = 100
)

// Revision is a line of the second side whose pattern the first side has too.
type Revision struct {
	// Before is the same line with other values. It is nil if the line is new.
	Before *logs.Example
	After  logs.Example
}

var (
	numeral = regexp.MustCompile(`[[:xdigit:]]*\d[[:xdigit:]]*`)
	version = regexp.MustCompile(`(?:^|[^\d.])\d+\.\d+\.\d+(?:[^\d.]|$)`)
	// fleeting is what differs in every run: times, dates, durations, sizes, ids and ports.
	fleeting = regexp.MustCompile(`(?i)\d+:\d\d(?::\d\d)?(?:\.\d+)?|\d{4}-\d\d-\d\d|[\d.]+ ?(?:[nµum]?s|secs?|seconds?|m|min|[kmg]i?b(?:/s)?|%)(?:\W|$)|[[:xdigit:]-]{7,}|:\d{5}\b`)
)

// facts has a side's lines, by their words without their numbers.
type facts map[string]*fact

type fact struct {
	pattern int
	message string
	// varies says that the side has it with several values.
	varies bool
	at     logs.Sighting
}

func (all facts) add(e *logs.Event, a *logs.Analysis) {
	if a.Pattern(e.Pattern).Count > maxFactEvents || len(all) == maxFacts {
		return
	}
	message := strings.TrimSpace(e.Message())
	if len(message) > longestFact {
		return
	}
	words := numeral.ReplaceAllString(message, "0")
	if known := all[words]; known != nil {
		known.varies = known.varies || lasting(known.message) != lasting(message)
	} else {
		all[words] = &fact{pattern: e.Pattern, message: message, at: e.Sighting()}
	}
}

func lasting(message string) string { return fleeting.ReplaceAllString(message, "") }

func (f *fact) example() logs.Example {
	return logs.Example{Sighting: f.at, Lines: 1, Text: f.message, Message: f.message}
}

// revisions has changed versions first, then other changed values, and last the new lines of a run.
// A service's messages hold names and ids, which are new all the time.
func revisions(before, after *tally, areRuns bool) (found []Revision) {
	for words, now := range after.facts {
		was := before.facts[words]
		switch {
		case before.patterns[now.pattern-1].count == 0 && was == nil, now.varies:
		case was == nil && areRuns && len(before.facts) < maxFacts:
			found = append(found, Revision{After: now.example()})
		case was != nil && !was.varies && lasting(was.message) != lasting(now.message):
			found = append(found, Revision{new(was.example()), now.example()})
		}
	}
	slices.SortFunc(found, func(x, y Revision) int {
		return cmp.Or(x.rank()-y.rank(), cmp.Compare(x.After.File, y.After.File), x.After.Line-y.After.Line)
	})
	return found[:min(len(found), maxRevisions)]
}

func (r Revision) rank() int {
	switch {
	case r.Before == nil:
		return 2
	case slices.Equal(version.FindAllString(r.Before.Message, -1), version.FindAllString(r.After.Message, -1)):
		return 1
	}
	return 0
}
