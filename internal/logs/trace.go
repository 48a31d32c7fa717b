package logs

import (
	"bytes"
	"cmp"
)

// role is the part that a line can play in an event of several lines.
type role uint8

const (
	plain role = iota
	blank
	indented
	frame      // a call, in any language
	supplement // PostgreSQL's DETAIL and the like
	causedBy   // Java, .NET or Node names a deeper error
	chained    // Python announces the next error
	goroutine
	// These may begin an event.
	exception // a type of error, and perhaps its message
	traceback
	uncaught
	panicked
)

func hasPrefix(b []byte, prefixes ...string) bool {
	for _, prefix := range prefixes {
		if len(b) >= len(prefix) && string(b[:len(prefix)]) == prefix {
			return true
		}
	}
	return false
}

func contains(b []byte, parts ...string) bool {
	for _, part := range parts {
		if bytes.Contains(b, []byte(part)) {
			return true
		}
	}
	return false
}

func roleOf(text []byte) role {
	start := skipSpaces(text, 0)
	if hasPrefix(text, "#011") { // A tab, as rsyslog writes it.
		start = 4
	}
	rest := text[start:]
	switch {
	case len(rest) == 0:
		return blank
	case start == 0 && !isLetter(rest[0]):
		return plain
	case hasPrefix(rest, "at ") && (start > 0 || rest[len(rest)-1] == ')'), start > 0 && hasPrefix(rest, `File "`), start > 0 && isGoLocation(rest):
		return frame
	case start == 0 && hasPrefix(rest, "Caused by: "), hasPrefix(rest, "---> ", "[cause]: "):
		return causedBy
	case start > 0 && hasPrefix(rest, "+ Exception Group Traceback ("):
		return traceback
	case start > 0:
		return indented
	case hasPrefix(rest, "During handling of the above", "The above exception was"):
		return chained
	case hasPrefix(rest, "goroutine ") && rest[len(rest)-1] == ':':
		return goroutine
	case hasPrefix(rest, "Traceback (most recent call last)"):
		return traceback
	case hasPrefix(rest, "Exception in thread ", "Unhandled exception", "Unhandled Exception"):
		return uncaught
	case hasPrefix(rest, "panic: ", "fatal error: "):
		return panicked
	case isException(rest):
		return exception
	}
	return plain
}

func isGoLocation(text []byte) bool {
	word, _, _ := bytes.Cut(text, []byte(" "))
	return contains(word, ".go:")
}

// isException reports whether text starts with the type of an error, and then ends or gives a message.
func isException(text []byte) bool {
	end := 0
	for end < len(text) && (isLetter(text[end]) || isDigit(text[end]) || text[end] == '.' || text[end] == '$' || text[end] == '_') {
		end++
	}
	name, rest := text[:end], text[end:]
	typed := bytes.HasSuffix(name, []byte("Exception")) || bytes.HasSuffix(name, []byte("Error")) || bytes.HasSuffix(name, []byte(".Throwable"))
	return typed && (len(rest) == 0 || rest[0] == ':' || hasPrefix(rest, " [ERR", " (0x"))
}

// trace follows the lines of an event, to find its stack trace and the root cause.
type trace struct {
	language  string
	cause     []byte
	causeLine int
	frame     []byte
	frameLine int
	frames    int
	last      role
	open      bool // a Python traceback waits for its error
	rooted    bool // Python gives the root cause first, so later errors do not replace it
	runtime   bool // the last Go function was the runtime's own
}

// causeReach is how far into a line the name of an error is looked for.
const causeReach = 1000

func (t *trace) reset() { *t = trace{cause: t.cause[:0], frame: t.frame[:0]} }

