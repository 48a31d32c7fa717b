package logs

import (
	"bytes"
	"fmt"
)

// Line is a quoted line of a file. With Number 0, it stands for lines left out.
type Line struct {
	Number int
	// Lines is 1 unless Text is a record that spans several.
	Lines int
	Text  string
}

// excerpt quotes about limit lines of an event. From a longer one it keeps the
// start, the root cause, the line that matched and the end. Find, if not nil,
// says which part of a long line to keep.
func (e *event) excerpt(limit, width int, find finder, mask masker) []Line {
	lines := bytes.Split(e.raw, []byte("\n"))
	if len(e.more) > 0 {
		lines = append(lines, bytes.Split(e.more[1:], []byte("\n"))...)
	}
	cause, hit := e.trace.causeLine-e.number, e.hitNumber-e.number
	var out []Line
	shown := 0
	leaveOut := func(until int) {
		if until > shown {
			out = append(out, Line{Text: fmt.Sprintf("… %s left out", plural(until-shown, "line"))})
		}
	}
	for i := range e.lines {
		var text []byte
		switch kept := i < len(lines); {
		case kept && (e.lines <= limit || i < limit/2 || i == hit || cause >= 0 && i >= cause && i < cause+limit/3 || i >= e.lines-2):
			text = lines[i]
		case i == hit:
			text = e.hit
		case i == cause:
			text = e.trace.cause
		default:
			continue
		}
		leaveOut(i)
		out, shown = append(out, Line{e.number + i, 1, quoteAround(mask.lines(text), width, find)}), i+1
	}
	leaveOut(e.lines)
	return out
}

func quoteAround(text []byte, width int, find finder) string {
	if len(text) > width && find != nil {
		if at := find(text); at > width*2/3 {
			start := boundary(text, at-width/6)
			return Quote(text[:start], width/3) + " …" + Quote(text[start:], width*2/3)
		}
	}
	return Quote(text, width)
}
