package logs

import (
	"bytes"
	"strconv"

	"nightjar/internal/logs/pattern"
)

// request is what follows the time in a line of an access log.
type request struct {
	method, path, status []byte
	rest                 []byte // size, referrer, agent and any additions
}

func parseRequest(text []byte) (r request, ok bool) {
	if len(text) < 8 || text[0] != ' ' || text[1] != '"' {
		return r, false
	}
	asked, rest := quoted(text[1:])
	r.status, r.rest, _ = bytes.Cut(rest[skipSpaces(rest, 0):], []byte(" "))
	r.method, r.path, _ = bytes.Cut(asked, []byte(" "))
	r.path, _, _ = bytes.Cut(r.path, []byte(" "))
	return r, pattern.Status(r.status) != 0
}

// access parses what follows the time in the common and combined formats of nginx and Apache.
func (p *parser) access(text []byte, l *line) bool {
	r, ok := parseRequest(text)
	if !ok {
		return false
	}
	l.Status = pattern.Status(r.status)
	l.format, l.role, l.sealed, l.level = accessLog, plain, true, levelOfStatus(int(l.Status))
	l.message = p.request(r.method, r.path, l.Status)
	for rest := r.rest; len(rest) > 0 && !l.Timed; {
		if rest[0] == '"' {
			_, rest = quoted(rest)
			rest = rest[skipSpaces(rest, 0):]
			continue
		}
		word := rest
		var key, value []byte
		if key, value, rest = nextPair(rest); len(key) > 0 {
			if unit, ok := pattern.LatencyKey(key); ok {
				l.Millis, l.Timed = pattern.Millis(value, unit)
			}
		} else if word = word[:len(word)-len(rest)]; bytes.Count(word, []byte(".")) == 1 {
			l.Millis, l.Timed = pattern.Millis(word, 1000) // nginx's $request_time
		}
	}
	return true
}

// request composes the message of a request, without its query.
func (p *parser) request(method, path []byte, status uint16) []byte {
	path, _, _ = bytes.Cut(path, []byte("?"))
	start := len(p.arena)
	if len(method) > 0 {
		p.arena = append(append(p.arena, method...), ' ')
	}
	p.arena = append(append(p.arena, path...), " status="...)
	p.arena = strconv.AppendUint(p.arena, uint64(status), 10)
	return p.arena[start:]
}