func (t *trace) setCause(text []byte, number int) {
	// .NET Framework writes the inner errors on the line of the outer one.
	if at := bytes.LastIndex(text, []byte("---> ")); at >= 0 {
		text = text[at+len("---> "):]
	}
	for i := range min(len(text), causeReach) {
		if (i == 0 || text[i-1] == ' ') && isException(text[i:]) && !hasPrefix(text, "panic: ") {
			text = text[i:]
			break
		}
	}
	text = bytes.TrimPrefix(bytes.TrimPrefix(text, []byte("Caused by: ")), []byte("[cause]: "))
	t.cause, t.causeLine = append(t.cause[:0], text...), number
}

// add takes the next line of the event.
func (t *trace) add(text []byte, r role, number int) {
	text = bytes.TrimPrefix(text, []byte("#011"))
	text = text[skipSpaces(text, 0):]
	if inner, ok := bytes.CutPrefix(text, []byte("| ")); ok && (t.open || t.language == "python") { // The margin of an exception group.
		text, r = inner[skipSpaces(inner, 0):], roleOf(inner)
	}
	switch {
	case r == blank:
		return
	case t.open && hasPrefix(text, "ExceptionGroup: ", "BaseExceptionGroup: "): // The causes are its members.
		t.open, r = false, indented
	case r == frame:
		t.addFrame(text, number)
	case r == traceback, r == indented && hasPrefix(text, "Traceback ("):
		t.open = true
	case t.open && r != indented:
		if !t.rooted {
			t.setCause(text, number)
		}
		t.open, t.rooted = false, true
	case t.rooted:
	case r == causedBy:
		t.setCause(text, number)
		t.frame, t.frameLine = t.frame[:0], 0
	case t.frames == 0 && (r >= exception || r == indented && isException(text)):
		t.setCause(text, number)
	case r == goroutine:
		t.language = "go"
	case r == plain:
		t.runtime = hasPrefix(text, "panic(", "runtime.", "runtime/", "net/http.(*conn).serve.func")
	}
	t.last = r
}

func (t *trace) addFrame(text []byte, number int) {
	if t.frames++; t.language == "" {
		t.language = languageOf(text)
	}
	// Python lists the innermost call last, and the others first.
	if t.language == "python" && !t.rooted || len(t.frame) == 0 && !t.runtime {
		if text = bytes.TrimPrefix(text, []byte("at ")); t.language == "go" {
			text, _, _ = bytes.Cut(text, []byte(" "))
		}
		t.frame, t.frameLine = append(t.frame[:0], text...), number
	}
}

func languageOf(frame []byte) string {
	location := bytes.TrimRight(frame, "0123456789) {")
	switch {
	case hasPrefix(frame, "File "):
		return "python"
	case !hasPrefix(frame, "at "):
		return "go"
	case contains(frame, ".java:", ".kt:", ".scala:", ".groovy:", ".clj:", "(Native Method)", "(Unknown Source)"):
		return "java"
	case bytes.HasSuffix(location, []byte(":")) || contains(frame, "<anonymous>"):
		return "node"
	case contains(frame, "("):
		return "dotnet"
	}
	return "" // Prose that starts with "at".
}

func (t *trace) found() bool { return t.frames > 0 && t.language != "" }

// continuedBy reports whether an unindented line without a header belongs to the trace.
func (t *trace) continuedBy(text []byte) bool {
	switch {
	case t.open, t.last == causedBy:
		return true
	case t.language == "go" || t.last == panicked:
		call, _, _ := bytes.Cut(text, []byte("("))
		return text[len(text)-1] == ')' && !contains(call, " ") || !contains(text, " ") && contains(text, ".") ||
			hasPrefix(text, "created by ", "exit status ", "[signal ", "...", "runtime stack:")
	}
	return t.frames > 0 && (hasPrefix(text, "Node.js v", "--- End of ", "... ") || string(text) == "}")
}

// rootCause falls back on the message, for a trace that names no error.
func (t *trace) rootCause(message []byte, number int) ([]byte, int) {
	if len(t.cause) == 0 {
		t.setCause(message, number)
	}
	return t.cause, cmp.Or(t.causeLine, number)
}
