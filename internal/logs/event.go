package logs

import (
	"bytes"
	"math"

	"nightjar/internal/logs/stamp"
)

const (
	// maxEventText bounds what is kept of an event's further lines. All are counted and searched.
	maxEventText = 64 << 10
	// maxLoose bounds the unindented lines without a header that join an event.
	maxLoose = 100
	noTime   = math.MinInt64
)

// event is a line and those that continue it. It is valid only while it is being handled.
type event struct {
	line
	file   int // its place among the coverages
	number int
	lines  int
	more   []byte // the further lines, each after a newline
	nanos  int64  // since 1970, or noTime
	trace  trace
	// hit is the first line that matched the search, if it is not the first line.
	hit       []byte
	hitNumber int
}

// assembler joins the parsed lines of one file into events, in order.
type assembler struct {
	file   *Coverage
	parser parser
	clock  clock
	export *export
	match  func([]byte) bool
	emit   func(*event)

	event    event
	open     bool // event may yet be continued
	loose    int
	blanks   []byte // the blank lines since the event's last, which count only if it goes on
	detached int    // the line of the last event copied out of its chunk
	aside    []waiting

	// piece is the first line of a record that spans several.
	piece       line
	pieceLines  int
	pieceRaw    []byte
	pieceBody   []byte
	formats     [formats]int
	wrappers    [formats]int
	firstBroken int
	traces      int
	structured  int // events with a time, a level or a trace
}

func (a *assembler) add(l *line) {
	a.file.Lines++
	switch {
	case a.export != nil:
		record, open := a.export.add(l.raw, a.file.Lines)
		if open || len(record) > 0 {
			a.addPiece(l, record)
		}
		if !open {
			a.joinPieces()
		}
	case l.partial || a.pieceLines > 0:
		if a.pieceLines > 0 && (l.wrapper != a.piece.wrapper || l.stderr != a.piece.stderr) { // The rest of the record never came.
			a.file.Lines--
			a.joinPieces()
			a.add(l)
			return
		}
		if a.addPiece(l, l.body); !l.partial || len(a.pieceBody) > maxLine {
			a.joinPieces()
		}
	default:
		a.route(l, Span{From: a.file.Lines, To: a.file.Lines})
	}
}

func (a *assembler) addPiece(l *line, body []byte) {
	if a.pieceLines++; a.pieceLines == 1 {
		a.piece = line{time: l.time, wrapper: l.wrapper, stderr: l.stderr, stream: bytes.Clone(l.stream)}
		a.pieceRaw, a.pieceBody = bytes.Clone(l.raw), nil
	} else if len(a.pieceRaw) < maxEventText {
		a.pieceRaw = append(append(a.pieceRaw, '\n'), l.raw...)
	}
	a.piece.matched = a.piece.matched || l.matched
	a.pieceBody = append(a.pieceBody, body...)
}

// joinPieces parses the record that the last lines held together.
func (a *assembler) joinPieces() {
	if a.pieceLines == 0 {
		return
	}
	l, lines := a.piece, a.pieceLines
	a.pieceLines, a.parser.arena, l.raw = 0, nil, a.pieceRaw
	a.parser.finish(clean(a.pieceBody), &l)
	l.matched = l.matched || a.match != nil && a.match(l.body)
	a.route(&l, Span{From: a.file.Lines - lines + 1, To: a.file.Lines})
}

// isBlank reports whether l is no event, nor the end of one.
func (a *assembler) isBlank(l *line) bool {
	return l.role == blank && l.format != jsonRecord && (l.wrapper != syslog || a.open && a.event.trace.last != plain)
}

