package export

import (
	"bytes"

	"nightjar/internal/logs/unpack"
)

// maxRecord bounds how far the end of a record is looked for.
const maxRecord = unpack.MaxLine

// window is the text that has been read and not yet cut into pieces. What was
// cut from it is never overwritten.
type window struct {
	file *unpack.File
	data []byte
	// wholeLines has it read by lines, within the limit on their length.
	wholeLines bool
}

// grow reads at least as much as the window holds, so that looking through it
// again each time costs no more than twice as much. It returns false at the end of the file.
func (w *window) grow() bool {
	held := len(w.data)
	for w.file.More() && len(w.data) <= 2*held {
		if w.wholeLines {
			w.data = w.file.AppendLines(w.data)
		} else {
			w.data = w.file.AppendBytes(w.data)
		}
	}
	return len(w.data) > held
}

// reaches reports whether the file has a byte at a place, which is then in the window.
func (w *window) reaches(at int) bool {
	for at >= len(w.data) {
		if !w.grow() {
			return false
		}
	}
	return true
}

// peek returns n bytes, or as many as are left.
func (w *window) peek(from, n int) []byte {
	w.reaches(from + n - 1)
	return w.data[from:min(from+n, len(w.data))]
}

// index finds text within maxRecord bytes. Failing that, it gives the place where it gave up.
func (w *window) index(from int, text string) int {
	for {
		end := min(len(w.data), from+maxRecord)
		if i := bytes.Index(w.data[from:end], []byte(text)); i >= 0 {
			return from + i
		}
		if end == from+maxRecord || !w.grow() {
			return end
		}
	}
}

// line returns the rest of a line, without its newline.
func (w *window) line(from int) []byte {
	end := w.index(from, "\n")
	return w.data[from:end]
}

// skip passes over the bytes that are in a set, up to maxRecord of them.
func (w *window) skip(from int, is func(byte) bool) int {
	at := from
	for at < from+maxRecord && w.reaches(at) && is(w.data[at]) {
		at++
	}
	return at
}

// end is the span that ends a file.
func (w *window) end() span { return span{start: len(w.data), end: len(w.data)} }

func isSpace(c byte) bool { return c == ' ' || c == '\n' || c == '\r' || c == '\t' }

func isLineEnd(c byte) bool { return c == '\n' || c == '\r' }

// trimEnd is quicker than bytes.TrimRight, which matters once a record.
func trimEnd(text []byte) []byte {
	for len(text) > 0 && isSpace(text[len(text)-1]) {
		text = text[:len(text)-1]
	}
	return text
}

// IsFence recognises the line that Markdown puts around text, which a copy from a chat or a ticket brings along.
func IsFence(line []byte) bool {
	return len(line) <= len("```jsonlines") && bytes.HasPrefix(line, []byte("```"))
}
