package logs

import (
	"bytes"
	"slices"
)

// These bound what waits for an interrupted event to go on.
const (
	maxInterruption = 20 // lines in a row
	maxAside        = 1000
	maxAsideLine    = 8 << 10
)

// route places l, unless another container or program wrote it in the middle of a failure.
// Then it waits until that event ends, so that a stack trace stays whole.
// An event spans the lines that interrupt it, as it does blank ones.
func (a *assembler) route(l *line, at Span) {
	e := &a.event
	foreign := l.stream != nil && e.stream != nil && a.open && e.mayGoOn() && !bytes.Equal(l.stream, e.stream)
	if !foreign && len(a.aside) == 0 {
		a.place(l, at)
		return
	}
	room := len(a.aside) < maxAside && len(l.raw) < maxAsideLine
	switch {
	case room && foreign && at.From < e.number+e.lines+maxInterruption:
		a.aside = append(a.aside, waiting{l.clone(), at})
		a.place(&line{raw: l.raw, role: blank}, at)
	case room && !foreign && (a.isBlank(l) || a.continues(l)):
		a.aside = append(a.aside, waiting{line{raw: bytes.Clone(l.raw), role: blank}, at})
		a.place(l, at)
	default:
		a.resume()
		a.route(l, at)
	}
}

// mayGoOn reports whether e is a trace, or a container's error that may announce one.
func (e *event) mayGoOn() bool {
	return e.trace.open || e.trace.language != "" || e.trace.last >= frame || e.level >= Error && e.wrapper != syslog
}

// waiting is a line that was set aside.
type waiting struct {
	line
	at Span
}

// resume ends the open event, and routes the lines that waited for it.
func (a *assembler) resume() {
	aside := a.aside
	a.aside = nil
	a.flush()
	for i := range aside {
		a.route(&aside[i].line, aside[i].at)
	}
}

// clone copies a line out of its chunk.
func (l line) clone() line {
	for _, text := range []*[]byte{&l.raw, &l.body, &l.message, &l.stream, &l.stack} {
		*text = slices.Clone(*text)
	}
	return l
}
