package format

import (
	"bytes"
	"strconv"

	"github.com/buger/jsonparser"

	"nightjar/internal/logs/ascii"
	"nightjar/internal/logs/pattern"
	"nightjar/internal/logs/stamp"
	"nightjar/internal/logs/unpack"
)

// record gathers the fields of a JSON or logfmt record.
type record struct {
	values [slots][]byte
	ranks  [slots]int
	time   stamp.Stamp
	level  Level
	pattern.Measures
	// verdict is an outcome given for a key, as in success=false.
	verdictKey, verdict []byte
	// bareDuration is a number whose unit only the dialect can tell.
	bareDuration []byte
	unscaled     bool // a level is a number on no known scale
	text         fields
	times        *stamp.Reader
}

// doubtfulRank is that of a level which may be a shipper's default, such as journald's priority.
const doubtfulRank = 3

// guessedRank is that of a time under a key that no dialect is known to use.
const guessedRank = 100

// hasSureLevel reports whether the record's level outranks one in its message.
func (r *record) hasSureLevel() bool { return r.level != Unknown && r.ranks[levelSlot] != doubtfulRank }

// offer considers one field, which is a number or text as it was written.
func (r *record) offer(key, value []byte, depth int, quoted bool) {
	if len(key) == 0 || len(value) == 0 {
		return
	}
	slot, rank := slotOf(key)
	rank += 2 * depth
	if slot == levelSlot && ascii.IsDigit(value[0]) {
		rank++ // Dialects number their levels differently, so a name is safer.
	}
	if slot == otherSlot && r.ranks[timeSlot] == 0 && r.isWholeTime(value) && mayNameTime(key) {
		slot, rank = timeSlot, guessedRank
	}
	isBest := slot != otherSlot && (r.ranks[slot] == 0 || rank < r.ranks[slot])
	isPayload := slot == serviceSlot && depth > 0 // It is more likely one that was called.
	if isBest && !isPayload && r.accepts(slot, key, value, quoted) {
		r.values[slot], r.ranks[slot] = value, rank
		return
	}
	switch {
	case !ascii.IsDigit(value[0]):
		if r.verdict == nil && pattern.IsVerdictKey(key) {
			r.verdictKey, r.verdict = key, value
		}
	case hasThreeDigits(value) && r.Status == 0 && pattern.IsStatusKey(key):
		r.Status = pattern.Status(value[:3])
	case !r.Timed:
		if unit, ok := pattern.LatencyKey(key); ok {
			r.Millis, r.Timed = pattern.Millis(withoutExponent(value), unit)
		}
		if !r.Timed && (string(key) == "duration" || string(key) == "Duration") {
			r.bareDuration = value
		}
	}
}

func (r *record) isWholeTime(value []byte) bool {
	t, _ := r.times.Scan(value)
	return t.Kind == stamp.Whole
}

// hasThreeDigits is also true of 200.0, as pandas writes a column that has gaps.
func hasThreeDigits(number []byte) bool {
	return len(number) == 3 || len(number) == 5 && string(number[3:]) == ".0"
}

// withoutExponent writes out a number such as 1.7e9.
func withoutExponent(value []byte) []byte {
	if bytes.ContainsAny(value, "eE") {
		if number, err := strconv.ParseFloat(string(value), 64); err == nil {
			return strconv.AppendFloat(nil, number, 'f', -1, 64)
		}
	}
	return value
}

// accepts reports whether a value can fill a slot, and keeps what a time or a level says.
func (r *record) accepts(slot slot, key, value []byte, quoted bool) bool {
	switch slot {
	case timeSlot:
		if !quoted {
			value = withoutExponent(value)
		} else if bytes.IndexByte(value, '\\') >= 0 {
			value, _ = jsonparser.Unescape(value, nil)
		}
		t, n := r.times.Scan(value)
		if n > 0 {
			r.time = t
		}
		return n > 0
	case levelSlot:
		level := r.levelOf(key, value)
		if level != Unknown {
			r.level = level
		}
		return level != Unknown
	}
	return quoted
}

func (r *record) levelOf(key, value []byte) Level {
	isNumber := len(value) <= 3 && ascii.IsDigits(value)
	isMongoDebug := len(value) == 2 && value[0] == 'D' && ascii.IsDigit(value[1])
	switch {
	case isNumber && (len(key) == 1 || bytes.EqualFold(key, []byte("status"))):
		return Unknown
	case isNumber:
		level := r.text.levelOf(key, ascii.Number(value))
		r.unscaled = r.unscaled || level == Unknown && string(key) != "priority" // Jobs have priorities too.
		return level
	case len(value) == 1 || isMongoDebug:
		return levelLettered(value[0])
	}
	return levelNamed(unbracket(value))
}

