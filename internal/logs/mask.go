package logs

import (
	"bytes"
	"regexp"
)

// masker is Options.Mask. Log text leaves the engine only through it.
type masker func(line []byte) []byte

// placeholder finds what a masker writes, also as it is written in a regular expression.
var placeholder = regexp.MustCompile(`(?i)\[(secret|email|ip):|\b(secret|email|ip):[0-9a-f]{8}\b`)

// lines masks text a line at a time.
func (m masker) lines(text []byte) []byte {
	if m == nil {
		return text
	}
	lines := bytes.Split(text, []byte("\n"))
	for i, line := range lines {
		lines[i] = m(line)
	}
	return bytes.Join(lines, []byte("\n"))
}

// part masks a piece of whole, in which the key that marks it as a secret may stand before it.
func (m masker) part(part, whole []byte) []byte {
	at := bytes.Index(whole, part)
	if m == nil || at < 0 || len(part) == 0 {
		return m.lines(part)
	}
	masked := m.lines(whole)
	if bytes.Equal(masked, whole) { // Escapes may have hidden something from the mask.
		return m.lines(part)
	}
	for before := m.lines(whole[:at]); len(before) > 0 && len(masked) > 0 && before[0] == masked[0]; {
		before, masked = before[1:], masked[1:]
	}
	for after := m.lines(whole[at+len(part):]); len(after) > 0 && len(masked) > 0 && after[len(after)-1] == masked[len(masked)-1]; {
		after, masked = after[:len(after)-1], masked[:len(masked)-1]
	}
	return masked
}

// quote masks and cuts a line, or a record of several, which it puts on one.
func (m masker) quote(raw []byte) string {
	if raw = m.lines(raw); bytes.IndexByte(raw, '\n') >= 0 {
		raw = bytes.Join(bytes.Fields(raw), []byte(" "))
	}
	return Quote(raw, maxExample)
}

// maxHeld bounds the bytes of the lines that wait to be quoted.
const maxHeld = 4 << 20

// quoter puts off masking a line until it is sure to be shown: in a file that
// runs newest first, every line is for a moment the earliest of its pattern.
type quoter struct {
	mask masker
	held int
}

// quote is an event kept as an example.
type quote struct {
	mark
	lines int
	raw   []byte // until it is made into text
	text  string
}

// keep makes e the example in q.
func (k *quoter) keep(q *quote, e *event, at mark) {
	k.held -= cap(q.raw)
	q.mark, q.lines = at, bytes.Count(e.raw, []byte("\n"))+1
	if k.held+len(e.raw) > maxHeld {
		q.raw, q.text = nil, k.mask.quote(e.raw)
		return
	}
	q.raw, q.text = append(q.raw[:0], e.raw...), ""
	k.held += cap(q.raw)
}

func (k *quoter) example(q quote, at Sighting) Example {
	if q.raw != nil {
		q.text = k.mask.quote(q.raw)
	}
	return Example{Sighting: at, Lines: q.lines, Text: q.text}
}
