// Package query answers questions about a log from its events: search, count and compare.
package query

import (
	"context"
	"math"
	"slices"

	"nightjar/internal/logs"
)

const (
	maxMatchLines = 40 // quoted of one event
	// MaxMatchWidth is about how many bytes are quoted of one line.
	MaxMatchWidth = 600
)

// Page says which of the matches to quote. Those of one file are in its order, and those of
// several in order of time, with any that have none last.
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
	s := search{page: page, recent: make([]neighbour, page.Context), order: order{byTime: len(log.Analysis.Files) > 1}}
	var err error
	if s.start, err = s.order.nth(ctx, log, f, page.Offset); err != nil {
		return Found{}, err
	}
	f.Others = page.Context > 0
	for e, err := range log.Events(ctx, f) {
		if err != nil {
			return Found{}, err
		}
		s.add(e)
	}
	return s.Found, nil
}

type order struct{ byTime bool }

func (o order) of(e *logs.Event, read int) logs.Place {
	switch {
	case !o.byTime:
		return logs.Place{Read: read}
	case e.Time.IsZero():
		return logs.Place{Nanos: math.MaxInt64, Read: read}
	}
	return logs.Place{Nanos: e.Time.UnixNano(), Read: read}
}

// nth returns the place of the match after n others. In order of time that takes a pass of its own.
func (o order) nth(ctx context.Context, log logs.Log, f logs.Filter, n int) (logs.Place, error) {
	if !o.byTime {
		return logs.Place{Read: n}, nil
	} else if n == 0 {
		return logs.Place{Nanos: math.MinInt64}, nil
	}
	var earliest []logs.Place
	read := 0
	for e, err := range log.Events(ctx, f) {
		if err != nil {
			return logs.Place{}, err
		}
		earliest = append(earliest, o.of(e, read))
		if read++; len(earliest)/2 > n {
			slices.SortFunc(earliest, logs.Place.Compare)
			earliest = earliest[:n+1]
		}
	}
	if len(earliest) <= n {
		return logs.Place{Nanos: math.MaxInt64, Read: read}, nil
	}
	slices.SortFunc(earliest, logs.Place.Compare)
	return earliest[n], nil
}

type search struct {
	Found
	page      Page
	order     order
	start     logs.Place   // of the page
	places    []logs.Place // of Matches
	file      string
	recent    []neighbour // a ring of the events since the last match
	since     int         // how many those are
	quoted    int         // which of Matches the last match is
	following int         // how many more events it takes as context
}

func (s *search) add(e *logs.Event) {
	if e.File != s.file {
		s.file, s.since, s.following = e.File, 0, 0
	}
	switch {
	case e.Selected:
		s.following = 0
		s.offer(e, s.order.of(e, s.Total))
		s.count(e)
		s.since = 0
	case s.following > 0:
		s.recent[0].keep(e)
		match := &s.Matches[s.quoted]
		match.After = append(match.After, s.recent[0].line())
		s.following--
	case s.order.byTime || len(s.Matches) < s.page.Limit:
		s.recent[s.since%s.page.Context].keep(e)
		s.since++
	}
}

// offer quotes a match if it is on the page, as far as is known yet.
func (s *search) offer(e *logs.Event, at logs.Place) {
	i, _ := slices.BinarySearchFunc(s.places, at, logs.Place.Compare)
	if at.Compare(s.start) < 0 || i >= s.page.Limit {
		return
	}
	match := Match{Entry: e.Entry, Text: e.Excerpt(maxMatchLines, MaxMatchWidth)}
	for n := max(s.since-s.page.Context, 0); n < s.since; n++ {
		match.Before = append(match.Before, s.recent[n%s.page.Context].line())
	}
	kept := min(len(s.Matches), s.page.Limit-1)
	s.Matches, s.places = slices.Insert(s.Matches[:kept], i, match), slices.Insert(s.places[:kept], i, at)
	s.quoted, s.following = i, s.page.Context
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
