package logs

import "context"

const (
	maxMatchLines = 40  // quoted of one event
	maxMatchWidth = 600 // bytes quoted of one line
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
	Event
	Text          []Line
	Before, After []Line
}

// Found is the result of a search.
type Found struct {
	// Total counts the matches in the whole log, and Levels divides them.
	Total       int
	Levels      Levels
	First, Last Sighting
	Matches     []Match
}

// Search counts the events that f selects, and quotes a page of them.
func (l Log) Search(ctx context.Context, f Filter, page Page) (Found, error) {
	find, err := f.finder()
	if err != nil {
		return Found{}, err
	}
	var found Found
	var first, last mark
	quotes := quoter{mask: l.Options.Mask}
	recent := make([]neighbour, page.Context) // a ring of the events since the last match
	since, file, following := 0, 0, 0
	err = l.filtered(ctx, f, func(e *event, at Event, selected bool) {
		if e.file != file {
			since, file, following = 0, e.file, 0
		}
		quoting := found.Total >= page.Offset && len(found.Matches) < page.Limit
		switch {
		case selected:
			place, sighting := mark{nanos: e.nanos, order: found.Total}, Sighting{at.File, at.Line, at.Time}
			if found.Total == 0 || place.compare(first) < 0 {
				first, found.First = place, sighting
			}
			if found.Total == 0 || place.compare(last) > 0 {
				last, found.Last = place, sighting
			}
			if following = 0; quoting {
				match := Match{Event: at, Text: e.excerpt(maxMatchLines, maxMatchWidth, find, quotes.mask)}
				for i := max(since-page.Context, 0); i < since; i++ {
					match.Before = append(match.Before, recent[i%page.Context].line(&quotes))
				}
				found.Matches, following = append(found.Matches, match), page.Context
			}
			found.Total, since = found.Total+1, 0
			*found.Levels.at(at.Level)++
		case following > 0:
			recent[0].keep(&quotes, e)
			match := &found.Matches[len(found.Matches)-1]
			match.After, following = append(match.After, recent[0].line(&quotes)), following-1
		case quoting && page.Context > 0:
			recent[since%page.Context].keep(&quotes, e)
			since++
		}
	})
	return found, err
}

// neighbour is an event that may be wanted as context.
type neighbour struct {
	quote
	continued bool
}

func (n *neighbour) keep(quotes *quoter, e *event) {
	quotes.keep(&n.quote, e, mark{number: e.number})
	n.continued = len(e.more) > 0
}

func (n *neighbour) line(quotes *quoter) Line {
	line := Line{n.number, n.lines, quotes.example(n.quote, Sighting{}).Text}
	if n.continued {
		line.Text += " […]"
	}
	return line
}
