package assemble

import (
	"bytes"

	"nightjar/internal/logs/ascii"
	"nightjar/internal/logs/format"
)

// Trace follows the lines of an event, to find its stack trace and the root cause.
type Trace struct {
	// Language is java, python, go, node, dotnet, rust, ruby or php.
	Language string
	// Cause is the deepest error, and Frame is where it was raised.
	Cause, Frame         []byte
	CauseLine, FrameLine int

	frames        int
	last          format.Role
	open          bool // a Python traceback waits for its error
	rooted        bool // Python gives the root cause first, so later errors do not replace it
	awaitsMessage bool // Rust gives it below the place of a panic
	inRuntime     bool // the last Go function was the runtime's own
}

// causeReach is how far into a line the name of an error is looked for.
const causeReach = 1000

// Found reports whether the event has a trace.
func (t *Trace) Found() bool { return t.frames > 0 && t.Language != "" }

func (t *Trace) reset() { *t = Trace{Cause: t.Cause[:0], Frame: t.Frame[:0]} }

// begin is add for an event's first line.
func (t *Trace) begin(text []byte, role format.Role, number int) {
	t.add(text, role, number)
	if headWasCutOff := t.Language == "python"; headWasCutOff {
		t.open = true
	}
}

// add takes the next line of the event.
func (t *Trace) add(text []byte, role format.Role, number int) {
	text = ascii.TrimIndent(bytes.TrimPrefix(text, []byte(format.SyslogTab)))
	if inner, inGroup := bytes.CutPrefix(text, []byte("| ")); inGroup && (t.open || t.Language == "python") { // The margin of an exception group.
		text, role = ascii.TrimIndent(inner), format.RoleOf(inner)
	}
	if ascii.HasPrefix(text, "[") && role != format.Ordinary && role != format.CausedBy {
		text = format.WithoutTags(text)
	}
	switch {
	case role == format.Blank:
		return
	case role == format.Panic && format.IsRustPanic(text):
		t.addRustPanic(text, number)
	case t.awaitsMessage:
		t.addRustMessage(text, number)
	case t.Language == "rust":
	case role == format.Uncaught && format.IsRubyCrash(text):
		t.addRubyError(text, number)
	case t.open && ascii.HasPrefix(text, "ExceptionGroup: ", "BaseExceptionGroup: "): // The causes are its members.
		t.open, role = false, format.Indented
	case role == format.Frame:
		t.addFrame(text, number)
	case role == format.Traceback, role == format.Indented && ascii.HasPrefix(text, "Traceback ("):
		t.open = true
	case t.open && role != format.Indented:
		if !t.rooted {
			t.setCause(text, number)
		}
		t.open, t.rooted = false, true
	case t.rooted:
	case role == format.CausedBy:
		t.setCause(text, number)
		t.Frame, t.FrameLine = t.Frame[:0], 0
	case t.frames == 0 && (role.MayBegin() || role == format.Indented && format.IsException(text)):
		t.setCause(text, number)
	case role == format.Goroutine:
		t.Language = "go"
	case role == format.Ordinary:
		t.inRuntime = ascii.HasPrefix(text, "panic(", "runtime.", "runtime/", "net/http.(*conn).serve.func")
	}
	t.last = role
}

func (t *Trace) setCause(text []byte, number int) {
	const inner = "---> " // .NET Framework writes the inner errors on the line of the outer one.
	if at := bytes.LastIndex(text, []byte(inner)); at >= 0 {
		text = text[at+len(inner):]
	}
	if !ascii.HasPrefix(text, "panic: ") {
		text = fromException(text)
	}
	for _, label := range [...]string{"Caused by: ", "[cause]: ", "Uncaught "} {
		text = bytes.TrimPrefix(text, []byte(label))
	}
	t.Cause, t.CauseLine = append(t.Cause[:0], text...), number
}

// fromException returns text from the first error that it names, or else all of it.
func fromException(text []byte) []byte {
	for i := range min(len(text), causeReach) {
		if startsWord := i == 0 || text[i-1] == ' '; startsWord && format.IsException(text[i:]) {
			return text[i:]
		}
	}
	return text
}

func (t *Trace) addFrame(text []byte, number int) {
	t.frames++
	if t.Language == "" {
		t.Language = languageOf(text)
	}
	// Python lists the innermost call last, and the others first.
	isInnermost := t.Language == "python" && !t.rooted || len(t.Frame) == 0 && !t.inRuntime
	if !isInnermost {
		return
	}
	text = bytes.TrimPrefix(bytes.TrimPrefix(text, []byte("at ")), []byte("from "))
	if t.Language == "go" {
		text, _, _ = bytes.Cut(text, []byte(" "))
	}
	t.Frame, t.FrameLine = append(t.Frame[:0], text...), number
}

func languageOf(frame []byte) string {
	location := bytes.TrimRight(frame, "0123456789) {")
	switch {
	case ascii.HasPrefix(frame, "File "):
		return "python"
	case format.IsRubyFrame(frame):
		return "ruby"
	case format.IsPHPFrame(frame):
		return "php"
	case !ascii.HasPrefix(frame, "at "):
		return "go"
	case ascii.Contains(frame, ".java:", ".kt:", ".scala:", ".groovy:", ".clj:", "(Native Method)", "(Unknown Source)"):
		return "java"
	case ascii.HasSuffix(location, ":") || ascii.Contains(frame, "<anonymous>"):
		return "node"
	case ascii.Contains(frame, "("):
		return "dotnet"
	}
	return "" // Prose that starts with "at".
}

// claims reports whether a line belongs to the trace, even if it seems to have a level or to start another.
func (t *Trace) claims(l *format.Line) bool {
	switch t.Language {
	case "rust":
		return t.claimsForRust(l)
	case "ruby":
		return t.claimsForRuby(l)
	case "php":
		return ascii.HasPrefix(l.Body, "Next ", `"}`)
	}
	return false
}

// continuedBy reports whether an unindented line without a header belongs to the trace.
func (t *Trace) continuedBy(text []byte) bool {
	switch {
	case t.open, t.last == format.CausedBy:
		return true
	case t.Language == "go" || t.last == format.Panic:
		return isGoCall(text) || ascii.HasPrefix(text, "created by ", "exit status ", "[signal ", "...", "runtime stack:")
	}
	return t.frames > 0 && (ascii.HasPrefix(text, "Node.js v", "--- End of ", "... ") || string(text) == "}")
}

// isGoCall recognises "main.pick(0x1, 0x2)", and "main.pick" as errors with stacks print it.
func isGoCall(text []byte) bool {
	name, _, _ := bytes.Cut(text, []byte("("))
	withArguments := ascii.HasSuffix(text, ")") && !ascii.Contains(name, " ")
	return withArguments || !ascii.Contains(text, " ") && ascii.Contains(text, ".")
}
