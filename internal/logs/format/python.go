package format

import (
	"bytes"

	"nightjar/internal/logs/ascii"
)

// Python reads the usual format of Python's logging, in which any name may stand before the level:
//
//	2025-03-01 10:00:05,000 - worker - ERROR - no route
var Python = &Format{Name: "Python", Starts: anyDigit, Recognize: hasDashAfterTime, Parse: parsePython}

const pythonSeparator = " - "

func hasDashAfterTime(text []byte) bool {
	const seconds, millis = len("2025-03-01 10:00:05"), len("2025-03-01 10:00:05,000")
	return len(text) > millis && (ascii.HasPrefix(text[millis:], pythonSeparator) || ascii.HasPrefix(text[seconds:], pythonSeparator))
}

// parsePython is written out, since such logs can be large and an expression is slow.
func parsePython(p *Parser, text []byte, l *Line) bool {
	const maxNames = 3 // such as a process, a thread and a logger
	t, n := p.times.Scan(text)
	rest, found := bytes.CutPrefix(text[n:], []byte(pythonSeparator))
	for names := 0; n > 0 && found && names <= maxNames; names++ {
		var field []byte
		field, rest, found = bytes.Cut(rest, []byte(pythonSeparator))
		field = bytes.TrimSpace(field)
		if level := levelNamed(field); found && level != Unknown && ascii.IsCapitals(field) {
			if names == 0 {
				return false // Names may follow the level too, and only the heuristics can tell them from a message.
			}
			l.setOwnTime(t)
			l.setHeader(level, ascii.TrimIndent(rest))
			return true
		}
		if isProse := bytes.Count(field, []byte(" ")) > 1; isProse {
			break
		}
	}
	return false
}
