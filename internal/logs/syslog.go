package logs

import (
	"bytes"
	"cmp"
)

// syslogTag reports whether field is the "program[pid]:" that ends a syslog header.
func (p *parser) syslogTag(h *header, field []byte) bool {
	n := len(field)
	if n < 2 || field[n-1] != ':' || h.fields > 4 || h.fields < 2 && field[0] == '[' {
		return false
	}
	open := bytes.LastIndexByte(field, '[')
	pid := open > 0 && n-open > 3 && field[n-2] == ']' && isDigits(field[open+1:n-2])
	tagged := pid && h.fields <= 2 || p.layout.syslog && (h.fields == 2 || pid || field[0] == '(')
	p.seen.tagged, p.seen.syslogMark = tagged, tagged && (pid || h.named || string(field) == "kernel:")
	return tagged
}

// priority parses a syslog line as it is sent, with "<34>" in front, by RFC 3164 or RFC 5424.
func (p *parser) priority(text []byte, l *line, depth int) bool {
	if text[0] != '<' {
		return false
	}
	number, _, _ := bytes.Cut(text[1:min(len(text), 5)], []byte(">"))
	if !isDigits(number) || len(number) > 3 || len(text) < len(number)+3 {
		return false
	}
	l.level, l.sealed, l.wrapper = levelNumbered(atoi(number)%8), true, syslog
	rest := text[len(number)+2:]
	if bytes.HasPrefix(rest, []byte("1 ")) {
		t, _ := p.outerTimes.Scan(rest[2:])
		l.setTime(t)
		for range 6 { // Version, time, host, program, process and message id.
			_, rest, _ = bytes.Cut(rest, []byte(" "))
		}
		for len(rest) > 0 && rest[0] == '[' { // Structured data.
			rest = rest[cmp.Or(bracketed(rest), 1):]
		}
		rest = bytes.TrimLeft(rest, "- \ufeff")
	}
	p.content(rest, l, depth+1)
	return true
}

func atoi(digits []byte) (n int) {
	for _, c := range digits {
		n = n*10 + int(c-'0')
	}
	return n
}
