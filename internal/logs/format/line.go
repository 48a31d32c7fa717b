package format

import (
	"slices"

	"nightjar/internal/logs/pattern"
	"nightjar/internal/logs/stamp"
)

// Line is what can be told of one line without its neighbours.
type Line struct {
	Raw     []byte // as the file has it, once cleaned
	Body    []byte // Raw without its wrappers
	Message []byte // Body without its header
	Stream  []byte // the container or program that a wrapper names
	Service []byte // the service that a field names
	Stack   []byte // a trace held in a field
	Format  *Format
	columns *columns // if its format has them
	pattern.Measures
	// Signature is shared by messages that differ only in their values. Zero means not yet known.
	Signature uint64
	Time      stamp.Stamp
	Level     Level
	Wrapper   Wrapper
	Role      Role
	Query     pattern.Dialect // set if the message is SQL
	Joins     bool            // its format says that it continues the event before it
	Dated     bool            // the body has a time of its own
	Sealed    bool            // it is a record of its own, and continues only a trace
	Partial   bool            // the next line holds more of the body
	Stderr    bool            // CRI splits the records of each channel apart
	Unscaled  bool            // its level is a number, on a scale that is not known
	Matched   bool            // a search wants it
}

// Clone copies a line out of its chunk.
func (l Line) Clone() Line {
	for _, text := range []*[]byte{&l.Raw, &l.Body, &l.Message, &l.Stream, &l.Service, &l.Stack} {
		*text = slices.Clone(*text)
	}
	return l
}

// setTime keeps the more complete of a wrapper's time and its body's.
func (l *Line) setTime(t stamp.Stamp) {
	losesZone := l.Time.Zoned && !t.Zoned
	if t.Kind > l.Time.Kind || t.Kind == l.Time.Kind && !losesZone {
		l.Time = t
	}
}

// setOwnTime is setTime for a time in the body.
func (l *Line) setOwnTime(t stamp.Stamp) {
	l.setTime(t)
	l.Dated = true
}

// setHeader records what followed a header. An Unknown level leaves that of a wrapper.
func (l *Line) setHeader(level Level, message []byte) {
	l.Message, l.Role = message, Ordinary
	if level != Unknown {
		l.Level = level
	}
}

// setQuery makes a line's message a query. No number in that is a status or a duration.
func (p *Parser) setQuery(d pattern.Dialect, query []byte, l *Line) {
	start := len(p.arena)
	p.arena = d.AppendOneLine(p.arena, query)
	l.Message, l.Query, l.Status = p.arena[start:], d, 0
	l.Signature = d.Signature(l.Message)
}

// supplementsIf is the answer of a Continues whose lines play no part in a trace.
func (l *Line) supplementsIf(continues bool) bool {
	if continues {
		l.Role = Supplement
	}
	return continues
}
