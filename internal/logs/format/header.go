package format

import (
	"nightjar/internal/logs/ascii"
	"nightjar/internal/logs/pattern"
	"nightjar/internal/logs/stamp"
)

const maxHeaderFields = 16

// header is the state of the search for the end of a header. Fields that may
// or may not belong to it are passed over, and join it once a later one does.
// What stays in doubt stays in the message, where it does no harm.
type header struct {
	text   []byte
	at     int // the next field
	end    int // of what is surely header
	fields int // since the time
	words  int // fields of prose since the time or the level
	unsure int // fields since then that are neither numbers, brackets nor separators
	level  Level

	timed         bool
	namesMonth    bool // the time began with a month's name, as in syslog
	bracketIsOpen bool // the one before the time, as in "[10:00:05 INFO  shop] up"
	finished      bool
}

// header finds the time, the level and the message of a line of no known format.
func (p *Parser) header(text []byte, l *Line) {
	h := header{text: text}
	recallFrom := 0 // the end of a time that starts the line, if what follows can be recalled
	var read recalled
	for n := 0; n < maxHeaderFields && !h.finished; n++ {
		h.at = skipBreaks(text, h.at)
		if h.at == len(text) {
			break
		}
		if h.mayHaveTime() && p.takeTime(&h, l) {
			if recallFrom = 0; n == 0 {
				recallFrom, read.inBracket = h.at, h.bracketIsOpen
			}
			continue
		}
		if n == 0 && p.takeLevelBeforeTime(&h, l) {
			continue
		}
		start := h.at
		end, made := fieldEnd(text, start)
		if made.has(unclosed) {
			recallFrom = 0 // The rest of the line was searched for its end.
		}
		h.at = end
		h.fields++
		switch field := text[start:end]; {
		case h.level == Unknown && p.takeLevel(&h, start):
		case h.level == Unknown && h.timed && p.isSyslogTag(&h, field):
			if recallFrom > 0 && !namesLevel(field) { // What follows "ERROR:" decides whether it is a tag.
				read.tag, read.end = uint16(start-recallFrom), uint16(end-recallFrom)
				p.recall.keep(text[recallFrom:], end-recallFrom, read)
			}
			p.unwrapSyslog(field, text[end:], l)
			return
		default:
			p.takeField(&h, field, made)
		}
	}
	if !h.anchored() {
		return
	}
	l.setPlain(h.level, text[skipSeparators(text, h.end):])
	switch {
	case h.level == Unknown && len(l.Message) > 0: // A time and then a record, as from a log shipper.
		p.nestedRecord(l)
	case h.level != Unknown && h.finished && recallFrom > 0:
		read.level, read.end, read.reachesMessage = h.level, uint16(h.end-recallFrom), h.words > 0
		p.recall.keep(text[recallFrom:], h.at-recallFrom, read)
	}
}

func (l *Line) setPlain(level Level, message []byte) {
	l.setHeader(level, message)
	if l.Format == Text {
		l.Format = Plain
	}
}

// anchored reports whether the line is known to have a header.
func (h *header) anchored() bool { return h.timed || h.level != Unknown }

// mayHaveTime allows a second time, such as a program's own after a shipper's, until prose or a level comes.
func (h *header) mayHaveTime() bool { return !h.timed || h.words == 0 && h.level == Unknown }

