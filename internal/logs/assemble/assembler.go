package assemble

import (
	"bytes"

	"nightjar/internal/logs/export"
	"nightjar/internal/logs/format"
	"nightjar/internal/logs/stamp"
	"nightjar/internal/logs/unpack"
)

// These bound what waits for an interrupted event to go on.
const (
	maxInterruption = 20 // lines in a row
	maxAside        = 1000
	maxAsideLine    = 8 << 10
)

// minUndated is how many events without a time show that times do not head each event.
const minUndated = 4

// assembler joins the parsed lines of one file into events, in order.
type assembler struct {
	file   *unpack.File
	parser format.Parser
	export *export.Export
	clock  clock
	census census
	rails  format.RailsRequests
	match  func([]byte) bool
	emit   func(*Event) bool
	enough bool // emit wants no more
	fenced bool // the file opens with one of Markdown's fences

	event      Event
	open       bool   // event may yet be continued
	passedOver []byte // the lines since the event's last, which count only if it goes on
	detached   int    // the line of the last event copied out of its chunk
	undated    int    // how far recent events without a time of their own outnumber those with one
	aside      []waiting
	pieces     pieces
}

// waiting is a line that was set aside.
type waiting struct {
	line format.Line
	at   span
}

func (a *assembler) add(l *format.Line) {
	if a.pieces.isBrokenOffBy(l) {
		a.joinPieces()
	}
	a.file.Lines++
	switch {
	case a.fenced && export.IsFence(l.Raw):
		a.passOver(l)
	case l.Partial || a.pieces.lines > 0:
		a.pieces.add(l, l.Body)
		if !l.Partial || len(a.pieces.body) > unpack.MaxLine {
			a.joinPieces()
		}
	default:
		a.route(l, span{a.file.Lines, a.file.Lines})
	}
}

// joinPieces parses the record that the last lines held together.
func (a *assembler) joinPieces() {
	p := a.pieces
	if p.lines == 0 {
		return
	}
	a.pieces = pieces{}
	a.parser.Release()
	a.parser.ParseBody(unpack.Clean(p.body), &p.line)
	p.line.Matched = p.line.Matched || a.match != nil && a.match(p.line.Body)
	a.route(&p.line, span{a.file.Lines - p.lines + 1, a.file.Lines})
}

// route places l, unless another container or program wrote it in the middle of a failure.
// Then it waits until that event ends, so that a stack trace stays whole.
// An event spans the lines that interrupt it, as it does blank ones.
func (a *assembler) route(l *format.Line, at span) {
	e := &a.event
	if a.open && e.Format.Continues != nil && l.Role != format.Blank && bytes.Equal(l.Stream, e.Stream) {
		l.Joins = l.Joins || e.Format.Continues(e.text(), l)
	}
	interrupts := l.Stream != nil && a.open && e.Stream != nil && e.mayGoOn() && !bytes.Equal(l.Stream, e.Stream)
	if !interrupts && len(a.aside) == 0 {
		a.place(l, at)
		return
	}
	hasRoom := len(a.aside) < maxAside && len(l.Raw) < maxAsideLine
	switch {
	case hasRoom && interrupts && at.from < e.Number+e.Lines+maxInterruption:
		a.aside = append(a.aside, waiting{l.Clone(), at})
		a.passOver(l)
	case hasRoom && !interrupts && (a.isBlank(l) || e.continuedBy(l)):
		// To the events that wait, it is a line to pass over.
		a.aside = append(a.aside, waiting{format.Line{Raw: bytes.Clone(l.Raw), Role: format.Blank}, at})
		a.place(l, at)
	default:
		a.resume()
		a.route(l, at)
	}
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

// isBlank reports whether l is no event, nor the end of one. An empty record is
// an event, and so is an empty message to syslog outside a trace.
func (a *assembler) isBlank(l *format.Line) bool {
	if l.Role != format.Blank || l.Format == format.JSON {
		return false
	}
	return l.Wrapper != format.Syslog || a.open && a.event.Trace.last != format.Ordinary
}

// place makes l part of the open event or the start of the next.
func (a *assembler) place(l *format.Line, at span) {
	switch {
	case a.isBlank(l):
		a.passOver(l)
		return
	case a.open && a.event.continuedBy(l):
		a.event.extend(l, at, a.passedOver)
	default:
		a.event.Overtaken = a.open && a.event.isOvertakenBy(l)
		a.flush()
		a.event.begin(l, at)
		a.event.isLoneDate = l.Dated && a.undated >= minUndated
		a.countUndated(l)
		a.open = true
	}
	a.passedOver = a.passedOver[:0]
}

// countUndated lets each dated event make up for two that are not, so that
// the count is soon small again after a banner.
func (a *assembler) countUndated(l *format.Line) {
	if l.Dated {
		a.undated = max(a.undated-2, 0)
	} else {
		a.undated = min(a.undated+1, 2*minUndated)
	}
}

func (a *assembler) passOver(l *format.Line) {
	if len(a.passedOver) < MaxText {
		a.passedOver = append(a.passedOver, '\n')
		a.passedOver = append(a.passedOver, l.Raw...)
	}
}

// detach copies the open event out of the chunk that holds its first line.
func (a *assembler) detach() {
	if e := &a.event; a.open && e.Number > a.detached {
		a.detached = e.Number
		e.Line = new(e.Clone())
	}
}

// flush completes the open event and hands it on.
func (a *assembler) flush() {
	if !a.open {
		return
	}
	a.open = false
	e := &a.event
	if len(e.bodies) > 0 && e.Format.Complete != nil {
		a.parser.Release()
		e.Format.Complete(&a.parser, e.bodies, e.Line)
	}
	if e.Format == format.Ruby {
		a.rails.Follow(e.Line)
	}
	e.complete()
	if e.Signature == 0 {
		a.parser.Sign(e.Line)
	}
	e.Nanos = NoTime
	if e.Time.Kind != stamp.None {
		e.Nanos = a.clock.resolve(e.Time)
	}
	a.census.count(e)
	a.enough = a.enough || !a.emit(e)
}

// finish hands on all that is left at the end of the file.
func (a *assembler) finish() {
	a.joinPieces()
	for a.open {
		a.resume()
	}
}

// pieces gathers a record that spans several lines.
type pieces struct {
	line  format.Line // has the wrapper of the first, and the raw text of all
	lines int
	body  []byte
}

func (p *pieces) add(l *format.Line, body []byte) {
	if p.lines == 0 {
		p.line = format.Line{Raw: bytes.Clone(l.Raw), Stream: bytes.Clone(l.Stream), Time: l.Time, Wrapper: l.Wrapper, Stderr: l.Stderr}
	} else if len(p.line.Raw) < MaxText {
		p.line.Raw = append(p.line.Raw, '\n')
		p.line.Raw = append(p.line.Raw, l.Raw...)
	}
	p.lines++
	p.line.Matched = p.line.Matched || l.Matched
	p.body = append(p.body, body...)
}

// isBrokenOffBy reports whether l shows that the rest of the record never came.
func (p *pieces) isBrokenOffBy(l *format.Line) bool {
	return p.lines > 0 && (l.Wrapper != p.line.Wrapper || l.Stderr != p.line.Stderr)
}
