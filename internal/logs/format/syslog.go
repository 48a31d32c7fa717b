package format

import (
	"bytes"
	"cmp"
	"strings"

	"nightjar/internal/logs/ascii"
)

// syslogNewline is a line break as rsyslog writes it.
const syslogNewline = "#012"

var syslogEscapes = strings.NewReplacer(syslogNewline, "\n", SyslogTab, "\t", "#015", "")

// isSyslogTag reports whether field is the "program[pid]:" that ends a syslog header.
func (p *Parser) isSyslogTag(h *header, field []byte) bool {
	const afterHost, latest = 2, 4 // its place among the fields after the time
	isBracket := h.fields < afterHost && field[0] == '['
	if len(field) < 2 || field[len(field)-1] != ':' || h.fields > latest || isBracket {
		return false
	}
	withPID := hasPID(field)
	tagged := withPID && h.fields <= afterHost
	if p.layout.syslog {
		tagged = withPID || h.fields == afterHost || field[0] == '('
	}
	p.seen.tagged = tagged
	p.seen.syslogMark = tagged && (withPID || h.namesMonth || string(field) == "kernel:")
	return tagged
}

// hasPID recognises "sshd[41]:".
func hasPID(tag []byte) bool {
	open := bytes.LastIndexByte(tag, '[')
	return open > 0 && ascii.HasSuffix(tag, "]:") && ascii.IsDigits(tag[open+1:len(tag)-len("]:")])
}

// unwrapSyslog parses what a program wrote after its tag.
func (p *Parser) unwrapSyslog(tag, rest []byte, l *Line) {
	l.Wrapper, l.Stream, l.Body = Syslog, tag, bytes.TrimPrefix(rest, []byte(" "))
	l.Sealed, l.Dated = true, false
	outer := p.seen
	body := l.Body
	first, _, hasMore := bytes.Cut(body, []byte(syslogNewline))
	p.nested(first, l)
	if hasMore {
		p.takeLines([]byte(syslogEscapes.Replace(string(body))), l)
	}
	p.seen = outer
}

// priority parses a syslog line as it is sent, with "<34>" in front, by RFC 3164 or RFC 5424.
func (p *Parser) priority(text []byte, l *Line) bool {
	if text[0] != '<' {
		return false
	}
	number, rest, _ := bytes.Cut(text[1:], []byte(">"))
	if len(number) > 3 || !ascii.IsDigits(number) || len(rest) == 0 {
		return false
	}
	l.Level, l.Sealed, l.Wrapper = levelOfSyslog(ascii.Number(number)%8), true, Syslog
	if when, isRFC5424 := bytes.CutPrefix(rest, []byte("1 ")); isRFC5424 {
		t, _ := p.outerTimes.Scan(when)
		l.setTime(t)
		rest = afterRFC5424Header(rest)
	}
	p.nested(rest, l)
	return true
}

func afterRFC5424Header(text []byte) []byte {
	for range 6 { // Version, time, host, program, process and message id.
		_, text, _ = bytes.Cut(text, []byte(" "))
	}
	for ascii.HasPrefix(text, "[") { // Structured data.
		text = text[cmp.Or(bracketed(text), 1):]
	}
	return bytes.TrimLeft(text, "- \ufeff")
}
