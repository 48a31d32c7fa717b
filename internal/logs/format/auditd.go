package format

import (
	"bytes"

	"nightjar/internal/logs/ascii"
	"nightjar/internal/logs/stamp"
)

// Auditd reads the Linux audit log, as it is written and as `ausearch -i` prints it:
//
//	type=USER_LOGIN msg=audit(1740823205.120:41): pid=7 uid=0 msg='op=login res=failed'
var Auditd = &Format{
	Name:      "auditd",
	Starts:    "tn",
	Recognize: func(text []byte) bool { return ascii.HasPrefix(text, "type=", "node=") },
	Parse:     parseAuditd,
}

func parseAuditd(p *Parser, text []byte, l *Line) bool {
	kind, _ := between(text, "type=", " ")
	when, rest := between(text, " msg=audit(", ")")
	t, _ := p.times.Scan(when[:max(bytes.LastIndexByte(when, ':'), 0)])
	if t.Kind == stamp.None {
		return false
	}
	l.setOwnTime(t)
	l.setHeader(Unknown, p.joined(kind, []byte(" "), bytes.TrimLeft(rest, ": ")))
	l.Sealed = true
	return true
}
