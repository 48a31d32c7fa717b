package logs

import (
	"bytes"
	"strconv"

	"github.com/buger/jsonparser"
	"github.com/tidwall/gjson"

	"nightjar/internal/logs/pattern"
	"nightjar/internal/logs/stamp"
)

// slot is what a field of a structured record says.
type slot uint8

const (
	otherSlot slot = iota
	timeSlot
	levelSlot
	messageSlot
	errorSlot
	stackSlot
	methodSlot
	pathSlot
	slots
)

// slotOf says what a key stands for in the usual dialects. Where a record has
// several keys for one thing, the lowest rank wins.
func slotOf(key []byte) (_ slot, rank int) {
	var lower [24]byte
	if len(key) > len(lower) {
		return otherSlot, 0
	}
	for i, c := range key {
		if lower[i] = c; c-'A' < 26 {
			lower[i] |= 0x20
		}
	}
	switch string(lower[:len(key)]) {
	case "time", "timestamp", "@timestamp", "ts", "@t", "__realtime_timestamp", "asctime", "datetime", "_time":
		return timeSlot, 1
	case "t", "date", "$date", "timemillis", "timeunixnano", "epochsecond", "eventtime", "event_time", "log_time", "time_local",
		"time_iso8601", "timegenerated", "timegenerated [utc]", "timecreated", "date and time", "startutc", "start_time", "created", "created_at":
		return timeSlot, 2
	case "level", "lvl", "severity", "levelname", "level_name", "loglevel", "log_level", "log.level", "@l", "@level",
		"severitytext", "severity_text", "error_severity":
		return levelSlot, 1
	case "priority", "s", "status", "detected_level":
		return levelSlot, 2
	case "msg", "message", "@message", "@m", "@mt", "textpayload", "short_message", "messagetemplate":
		return messageSlot, 1
	case "event", "log", "body", "text", "line", "content", "_raw", "eventname", "description":
		return messageSlot, 2
	case "error", "err", "error.message", "exception.message":
		return errorSlot, 1
	case "stack", "stacktrace", "stack_trace", "error.stack_trace", "exception.stacktrace", "exception", "exc_info", "traceback", "@x":
		return stackSlot, 1
	case "method", "request_method", "requestmethod", "http.method":
		return methodSlot, 1
	case "path", "uri", "url", "request_uri", "requestpath", "request", "route":
		return pathSlot, 1
	}
	return otherSlot, 0
}

// record gathers the fields of a JSON or logfmt record.
type record struct {
	values [slots][]byte
	ranks  [slots]int
	time   stamp.Stamp
	level  Level
	pattern.Measures
	verdictKey, verdict []byte
	times               *stamp.Reader
}

// offer considers one field, which is a number or text as it was written.
func (r *record) offer(key, value []byte, depth int, quoted bool) {
	if len(key) == 0 || len(value) == 0 {
		return
	}
	slot, rank := slotOf(key)
	if rank += 2 * depth; slot == levelSlot && isDigit(value[0]) {
		rank++ // Dialects number their levels differently, so a name is safer.
	}
	if slot != otherSlot && (r.ranks[slot] == 0 || rank < r.ranks[slot]) && r.accepts(slot, key, value, quoted) {
		r.values[slot], r.ranks[slot] = value, rank
		return
	}
	switch {
	case !isDigit(value[0]):
		if r.verdict == nil && pattern.IsVerdictKey(key) {
			r.verdictKey, r.verdict = key, value
		}
	case len(value) == 3 && r.Status == 0 && pattern.IsStatusKey(key):
		r.Status = pattern.Status(value)
	case !r.Timed:
		if unit, ok := pattern.LatencyKey(key); ok {
			r.Millis, r.Timed = pattern.Millis(withoutExponent(value), unit)
		}
	}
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
		level := levelNamed(unbracket(value))
		switch {
		case len(value) <= 3 && isDigits(value) && key[0]|0x20 != 's' || string(key) == "severity" && len(value) == 1 && isDigits(value):
			level = levelNumbered(atoi(value))
		case len(value) == 1, len(value) == 2 && value[0] == 'D' && isDigit(value[1]):
			level = levelLettered(value[0])
		}
		if level != Unknown {
			r.level = level
		}
		return level != Unknown
	}
	return quoted
}

// record parses text if it is a JSON or logfmt record.
func (p *parser) record(text []byte, l *line, depth int) bool {
	r := record{times: &p.times}
	kind := jsonRecord
	if text[0] == '{' && len(text) > 2 {
		if !gjson.ValidBytes(text) {
			if text[skipSpaces(text[:len(text)-1], 1)] == '"' && l.format == bare {
				l.format = brokenJSON
			}
			return false
		}
		r.object(text, 0)
	} else if kind = logfmt; !startsWithKey(text) || !r.pairs(text) {
		return false
	}
	if kind == jsonRecord && l.dated && r.values[messageSlot] == nil && r.level == Unknown {
		return false // It is only data in a message.
	}
	if l.setTime(r.time); r.time.Kind != stamp.None {
		l.dated = true
	}
	l.Measures, l.role, l.sealed = r.Measures, plain, true
	p.compose(&r, l, depth)
	if l.format, l.body = kind, text; l.role != plain && l.role != blank {
		l.body = l.stack // Shippers make a record of each line of a trace.
	}
	switch {
	case r.level != Unknown && (l.level == Unknown || r.ranks[levelSlot] != 3): // A number may be a shipper's default.
		l.level = r.level
	case l.level != Unknown:
	case r.Status != 0 && r.values[pathSlot] != nil:
		l.level = levelOfStatus(int(r.Status))
	case hasPrefix(text, `{"@t":`): // Serilog leaves out the commonest level.
		l.level = Info
	}
	return true
}

