package unpack

import (
	"bytes"

	"nightjar/internal/logs/ascii"
)

const (
	escape       = 0x1b
	noBreakSpace = "\u00a0"
)

// caretEscape is how a pager, or GitHub's command line, writes the start of a colour code.
const caretEscape = "^[["

// Clean removes, in place, a line's ending and its terminal escape sequences,
// and what joining or truncating files leaves at its start.
func Clean(line []byte) []byte { return withoutMarkup(trim(line)) }

// CleanerFor returns Clean, or what does the same sooner for the lines of a text.
func CleanerFor(text []byte) func(line []byte) []byte {
	if bytes.IndexByte(text, escape) >= 0 || ascii.Contains(text, caretEscape, noBreakSpace) {
		return Clean
	}
	return trim
}

func trim(line []byte) []byte {
	for len(line) > 0 && (line[len(line)-1] == '\n' || line[len(line)-1] == '\r') {
		line = line[:len(line)-1]
	}
	if len(line) > 0 && (line[0] == 0 || line[0] == "\ufeff"[0]) {
		line = bytes.TrimLeft(line, "\x00\ufeff")
	}
	return line
}

func withoutMarkup(line []byte) []byte {
	if bytes.IndexByte(line, ' ') < 0 && bytes.Contains(line, []byte(noBreakSpace)) { // It was copied from a web page.
		line = bytes.ReplaceAll(line, []byte(noBreakSpace), []byte(" "))
	}
	if bytes.IndexByte(line, '^') >= 0 {
		line = line[:copy(line, bytes.ReplaceAll(line, []byte(caretEscape), []byte("\x1b[")))]
	}
	at := bytes.IndexByte(line, escape)
	if at < 0 {
		return line
	}
	out := line[:at]
	for at < len(line) {
		if line[at] == escape {
			at += escapeLength(line[at:])
		} else {
			out = append(out, line[at])
			at++
		}
	}
	return out
}

// escapeLength measures the ECMA-48 sequence that starts b, whole or cut off.
func escapeLength(b []byte) int {
	skip := func(i int, low, high byte) int {
		for i < len(b) && b[i] >= low && b[i] <= high {
			i++
		}
		return i
	}
	skipOne := func(i int, low, high byte) int { return min(i+1, skip(i, low, high)) }
	switch {
	case bytes.HasPrefix(b, []byte("\x1b[")): // A colour or a move: parameters, then a letter.
		return skipOne(skip(2, '0', '?'), '@', '~')
	case bytes.HasPrefix(b, []byte("\x1b]")): // A title or link, up to BEL or the next escape.
		return skipOne(skip(2, ' ', 0xff), '\a', '\a')
	case len(b) > 1 && b[1] != ' ':
		return skipOne(skip(1, '!', '/'), '0', '~')
	}
	return 1
}
