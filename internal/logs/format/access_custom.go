package format

import (
	"bytes"
	"net/http"

	"nightjar/internal/logs/ascii"
	"nightjar/internal/logs/pattern"
	"nightjar/internal/logs/stamp"
)

// CustomAccess reads a line of values, in any order, among which are a request, a whole time, a status and an address:
//
//	2025-03-01T10:00:05+00:00|10.0.0.1|shop.example|502|GET /cart HTTP/1.1|0.250
var CustomAccess = &Format{
	Name:      "custom access log",
	Recognize: func(text []byte) bool { return ascii.Contains(text, protocol, " /", "\t/", "|/", `"/`) },
	Parse:     parseCustomAccess,
	Field:     accessField,
	Requests:  true,
	Costly:    true,
}

const protocol = "HTTP/"

func parseCustomAccess(p *Parser, text []byte, l *Line) bool {
	before, method, path, after := cutAroundRequest(text)
	if path == nil {
		return false
	}
	r := request{method: method, path: path}
	if !p.takeValues(&r, before, true) {
		return false
	}
	earlierStatus := r.Status
	r.Status = 0
	p.takeValues(&r, after, false)
	// A number after the request is its size, if the status came before it.
	if earlierStatus != 0 {
		r.Status = earlierStatus
	}
	// Without a protocol, only an address before it tells a request from a message about one.
	addressed := before
	if ascii.Contains(text, protocol) {
		addressed = text
	}
	if r.Status == 0 || r.time.Kind != stamp.Whole || firstAddress(addressed) == nil {
		return false
	}
	r.Millis, r.Timed = requestTime(after)
	if !r.Timed {
		r.Millis, r.Timed = requestTime(before)
	}
	p.takeRequest(&r, text, l)
	return true
}

// cutAroundRequest finds a method, a path and any protocol, with or without quotes.
func cutAroundRequest(text []byte) (before, method, path, after []byte) {
	methodStart := 0
	for at := skipBreaks(text, 0); at < min(len(text), maxField); {
		end := at + cellEnd(text[at:])
		word := bytes.Trim(text[at:end], `"`)
		if isMethod(method) && ascii.HasPrefix(word, "/", "http://", "https://") {
			after = text[skipBreaks(text, end):]
			if ascii.HasPrefix(after, protocol, `"`+protocol) {
				after = after[cellEnd(after):]
			}
			return text[:methodStart], method, word, after
		}
		method, methodStart = word[bytes.LastIndexByte(word, '"')+1:], at // request="GET
		at = skipBreaks(text, end)
	}
	return nil, nil, nil, nil
}

// takeValues takes the first time and status of a part of a line. If the part leads,
// it fails at a level, a tag or prose: such a line only quotes a request.
func (p *Parser) takeValues(r *request, part []byte, leads bool) bool {
	const maxWords = 2 // such as a scheme and a user
	words := 0
	for at, n := skipBreaks(part, 0), 0; at < len(part) && n < maxHeaderFields; at, n = skipBreaks(part, at), n+1 {
		start := at
		if part[at] == '[' || part[at] == '"' {
			start++
		}
		if t, length := p.times.Scan(part[start:]); length > 0 && r.time.Kind == stamp.None {
			r.time, at = t, start+length
			continue
		}
		end, made := fieldEnd(part, at)
		field := part[at:end]
		at = end
		if made.isWord() {
			words++
		}
		isLetter := len(field) == 1 && made == upperCase
		isHeader := isLetter || namesLevel(field) || levelNamed(field) != Unknown || ascii.HasSuffix(field, ":")
		if leads && (isHeader || words > maxWords) {
			return false
		}
		if r.Status == 0 {
			r.Status = assignedStatus(bytes.TrimPrefix(bytes.Trim(field, `"[]`), []byte("status=")))
		}
	}
	return true
}

// assignedStatus reads only a code that servers send, since a port such as 443 or a size may stand anywhere.
func assignedStatus(word []byte) uint16 {
	status := pattern.Status(word)
	if isNginxOwn := status == 444 || status == 499; !isNginxOwn && http.StatusText(int(status)) == "" {
		return 0
	}
	return status
}
