package format

import (
	"bytes"

	"nightjar/internal/logs/ascii"
	"nightjar/internal/logs/pattern"
	"nightjar/internal/logs/stamp"
)

// HAProxy reads the lines of its options httplog, httpslog and tcplog:
//
//	10.0.0.1:5100 [01/Mar/2025:10:00:05.000] web app/s1 0/0/1/9/10 503 212 - - SC-- 1/1/0/0/0 0/0 {id} "GET /cart HTTP/1.1"
//	10.0.0.1:5100 [01/Mar/2025:10:00:05.000] db pg/s1 1/0/5007 212 -- 1/1/0/0/0 0/0
var HAProxy = &Format{Name: "HAProxy", Starts: anyDigit + ":fu", Recognize: startsWithPeerAndDate, Parse: parseHAProxy, Field: haproxyField, Requests: true}

var (
	haproxyHTTP = spaced("client time frontend backend timers status bytes request_cookie response_cookie termination_state connections queues")
	haproxyTCP  = spaced("client time frontend backend timers bytes termination_state connections queues")
)

func startsWithPeerAndDate(text []byte) bool {
	space := bytes.IndexByte(text, ' ')
	return space > 0 && space+len(" [01/") < len(text) && text[space+1] == '[' && text[space+4] == '/' && ascii.IsDigit(text[space-1])
}

func parseHAProxy(p *Parser, text []byte, l *Line) bool {
	r := p.split(haproxyHTTP, text)
	timers := r.named("timers")
	isTCP := bytes.Count(timers, []byte("/")) == 2
	if isTCP {
		r = p.split(haproxyTCP, text)
	}
	asked := r.request(&p.times, 0)
	if !r.isWhole() || asked.time.Kind != stamp.Whole || !ascii.Contains(timers, "/") {
		return false
	}
	// The last timer is the total. With logasap, it has a plus and is the time so far.
	total := bytes.TrimPrefix(timers[bytes.LastIndexByte(timers, '/')+1:], []byte("+"))
	asked.Millis, asked.Timed = pattern.Millis(total, pattern.Millisecond)
	if !isTCP {
		asked.path = haproxyRequest(text)
	}
	p.takeRequest(&asked, text, l)
	if isTCP {
		p.describeConnection(r, l)
	}
	l.columns = r.columns
	return true
}

// haproxyRequest finds the first quotes. Those in captured headers are escaped.
func haproxyRequest(text []byte) []byte {
	_, asked, _ := bytes.Cut(text, []byte(`"`))
	return upToAny(asked, `"`)
}

// describeConnection gives a connection its message, and a level by which side ended it early.
func (p *Parser) describeConnection(r row, l *Line) {
	state := r.named("termination_state")
	level := Error
	if ascii.HasPrefix(state, "-") {
		level = Info
	} else if byClient := ascii.HasPrefix(state, "C", "c"); byClient {
		level = Warn
	}
	l.setHeader(level, p.joined([]byte("connection to "), upToAny(r.named("backend"), "/"), []byte(" ended "), state))
}

func haproxyField(l *Line, name string) []byte {
	switch name {
	case "client": // Even an IPv6 address has its port after a bare colon.
		peer := upToAny(l.Body, " ")
		return peer[:max(bytes.LastIndexByte(peer, ':'), 0)]
	case "backend":
		return upToAny(columnField(l, "backend"), "/")
	case "server":
		_, server, _ := bytes.Cut(columnField(l, "backend"), []byte("/"))
		return server
	}
	return columnField(l, name)
}
