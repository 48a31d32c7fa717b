package unpack

import (
	"bytes"

	"nightjar/internal/logs/ascii"
	"nightjar/internal/logs/note"
)

// MaxJSONNesting is as deep as encoding/json goes.
const MaxJSONNesting = 10_000

var errDeepJSON = note.Note{Code: note.DeepJSON, Count: MaxJSONNesting}

// LimitNesting ends the file, and refuses its source, if text starts with JSON that is nested past the limit.
func (f *File) LimitNesting(text []byte) {
	if nestsTooDeep(text) {
		f.err = errDeepJSON
	}
}

// limitNestingOfLines looks only at the lines that are long enough to pass the limit, and steps over the others.
func (f *File) limitNestingOfLines(lines []byte) {
	for len(lines) > MaxJSONNesting {
		end := bytes.LastIndexByte(lines[:MaxJSONNesting], '\n')
		if end < 0 {
			end = firstLineEnd(lines, MaxJSONNesting)
			f.LimitNesting(lines[:end])
		}
		lines = lines[min(end+1, len(lines)):]
	}
}

func nestsTooDeep(text []byte) bool {
	text = bytes.TrimLeft(text, ", \t\r\n")
	if !ascii.HasPrefix(text, "{", "[") || bytes.Count(text, []byte("["))+bytes.Count(text, []byte("{")) <= MaxJSONNesting {
		return false
	}
	depth, previous, inString := 0, byte(':'), false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c <= ' ':
			continue
		case inString && c == '\\':
			i++
			continue
		case inString || c == '"':
			inString = inString != (c == '"')
		case c == '{' || c == '[':
			if startsValue := previous == ':' || previous == '[' || previous == ','; !startsValue {
				return false
			}
			depth++
		case c == '}' || c == ']':
			depth--
		}
		if depth == 0 || depth > MaxJSONNesting {
			break
		}
		previous = text[i]
	}
	return depth > MaxJSONNesting
}
