package logs

import (
	"bytes"

	"nightjar/internal/logs/stamp"
)

// layout holds the liberties that a file's headers take. Each would misread
// prose if it were granted to every file, so it is granted only where most
// lines at the head of the file take it.
type layout struct {
	wordsBeforeTime   int
	fieldsBeforeLevel int
	plainLevels       bool // in lower or mixed case, with no brackets or colon
	letterLevels      bool
	syslog            bool // a host and "program:" follow the time, even without a process id
	prefixed          bool // "name | " starts every line
	order             stamp.Order
}

const maxLiberty = 6

// evidence is what the last header showed of a layout.
type evidence struct {
	wordsBeforeTime, fieldsBeforeLevel int
	timed, levelled                    bool
	plainLevel, letterLevel            bool
	tagged, syslogMark                 bool
}

// learnLayout parses the head of a file with every liberty, and keeps those that it needs.
func learnLayout(head []byte, order stamp.Order) layout {
	var lines [][]byte
	prefixes := 0
	for text := range bytes.Lines(head) {
		if text = clean(text); len(text) > 0 && len(lines) < 500 {
			lines = append(lines, text)
			if name, _ := containerPrefix(text); name != nil {
				prefixes++
			}
		}
	}
	learnt := layout{prefixed: prefixes*10 >= len(lines)*8, order: order}
	var p parser
	p.use(layout{maxLiberty, maxLiberty, true, true, true, learnt.prefixed, order})
	var all []evidence
	for _, text := range lines {
		var l line
		p.seen, p.recall = evidence{}, recall{} // A recalled header leaves no evidence.
		if p.parse(text, &l); l.role == plain && l.format < logfmt || l.wrapper == syslog {
			all = append(all, p.seen)
		}
	}
	count := func(is func(evidence) bool) (n int) {
		for _, e := range all {
			if is(e) {
				n++
			}
		}
		return n
	}
	// most is true of enough lines, and some of more than a few.
	headed := count(func(e evidence) bool { return e.timed })
	if headed*2 < len(all) {
		headed = len(all)
	}
	most := func(is func(evidence) bool) bool { return count(is) >= max(3, headed*7/10) }
	some := func(is func(evidence) bool) bool { return count(is) > headed/10 }
	if most(func(e evidence) bool { return e.levelled }) {
		learnt.plainLevels = most(func(e evidence) bool { return e.plainLevel })
		learnt.letterLevels = most(func(e evidence) bool { return e.letterLevel })
		for n := 1; n <= maxLiberty; n++ {
			if count(func(e evidence) bool { return e.levelled && e.fieldsBeforeLevel >= n })*2 > headed {
				learnt.fieldsBeforeLevel = n
			}
		}
	}
	for n := 1; n <= maxLiberty && most(func(e evidence) bool { return e.timed }); n++ {
		if some(func(e evidence) bool { return e.timed && e.wordsBeforeTime >= n }) &&
			!most(func(e evidence) bool { return e.timed && e.wordsBeforeTime == 0 && learnt.wordsBeforeTime == 0 }) {
			learnt.wordsBeforeTime = n + 2 // Columns hold words on some lines, and numbers on others.
		}
	}
	learnt.syslog = count(func(e evidence) bool { return e.tagged })*2 > headed && some(func(e evidence) bool { return e.syslogMark })
	return learnt
}
