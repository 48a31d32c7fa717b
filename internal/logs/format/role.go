package format

import (
	"bytes"
	"strings"

	"nightjar/internal/logs/ascii"
)

// Role is the part that a line can play in an event of several lines.
type Role uint8

// The roles.
const (
	Ordinary Role = iota
	Blank
	Indented
	Frame      // a call, in any language
	Supplement // it continues an event, and plays no part in a trace
	CausedBy   // a deeper error is named
	Chained    // Python announces the next error
	Goroutine
	Exception // a type of error, and perhaps its message
	Traceback
	Uncaught
	Panic
)

// MayBegin reports whether a line of this role can be the first of a trace.
func (r Role) MayBegin() bool { return r >= Exception }

// BindsNext reports whether more of its event is likely to follow such a line.
func (r Role) BindsNext() bool { return r >= Frame }

// SyslogTab is a tab as rsyslog writes it.
const SyslogTab = "#011"

// RoleOf judges a line's text by its start.
func RoleOf(text []byte) Role {
	indent := ascii.SkipSpaces(text, 0)
	if ascii.HasPrefix(text, SyslogTab) {
		indent = len(SyslogTab)
	}
	if indent == len(text) {
		return Blank
	}
	switch last := text[len(text)-1]; {
	case last == '\'' && IsRubyFrame(text[indent:]):
		return Frame
	case indent > 0:
		return indentedRole(text[indent:])
	case last == ':' && ascii.HasSuffix(text, "):") && railsException.Match(WithoutTags(text)):
		return Exception
	case last == ')' && IsRubyCrash(text):
		return Uncaught
	case ascii.IsDigit(text[0]):
	case ascii.IsLetter(text[0]):
		return unindentedRole(text)
	case ascii.HasPrefix(text, "---> ", "--- End of "): // A collector may have trimmed .NET's indents.
		return indentedRole(text)
	case IsPHPFrame(text):
		return Frame
	case ascii.HasPrefix(text, "[previous exception] "): // Monolog
		return CausedBy
	case string(text) == "[stacktrace]":
		return Supplement
	}
	return Ordinary
}

func indentedRole(text []byte) Role {
	switch {
	case ascii.HasPrefix(text, "at ", `File "`), isGoLocation(text):
		return Frame
	case ascii.HasPrefix(text, "---> ", "[cause]: "):
		return CausedBy
	case ascii.HasPrefix(text, "+ Exception Group Traceback ("):
		return Traceback
	}
	return Indented
}

func unindentedRole(text []byte) Role {
	switch {
	case !startsTraceLine(text):
	case ascii.HasPrefix(text, "at ") && ascii.HasSuffix(text, ")"):
		return Frame
	case ascii.HasPrefix(text, "Caused by: "):
		return CausedBy
	case ascii.HasPrefix(text, "During handling of the above", "The above exception was"):
		return Chained
	case ascii.HasPrefix(text, "goroutine ") && ascii.HasSuffix(text, ":"):
		return Goroutine
	case ascii.HasPrefix(text, "Traceback (most recent call last)"):
		return Traceback
	case ascii.HasPrefix(text, "Exception in thread ", "Unhandled exception", "Unhandled Exception"):
		return Uncaught
	case ascii.HasPrefix(text, "panic: ", "fatal error: "), IsRustPanic(text):
		return Panic
	case string(text) == "Stack trace:":
		return Supplement
	}
	if IsException(text) {
		return Exception
	}
	return Ordinary
}

// startsTraceLine rules out most lines by two letters, which are those of unindentedRole's phrases.
func startsTraceLine(text []byte) bool {
	switch string(text[:min(len(text), 2)]) {
	case "at", "Ca", "Du", "Th", "go", "Tr", "Ex", "Un", "pa", "fa", "th", "St":
		return true
	}
	return false
}

// isGoLocation recognises "/src/main.go:12 +0x1d", unlike a test's "main_test.go:12: got 3".
func isGoLocation(text []byte) bool {
	word, _, _ := bytes.Cut(text, []byte(" "))
	return ascii.Contains(word, ".go:") && !ascii.HasSuffix(word, ":")
}

// IsException reports whether text starts with the type of an error, and then
// ends or gives a message, as "java.io.IOException: closed" does.
func IsException(text []byte) bool {
	end := 0
	for end < len(text) && inTypeName[text[end]] {
		end++
	}
	name, rest := text[:end], text[end:]
	isType := ascii.HasSuffix(name, "Exception", "Error", ".Throwable")
	return isType && (len(rest) == 0 || ascii.HasPrefix(rest, ":", " [ERR", " (0x"))
}

var inTypeName = func() (table [256]bool) {
	for c := range table {
		table[c] = ascii.IsAlphanumeric(byte(c)) || strings.IndexByte(`.$_\`, byte(c)) >= 0
	}
	return table
}()
