package format

import (
	"bytes"

	"nightjar/internal/logs/ascii"
)

// Klog reads the logs of Kubernetes and of glog:
//
//	E0102 15:04:05.000000 1234 file.go:12] message
var Klog = &Format{
	Name:   "klog",
	Starts: "IWEF",
	Recognize: func(text []byte) bool {
		return len(text) >= 20 && ascii.IsLetter(text[0]) && ascii.IsDigit(text[1]) && levelLettered(text[0]) >= Info
	},
	Parse: parseKlog,
}

func parseKlog(p *Parser, text []byte, l *Line) bool {
	t, n := p.times.Glog(text[1:])
	_, message, found := bytes.Cut(text[1+n:], []byte("]"))
	if n == 0 || !found {
		return false
	}
	l.setOwnTime(t)
	l.setHeader(levelLettered(text[0]), ascii.TrimIndent(message))
	return true
}
