// Package query answers questions about a log from its events: search, count and compare.
package query

import (
	"context"

	"nightjar/internal/logs"
)

const (
	maxMatchLines = 40 // quoted of one event
	// MaxMatchWidth is about how many bytes are quoted of one line.
	MaxMatchWidth = 600
)

// Page says which of the matches to quote, in the order of the files.
type Page struct {
	Offset, Limit int
	// Context is how many events to quote before and after each.
	Context int
}

// Match is an event that a search found. A long event or line is visibly cut,
// keeping what matched and the root cause.
type Match struct {
	logs.Entry
	Text          []logs.Line
	Before, After []logs.Line
}

// Found is the result of a search.
type Found struct {
	// Total counts the matches in the whole log, and Levels divides them.
	Total       int
	Levels      logs.Levels
	First, Last logs.Sighting
	Matches     []Match
}

// Search counts the events that f selects, and quotes a page of them.
func Search(ctx context.Context, log logs.Log, f logs.Filter, page Page) (Found, error) {
	s := search{page: page, recent: make([]neighbour, page.Context)}
	f.Others = page.Context > 0
	for e, err := range log.Events(ctx, f) {
		if err != nil {
			return Found{}, err
		}
		s.add(e)
	}
	return s.Found, nil
}

type search struct {
	Found
	page      Page
	file      string
	recent    []neighbour // a ring of the events since the last match
	since     int         // how many those are
	following int         // how many more events the last match takes as context
}

func (s *search) add(e *logs.Event) {
	if e.File != s.file {
		s.file, s.since, s.following = e.File, 0, 0
	}
	onPage := s.Total >= s.page.Offset && len(s.Matches) < s.page.Limit
	switch {
	case e.Selected:
		s.following = 0
		if onPage {
			s.quote(e)
		}
		s.count(e)
		s.since = 0
	case s.following > 0:
		s.recent[0].keep(e)
		match := &s.Matches[len(s.Matches)-1]
		match.After = append(match.After, s.recent[0].line())
		s.following--
	case onPage:
		s.recent[s.since%s.page.Context].keep(e)
		s.since++
	}
}

func (s *search) quote(e *logs.Event) {
	match := Match{Entry: e.Entry, Text: e.Excerpt(maxMatchLines, MaxMatchWidth)}
	for i := max(s.since-s.page.Context, 0); i < s.since; i++ {
		match.Before = append(match.Before, s.recent[i%s.page.Context].line())
	}
	s.Matches = append(s.Matches, match)
	s.following = s.page.Context
}

// count orders by time where there are times, and else as read.
func (s *search) count(e *logs.Event) {
	precedes := func(other logs.Sighting) bool { return !e.Time.IsZero() && e.Time.Before(other.Time) }
	if s.Total == 0 || precedes(s.First) {
		s.First = e.Sighting()
	}
	if !precedes(s.Last) {
		s.Last = e.Sighting()
	}
	s.Total++
	s.Levels.Add(e.Level, 1)
}

// neighbour is an event that may be wanted as context.
type neighbour struct {
	number int
	logs.Kept
}

func (n *neighbour) keep(e *logs.Event) {
	n.number = e.Line
	e.Keep(&n.Kept)
}

func (n *neighbour) line() logs.Line {
	example := n.Example(logs.Sighting{})
	line := logs.Line{Number: n.number, Lines: example.Lines, Text: example.Text}
	if n.Continued {
		line.Text += " […]"
	}
	return line
}
