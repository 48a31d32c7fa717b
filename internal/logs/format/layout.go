package format

import (
	"bytes"
	"unicode/utf8"

	"nightjar/internal/logs/stamp"
	"nightjar/internal/logs/unpack"
)

// Layout holds the liberties that a file's headers take. Each would misread
// prose if it were granted to every file, so it is granted only where most
// lines at the head of the file take it.
type Layout struct {
	wordsBeforeTime   int
	fieldsBeforeLevel int
	plainLevels       bool // in lower or mixed case, with no brackets or colon
	letterLevels      bool
	syslog            bool // a host and "program:" follow the time, even without a process id
	prefixed          bool // "name | " starts every line
	runner            bool // a CI runner's time starts every line
	costly            bool // it has lines of a Costly format
	declared          bool // directives name its columns
	directives        directives
	order             stamp.Order
	stated            stamp.Stamp
}

// Stated returns the first whole time or date in the head of the file, from
// which times that lack a year or a date may take it. Its Kind is None if there is none.
func (l Layout) Stated() stamp.Stamp { return l.stated }

const (
	maxLiberty       = 6
	maxSurveyedLines = 500
	maxPreamble      = 10 // lines above the first event that may give its date
)

// evidence is what one header showed of a layout.
type evidence struct {
	wordsBeforeTime, fieldsBeforeLevel int
	timed, levelled                    bool
	plainLevel, letterLevel            bool
	tagged, syslogMark                 bool
}

// Learn parses the head of a file with every liberty, and keeps those that it needs.
func Learn(head []byte, order stamp.Order) Layout {
	lines := firstLines(head)
	layout := Layout{prefixed: mostlyPrefixed(lines), runner: isRunners(head), declared: declaresColumns(head), order: order}
	s := newSurvey(lines, layout)
	layout.stated, layout.costly = s.stated, s.costly
	layout.wordsBeforeTime = s.wordsBeforeTime()
	layout.syslog = s.overHalf(func(e evidence) bool { return e.tagged }) && s.some(func(e evidence) bool { return e.syslogMark })
	if s.most(func(e evidence) bool { return e.levelled }) {
		layout.plainLevels = s.most(func(e evidence) bool { return e.plainLevel })
		layout.letterLevels = s.most(func(e evidence) bool { return e.letterLevel })
		layout.fieldsBeforeLevel = s.fieldsBeforeLevel()
	}
	return layout
}

func firstLines(head []byte) (lines [][]byte) {
	for text := range bytes.Lines(bytes.Clone(head)) {
		text = unpack.Clean(text)
		if len(text) > 0 && len(lines) < maxSurveyedLines {
			lines = append(lines, text)
		}
	}
	return lines
}

func mostlyPrefixed(lines [][]byte) bool {
	prefixes := 0
	for _, text := range lines {
		if name, _ := containerPrefix(text); name != nil {
			prefixes++
		}
	}
	return prefixes*10 >= len(lines)*8
}

// survey is the evidence of the lines that could have had a header.
type survey struct {
	all []evidence
	// headed counts those that have one: those with a time, unless few have.
	headed int
	stated stamp.Stamp
	costly bool
}

func newSurvey(lines [][]byte, layout Layout) survey {
	layout.wordsBeforeTime, layout.fieldsBeforeLevel = maxLiberty, maxLiberty
	layout.plainLevels, layout.letterLevels, layout.syslog, layout.costly = true, true, true, true
	var p Parser
	p.Use(layout)
	var s survey
	inPreamble := true
	for i, text := range lines {
		var l Line
		p.seen, p.recall = evidence{}, recall{} // A recalled header leaves no evidence.
		p.Parse(text, &l)
		s.costly = s.costly || l.Format.Costly
		inPreamble = inPreamble && i < maxPreamble && (l.Time.Kind == stamp.None || l.Time.Kind == stamp.Whole)
		if s.stated.Kind == stamp.None && l.Time.Kind == stamp.Whole {
			s.stated = l.Time
		} else if s.stated.Kind == stamp.None && inPreamble {
			s.stated = p.dateIn(text)
		}
		if l.Role == Ordinary && !l.Format.Record || l.Wrapper == Syslog {
			p.seen.timed = p.seen.timed || l.Dated
			s.all = append(s.all, p.seen)
		}
	}
	s.headed = s.count(func(e evidence) bool { return e.timed })
	if s.headed*2 < len(s.all) {
		s.headed = len(s.all)
	}
	return s
}

// dateIn finds the date in a line such as "Log file created at: 2025/03/01 10:00:05" or "=== 2025-03-01 ===".
func (p *Parser) dateIn(text []byte) stamp.Stamp {
	for i := range min(len(text), maxField) {
		if startsWord := i == 0 || !classes[text[i-1]].has(letters|digits|dots) || text[i-1] >= utf8.RuneSelf; !startsWord {
			continue
		}
		if t, _ := p.times.Scan(text[i:]); t.Kind == stamp.Whole {
			return t
		}
		if t, n := p.times.Date(text[i:]); n > 0 && !t.Ambiguous {
			return t
		}
	}
	return stamp.Stamp{}
}

func (s survey) count(is func(evidence) bool) (n int) {
	for _, e := range s.all {
		if is(e) {
			n++
		}
	}
	return n
}

// These are shares, so that a paste of two lines is read as its whole file would be.
func (s survey) most(is func(evidence) bool) bool     { return s.count(is)*10 >= max(s.headed, 1)*7 }
func (s survey) overHalf(is func(evidence) bool) bool { return s.count(is)*2 > s.headed }
func (s survey) some(is func(evidence) bool) bool     { return s.count(is)*10 > s.headed }

func (s survey) fieldsBeforeLevel() int {
	for n := maxLiberty; n > 0; n-- {
		if s.overHalf(func(e evidence) bool { return e.levelled && e.fieldsBeforeLevel >= n }) {
			return n
		}
	}
	return 0
}

func (s survey) wordsBeforeTime() int {
	const spare = 2 // Columns hold words on some lines, and numbers on others.
	timed := s.most(func(e evidence) bool { return e.timed })
	timeLeads := s.most(func(e evidence) bool { return e.timed && e.wordsBeforeTime == 0 })
	for n := maxLiberty; n > 0 && timed && !timeLeads; n-- {
		if s.some(func(e evidence) bool { return e.timed && e.wordsBeforeTime >= n }) {
			return n + spare
		}
	}
	return 0
}