// takeTime takes a time at the next field. Only the first of several counts.
func (p *Parser) takeTime(h *header, l *Line) bool {
	text, start := h.text, h.at
	quoted := start == 0 && (text[0] == '"' || text[0] == '\'')
	enclosed := text[start] == '[' || text[start] == '(' || text[start] == '<' || quoted
	if enclosed {
		start++
	} else if text[start] == 't' {
		start += len(timeKey(text[start:]))
	}
	inProse := h.words > p.layout.wordsBeforeTime && !enclosed
	if inProse || start == len(text) {
		return false
	}
	t, n := p.times.Scan(text[start:])
	if n == 0 {
		return false
	}
	end := start + n
	endsSentence := h.at > 0 && end == len(text)         // "Started at 2025-03-01 10:00:05"
	isDuration := t.Kind == stamp.NoDate && h.unsure > 0 // "Took 00:01:30 in all"
	hasTime := h.timed || l.Wrapper == Syslog && l.Time.Kind != stamp.None
	isNumber := hasTime && ascii.IsDigits(text[start:end]) // an id that could be an epoch
	if endsSentence || isDuration || isNumber {
		return false
	}
	if !h.timed {
		l.setOwnTime(t)
		p.seen.timed, p.seen.wordsBeforeTime = true, h.words
	}
	bracketIsOpen := text[h.at] == '[' && ascii.HasPrefix(text[end:], " ")
	if quoted && end < len(text) && text[end] == text[0] {
		end++
	}
	end = skipClosers(text, end)
	*h = header{text: text, at: end, end: end, level: h.level, timed: true, namesMonth: ascii.IsLetter(text[start]), bracketIsOpen: bracketIsOpen}
	return true
}

// skipClosers passes the brackets and marks that follow a time.
func skipClosers(text []byte, i int) int {
	for i < len(text) && (text[i] == ']' || text[i] == ')' || text[i] == '>' || text[i] == ',' || text[i] == ':') {
		i++
	}
	return i
}

func timeKey(text []byte) string {
	for _, key := range [...]string{"time=", "ts=", "timestamp="} {
		if ascii.HasPrefix(text, key) {
			return key
		}
	}
	return ""
}

// takeField decides whether a field that is no time, level or tag belongs to the header.
func (p *Parser) takeField(h *header, field []byte, made makeup) {
	first, last := field[0], field[len(field)-1]
	next := ascii.SkipSpaces(h.text, h.at)
	levelled := h.level != Unknown

	isBracket := first == '[' || first == '(' && h.words+h.unsure == 0                          // [main]
	isSeparator := !made.has(letters | digits)                                                  // ---
	isNumber := !made.has(letters) && last != ':'                                               // 4711
	isLogger := made.has(dots) && made.has(letters) && (last == ':' || last == ']' && levelled) // app.Main:
	isColumn := next < len(h.text) && h.text[next] == '|' && h.unsure == 0 && h.anchored()      // billing |

	closesHeader := h.bracketIsOpen && levelled && last == ']' && first != '[' && h.unsure == 0

	belongs := false
	switch {
	case closesHeader:
		belongs, h.bracketIsOpen = true, false
	case isBracket:
		belongs = next < len(h.text) && !pattern.IsOutcome(unbracket(field))
		h.finished = levelled && !belongs
	case isSeparator:
		belongs = first == '-' || first == ':'
		h.finished = levelled && (!belongs || last == ':')
	case isNumber:
	case isLogger:
		belongs = h.unsure == 0 && !pattern.IsOutcome(field[:len(field)-1])
		h.finished = levelled || belongs && h.timed && p.layout.fieldsBeforeLevel == 0
		h.unsure++
	case isColumn:
		belongs = !pattern.IsOutcome(field)
	default:
		h.unsure++
		if made.isWord() {
			h.words++
		}
	}

	fewInDoubt := h.unsure <= 1 || isSeparator && h.unsure <= 2
	if belongs && h.anchored() && h.words == 0 && fewInDoubt {
		h.end = h.at
	}
	h.finishAfterProse(p.layout.wordsBeforeTime)
}

// finishAfterProse ends the search once no time, level or tag can follow.
func (h *header) finishAfterProse(wordsBeforeTime int) {
	switch {
	case !h.timed: // It may yet come, unless the message has begun.
		messageBegan := h.finished && h.level != Unknown && h.words > 0
		h.finished = messageBegan || h.words > max(wordsBeforeTime, 1)
	case h.level != Unknown:
		h.finished = h.finished || h.words > 0
	default:
		h.finished = h.finished || h.words > 2
	}
}
