package logs

import (
	"bytes"

	"nightjar/internal/logs/assemble"
	"nightjar/internal/logs/match"
	"nightjar/internal/logs/quote"
)

// Line is a quoted line of a file. With Number 0, it stands for lines left out.
type Line struct {
	Number int
	// Lines is 1 unless Text is a record that spans several.
	Lines int
	Text  string
}

// Excerpt quotes about limit lines of the event, and width bytes of each. From a longer
// one it keeps the start, the root cause, the end and what the filter's text matched.
func (e *Event) Excerpt(limit, width int) []Line {
	return excerpt(e.raw, limit, func(text []byte) string {
		return quoteAround(quote.Masked(e.stream.keeper.mask, text), width, e.stream.find)
	})
}

func excerpt(e *assemble.Event, limit int, show func([]byte) string) []Line {
	held := bytes.Split(e.Raw, []byte("\n"))
	if len(e.More) > 0 {
		held = append(held, bytes.Split(e.More[1:], []byte("\n"))...)
	}
	cause, hit := e.Trace.CauseLine-e.Number, e.HitNumber-e.Number
	var out []Line
	next := 0
	leaveOut := func(until int) {
		if until > next {
			out = append(out, Line{Text: quote.LeftOut(until - next)})
		}
	}
	for i := range e.Lines {
		atEitherEnd := i < limit/2 || i >= e.Lines-2
		atCause := cause >= 0 && i >= cause && i < cause+limit/3
		var text []byte
		switch wanted := e.Lines <= limit || atEitherEnd || atCause || i == hit; {
		case wanted && i < len(held):
			text = held[i]
		case i == hit:
			text = e.Hit
		case i == cause:
			text = e.Trace.Cause
		default:
			continue
		}
		leaveOut(i)
		out = append(out, Line{e.Number + i, 1, show(text)})
		next = i + 1
	}
	leaveOut(e.Lines)
	return out
}

// quoteAround keeps the start of a long line, and the part where find, if not nil, finds something.
// If it finds nothing, the line's message is kept.
func quoteAround(text []byte, width int, find *match.Expression) string {
	at := -1
	if len(text) > width && find != nil {
		at = find.Index(text)
	}
	switch {
	case at < 0:
		return Gist(text, width)
	case at <= width*2/3:
		return quote.Cut(text, width)
	}
	start := quote.RuneStart(text, at-width/6)
	return quote.Cut(text[:start], width/3) + " …" + quote.Cut(text[start:], width*2/3)
}
