package export

import (
	"bytes"

	"nightjar/internal/logs/ascii"
)

// jsonList finds the records in the lists of a JSON file. It keeps no count of open
// brackets, which one bad byte would spoil for the rest of the file: a list is known
// by its key, and the first record after damage by its shape.
type jsonList struct {
	*dialect
	// key is that of the lists. With none, the records stand at the top, in an array or not.
	key string
	// opening is how the file's records mostly start.
	opening []byte

	inList bool
	shared []byte
}

func (j *jsonList) write(o *object, p *Piece) bool {
	if p.Kind != Record {
		return false
	}
	if isOdd := j.dialect != plain && p.record[0] == '{' && !j.holds(p.record); isOdd {
		o.merge(p.record)
	} else {
		j.dialect.write(o, p.record)
	}
	return true
}

func (j *jsonList) find(w *window, from int) span {
	at := from
	for at-from < maxRecord {
		at = w.skip(at, isBetweenRecords)
		if !w.reaches(at) {
			return w.end()
		}
		if end, isText := j.textLine(w, at); isText && IsFence(w.data[at:end]) {
			return span{start: at, end: end, kind: Frame}
		} else if isText {
			return span{start: at, end: end, kind: Text}
		}
		switch {
		case !j.inList:
			at = j.seek(w, at, false)
		case w.data[at] == ']':
			at++
			j.inList = j.key == ""
		case w.data[at] == '[' && j.key == "" && j.opening[0] == '{':
			at++
		default:
			return j.item(w, at)
		}
	}
	return span{start: from, end: at, kind: Frame}
}

func isBetweenRecords(c byte) bool { return isSpace(c) || c == ',' }

// item takes what stands where a record should.
func (j *jsonList) item(w *window, at int) span {
	if w.data[at] == j.opening[0] {
		if end, found := w.value(at); found {
			return span{at, end, Record, j.shared}
		}
	}
	j.inList = false
	next := j.seek(w, at+1, true)
	damaged := bytes.TrimRight(w.data[at:next], ", \t\r\n")
	return span{start: at, end: at + len(damaged), kind: Broken}
}

// textLine reports whether a line starts at a place, and is no part of the JSON
// around it: a banner, a tool's error, or an object that holds no list.
func (j *jsonList) textLine(w *window, at int) (end int, isText bool) {
	startsLine := at == 0 || w.data[at-1] == '\n'
	if !startsLine || j.inList && j.key != "" {
		return 0, false
	}
	switch c := w.data[at]; {
	case c == '"' || c == '}' || c == ']' || c == '{' && j.inList:
		return 0, false
	case c == '[' && isListStart(w.peek(at, maxOpening)):
		return 0, false
	}
	line := trimEnd(w.line(at))
	if ascii.HasPrefix(line, "{") {
		return at + len(line), !ascii.Contains(line, `"`+j.key+`"`) && isWholeValue(line) && !j.holds(line)
	}
	return at + len(line), true
}

// isListStart tells "[", "[]" and `[{"a"` from "[ERROR] no access".
func isListStart(text []byte) bool {
	rest := bytes.TrimSpace(text[1:])
	return len(rest) == 0 || ascii.HasPrefix(rest, "{", "[", "]", `"`)
}

// seek returns where the next list's items start, or the next record, and notes what
// an envelope shares with its records. Unless it follows damage, it stops at the end of a line.
func (j *jsonList) seek(w *window, from int, afterDamage bool) int {
	at := from
	for ; at-from < maxRecord && w.reaches(at); at++ {
		c := w.data[at]
		switch {
		case c == '\n' && !afterDamage:
			return at
		case c != '{' && c != '[':
			continue
		case c == '[' && j.key != "" && isValueOf(w.data[:at], j.key):
			j.inList = true
			return at + 1
		case c == '{' && j.sharedKey != "" && isValueOf(w.data[:at], j.sharedKey):
			at = j.takeShared(w, at) - 1
		case j.startsRecord(w, at, afterDamage):
			j.inList = true
			return at
		}
	}
	j.inList = j.key == ""
	return at
}

// maxShared bounds what an envelope adds to each of its records.
const maxShared = 4 << 10

// takeShared keeps the fields of the object at a place, and returns where to go on.
func (j *jsonList) takeShared(w *window, at int) int {
	end, found := w.value(at)
	j.shared = nil
	if !found {
		return at + 1
	}
	var o object
	j.share(&o, w.data[at:end])
	if len(o.text) <= maxShared {
		j.shared = o.text
	}
	return end
}

// startsRecord judges by shape. To spare envelopes the look, a record that
// follows no damage must start as its fellows do.
func (j *jsonList) startsRecord(w *window, at int, afterDamage bool) bool {
	startsAlike := bytes.Equal(w.peek(at, len(j.opening)), j.opening)
	isMember := ascii.HasSuffix(trimEnd(w.data[:at]), ":")
	mayBe := startsAlike || afterDamage && w.data[at] == j.opening[0] && !isMember
	if !mayBe {
		return false
	}
	end, found := w.value(at)
	return found && j.holds(w.data[at:end])
}

// value returns the end of the object or array at a place, if it is whole and not too long.
func (w *window) value(at int) (end int, found bool) {
	for {
		text := w.data[at:min(len(w.data), at+maxRecord)]
		length, how := valueEnd(text)
		if how != unended || len(text) == maxRecord || !w.grow() {
			return at + length, how == whole
		}
	}
}
