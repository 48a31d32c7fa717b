package format

import (
	"bytes"
	"regexp"
)

// matching returns a Parse for the lines that an expression matches. Its groups
// are named "message" and, if the format has them, "time" and "level". Levels
// gives those of the format's own names; the usual ones need no entry.
func matching(expression string, levels map[string]Level) func(*Parser, []byte, *Line) bool {
	compiled := regexp.MustCompile(expression)
	return func(p *Parser, text []byte, l *Line) bool {
		// A header is short, and an expression is slow on a long message.
		match := compiled.FindSubmatchIndex(text[:min(len(text), maxField)])
		if match == nil {
			return false
		}
		group := func(name string) (start, end int) {
			if i := compiled.SubexpIndex(name); i > 0 && match[2*i] >= 0 {
				return match[2*i], match[2*i+1]
			}
			return 0, 0
		}
		if start, end := group("time"); end > start {
			t, n := p.times.Scan(text[start:end])
			if n == 0 {
				return false
			}
			l.setOwnTime(t)
		}
		start, end := group("level")
		level, isOwn := levels[string(text[start:end])]
		if !isOwn {
			level = levelNamed(text[start:end])
		}
		start, _ = group("message")
		l.setHeader(level, bytes.TrimLeft(text[start:], " "))
		return true
	}
}
