package logs

import (
	"bytes"

	"nightjar/internal/logs/pattern"
	"nightjar/internal/logs/stamp"
)

// format is how a line is written, or what wraps it.
type format uint8

const (
	bare format = iota // no header at all
	plainText
	klog
	accessLog
	logfmt
	jsonRecord
	brokenJSON
	// The rest wrap a line of any format.
	syslog
	dockerJSON
	cri
	prefixed
	formats
)

var formatNames = [formats]string{
	"text", "plain log", "klog", "access log", "logfmt", "JSON Lines", "text",
	"syslog", "Docker json-file", "CRI", "container output",
}

// line is what can be told of one line without its neighbours.
type line struct {
	raw     []byte // as Lines gives it
	body    []byte // raw without its wrappers
	message []byte // body without its header
	stream  []byte // the container or program that a wrapper names
	stack   []byte // a trace held in a field
	pattern.Measures
	signature       uint64
	time            stamp.Stamp
	level           Level
	format, wrapper format
	role            role
	dated           bool // the body has a time of its own
	sealed          bool // it is a record of its own, and continues only a trace
	partial         bool // the next line holds more of the body
	stderr          bool // CRI splits the records of each channel apart
	matched         bool
}

// parser parses the lines of one file. It serves one goroutine.
type parser struct {
	layout   layout
	splitter pattern.Splitter
	// arena holds the unescaped and composed text of the lines parsed since it was emptied.
	arena  []byte
	seen   evidence
	recall recall
	// A wrapper's times and its body's each have a reader, which is fastest on one layout.
	times, outerTimes stamp.Reader
}

func (p *parser) use(l layout) {
	if l != p.layout {
		p.layout, p.times, p.recall = l, stamp.Reader{Order: l.order}, recall{}
	}
}

// parse fills in l from a cleaned line.
func (p *parser) parse(raw []byte, l *line) {
	*l = line{raw: raw}
	p.finish(p.unwrap(raw, l), l)
}

// finish parses the text that a container wrote.
func (p *parser) finish(body []byte, l *line) {
	if l.body = body; l.partial {
		return
	}
	p.content(body, l, 0)
	if l.role == plain || l.role >= exception { // The others rarely begin an event.
		p.sign(l)
	}
}

func (p *parser) sign(l *line) {
	l.signature = p.splitter.Signature(l.message)
	if l.Status == 0 {
		l.Status = p.splitter.Status
	}
	if !l.Timed {
		l.Millis, l.Timed = p.splitter.Millis, p.splitter.Timed
	}
}

// content parses text that may be a record, a header and a message, or neither.
// Depth counts the records and headers around it.
func (p *parser) content(text []byte, l *line, depth int) {
	l.message = text
	if depth > 2 {
		return
	}
	if l.role = roleOf(text); l.role == blank || p.record(text, l, depth) {
		return
	}
	if l.role == plain || l.role == indented && len(text) > 2 && text[0] == ' ' && (text[1] != ' ' || text[2] != ' ') {
		p.header(text, l, depth)
	}
}

// setTime keeps the more complete of a wrapper's time and its body's.
func (l *line) setTime(t stamp.Stamp) {
	if t.Kind > l.time.Kind || t.Kind == l.time.Kind && (t.Zoned || !l.time.Zoned) {
		l.time = t
	}
}

// unwrap takes off what Docker, Compose, kubectl and CRI runtimes put around a line.
func (p *parser) unwrap(text []byte, l *line) []byte {
	if name, rest := containerPrefix(text); name != nil && (p.layout.prefixed || isReplica(name)) {
		l.stream, l.wrapper, text = name, prefixed, rest
	}
	if bytes.HasPrefix(text, []byte(`{"log":"`)) {
		return p.unwrapDocker(text, l)
	}
	if len(text) < 20 || text[10] != 'T' {
		return text
	}
	// Runtimes write nine decimals. CRI may trim them, but names the stream.
	end := bytes.IndexByte(text, ' ')
	if end < 0 {
		end = len(text)
	}
	rest := text[min(end+1, len(text)):]
	isCRI := len(rest) >= 8 && (string(rest[:7]) == "stdout " || string(rest[:7]) == "stderr ") && (rest[7] == 'F' || rest[7] == 'P')
	if !isCRI && (end < 30 || !isDigits(text[20:29])) {
		return text
	}
	t, n := p.outerTimes.Scan(text[:end])
	if n != end {
		return text
	}
	if l.time, l.wrapper = t, prefixed; isCRI {
		l.wrapper, l.partial, l.stderr = cri, rest[7] == 'P', rest[3] == 'e'
		return rest[min(9, len(rest)):]
	}
	return rest
}

// containerPrefix splits "web-1  | text" and "[pod/web-5d9/app] text".
func containerPrefix(text []byte) (name, rest []byte) {
	if bytes.HasPrefix(text, []byte("[pod/")) {
		if end := bytes.IndexByte(text, ']'); end > 0 {
			return text[:end+1], text[min(end+2, len(text)):]
		}
	}
	if len(text) == 0 || !isLetter(text[0]) {
		return nil, nil
	}
	end := 0
	for end < len(text) && (isLetter(text[end]) || isDigit(text[end]) || text[end] == '-' || text[end] == '_' || text[end] == '.') {
		end++
	}
	bar := skipSpaces(text, end)
	if bar == end || bar == len(text) || text[bar] != '|' || levelNamed(text[:end]) != Unknown {
		return nil, nil
	}
	return text[:end], bytes.TrimPrefix(text[bar+1:], []byte(" "))
}

// isReplica recognises the names that kubectl and Compose make up, such as web-1.
func isReplica(name []byte) bool {
	stem := bytes.TrimRight(name, "0123456789")
	return name[0] == '[' || len(stem) < len(name) && (stem[len(stem)-1] == '-' || stem[len(stem)-1] == '_')
}

func isLetter(c byte) bool { return c|0x20-'a' < 26 }

func isDigit(c byte) bool { return c-'0' < 10 }

func isDigits(b []byte) bool {
	for _, c := range b {
		if !isDigit(c) {
			return false
		}
	}
	return len(b) > 0
}

func skipSpaces(b []byte, i int) int {
	for i < len(b) && (b[i] == ' ' || b[i] == '\t') {
		i++
	}
	return i
}
