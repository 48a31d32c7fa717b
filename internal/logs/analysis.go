package logs

import (
	"slices"
	"time"

	"nightjar/internal/logs/stamp"
)

// Analysis is everything found in a set of sources. It survives a round trip through JSON.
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
	// Onset is the start of the most frequent failure, if anything fails repeatedly.
	Onset    *Onset    `json:"onset,omitempty"`
	Bursts   []Burst   `json:"bursts,omitempty"`
	Silences []Silence `json:"silences,omitempty"`
	// Traces are grouped by root cause, in order of first sighting.
	Traces []Trace `json:"traces,omitempty"`
	// UngroupedTraces counts the traces whose root causes came after the cap on those.
	UngroupedTraces int `json:"ungrouped_traces,omitempty"`
	// Statuses counts events by HTTP status code.
	Statuses map[int]int `json:"statuses,omitempty"`
	// Latency is in milliseconds.
	Latency *Percentiles `json:"latency_ms,omitempty"`
	// Grouping gives the pattern ID of each message shape, in order of appearance,
	// so that a later pass over the same sources names the same patterns.
	Grouping []int `json:"grouping"`
}

// State says how much of a file was read.
type State string

// The states of a file. Only Damaged and Skipped leave something unread.
const (
	Read    State = "read"
	Empty   State = "empty"
	Damaged State = "damaged" // read as far as the damage
	Skipped State = "skipped" // not text, or packed in a way that cannot be opened
)

// Coverage says what was read of one file, what was not, and what was assumed.
type Coverage struct {
	// Name is the source's name, followed by "/" and the path for a member of an archive.
	Name   string `json:"name"`
	State  State  `json:"state"`
	Format string `json:"format,omitempty"`
	// Log is false for text that has too few times, levels or traces to be a log.
	Log    bool      `json:"log"`
	Lines  int       `json:"lines"`
	Events int       `json:"events"`
	Levels Levels    `json:"levels"`
	First  time.Time `json:"first,omitzero"`
	Last   time.Time `json:"last,omitzero"`
	// Start is the date assumed for the first time that lacks a year or a date.
	Start time.Time `json:"assumed_start,omitzero"`
	// DateOrder is 1 if all-digit dates proved to start with the day, and 2 if with the month.
	DateOrder stamp.Order `json:"date_order,omitempty"`
	Notes     []string    `json:"notes,omitempty"`
}

// Sighting is where and when an event was seen.
type Sighting struct {
	File string    `json:"file"`
	Line int       `json:"line"`
	Time time.Time `json:"time,omitzero"`
}

// Example is a quoted line. Text is printable, and visibly cut if it was long.
type Example struct {
	Sighting
	// Lines is 1 unless Text is a record that spans several.
	Lines int    `json:"lines"`
	Text  string `json:"text"`
}

// Span is a range of lines, both ends included.
type Span struct {
	File     string
	From, To int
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
	// Buckets has a count for each bucket of the timeline.
	Buckets []int `json:"buckets,omitempty"`
	// Rare patterns have a handful of events in a log of many.
	Rare bool `json:"rare,omitempty"`
	// Late patterns begin so far into the log that chance does not explain it.
	Late bool `json:"late,omitempty"`
}

// Timeline counts the events of all files in equal steps of time.
type Timeline struct {
	Seconds int64    `json:"bucket_seconds"`
	Buckets []Bucket `json:"buckets"`
	// Outside counts the events whose stray times would have flattened the timeline.
	Outside int `json:"outside,omitempty"`
}

// Bucket is one step of a timeline.
type Bucket struct {
	Start  time.Time `json:"start"`
	Levels Levels    `json:"levels"`
}

// Onset is the first sighting of a pattern, with what led up to it.
type Onset struct {
	Pattern int `json:"pattern"`
	// Before lists the patterns that first appeared just before it, earliest first.
	Before []int `json:"before,omitempty"`
}

// Burst is a stretch with far more events than usual.
type Burst struct {
	// Of is "errors" (with fatal), "warnings" or "events".
	Of    string    `json:"of"`
	Start time.Time `json:"start"`
	End   time.Time `json:"end"`
	Count int       `json:"count"`
	// Usual is the count expected in a stretch of this length.
	Usual int `json:"usual"`
	// Patterns lists the largest contributors, largest first.
	Patterns []int `json:"patterns"`
	// Before lists the patterns that first appeared just before it, earliest first.
	Before []int `json:"before,omitempty"`
}

// Silence is an unusually long gap between two events.
type Silence struct {
	Start time.Time `json:"start"`
	End   time.Time `json:"end"`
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

// Percentiles are within 1% of the true values. Count and Max are exact.
type Percentiles struct {
	Count int     `json:"count"`
	P50   float64 `json:"p50"`
	P90   float64 `json:"p90"`
	P95   float64 `json:"p95"`
	P99   float64 `json:"p99"`
	Max   float64 `json:"max"`
}

// Pattern returns the pattern with the given ID, which must be one of a's.
func (a *Analysis) Pattern(id int) *Pattern { return &a.Patterns[id-1] }

// IsLog reports whether any file is a log. It is false for prose, code and pictures.
func (a *Analysis) IsLog() bool { return a.anyFile(func(f Coverage) bool { return f.Log }) }

// IsText reports whether any file could be read as text.
func (a *Analysis) IsText() bool {
	return a.anyFile(func(f Coverage) bool { return f.Lines > 0 || f.State == Empty })
}

// Complete reports whether every file was read to its end.
func (a *Analysis) Complete() bool { return !a.anyFile(Coverage.unread) }

// Gap says why the rest, or all, of the file was not read. It is empty if all was.
func (c Coverage) Gap() string {
	if !c.unread() {
		return ""
	}
	return c.Notes[len(c.Notes)-1]
}

func (c Coverage) unread() bool { return c.State == Damaged || c.State == Skipped }

func (a *Analysis) anyFile(is func(Coverage) bool) bool { return slices.ContainsFunc(a.Files, is) }
