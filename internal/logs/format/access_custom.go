package format

import (
	"bytes"

	"nightjar/internal/logs/ascii"
	"nightjar/internal/logs/pattern"
	"nightjar/internal/logs/stamp"
)

// CustomAccess reads a line of values, in any order, among which are a request, a whole time, a status and an address:
//
//	2025-03-01T10:00:05+00:00|10.0.0.1|shop.example|502|GET /cart HTTP/1.1|0.250
var CustomAccess = &Format{
	Name:      "custom access log",
	Recognize: func(text []byte) bool { return ascii.Contains(text, protocol) },
	Parse:     parseCustomAccess,
	Field:     accessField,
	Requests:  true,
	Costly:    true,
}

const protocol = "HTTP/"

func parseCustomAccess(p *Parser, text []byte, l *Line) bool {
	before, asked, after := cutAroundRequest(text)
	if asked == nil {
		return false
	}
	r := request{path: asked}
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
	if r.Status == 0 || r.time.Kind != stamp.Whole || firstAddress(text) == nil {
		return false
	}
	r.Millis, r.Timed = requestTime(after)
	if !r.Timed {
		r.Millis, r.Timed = requestTime(before)
	}
	p.takeRequest(&r, text, l)
	return true
}

// cutAroundRequest finds "GET /cart HTTP/1.1", with or without its quotes.
func cutAroundRequest(text []byte) (before, asked, after []byte) {
	end := bytes.Index(text, []byte(" "+protocol))
	if end < 0 {
		return nil, nil, nil
	}
	methodEnd := max(bytes.LastIndexByte(text[:end], ' '), 0)
	start := bytes.LastIndexAny(text[:methodEnd], " \t|\"") + 1
	if !isMethod(text[start:methodEnd]) {
		return nil, nil, nil
	}
	after = bytes.TrimLeft(text[end+len(" "+protocol):], "0123456789.")
	return bytes.TrimSuffix(text[:start], []byte(`"`)), text[start:end], bytes.TrimPrefix(after, []byte(`"`))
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
			r.Status = pattern.Status(bytes.TrimPrefix(bytes.Trim(field, `"[]`), []byte("status=")))
		}
		if isPort := leads && r.Status == 443; isPort {
			r.Status = 0
		}
	}
	return true
}
