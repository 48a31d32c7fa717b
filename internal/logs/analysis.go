package logs

import (
	"fmt"
	"slices"
	"time"

	"nightjar/internal/logs/assemble"
	"nightjar/internal/logs/note"
	"nightjar/internal/logs/unpack"
)

// Analysis is all that was counted in a set of sources. It survives a round trip through JSON.
type Analysis struct {
	Lines  int    `json:"lines"`
	Events int    `json:"events"`
	Levels Levels `json:"levels"`
	// First and Last are zero if no event has a time.
	First time.Time `json:"first,omitzero"`
	Last  time.Time `json:"last,omitzero"`
	// Zone names the zone in which all times are given.
	Zone  string     `json:"zone"`
	Files []Coverage `json:"files"`
	// Patterns are in order of falling count. A pattern's ID is its place, from 1.
	Patterns []Pattern `json:"patterns"`
	// Overflow counts the events that came after the cap on patterns and fitted none.
	// They are gathered in one pattern a level.
	Overflow int      `json:"overflow"`
	Timeline Timeline `json:"timeline"`
	// Traces are grouped by root cause, in order of first sighting.
	Traces []Trace `json:"traces,omitempty"`
	// UngroupedTraces counts the traces whose root causes came after the cap on those.
	UngroupedTraces int `json:"ungrouped_traces,omitempty"`
	// Services are what wrote the events, in order of appearance.
	Services []Service `json:"services"`
	// Statuses counts events by HTTP status code. A request that two services log counts twice.
	Statuses map[int]int `json:"statuses,omitempty"`
	// Latency is in milliseconds. It is that of requests, if any states one.
	Latency *Percentiles `json:"latency_ms,omitempty"`
	// Grouping gives the pattern ID of each message shape, in order of appearance,
	// so that a later pass over the same sources names the same patterns.
	Grouping []int `json:"grouping"`
}

// Coverage says what was read of one file, what was not, and what was assumed.
type Coverage struct {
	unpack.Account
	assemble.Summary
	Levels Levels `json:"levels"`
	// Job says that it is the output of a build, a test run or a script, by a line that only those write.
	Job bool `json:"job,omitempty"`
	// Fields are those of a sample of its events, the commonest first.
	Fields []FieldKind `json:"fields,omitempty"`
}

// HasNote reports whether the file has such a note.
func (c Coverage) HasNote(code note.Code) bool {
	return slices.ContainsFunc(c.Notes, func(n note.Note) bool { return n.Code == code })
}

// Sighting is where and when an event was seen.
type Sighting struct {
	File string    `json:"file"`
	Line int       `json:"line"`
	Time time.Time `json:"time,omitzero"`
}

// Citation is that of its line.
func (s Sighting) Citation() string { return Span{s.File, s.Line, s.Line}.Citation() }

// Example is a quoted line. Text is printable, and visibly cut if it was long.
type Example struct {
	Sighting
	// Lines is 1 unless Text is a record that spans several.
	Lines int    `json:"lines"`
	Text  string `json:"text"`
	// Message is Text without its wrappers, its header and a record's other fields.
	Message string `json:"message"`
}

// Span is a range of lines, both ends included.
type Span struct {
	File     string
	From, To int
}

// Citation returns the form in which answers cite lines: [app.log:40], or [app.log:40-44].
func (s Span) Citation() string {
	if s.From == s.To {
		return fmt.Sprintf("[%s:%d]", s.File, s.From)
	}
	return fmt.Sprintf("[%s:%d-%d]", s.File, s.From, s.To)
}

// Span returns the lines that the example quotes.
func (e Example) Span() Span { return Span{e.File, e.Line, e.Line + e.Lines - 1} }

// Pattern is a group of events of one level that differ only in their values.
type Pattern struct {
	ID int `json:"id"`
	// Template is the message with <*> in place of each value.
	Template string    `json:"template"`
	Count    int       `json:"count"`
	Level    Level     `json:"level"`
	First    Sighting  `json:"first"`
	Last     Sighting  `json:"last"`
	Examples []Example `json:"examples"`
	// Source is the service that wrote it, unless several did.
	Source string `json:"source,omitempty"`
	// Millis is the sum of the durations that its events state.
	Millis float64 `json:"total_ms,omitempty"`
	// Preceding counts the events that were read before its first.
	Preceding int `json:"preceding"`
	// Buckets has a count for each bucket of the timeline.
	Buckets []int `json:"buckets,omitempty"`
	// Rare patterns have a handful of events in a log of many.
	Rare bool `json:"rare,omitempty"`
	// Late patterns begin so far into the log that chance does not explain it.
	Late bool `json:"late,omitempty"`
}

// Message returns that of the pattern's first event.
func (p *Pattern) Message() string { return p.Examples[0].Message }

// Timeline counts the events of all files in equal steps of time.
type Timeline struct {
	Seconds int64    `json:"bucket_seconds"`
	Buckets []Bucket `json:"buckets"`
	// Outside counts the events whose stray times would have flattened the timeline.
	Outside int `json:"outside,omitempty"`
}

// Step is the width of a bucket.
func (t Timeline) Step() time.Duration { return time.Duration(t.Seconds) * time.Second }

// Bucket is one step of a timeline.
type Bucket struct {
	Start  time.Time `json:"start"`
	Levels Levels    `json:"levels"`
	// First and Last are the times of its events, if it has any.
	First time.Time `json:"first,omitzero"`
	Last  time.Time `json:"last,omitzero"`
}

// Trace is a group of stack traces with one root cause.
type Trace struct {
	// Language is java, python, go, node or dotnet.
	Language string `json:"language"`
	// Cause is the deepest error of the first trace, and CauseLine is its line.
	Cause     string `json:"cause"`
	CauseLine int    `json:"cause_line"`
	// Frame is where that error was raised, and FrameLine is its line.
	Frame     string   `json:"frame,omitempty"`
	FrameLine int      `json:"frame_line,omitempty"`
	Count     int      `json:"count"`
	Pattern   int      `json:"pattern"`
	First     Sighting `json:"first"`
	// Lines is how many lines the first trace spans, and Text quotes them.
	Lines int    `json:"lines"`
	Text  string `json:"text"`
}

// Pattern returns the pattern with the given ID, which must be one of a's.
func (a *Analysis) Pattern(id int) *Pattern { return &a.Patterns[id-1] }

// IsLog reports whether any file is a log. It is false for prose, code and pictures.
func (a *Analysis) IsLog() bool { return a.anyFile(func(f Coverage) bool { return f.Log || f.Job }) }

// IsText reports whether any file could be read as text.
func (a *Analysis) IsText() bool {
	return a.anyFile(func(f Coverage) bool { return f.Lines > 0 || f.State == unpack.Empty })
}

// HasLevels reports whether any event states a level.
func (a *Analysis) HasLevels() bool { return a.Levels.Unknown < a.Events }

// Complete reports whether every file was read to its end.
func (a *Analysis) Complete() bool {
	return !a.anyFile(func(f Coverage) bool {
		_, found := f.Gap()
		return found
	})
}

// HasNote reports whether any file has such a note.
func (a *Analysis) HasNote(code note.Code) bool {
	return a.anyFile(func(f Coverage) bool { return f.HasNote(code) })
}

func (a *Analysis) anyFile(is func(Coverage) bool) bool { return slices.ContainsFunc(a.Files, is) }
