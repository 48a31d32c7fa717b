package format

import (
	"bytes"
	"strconv"

	"nightjar/internal/logs/ascii"
	"nightjar/internal/logs/pattern"
	"nightjar/internal/logs/stamp"
)

// Access reads the common and combined formats of nginx and Apache, with any additions:
//
//	10.0.0.1 - - [01/Mar/2025:10:00:05 +0000] "GET /cart HTTP/1.1" 502 12 "-" "curl/8" 0.250
var Access = &Format{
	Name:      "access log",
	Recognize: func(text []byte) bool { return requestStart(text) > 0 },
	Parse:     parseAccess,
	Field:     accessField,
}

// requestStart returns the place of a line's first quote if a time could end before it, or else 0.
func requestStart(text []byte) int {
	at := bytes.IndexByte(text[:min(len(text), maxField)], '"')
	if at < 8 || text[at-1] != ' ' {
		return 0
	}
	if last := text[at-2]; last != ']' && last != 'Z' && !ascii.IsDigit(last) {
		return 0
	}
	return at
}

// request is what follows the time.
type request struct {
	method, path []byte
	status       uint16
	rest         []byte // size, referrer, agent and any additions
}

func cutRequest(text []byte) (r request) {
	asked, rest := cutQuoted(text)
	status, rest, _ := bytes.Cut(ascii.TrimIndent(rest), []byte(" "))
	r.status, r.rest = pattern.Status(status), rest
	r.method, r.path, _ = bytes.Cut(asked, []byte(" "))
	r.path, _, _ = bytes.Cut(r.path, []byte(" "))
	return r
}

func parseAccess(p *Parser, text []byte, l *Line) bool {
	start := requestStart(text)
	r := cutRequest(text[start:])
	if r.status == 0 {
		return false
	}
	t, found := p.accessTime(text[:start-1])
	if !found {
		return false
	}
	l.setOwnTime(t)
	l.setHeader(levelOfStatus(int(r.status)), p.requestMessage(r.method, r.path, r.status))
	l.Status, l.Sealed = r.status, true
	if !l.Timed {
		l.Millis, l.Timed = requestTime(r.rest)
	}
	return true
}

// accessTime returns the first time in what precedes a request, provided that a time also ends it.
// A header with a level or a syslog tag before that belongs to a line that only quotes a request.
func (p *Parser) accessTime(prefix []byte) (first stamp.Stamp, found bool) {
	levelled := false
	for at, n := 0, 0; at < len(prefix) && n < maxHeaderFields; n++ {
		start := at
		if prefix[at] == '[' {
			start++
		}
		t, length := p.times.Scan(prefix[start:])
		if length > 0 && !found {
			first, found = t, true
		} else if length > 0 && levelled {
			break
		}
		if length > 0 {
			at = skipBreaks(prefix, skipClosers(prefix, start+length))
			if at == len(prefix) {
				return first, true
			}
			continue
		}
		end, _ := fieldEnd(prefix, at)
		field := prefix[at:end]
		if found && ascii.HasSuffix(field, ":") {
			break
		}
		levelled = levelled || len(field) > 2 && !ascii.IsDigit(field[0]) && namesLevel(field)
		at = skipBreaks(prefix, end)
	}
	return first, false
}

// requestTime finds a duration among the additions: rt=0.25, or nginx's bare $request_time.
func requestTime(rest []byte) (millis float64, found bool) {
	const second = 1000
	for len(rest) > 0 && !found {
		if rest[0] == '"' {
			_, rest = cutQuoted(rest)
			rest = ascii.TrimIndent(rest)
			continue
		}
		key, value, after := nextPair(rest)
		word := rest[:len(rest)-len(after)]
		if len(key) == 0 && bytes.Count(word, []byte(".")) == 1 {
			millis, found = pattern.Millis(word, second)
		} else if len(key) > 0 {
			if unit, isLatency := pattern.LatencyKey(key); isLatency {
				millis, found = pattern.Millis(value, unit)
			}
		}
		rest = after
	}
	return millis, found
}

// requestMessage composes the message of a request, without its query.
func (p *Parser) requestMessage(method, path []byte, status uint16) []byte {
	path, _, _ = bytes.Cut(path, []byte("?"))
	start := len(p.arena)
	if len(method) > 0 {
		p.arena = append(p.arena, method...)
		p.arena = append(p.arena, ' ')
	}
	p.arena = append(p.arena, path...)
	p.appendStatus(status)
	return p.arena[start:]
}

func (p *Parser) appendStatus(status uint16) {
	p.arena = append(p.arena, " status="...)
	p.arena = strconv.AppendUint(p.arena, uint64(status), 10)
}

func accessField(l *Line, name string) []byte {
	if name == "client" {
		client, _, _ := bytes.Cut(l.Body, []byte(" "))
		return client
	}
	start := bytes.IndexByte(l.Body, '"')
	if start < 0 {
		return nil
	}
	size, rest, _ := bytes.Cut(cutRequest(l.Body[start:]).rest, []byte(" "))
	switch quotes := bytes.Split(rest, []byte(`"`)); {
	case name == "bytes":
		return size
	case name == "referrer" && len(quotes) > 1:
		return quotes[1]
	case name == "agent" && len(quotes) > 3:
		return quotes[3]
	}
	return nil
}
