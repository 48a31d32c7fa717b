package format

import (
	"bytes"
	"regexp"

	"nightjar/internal/logs/ascii"
	"nightjar/internal/logs/note"
	"nightjar/internal/logs/stamp"
	"nightjar/internal/logs/unpack"
)

// jsonExport frames records in an array, or spread over lines.
type jsonExport struct {
	depth   int // the brackets that are open around a record
	nesting nesting
	pending []byte
}

func (*jsonExport) Name() string { return "JSON export" }

var (
	// banner is a few lines of text above an array.
	banner = regexp.MustCompile(`^([^\[{\d\n][^\n]*\n+){0,3}`)
	// opening starts an array of objects, or an object.
	opening = regexp.MustCompile(`^[\s,]*(\[\s*$|\[?\s*\{)`)
)

// recordDepth looks for the outermost object that is a log record, in a file that is not JSON Lines.
func recordDepth(head []byte) (depth int, found bool) {
	const maxTries = 4
	head = bytes.TrimSpace(head)
	if rest := head[len(banner.Find(head)):]; ascii.HasPrefix(rest, "[") {
		head = rest
	}
	if len(head) < 2 || !ascii.HasPrefix(head, "[", "{") || isJSONLines(head) {
		return 0, false
	}
	firstLine, _, _ := bytes.Cut(head, []byte("\n"))
	var n nesting
	previous, tries := byte(0), 0
	for i, c := range head {
		if startsItem := c == '{' && !n.inString && (previous == '[' || i == 0); startsItem {
			if isRecord(head[i:]) {
				isOneLiner := i == 0 && len(bytes.TrimSpace(firstLine)) > 1
				return n.depth, !isOneLiner
			}
			tries++
		}
		n.step(c)
		if c > ' ' {
			previous = c
		}
		if i > 0 && n.depth == 0 || tries == maxTries {
			break
		}
	}
	return 0, false
}

// isJSONLines reports whether the first of several lines is a whole object, or was cut within a string.
func isJSONLines(head []byte) bool {
	first, _, several := bytes.Cut(head, []byte("\n"))
	var n nesting
	for _, c := range first {
		n.step(c)
	}
	isWhole := head[0] == '{' && n.depth == 0
	return several && (isWhole || n.inString)
}

// isRecord reports whether the object that starts text has a time, and a message, a level or a path.
func isRecord(text []byte) bool {
	r := record{times: new(stamp.Reader)}
	r.object(text, 0)
	return r.values[timeSlot] != nil && (r.values[messageSlot] != nil || r.level != Unknown || r.values[pathSlot] != nil)
}

// nesting follows the brackets of JSON.
type nesting struct {
	depth             int
	inString, escaped bool
}

func (n *nesting) step(c byte) {
	switch {
	case n.escaped:
		n.escaped = false
	case c == '\n':
		n.inString = false
	case c == '"':
		n.inString = !n.inString
	case n.inString:
		n.escaped = c == '\\'
	case c == '{' || c == '[':
		n.depth++
	case c == '}' || c == ']':
		n.depth--
	}
}

// unfolder starts a new line at each record that shares its line with the one before.
func unfolder(file *unpack.Account, depth int) unpack.Rewriter {
	var n nesting
	lineHasRecord, noted := false, false
	return func(out *bytes.Buffer, part []byte, _ bool) {
		for _, c := range part {
			startsRecord := c == '{' && !n.inString && n.depth == depth
			if startsRecord && lineHasRecord {
				out.WriteByte('\n')
				if !noted {
					file.Remark(note.Note{Code: note.SharedLines})
					noted = true
				}
			}
			lineHasRecord = c != '\n' && (lineHasRecord || n.depth > depth)
			n.step(c)
			out.WriteByte(c)
		}
	}
}

func (e *jsonExport) inRecord() bool { return e.nesting.depth > e.depth }

func (e *jsonExport) Add(text []byte, _ int) ([]byte, bool) {
	if e.nesting.depth == 0 && !opening.Match(text) {
		return text, false
	}
	for _, c := range text {
		wasInRecord := e.inRecord()
		e.nesting.step(c)
		if wasInRecord || e.inRecord() {
			e.pending = append(e.pending, c)
		}
	}
	e.nesting.step('\n')
	if e.inRecord() && len(e.pending) < unpack.MaxLine {
		return nil, true
	}
	record := e.pending
	e.pending = nil
	e.nesting.depth = min(e.nesting.depth, e.depth)
	return record, false
}