// place makes l part of the open event or the start of the next.
func (a *assembler) place(l *line, at Span) {
	e, number := &a.event, at.From
	switch {
	case a.isBlank(l):
		if len(a.blanks) < maxEventText {
			a.blanks = append(append(a.blanks, '\n'), l.raw...)
		}
		return
	case a.open && a.continues(l):
		if len(e.more) < maxEventText {
			e.more = append(append(append(e.more, a.blanks...), '\n'), l.raw...)
		}
		if e.lines == 1 && len(e.message) == 0 { // The message is on a line of its own.
			e.message, e.signature = bytes.Clone(bytes.TrimSpace(l.body)), 0
		}
		if l.role == plain {
			a.loose++
		}
		if e.awaits(l) {
			e.level, e.message, e.signature = l.level, bytes.Clone(l.message), 0
		}
		if l.matched && !e.matched {
			e.matched, e.hit, e.hitNumber = true, append(e.hit, l.raw...), number
		}
		e.lines = at.To - e.number + 1
		e.trace.add(l.body, l.role, number)
	default:
		a.flush()
		e.line, e.number, e.lines, e.more, e.hit, e.hitNumber = *l, number, at.To-number+1, e.more[:0], e.hit[:0], 0
		a.open, a.loose = true, 0
		if e.trace.reset(); l.role != plain {
			e.trace.add(l.body, l.role, number)
			e.trace.open = e.trace.open || e.trace.language == "python" // Its head was cut off; its error is still to come.
		}
	}
	a.blanks = a.blanks[:0]
}

// continues reports whether l belongs to the open event.
func (a *assembler) continues(l *line) bool {
	e, t := &a.event, &a.event.trace
	if l.role == plain && (l.dated || l.level != Unknown && !l.sealed && !e.awaits(l)) || !bytes.Equal(l.stream, e.stream) {
		return false
	}
	// An error that nothing caught is printed after whatever was logged last,
	// so it joins only a line that could have announced it.
	announced := t.frames == 0 && e.level != Info && (e.level != Unknown || e.dated || e.lines > 1)
	switch l.role {
	case frame, supplement, causedBy, chained, goroutine:
		return true
	case indented:
		bullet := len(l.body) > 1 && l.body[0] == ' ' && l.body[1] != ' ' && !e.dated
		return !l.sealed && !bullet || t.last != plain && (!bullet || t.last != indented || t.open || t.frames > 0)
	case exception:
		name, _, _ := bytes.Cut(l.body, []byte(":"))
		return t.open || announced || t.frames == 0 && e.dated && !e.sealed && contains(name, ".")
	case traceback:
		return t.last == chained || announced
	case uncaught, panicked:
		return false
	}
	if l.format == brokenJSON && e.sealed || len(l.body) == 0 || l.format == jsonRecord && l.level != Unknown {
		return false
	}
	if t.continuedBy(l.body) {
		return true
	}
	return e.dated && !e.sealed && !l.sealed && t.frames == 0 && a.loose < maxLoose
}

// awaits reports whether l gives the level and message that java.util.logging
// puts below a time, a class and a method.
func (e *event) awaits(l *line) bool {
	if e.level != Unknown || l.level == Unknown || e.lines > 1 || !e.dated {
		return false
	}
	class, method, _ := bytes.Cut(e.message, []byte(" "))
	level, _, _ := bytes.Cut(l.body, []byte(": "))
	return contains(class, ".") && !contains(method, " ") && isCapitals(level)
}

// detach copies the open event out of the chunk that holds its first line.
func (a *assembler) detach() {
	if e := &a.event; a.open && e.number > a.detached {
		a.detached = e.number
		e.line = e.clone()
	}
}

// flush completes the open event and hands it on.
func (a *assembler) flush() {
	if !a.open {
		return
	}
	e := &a.event
	a.open = false
	if e.role == plain {
		for text := range bytes.Lines(e.stack) {
			text = bytes.TrimRight(text, "\r\n")
			e.trace.add(text, roleOf(text), e.number)
		}
	}
	traced := e.trace.found()
	switch {
	case e.role == panicked:
		e.level = Fatal
	case e.level == Unknown && (traced || e.role == exception && hasPrefix(e.body, "Error: ")):
		e.level = Error
	}
	if traced {
		a.traces++
		if cause, _ := e.trace.rootCause(e.message, e.number); e.role == traceback || e.format == bare && e.role == plain {
			e.message, e.signature = cause, 0
		}
	}
	if e.signature == 0 {
		a.parser.sign(&e.line)
	}
	if e.format == brokenJSON && a.firstBroken == 0 {
		a.firstBroken = e.number
	}
	if e.nanos = noTime; e.time.Kind != stamp.None {
		e.nanos = a.clock.resolve(e.time)
	}
	if e.nanos != noTime || e.level != Unknown {
		a.structured++
	}
	a.formats[e.format]++
	a.wrappers[e.wrapper]++
	a.file.Events++
	*a.file.Levels.at(e.level)++
	a.emit(e)
}
