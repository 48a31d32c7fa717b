package format

import (
	"bytes"
	"regexp"

	"nightjar/internal/logs/ascii"
	"nightjar/internal/logs/stamp"
)

// Cisco reads the messages of IOS, NX-OS and ASA, whose severity is the digit in their name:
//
//	000011: *Mar  1 10:00:05.100: %LINK-3-UPDOWN: Interface Gi0/1, changed state to down
var Cisco = &Format{Name: "Cisco", Recognize: func(text []byte) bool { return ciscoNameStart(text) >= 0 }, Parse: parseCisco}

var ciscoName = regexp.MustCompile(`^%[A-Z][A-Z\d_-]*-([0-7])-\w+ ?:`)

// ciscoNameStart returns where a percent sign and a capital stand, or -1.
func ciscoNameStart(text []byte) int {
	const reach = 150
	at := bytes.IndexByte(text[:min(len(text)-1, reach)], '%')
	if at < 0 || classes[text[at+1]] != upperCase {
		return -1
	}
	return at
}

func parseCisco(p *Parser, text []byte, l *Line) bool {
	start := ciscoNameStart(text)
	name := ciscoName.FindSubmatch(text[start:min(len(text), start+maxField)])
	if name == nil {
		return false
	}
	var first stamp.Stamp // A collector's time comes before the device's, whose clock may be unset.
	for at := 0; at < start; at = skipBreaks(text, at) {
		if text[at] == '*' || text[at] == '.' { // The clock is not in step.
			at++
		}
		t, n := p.times.Scan(text[at:start])
		if n == 0 {
			n = cellEnd(text[at:start])
			if isHeader := n > 0 && namesLevel(text[at:at+n]) && !ascii.Contains(text[at:at+n], "local"); isHeader {
				return false // The line only quotes such a message.
			}
		} else if first.Kind == stamp.None {
			first = t
		}
		at += n
	}
	if first.Kind != stamp.None {
		l.setOwnTime(first)
	}
	l.setHeader(levelOfSyslog(ascii.Number(name[1])), text[start:])
	return true
}
