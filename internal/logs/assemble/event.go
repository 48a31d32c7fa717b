// Package assemble turns the lines of a file into events. Lines are parsed in
// parallel and joined in file order, so no result depends on the number of cores.
package assemble

import (
	"bytes"
	"math"

	"nightjar/internal/logs/ascii"
	"nightjar/internal/logs/format"
	"nightjar/internal/logs/stamp"
)

const (
	// MaxText bounds what is kept of an event's further lines. All are counted and searched.
	MaxText = 64 << 10
	// NoTime is the Nanos of an event that has none.
	NoTime = math.MinInt64
	// maxLoose bounds the unindented lines without a header that join an event.
	maxLoose = 100
)

// Event is a line and those that continue it. Its text is not masked, and is
// valid only while it is being handled.
type Event struct {
	*format.Line
	Number int
	Lines  int
	More   []byte // the further lines, each after a newline
	Nanos  int64  // since 1970
	Trace  Trace
	// Hit is the first line that matched the search, if that is not the first line.
	Hit       []byte
	HitNumber int
	// Overtaken says that the next event is known to be of the same source, and no earlier.
	Overtaken bool

	loose int
	// bodies is the text of all its lines without their wrappers, if it has several and its format reads them.
	bodies []byte
	// isLoneDate is true of a dated line among plain ones, such as a build's. Those after it are not its own.
	isLoneDate bool
}

// span is a range of lines, both ends included.
type span struct{ from, to int }

// begin gives l to e as its first line. It reuses the buffers of e.
func (e *Event) begin(l *format.Line, at span) {
	e.Line, e.Number, e.Lines = l, at.from, at.to-at.from+1
	e.More, e.Hit, e.HitNumber, e.loose = e.More[:0], e.Hit[:0], 0, 0
	e.bodies, e.Overtaken = e.bodies[:0], false
	e.Trace.reset()
	if l.Role != format.Ordinary {
		e.Trace.begin(l.Body, l.Role, at.from)
	}
}

// extend adds l, after any lines that were passed over.
func (e *Event) extend(l *format.Line, at span, passedOver []byte) {
	if len(e.More) < MaxText {
		e.More = append(e.More, passedOver...)
		e.More = append(e.More, '\n')
		e.More = append(e.More, l.Raw...)
	}
	if e.Format.Continues != nil && len(e.bodies) < MaxText {
		e.keepBody(l.Body)
	}
	if messageIsBelow := e.Lines == 1 && len(e.Message) == 0; messageIsBelow {
		e.reword(bytes.Clone(bytes.TrimSpace(l.Body)))
	}
	if e.awaitsLevel(l) {
		e.Level = l.Level
		e.reword(bytes.Clone(l.Message))
	}
	if l.Role == format.Ordinary {
		e.loose++
	}
	if l.Matched && !e.Matched {
		e.Matched, e.Hit, e.HitNumber = true, append(e.Hit, l.Raw...), at.from
	}
	e.Lines = at.to - e.Number + 1
	e.Trace.add(l.Body, l.Role, at.from)
}

func (e *Event) keepBody(body []byte) {
	if len(e.bodies) == 0 {
		e.bodies = append(e.bodies, e.Body...)
	}
	e.bodies = append(e.bodies, '\n')
	e.bodies = append(e.bodies, body...)
}

// text is what a format's Continues judges by.
func (e *Event) text() []byte {
	if len(e.bodies) == 0 {
		return e.Body
	}
	return e.bodies
}

func (e *Event) reword(message []byte) { e.Message, e.Signature = message, 0 }

// continuedBy reports whether l belongs to e.
func (e *Event) continuedBy(l *format.Line) bool {
	if l.Joins {
		return true
	}
	if !bytes.Equal(l.Stream, e.Stream) {
		return e.takesBare(l)
	}
	if !l.Dated && e.Trace.claims(l) {
		return true
	}
	hasHeader := l.Dated || l.Level != format.Unknown && !l.Sealed && !e.awaitsLevel(l)
	if l.Role == format.Ordinary && hasHeader {
		return false
	}
	switch t := &e.Trace; l.Role {
	case format.Frame, format.Supplement, format.CausedBy, format.Chained, format.Goroutine:
		return true
	case format.Indented:
		return e.takesIndented(l)
	case format.Exception:
		name, _, _ := bytes.Cut(l.Body, []byte(":"))
		isLogged := t.frames == 0 && e.Dated && !e.Sealed && ascii.Contains(name, ".") // as Java prints one below any message
		return t.open || e.mayAnnounce() || isLogged
	case format.Traceback:
		return t.last == format.Chained || e.mayAnnounce()
	case format.Uncaught: // Ruby prints an error's causes as it does the error. A repeat of that is another crash.
		return e.Role == format.Uncaught && t.Language == "ruby" && format.IsRubyCrash(l.Body) && !bytes.Equal(l.Body, e.Body)
	case format.Panic:
		return false
	}
	return e.takesLoose(l)
}

