package agent

import "strings"

// Seen is what one tool call read of the session's files. Answers are checked against it.
type Seen struct {
	// Lines are those whose text the result holds. They count once a request has carried them.
	Lines []Span `json:"lines,omitempty"`
	// FirstRow, if set, says that the result lists the Lines one a row, from this
	// row on. Without it, a result that has to be cut shows none of them.
	FirstRow int `json:"first_row,omitempty"`
	// Files are those that the call set out to read whole, as logs.
	Files []Reading `json:"files,omitempty"`
}

// Empty reports whether the call read nothing.
func (s Seen) Empty() bool { return len(s.Lines)+len(s.Files) == 0 }

// within returns what is left to see in the start of a result.
func (s Seen) within(start string) Seen {
	listed := s.Lines
	s.Lines = nil
	if s.FirstRow == 0 {
		return s
	}
	wholeRows := strings.Count(start, "\n") - (s.FirstRow - 1)
	for _, span := range listed {
		if wholeRows <= 0 {
			break
		}
		span.To = min(span.To, span.From+wholeRows-1)
		s.Lines = append(s.Lines, span)
		wholeRows -= span.To - span.From + 1
	}
	return s
}

// cut returns the result with the model's view shortened to limit bytes, and a note after them.
func (r ToolResult) cut(limit int, note string) ToolResult {
	start := Clip(r.Model, limit)
	r.Model, r.Seen = start+note, r.Seen.within(start)
	return r
}

// shown returns the lines in the results that the model has not replied to yet, or nil.
func (r Request) shown() *Seen {
	var lines []Span
	for _, step := range r.Steps {
		if step.Reply != nil {
			lines = nil
		} else if step.Result != nil {
			lines = append(lines, step.Result.Seen.Lines...)
		}
	}
	if lines == nil {
		return nil
	}
	return &Seen{Lines: lines}
}

// Seen returns what the step adds to its session's: the files that a tool read, or the lines that the model was sent.
func (s Step) Seen() Seen {
	switch {
	case s.Shown != nil:
		return *s.Shown
	case s.Result != nil:
		return Seen{Files: s.Result.Seen.Files}
	}
	return Seen{}
}

// Span is a range of lines, both ends included. File is a file's name, followed
// by "/" and a path for a member of an archive.
type Span struct {
	File string `json:"file"`
	From int    `json:"from"`
	To   int    `json:"to"`
}

// Reading says how far one file was read. File is as in a Span.
type Reading struct {
	File  string `json:"file"`
	Lines int    `json:"lines"`
	// Gap says why the rest, or all, of the file was not read.
	Gap string `json:"gap,omitempty"`
	// Obstacle is Gap as a code, if it has one.
	Obstacle Obstacle `json:"obstacle,omitzero"`
	// Garbled counts the lines that were read, but were not in the encoding that they were read in.
	Garbled int `json:"garbled,omitempty"`
}

// Obstacle is what ended the reading of a file. Its Code says which other fields are set.
type Obstacle struct {
	Code   string `json:"code"`
	Count  int64  `json:"count,omitempty"`
	Detail string `json:"detail,omitempty"`
}

// Extent is how much was read of the logs that an answer speaks for.
type Extent struct {
	Files int `json:"files"`
	Lines int `json:"lines"`
	// Total is how many lines they have, or zero if that is not known.
	Total int `json:"total,omitempty"`
}

// Shortfall is a file that an answer speaks for, and that was not read whole.
type Shortfall struct {
	Kind ShortfallKind `json:"kind"`
	Reading
	// Total is how many lines the file has, or zero if that is not known.
	Total int   `json:"total,omitempty"`
	Pull  *Pull `json:"pull,omitempty"`
}

// ShortfallKind says why a file was not read whole.
type ShortfallKind string

// The kinds of shortfall.
const (
	// ShortfallExpired is past its retention.
	ShortfallExpired ShortfallKind = "expired"
	// ShortfallBlocked has a Gap, which came after its Lines.
	ShortfallBlocked ShortfallKind = "blocked"
	// ShortfallSkipped could be read, but the model asked for only its Lines.
	ShortfallSkipped ShortfallKind = "skipped"
	// ShortfallGarbled was read, but has Garbled lines.
	ShortfallGarbled ShortfallKind = "garbled"
	// ShortfallPulled came from a Pull that has gaps.
	ShortfallPulled ShortfallKind = "pulled"
)

// Excerpt is the text behind a citation, a string a line.
type Excerpt struct {
	Span
	Lines []string `json:"lines"`
}