// object offers the fields of a valid JSON object, and of the objects in it.
func (r *record) object(text []byte, depth int) {
	_ = jsonparser.ObjectEach(text, func(key, value []byte, kind jsonparser.ValueType, _ int) error {
		switch {
		case kind == jsonparser.String || kind == jsonparser.Number || kind == jsonparser.Boolean:
			r.offer(key, value, depth, kind == jsonparser.String)
		case kind == jsonparser.Object && depth < 3:
			switch slot, _ := slotOf(key); slot {
			case levelSlot, errorSlot, timeSlot: // {"level": {"name": "INFO"}}, {"err": {"message": "refused"}}
				inner := [slots]string{levelSlot: "name", errorSlot: "message", timeSlot: "repr"}[slot]
				if value, _, _, err := jsonparser.Get(value, inner); err == nil {
					r.offer(key, value, depth, true)
				}
			}
			r.object(value, depth+1)
		}
		return nil
	})
}

func startsWithKey(text []byte) bool {
	if !isLetter(text[0]) {
		return false
	}
	for _, c := range text {
		if !isLetter(c) && c != '_' && c != '.' && c != '-' {
			return c == '='
		}
	}
	return false
}

// pairs offers the fields of a logfmt line, and reports whether it was one.
func (r *record) pairs(text []byte) bool {
	stray := 0
	for len(text) > 0 {
		var key, value []byte
		if key, value, text = nextPair(text); key == nil {
			stray++
		}
		r.offer(key, value, 0, true)
	}
	return r.values[messageSlot] != nil || stray == 0 && (r.level != Unknown || r.time.Kind != stamp.None)
}

// nextPair reads key=value or key="value". The key is nil for any other word.
func nextPair(text []byte) (key, value, rest []byte) {
	i := 0
	for i < len(text) && text[i] != '=' && text[i] != ' ' && text[i] != '\t' {
		i++
	}
	if i == len(text) || text[i] != '=' {
		return nil, nil, text[skipSpaces(text, i):]
	}
	key, text = text[:i], text[i+1:]
	if len(text) > 0 && text[0] == '"' {
		value, text = quoted(text)
		return key, value, text[skipSpaces(text, 0):]
	}
	for i = 0; i < len(text) && text[i] != ' ' && text[i] != '\t'; {
		i++
	}
	return key, text[:i], text[skipSpaces(text, i):]
}

// quoted splits text after the string that its first byte opens.
func quoted(text []byte) (value, rest []byte) {
	if end := 1 + bytes.IndexByte(text[1:], '"'); end > 0 && text[end-1] != '\\' {
		return text[1:end], text[end+1:]
	}
	for i := 1; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '"':
			return text[1:i], text[i+1:]
		}
	}
	return text[1:], nil
}

// compose gives a record's line a message: what the record says, and how it ended.
func (p *parser) compose(r *record, l *line, depth int) {
	message := clean(p.unescape(r.values[messageSlot]))
	first, _, multiline := bytes.Cut(message, []byte("\n"))
	switch first = clean(first); {
	case len(first) == 0 && r.values[pathSlot] != nil && r.Status != 0:
		l.message = p.request(r.values[methodSlot], p.unescape(r.values[pathSlot]), r.Status)
		return
	case len(first) == 0 && r.values[errorSlot] == nil:
		return // The whole record is the message.
	case len(first) > 0 && (r.level == Unknown || r.ranks[levelSlot] == 3): // It may be a line of another log.
		p.content(first, l, depth+1)
	default:
		l.message = first
	}
	if l.stack = p.unescape(r.values[stackSlot]); multiline && l.stack == nil || l.role != plain {
		l.stack = message
	}
	if multiline {
		l.role = plain
	}
	failure := r.values[errorSlot]
	if bytes.Equal(failure, r.values[messageSlot]) {
		failure = nil
	}
	if failure == nil && r.verdict == nil && r.Status < 500 {
		return
	}
	failure, _, _ = bytes.Cut(p.unescape(failure), []byte("\n"))
	start := len(p.arena)
	p.arena = append(p.arena, l.message...)
	if len(failure) > 0 {
		p.arena = append(append(p.arena, ": "...), failure...)
	}
	if r.verdict != nil {
		p.arena = append(append(append(append(p.arena, ' '), r.verdictKey...), '='), r.verdict...)
	}
	if r.Status >= 500 {
		p.arena = strconv.AppendUint(append(p.arena, " status="...), uint64(r.Status), 10)
	}
	l.message = bytes.TrimPrefix(p.arena[start:], []byte(": "))
}

// unescape returns a JSON string's text, or the string as it is if it has a bad escape.
func (p *parser) unescape(value []byte) []byte {
	if bytes.IndexByte(value, '\\') < 0 {
		return value
	}
	start := len(p.arena)
	p.arena = append(p.arena, value...)
	if text, err := jsonparser.Unescape(value, p.arena[start:]); err == nil {
		return text
	}
	return value
}

// unwrapDocker reads a line of Docker's json-file driver, which ends each whole line with a newline.
func (p *parser) unwrapDocker(text []byte, l *line) []byte {
	value, rest := quoted(text[len(`{"log":`):])
	_, when, found := bytes.Cut(rest, []byte(`"time":"`))
	t, n := p.outerTimes.Scan(when)
	if !found || n == 0 || text[len(text)-1] != '}' {
		return text
	}
	body := p.unescape(value)
	l.time, l.wrapper = t, dockerJSON
	if l.partial = !bytes.HasSuffix(body, []byte("\n")) && len(when) == n+2 && bytes.HasPrefix(rest, []byte(`,"stream"`)); l.partial {
		return body
	}
	return clean(body)
}