// isOvertakenBy is true only where nothing but its first line will decide the next event's time and source.
func (e *Event) isOvertakenBy(next *format.Line) bool {
	isOnSameClock := e.Time.Kind == stamp.Whole && next.Time.Kind == stamp.Whole && e.Time.Zoned == next.Time.Zoned
	isSameSource := bytes.Equal(e.Stream, next.Stream) && bytes.Equal(e.Service, next.Service)
	return isOnSameClock && isSameSource && next.Time.Nanos >= e.Time.Nanos && e.Format.Complete == nil && next.Format.Complete == nil
}

// takesBare reports whether l is a further line of a message to syslog, which only the first has a header for.
func (e *Event) takesBare(l *format.Line) bool {
	isBare := l.Wrapper == format.Unwrapped && l.Time.Kind == stamp.None && !l.Sealed
	return e.Wrapper == format.Syslog && isBare && e.loose < maxLoose && !startsAlike(l.Raw, e.Raw) && !ascii.HasPrefix(l.Body, "-- ") // journalctl's own
}

// startsAlike reports whether a line without a header starts as one with a header does, and so is what is left of the next event.
func startsAlike(text, headed []byte) bool {
	const enough = len("2025-")
	return len(text) > 1 && bytes.HasPrefix(headed, text[:min(len(text), enough)])
}

// mayAnnounce reports whether e could introduce a trace. An error that nothing
// caught is printed after whatever was logged last, and must not join that.
func (e *Event) mayAnnounce() bool {
	isStrayText := e.Level == format.Unknown && !e.Dated && e.Lines == 1
	return e.Trace.frames == 0 && e.Level != format.Info && !isStrayText
}

func (e *Event) takesIndented(l *format.Line) bool {
	t := &e.Trace
	isBullet := len(l.Body) > 1 && l.Body[0] == ' ' && l.Body[1] != ' ' && !e.Dated // " * Serving the app"
	switch {
	case !isBullet && !l.Sealed:
		return true
	case t.last == format.Ordinary:
		return false
	}
	inList := isBullet && t.last == format.Indented && !t.open && t.frames == 0
	return !inList
}

// takesLoose decides on a line that is neither indented nor has a header.
func (e *Event) takesLoose(l *format.Line) bool {
	isRecord := l.Format == format.BrokenJSON && e.Sealed || l.Format == format.JSON && l.Level != format.Unknown
	if isRecord || len(l.Body) == 0 {
		return false
	}
	if e.Trace.continuedBy(l.Body) {
		return true
	}
	return e.Dated && !e.isLoneDate && !e.Sealed && !l.Sealed && e.Trace.frames == 0 && e.loose < maxLoose && !startsAlike(l.Body, e.Body)
}

// awaitsLevel reports whether l gives the level and message that java.util.logging
// puts below a time, a class and a method.
func (e *Event) awaitsLevel(l *format.Line) bool {
	if e.Level != format.Unknown || l.Level == format.Unknown || e.Lines > 1 || !e.Dated {
		return false
	}
	class, method, _ := bytes.Cut(e.Message, []byte(" "))
	level, _, _ := bytes.Cut(l.Body, []byte(": "))
	return ascii.Contains(class, ".") && !ascii.Contains(method, " ") && ascii.IsCapitals(level)
}

// mayGoOn reports whether e is a trace, or a container's error that may announce one.
func (e *Event) mayGoOn() bool {
	inTrace := e.Trace.open || e.Trace.Language != "" || e.Trace.last.BindsNext()
	return inTrace || e.Level >= format.Error && e.Wrapper != format.Syslog
}

// complete gives e what its trace says of it: a level, and a message if it has none of its own.
func (e *Event) complete() {
	if e.Role == format.Ordinary {
		for text := range bytes.Lines(e.Stack) {
			text = bytes.TrimRight(text, "\r\n")
			e.Trace.add(text, format.RoleOf(text), e.Number)
		}
	}
	traced := e.Trace.Found()
	isNodeError := e.Role == format.Exception && ascii.HasPrefix(e.Body, "Error: ")
	switch {
	case e.Role == format.Panic:
		e.Level = format.Fatal
	case e.Level == format.Unknown && (traced || isNodeError):
		e.Level = format.Error
	}
	if !traced {
		return
	}
	if len(e.Trace.Cause) == 0 {
		e.Trace.setCause(e.Message, e.Number)
	}
	if e.Trace.Language == "php" {
		e.Trace.locatePHPError()
	}
	isRustPanic := e.Role == format.Panic && e.Trace.Language == "rust"
	if hasNoMessage := e.Role == format.Traceback || e.Format == format.Text && e.Role == format.Ordinary || isRustPanic; hasNoMessage {
		e.reword(e.Trace.Cause)
	}
}
