package agent

// Seen is what one tool call read of the session's files. Answers are checked against it.
type Seen struct {
	// Lines are those whose text the model was shown.
	Lines []Span `json:"lines,omitempty"`
	// Files are those that the call set out to read whole, as logs.
	Files []Reading `json:"files,omitempty"`
}

// Empty reports whether the call read nothing.
func (s Seen) Empty() bool { return len(s.Lines)+len(s.Files) == 0 }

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
}

// Excerpt is the text behind a citation, a string a line.
type Excerpt struct {
	Span
	Lines []string `json:"lines"`
}
