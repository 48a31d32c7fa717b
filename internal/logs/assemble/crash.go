package assemble

import (
	"bytes"

	"nightjar/internal/logs/ascii"
	"nightjar/internal/logs/format"
)

// Rust, Ruby and PHP say where an error was raised on its own line, and not in a call below it.

// raisedAt makes a place the trace's innermost call.
func (t *Trace) raisedAt(place []byte, number int) {
	t.frames++
	t.Frame, t.FrameLine = append(t.Frame[:0], place...), number
}

// addRustPanic reads either of these, the first of which has its message below:
//
//	thread 'main' panicked at src/main.rs:9:5:
//	thread 'main' panicked at 'queue is full', src/main.rs:9:5
func (t *Trace) addRustPanic(text []byte, number int) {
	_, place, _ := bytes.Cut(text, []byte(" panicked at "))
	t.Cause, t.CauseLine = append(t.Cause[:0], text...), number
	if end := bytes.LastIndex(place, []byte("', ")); end > 0 && place[0] == '\'' {
		t.Cause = append(append(t.Cause[:0], rustPanic...), place[1:end]...)
		place = place[end+len("', "):]
	}
	place, t.awaitsMessage = bytes.CutSuffix(place, []byte(":"))
	t.Language = "rust"
	t.raisedAt(place, number)
}

const rustPanic = "panicked: "

func (t *Trace) addRustMessage(text []byte, number int) {
	t.Cause, t.CauseLine = append(append(t.Cause[:0], rustPanic...), text...), number
	t.awaitsMessage = false
}

func (t *Trace) claimsForRust(l *format.Line) bool {
	if t.awaitsMessage {
		return l.Role != format.Panic
	}
	return ascii.HasPrefix(l.Body, " ", "stack backtrace:", "note: run with `RUST_", "note: Some details are omitted", "fatal runtime error: ")
}

// addRubyError reads "app.rb:4:in 'Integer#/': divided by 0 (ZeroDivisionError)". Each later one is the cause of the last.
func (t *Trace) addRubyError(text []byte, number int) {
	place, message, _ := bytes.Cut(text, []byte("': "))
	t.Language = "ruby"
	t.raisedAt(text[:min(len(place)+1, len(text))], number)
	t.Cause, t.CauseLine = append(t.Cause[:0], message...), number
}

// claimsForRuby takes a suggestion, and the line of source that is shown below some errors.
func (t *Trace) claimsForRuby(l *format.Line) bool {
	showsSource := t.last == format.Uncaught && ascii.HasSuffix(t.Cause, "(NameError)", "(NoMethodError)")
	return ascii.HasPrefix(l.Body, "Did you mean?") || showsSource && l.Role == format.Ordinary && l.Level == format.Unknown
}

// locatePHPError parts the cause from its place, as PHP and as Monolog write them:
//
//	PDOException: refused in /app/Db.php:70
//	save failed {"exception":"[object] (PDOException(code: 2002): refused at /app/Db.php:70)
func (t *Trace) locatePHPError() {
	cause := t.Cause
	if _, object, found := bytes.Cut(cause, []byte("[object] (")); found {
		cause = bytes.TrimSuffix(object, []byte(")"))
	}
	end := max(bytes.LastIndex(cause, []byte(" in ")), bytes.LastIndex(cause, []byte(" at ")))
	if end > 0 && ascii.Contains(cause[end:], ".php:") {
		t.raisedAt(cause[end+len(" in "):], t.CauseLine)
		cause = cause[:end]
	}
	t.Cause = append(t.Cause[:0], cause...)
}
