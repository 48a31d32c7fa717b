package format

import (
	"bytes"

	"nightjar/internal/logs/ascii"
	"nightjar/internal/logs/pattern"
)

// Ruby reads the lines of Ruby's Logger, and Rails's requests with or without its header and their tags:
//
//	I, [2025-03-01T10:00:05.100000 #7]  INFO -- : [7f3a] Started GET "/cart" for 10.0.0.1 at 2025-03-01 10:00:05 +0000
//	[7f3a] Completed 500 Internal Server Error in 21ms (ActiveRecord: 1.0ms)
var Ruby = &Format{
	Name:   "Ruby",
	Starts: "DIWEFA[SC",
	Recognize: func(text []byte) bool {
		return hasRubyHeader(text) || ascii.HasPrefix(WithoutTags(text), started, completed) || isTaggedBlank(text)
	},
	Parse:     parseRuby,
	Continues: continuesRuby,
	Field:     rubyField,
}

const started, completed = "Started ", "Completed "

func hasRubyHeader(text []byte) bool { return len(text) > 0 && ascii.HasPrefix(text[1:], ", [") }

// isTaggedBlank recognises the two spaces that Rails logs above and below an exception.
func isTaggedBlank(text []byte) bool {
	return ascii.HasSuffix(text, "]   ") && string(WithoutTags(text)) == "  "
}

// WithoutTags returns a line without the tags, such as a request's id, that Rails puts before it.
func WithoutTags(text []byte) []byte {
	for ascii.HasPrefix(text, "[") {
		tag := text[:cellEnd(text[:min(len(text), maxField)])]
		if !ascii.HasSuffix(tag, "]") || !isTag(tag) {
			break
		}
		text = text[min(len(tag)+1, len(text)):]
	}
	return text
}

// isTag is false for a level or a time in brackets.
func isTag(tag []byte) bool { return bytes.IndexByte(tag, ':') < 0 && !namesLevel(tag) }

func parseRuby(p *Parser, text []byte, l *Line) bool {
	if isTaggedBlank(text) {
		l.Role = Blank
		return true
	}
	hasHeader := hasRubyHeader(text)
	if hasHeader && !parseRubyHeader(p, text, l) {
		return false
	}
	message := l.Message
	if !hasHeader {
		message = text
	}
	message = ascii.TrimIndent(WithoutTags(message))
	isStart, status := startedRequest(message) != nil, completedStatus(message)
	if !hasHeader && !isStart && status == 0 {
		return false
	}
	l.Message, l.Status = message, status
	switch {
	case hasHeader:
		if len(message) > 0 && !isStart { // Lograge's record
			p.nestedRecord(l)
		}
	case isStart:
		_, when, _ := bytes.Cut(message, []byte(" at "))
		if t, n := p.times.Scan(when); n > 0 {
			l.setOwnTime(t)
		}
		l.setHeader(Info, message)
	default:
		l.setHeader(levelOfStatus(status), message)
	}
	return true
}

func parseRubyHeader(p *Parser, text []byte, l *Line) bool {
	header, rest, _ := bytes.Cut(text[len("I, ["):], []byte(" -- "))
	program, message, found := bytes.Cut(rest, []byte(":"))
	t, n := p.times.Scan(header)
	if n == 0 || !found || len(program) > maxField {
		return false
	}
	if ascii.HasPrefix(message, ":") { // The program is a class, such as Shop::Cart.
		message = rest
	}
	l.setOwnTime(t)
	l.setHeader(levelLettered(text[0]), bytes.TrimPrefix(message, []byte(" ")))
	return true
}

// startedRequest returns `GET "/cart" for 10.0.0.1 at …`, or nil.
func startedRequest(message []byte) []byte {
	asked, isStart := bytes.CutPrefix(message, []byte(started))
	method, rest, _ := bytes.Cut(asked, []byte(" "))
	if !isStart || !isMethod(method) || !ascii.HasPrefix(rest, `"/`) {
		return nil
	}
	return asked
}

func completedStatus(message []byte) uint16 {
	rest, isEnd := bytes.CutPrefix(message, []byte(completed))
	code, reason, _ := bytes.Cut(rest, []byte(" "))
	if !isEnd || len(reason) == 0 || classes[reason[0]] != upperCase || !ascii.Contains(reason, " in ") { // "Completed 200 jobs in 3s"
		return 0
	}
	return pattern.Status(code)
}

// continuesRuby takes the tagged lines of a message, as of the exception below an empty one.
func continuesRuby(text []byte, next *Line) bool {
	untagged := WithoutTags(next.Body)
	if !hasRubyHeader(text) || next.Format != Text || len(untagged) == len(next.Body) {
		return false
	}
	next.Body, next.Role = untagged, RoleOf(untagged)
	return true
}

// rubyField finds the parts of a request in the line that started it, which RailsRequests has put before the one that completes it.
func rubyField(l *Line, name string) []byte {
	start, _, isPaired := bytes.Cut(l.Body, []byte("\n"))
	if ascii.HasPrefix(l.Body, "{") {
		return jsonField(l, name)
	}
	if !isPaired || startedRequest(start) == nil {
		return logfmtField(l, name)
	}
	switch path, rest := between(start, `"`, `" for `); name {
	case "method":
		return upToAny(startedRequest(start), " ")
	case "path":
		return upToAny(path, "?")
	case "client":
		return upToAny(rest, " ")
	}
	return nil
}
