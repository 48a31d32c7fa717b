package format

import (
	"bytes"
	"net/netip"
	"strconv"

	"nightjar/internal/logs/ascii"
	"nightjar/internal/logs/pattern"
	"nightjar/internal/logs/stamp"
)

// request is what every format of requests says of one.
type request struct {
	time stamp.Stamp
	// path may be a URL, or the whole "GET /cart HTTP/1.1".
	method, path []byte
	pattern.Measures
}

// takeRequest fills in a line from the request that text records.
func (p *Parser) takeRequest(r *request, text []byte, l *Line) {
	l.setOwnTime(r.time)
	l.setHeader(levelOfStatus(r.Status), p.requestMessage(r.method, r.path, r.Status))
	l.Body, l.Status, l.Sealed = text, r.Status, true
	if r.Timed {
		l.Millis, l.Timed = r.Millis, true
	}
}

// requestMessage composes the message of a request, without its query.
func (p *Parser) requestMessage(method, path []byte, status uint16) []byte {
	method, path = methodAndPath(method, path)
	start := len(p.arena)
	if len(method) > 0 {
		p.arena = append(p.arena, method...)
		p.arena = append(p.arena, ' ')
	}
	p.arena = append(p.arena, path...)
	p.appendStatus(status)
	return p.arena[start:]
}

func (p *Parser) appendStatus(status uint16) {
	p.arena = append(p.arena, " status="...)
	if status == 0 {
		p.arena = append(p.arena, "missing"...)
		return
	}
	p.arena = strconv.AppendUint(p.arena, uint64(status), 10)
}

// methodAndPath takes the method, the protocol, the host and the query off what was asked for.
func methodAndPath(method, asked []byte) (_, path []byte) {
	path = asked
	if !ascii.HasPrefix(asked, "/") {
		if first, rest, found := bytes.Cut(asked, []byte(" ")); found {
			method = first
			path, _, _ = bytes.Cut(rest, []byte(" "))
		}
	}
	path, _, _ = bytes.Cut(path, []byte("?"))
	if ascii.HasPrefix(path, "http://", "https://") {
		_, hostAndPath, _ := bytes.Cut(path, []byte("//"))
		if at := bytes.IndexByte(hostAndPath, '/'); at >= 0 {
			return method, hostAndPath[at:]
		}
		return method, []byte("/")
	}
	return method, path
}

// withoutPort returns the address of "10.0.0.1:5100" and "[::1]:5100", and any other text as it is.
func withoutPort(client []byte) []byte {
	colon := bytes.LastIndexByte(client, ':')
	if colon < 0 || !ascii.IsDigits(client[colon+1:]) {
		return client
	}
	if host := client[:colon]; ascii.HasSuffix(host, "]") || !ascii.Contains(host, ":") {
		return bytes.Trim(host, "[]")
	}
	return client
}

func isAddress(text []byte) bool {
	_, err := netip.ParseAddr(string(withoutPort(text)))
	return err == nil
}

// isMethod is true of GET and PROPFIND.
func isMethod(word []byte) bool {
	return len(word) >= len("GET") && ascii.IsCapitals(word) && ascii.IsLetter(word[0])
}

// unlessDash returns nil for the dash that stands for no value.
func unlessDash(value []byte) []byte {
	if string(value) == "-" {
		return nil
	}
	return value
}
