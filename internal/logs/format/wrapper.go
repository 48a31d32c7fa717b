package format

import (
	"bytes"

	"nightjar/internal/logs/ascii"
	"nightjar/internal/logs/unpack"
)

// Wrapper is what a runtime or a shipper put around a line of any format.
type Wrapper uint8

// The wrappers.
const (
	Unwrapped Wrapper = iota
	Syslog
	Docker
	CRI
	Prefixed
	Runner
	// Wrappers counts them.
	Wrappers
)

func (w Wrapper) String() string {
	return [Wrappers]string{"", "syslog", "Docker json-file", "CRI", "container output", "CI output"}[w]
}

// unwrap takes off what Docker, Compose, kubectl, CRI runtimes and CI runners put around a line.
func (p *Parser) unwrap(text []byte, l *Line) []byte {
	if p.layout.runner {
		return p.unwrapRunner(text, l)
	}
	if name, rest := containerPrefix(text); name != nil && (p.layout.prefixed || isReplica(name)) {
		l.Stream, l.Wrapper, text = name, Prefixed, rest
	}
	if ascii.HasPrefix(text, `{"log":"`) {
		return p.unwrapDocker(text, l)
	}
	return p.unwrapTimestamp(text, l)
}

// containerPrefix splits "web-1  | text" and "[pod/web-5d9/app] text".
func containerPrefix(text []byte) (name, rest []byte) {
	if ascii.HasPrefix(text, "[pod/") {
		if end := bytes.IndexByte(text, ']'); end > 0 {
			return text[:end+1], text[min(end+2, len(text)):]
		}
	}
	if len(text) == 0 || !ascii.IsLetter(text[0]) {
		return nil, nil
	}
	end := 0
	for end < len(text) && (ascii.IsAlphanumeric(text[end]) || text[end] == '-' || text[end] == '_' || text[end] == '.') {
		end++
	}
	bar := ascii.SkipSpaces(text, end)
	if bar == end || bar == len(text) || text[bar] != '|' || levelNamed(text[:end]) != Unknown {
		return nil, nil
	}
	return text[:end], bytes.TrimPrefix(text[bar+1:], []byte(" "))
}

// isReplica recognises the names that kubectl and Compose make up, such as web-1.
func isReplica(name []byte) bool {
	stem := bytes.TrimRight(name, "0123456789")
	isNumbered := len(stem) < len(name) && ascii.HasSuffix(stem, "-", "_")
	return name[0] == '[' || isNumbered
}

// unwrapTimestamp reads "2025-03-01T10:00:05.123456789Z text", and CRI's
// "2025-03-01T10:00:05.1Z stdout F text", which may have fewer decimals.
func (p *Parser) unwrapTimestamp(text []byte, l *Line) []byte {
	if len(text) < 20 || text[10] != 'T' {
		return text
	}
	end := len("2025-03-01T10:00:05")
	if space := bytes.IndexByte(text[end:], ' '); space >= 0 {
		end += space
	} else {
		end = len(text)
	}
	when, rest := text[:end], text[min(end+1, len(text)):]
	isCRI := len(rest) > 0 && rest[0] == 's' && ascii.HasPrefix(rest, "stdout F", "stdout P", "stderr F", "stderr P")
	hasNineDecimals := len(when) >= 30 && ascii.IsDigits(when[20:29])
	if !isCRI && !hasNineDecimals {
		return text
	}
	t, n := p.outerTimes.Scan(when)
	if n != len(when) {
		return text
	}
	l.Time, l.Wrapper = t, Prefixed
	if !isCRI {
		return rest
	}
	l.Wrapper = CRI
	l.Stderr = ascii.HasPrefix(rest, "stderr")
	l.Partial = rest[len("stdout ")] == 'P'
	return rest[min(len("stdout F "), len(rest)):]
}

// unwrapDocker reads a line of Docker's json-file driver, which ends each whole line with a newline:
//
//	{"log":"text\n","stream":"stdout","time":"2025-03-01T10:00:05Z"}
func (p *Parser) unwrapDocker(text []byte, l *Line) []byte {
	value, rest := cutQuoted(text[len(`{"log":`):])
	_, when, found := bytes.Cut(rest, []byte(`"time":"`))
	t, n := p.outerTimes.Scan(when)
	if !found || n == 0 || !ascii.HasSuffix(text, "}") {
		return text
	}
	body := p.unescape(value)
	isDriversOwn := ascii.HasPrefix(rest, `,"stream"`) && len(when) == n+len(`"}`)
	l.Time, l.Wrapper = t, Docker
	l.Partial = isDriversOwn && !ascii.HasSuffix(body, "\n")
	if l.Partial {
		return body
	}
	return unpack.Clean(body)
}
