package markup

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"
)

// What one message may hold.
const (
	maxLength   = 4096 // UTF-16 units
	maxEntities = 100
	// maxTagBytes keeps links under Telegram's 9,500 bytes, and a part of nothing but &amp; under its 32,768.
	maxTagBytes = 8000
)

// entity formats text[start:end]. Entities nest properly and are ordered by start, the outer first.
type entity struct {
	start, end       int
	opening, closing string
}

func (e entity) isBlock() bool { return strings.HasPrefix(e.opening, "<pre>") }

// split cuts text into parts. An entity that spans a cut is closed there and reopened.
func split(text string, entities []entity) (parts []Part) {
	var current []entity // those that have begun; entities holds the rest
	for from := 0; from < len(text); {
		current = slices.DeleteFunc(current, func(e entity) bool { return e.end <= from })
		limit := reach(text, from, current, entities)
		to := from + cut(text[from:], limit-from)
		for len(entities) > 0 && entities[0].start < to {
			current, entities = append(current, entities[0]), entities[1:]
		}
		// Blank lines around a part go, but the indentation of its first line stays.
		body := strings.TrimRightFunc(text[from:to], unicode.IsSpace)
		blank := len(body) - len(strings.TrimLeftFunc(body, unicode.IsSpace))
		if start, end := from+strings.LastIndexByte(body[:blank], '\n')+1, from+len(body); start < end {
			parts = append(parts, Part{HTML: render(text, start, end, current), Plain: text[start:end]})
		}
		from = to
	}
	return parts
}

// reach returns how far a part that begins at from may go. It stops before a code block
// that would be cut here but is whole in the next part.
func reach(text string, from int, open, coming []entity) int {
	limit := from + fit(text[from:])
	tagBytes := 0
	for _, e := range open {
		tagBytes += len(e.opening)
	}
	for i, e := range coming {
		if e.start >= limit {
			break
		}
		tagBytes += len(e.opening)
		full := len(open)+i == maxEntities || tagBytes > maxTagBytes
		if full || e.end > limit && e.isBlock() && e.start+fit(text[e.start:]) >= e.end {
			return e.start
		}
	}
	return limit
}

// fit returns how many bytes of s fit in a message.
func fit(s string) int {
	length := 0
	for i, r := range s {
		if length += utf16.RuneLen(r); length > maxLength {
			return i
		}
	}
	return len(s)
}

// cut returns where to end a part of s that may take limit bytes: after a paragraph, a line,
// a sentence or a word. Only a line too long for any part is cut to fill this one.
func cut(s string, limit int) int {
	if limit == len(s) {
		return limit
	}
	if s[limit] == '\n' {
		limit++ // costs nothing, as a part's last line break is dropped
	}
	if at := strings.LastIndex(s[:limit], "\n\n"); at > limit/2 {
		return at + 2
	}
	if line := strings.LastIndexByte(s[:limit], '\n') + 1; line > 0 {
		rest := s[line:]
		if n := fit(rest); line > limit/2 || n == len(rest) || strings.Contains(rest[:n+1], "\n") {
			return line
		}
	}
	for _, pause := range []string{". ", "。", " "} {
		if at := strings.LastIndex(s[:limit], pause); at > limit/2 {
			return at + len(pause)
		}
	}
	return limit
}

var escaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

// render writes text[from:to] as HTML.
func render(text string, from, to int, entities []entity) string {
	var out strings.Builder
	var open []entity
	writeTo := func(at int) {
		out.WriteString(escaper.Replace(text[from:at]))
		from = at
	}
	advance := func(at int) {
		for len(open) > 0 && min(open[len(open)-1].end, to) <= at {
			last := open[len(open)-1]
			writeTo(min(last.end, to))
			out.WriteString(last.closing)
			open = open[:len(open)-1]
		}
		writeTo(at)
	}
	for _, e := range entities {
		if e.end > from && e.start < to {
			advance(max(e.start, from))
			out.WriteString(e.opening)
			open = append(open, e)
		}
	}
	advance(to)
	return out.String()
}