// takeRecord fills in a line from the record that text holds.
func (p *Parser) takeRecord(r *record, text []byte, l *Line) {
	yieldsToWrapper := r.ranks[timeSlot] == guessedRank && l.Time.Kind != stamp.None
	if r.time.Kind != stamp.None && !yieldsToWrapper {
		l.setOwnTime(r.time)
	}
	if !r.Timed {
		r.settleDuration()
	}
	l.Measures, l.Service, l.Role, l.Sealed = r.Measures, r.values[serviceSlot], Ordinary, true
	p.compose(r, l)
	l.Body = text
	if l.Service == nil { // The message was a record that names none.
		l.Service = r.values[serviceSlot]
	}
	if l.Role != Ordinary && l.Role != Blank {
		l.Body = l.Stack // Shippers make a record of each line of a trace.
	}
	if r.hasSureLevel() || l.Level == Unknown {
		l.Level = r.level
	}
	// Traefik gives every request the level info, and no message.
	if r.isRequest() && (l.Level == Unknown || l.Level == Info && r.values[messageSlot] == nil) {
		l.Level = levelOfStatus(r.Status)
	}
	l.Unscaled = r.unscaled && l.Level == Unknown
}

// settleDuration finds a duration that only the whole record gives.
func (r *record) settleDuration() {
	switch {
	case r.bareDuration != nil:
		r.Millis, r.Timed = pattern.Millis(withoutExponent(r.bareDuration), r.text.durationUnit())
	case r.Status != 0 && r.ranks[timeSlot] > 1:
		r.Millis, r.Timed = cloudflareDuration(r)
	}
}

// cloudflareDuration is the time between a request's start and end, or else to its first byte.
// Times as text are in whole seconds, which is too coarse.
func cloudflareDuration(r *record) (millis float64, found bool) {
	if end, kind, _, _ := jsonparser.Get(r.text, "EdgeEndTimestamp"); kind == jsonparser.Number && len(end) > len("1740823205") {
		t, n := stamp.Epoch(end)
		return float64(t.Nanos-r.time.Nanos) * pattern.Nanosecond, n > 0 && t.Nanos >= r.time.Nanos
	}
	for _, key := range [...]string{"EdgeTimeToFirstByteMs", "OriginResponseDurationMs"} {
		if value, _, _, err := jsonparser.Get(r.text, key); err == nil {
			return pattern.Millis(value, pattern.Millisecond)
		}
	}
	return 0, false
}

// commonField returns a request's method, path, client or the like, under whichever key it stands.
func (r *record) commonField(slot slot) []byte {
	method, path := methodAndPath(r.values[methodSlot], r.values[pathSlot])
	switch slot {
	case methodSlot:
		return method
	case pathSlot:
		if r.Status == 0 && method == nil { // It may be a file's.
			return r.values[pathSlot]
		}
		return path
	case clientSlot:
		return withoutPort(r.values[clientSlot])
	}
	return r.values[slot]
}

func (r *record) isRequest() bool { return r.Status != 0 && r.values[pathSlot] != nil }

// compose gives a record's line a message: what the record says, and how it ended.
func (p *Parser) compose(r *record, l *Line) {
	message := unpack.Clean(p.unescape(r.values[messageSlot]))
	first, _, multiline := bytes.Cut(message, []byte("\n"))
	first = unpack.Clean(first)
	switch {
	case r.isRequest() && saysNothing(first):
		l.Message = p.requestMessage(r.values[methodSlot], p.unescape(r.values[pathSlot]), r.Status)
		return
	case len(first) == 0 && r.values[errorSlot] == nil:
		return // The whole record is the message.
	case len(first) > 0 && !r.hasSureLevel(): // It may be a line of another log.
		p.nested(first, l)
	default:
		l.Message = first
	}
	l.Stack = p.unescape(r.values[stackSlot])
	if l.Role != Ordinary {
		l.Stack = message
	}
	if ascii.HasPrefix(message, "duration: ") { // PostgreSQL's jsonlog
		p.takeStatement(message, l)
	}
	if multiline {
		p.takeLines(message, l)
	}
	if l.Query == 0 {
		l.Message = p.withOutcome(l.Message, r)
	}
}

// saysNothing is true of no message, and of the one that Caddy or Pino gives every request.
func saysNothing(message []byte) bool {
	return len(message) == 0 || string(message) == "handled request" || string(message) == "request completed"
}

// withOutcome adds a record's error, verdict and failing status to its message, so that failures group apart.
func (p *Parser) withOutcome(message []byte, r *record) []byte {
	failure := r.values[errorSlot]
	if bytes.Equal(failure, r.values[messageSlot]) {
		failure = nil
	}
	serverFailed := r.Status >= 500
	if failure == nil && r.verdict == nil && !serverFailed {
		return message
	}
	failure, _, _ = bytes.Cut(p.unescape(failure), []byte("\n"))
	start := len(p.arena)
	p.arena = append(p.arena, message...)
	if len(failure) > 0 {
		p.arena = append(p.arena, ": "...)
		p.arena = append(p.arena, failure...)
	}
	if r.verdict != nil {
		p.arena = append(p.arena, ' ')
		p.arena = append(p.arena, r.verdictKey...)
		p.arena = append(p.arena, '=')
		p.arena = append(p.arena, r.verdict...)
	}
	if serverFailed {
		p.appendStatus(r.Status)
	}
	return bytes.TrimPrefix(p.arena[start:], []byte(": "))
}
