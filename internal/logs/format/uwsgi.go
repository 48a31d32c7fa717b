package format

import (
	"bytes"

	"nightjar/internal/logs/ascii"
	"nightjar/internal/logs/pattern"
	"nightjar/internal/logs/stamp"
)

// UWSGI reads uWSGI's requests:
//
//	[pid: 7|app: 0|req: 1/1] 10.0.0.1 (ann) {30 vars in 400 bytes} [Sat Mar  1 10:00:05 2025] GET /cart => generated 9 bytes in 20 msecs (HTTP/1.1 503) 2 headers in 70 bytes
var UWSGI = &Format{
	Name:      "uWSGI",
	Starts:    "[",
	Recognize: func(text []byte) bool { return ascii.HasPrefix(text, "[pid: ") },
	Parse:     parseUWSGI,
	Field:     uwsgiField,
	Requests:  true,
}

func parseUWSGI(p *Parser, text []byte, l *Line) bool {
	when, rest := between(text, "} [", "] ")
	asked, rest, _ := bytes.Cut(rest, []byte(" => "))
	took, rest := between(rest, " in ", " (")
	status, _ := between(rest, " ", ")")
	r := request{path: asked}
	r.time, _ = p.times.Scan(when)
	r.Status = pattern.Status(status)
	r.Millis, r.Timed = pattern.Millis(took, 0)
	if r.time.Kind == stamp.None || !ascii.IsDigits(status) {
		return false
	}
	p.takeRequest(&r, text, l)
	return true
}

func uwsgiField(l *Line, name string) (value []byte) {
	switch name {
	case "client":
		value, _ = between(l.Body, "] ", " ")
	case "user":
		value, _ = between(l.Body, " (", ")")
	case "bytes":
		value, _ = between(l.Body, " => generated ", " ")
	}
	return value
}
