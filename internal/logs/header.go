package logs

import (
	"bytes"
	"cmp"

	"nightjar/internal/logs/pattern"
	"nightjar/internal/logs/stamp"
)

// Headers are short. These bounds keep the search for one from reading a message.
const (
	maxHeaderFields = 16
	maxField        = 300
)

// header is the state of the search for the end of a header. Fields that may
// or may not belong to it are passed over, and join it once a later one does.
// What stays in doubt stays in the message, where it does no harm.
type header struct {
	text     []byte
	at, end  int // the next field; the end of what is surely header
	words    int // fields of prose since end
	unsure   int // fields since the time that are neither numbers, brackets nor separators
	level    Level
	made     uint8 // what the last field is made of
	timed    bool
	named    bool // the time began with a month's name, as in syslog
	fields   int  // fields since the time
	finished bool
}

// header finds the time, the level and the message of a line of text.
func (p *parser) header(text []byte, l *line, depth int) {
	if p.klog(text, l) || p.priority(text, l, depth) {
		return
	}
	h, afterTime := header{text: text}, 0
	for n := 0; n < maxHeaderFields && !h.finished; n++ {
		for h.at < len(text) && classes[text[h.at]] == fieldBreak {
			h.at++
		}
		if h.at == len(text) {
			break
		}
		if (!h.timed || h.words == 0 && h.level == Unknown) && p.headerTime(&h, l) {
			if p.access(text[h.at:], l) {
				return
			}
			if n == 0 {
				if known, ok := p.recall.find(text[h.at:]); ok {
					l.setHeader(known.level, text[h.at+known.message:])
					return
				}
				afterTime = h.at
			}
			continue
		}
		start := h.at
		if h.at, h.made = fieldEnd(text, start); h.made&unclosed != 0 {
			afterTime = 0 // The rest of the line was searched for its end.
		}
		field := text[start:h.at]
		h.fields++
		if h.level == Unknown && p.headerLevel(&h, l, start) {
			continue
		}
		if h.timed && h.level == Unknown && p.syslogTag(&h, field) {
			l.wrapper, l.sealed, l.dated, l.stream, l.body = syslog, true, false, field, bytes.TrimPrefix(text[h.at:], []byte(" "))
			seen := p.seen
			p.content(l.body, l, depth+1)
			p.seen = seen
			return
		}
		p.headerField(&h, field)
	}
	if !h.timed && h.level == Unknown {
		return
	}
	message := skipSeparators(text, h.end)
	l.setHeader(h.level, text[message:])
	switch {
	case h.level == Unknown && len(l.message) > 0: // A time and then a record, as from a log shipper.
		p.record(l.message, l, depth+1)
	case h.level != Unknown && h.words > 0 && afterTime > 0:
		p.recall.keep(text[afterTime:], h.at-afterTime, recalled{h.level, message - afterTime})
	}
}

func (l *line) setHeader(level Level, message []byte) {
	if l.message, l.level, l.format = message, cmp.Or(level, l.level), max(l.format, plainText); l.role != supplement {
		l.role = plain
	}
}

func skipSeparators(text []byte, i int) int {
	for i < len(text) && (classes[text[i]] == fieldBreak || text[i] == ':') {
		i++
	}
	return i
}

// What a field is made of.
const (
	lowerCase = 1 << iota
	upperCase
	digits
	dots
	fieldBreak
	unclosed // it opens a bracket

	letters = lowerCase | upperCase
)

var classes = func() (table [256]uint8) {
	for c := range table {
		switch {
		case c >= 'a' && c <= 'z' || c >= 0x80:
			table[c] = lowerCase
		case isLetter(byte(c)):
			table[c] = upperCase
		case isDigit(byte(c)):
			table[c] = digits
		}
	}
	table['.'], table[' '], table['\t'], table['|'] = dots, fieldBreak, fieldBreak, fieldBreak
	return table
}()

// fieldEnd returns the end of the field at i, and what it is made of unless it is in brackets.
func fieldEnd(text []byte, i int) (end int, made uint8) {
	field := text[i:min(len(text), i+maxField)]
	if field[0] == '[' || field[0] == '(' {
		if n := bracketed(field); n > 0 {
			return i + n, lowerCase
		}
		made = unclosed
	}
	for n, c := range field {
		class := classes[c]
		if class == fieldBreak {
			return i + n, made
		}
		made |= class
	}
	return i + len(field), made
}

// bracketed measures a field in brackets, which may hold spaces and brackets, with any colon after it.
func bracketed(field []byte) int {
	opener, closer := field[0], byte(']')
	if opener == '(' {
		closer = ')'
	}
	depth := 0
	for i, c := range field {
		switch c {
		case opener:
			depth++
		case closer:
			if depth--; depth == 0 && i+1 < len(field) && field[i+1] == ':' {
				return i + 2
			} else if depth == 0 {
				return i + 1
			}
		}
	}
	return 0
}

// unbracket returns a field without the brackets, spaces and colons around it.
func unbracket(field []byte) []byte {
	for len(field) > 0 && classes[field[0]]&(letters|digits) == 0 {
		field = field[1:]
	}
	for len(field) > 0 && classes[field[len(field)-1]]&(letters|digits) == 0 {
		field = field[:len(field)-1]
	}
	return field
}

// headerTime takes a time at the next field. Only the first of several counts.
func (p *parser) headerTime(h *header, l *line) bool {
	start, text := h.at, h.text
	enclosed := text[start] == '[' || text[start] == '(' || text[start] == '<'
	if enclosed {
		start++
	} else if text[start] == 't' || text[start] == 'T' {
		start += len(timeKey(text[start:]))
	}
	if h.words > p.layout.wordsBeforeTime && !enclosed || start == len(text) {
		return false
	}
	t, n := p.times.Scan(text[start:])
	end := start + n
	if n == 0 || h.at > 0 && (end == len(text) || t.Kind == stamp.NoDate && h.unsure > 0) || h.timed && isDigits(text[start:end]) {
		return false
	}
	if !h.timed {
		l.setTime(t)
		l.dated, p.seen.timed, p.seen.wordsBeforeTime = true, true, h.words
	}
	for end < len(text) && (text[end] == ']' || text[end] == ')' || text[end] == '>' || text[end] == ',' || text[end] == ':') {
		end++
	}
	h.at, h.end, h.timed, h.named, h.words, h.unsure, h.fields = end, end, true, isLetter(text[start]), 0, 0, 0
	return true
}

func timeKey(text []byte) string {
	for _, key := range [...]string{"time=", "ts=", "timestamp="} {
		if bytes.HasPrefix(text, []byte(key)) {
			return key
		}
	}
	return ""
}

// headerLevel takes the field from start as the level, if it is one and stands where one may.
func (p *parser) headerLevel(h *header, l *line, start int) bool {
	field, rest := h.text[start:h.at], h.text[h.at:]
	name, length, marked := levelIn(field)
	// PostgreSQL ends its header with a name in capitals, a colon and two spaces.
	postgres := h.timed && field[len(field)-1] == ':' && bytes.HasPrefix(rest, []byte("  "))
	if postgres {
		last := field[bytes.LastIndexByte(field[:len(field)-1], ':')+1 : len(field)-1]
		if postgres = isCapitals(last); postgres {
			name, length, marked = last, len(field), true
		}
	}
	level := levelNamed(name)
	marked = marked || level == Fatal && hasPrefix(rest, " error: ") // As PHP writes it.
	switch {
	case postgres && isSupplement(name):
		l.role, h.finished = supplement, true
		return true
	case len(field) == 1 && h.fields == 1 && h.timed && len(h.text) > 8 && isRedis(h.text):
		level = [...]Level{Unknown, Debug, Debug, Info, Warn}[bytes.IndexByte([]byte(".-*#"), field[0])+1]
		marked = true
	case h.timed && p.layout.letterLevels && (len(field) == 1 || len(field) > 2 && field[1] == '/' || len(name) == 1 && field[0] == '['):
		level, length, marked = levelLettered(field[0]), len(field), true
		if len(name) == 1 {
			level = levelLettered(name[0])
		}
		if len(field) > 2 && field[1] == '/' {
			length = 2
		}
		p.seen.letterLevel = level != Unknown
	}
	if level == Unknown {
		return false
	}
	// A column or a bracket follows a level, and rarely a word of prose.
	aligned := len(rest) > 2 && (rest[0] != ' ' || classes[rest[1]] == fieldBreak || rest[1] == '[' || rest[1] == '-' && rest[2] == ' ')
	placed := h.unsure <= p.layout.fieldsBeforeLevel && h.words <= 1 || h.words == 0 && h.timed && marked && aligned
	// Python's usual format sets a level between dashes, after any logger's name.
	placed = placed || h.timed && marked && hasPrefix(rest, " - ") && bytes.HasSuffix(h.text[:start], []byte(" - "))
	if !postgres && (!placed || !marked && !aligned && !p.layout.plainLevels) {
		return false
	}
	p.seen.levelled, p.seen.plainLevel, p.seen.fieldsBeforeLevel = true, !marked, h.unsure
	h.level, h.at, h.end, h.words, h.unsure, h.finished = level, start+length, start+length, 0, 0, postgres
	return true
}

// levelIn returns the part of a field that may name a level, how much of the
// field goes with it, and whether it is set off from prose by case or punctuation.
func levelIn(field []byte) (name []byte, length int, marked bool) {
	if c := field[0]; c == '[' || c == '(' || c == '<' { // [warn], [core:error], [main/INFO]
		name = unbracket(field)
		return name[bytes.LastIndexAny(name, ":/")+1:], len(field), true
	}
	end := 0
	for end < len(field) && (isLetter(field[end]) || isDigit(field[end])) {
		end++
	}
	name = field[:end]
	switch {
	case end == len(field):
		return name, end, isCapitals(name)
	case field[end] == '=' && string(name) == "level":
		return field[end+1:], len(field), true
	case field[end] == '.' && field[len(field)-1] == ':' && isCapitals(field[end+1:len(field)-1]): // production.ERROR:
		return field[end+1 : len(field)-1], len(field), true
	case field[end] == '/' && field[len(field)-1] == ']' && isCapitals(name): // [time: INFO/MainProcess]
		return name, len(field), true
	case field[end] == ':' && (end+1 == len(field) || isCapitals(name)), field[end] == ']':
		return name, end + 1, true
	case isCapitals(name) && (field[end] == '[' || field[end] == ','):
		return name, end + bytes.Count(field[end:end+1], []byte(",")), true
	}
	return nil, 0, false
}

func isCapitals(word []byte) bool {
	for _, c := range word {
		if c-'A' >= 26 && !isDigit(c) {
			return false
		}
	}
	return len(word) > 0
}

// isSupplement recognises the lines with which PostgreSQL adds to the one before.
func isSupplement(name []byte) bool {
	switch string(name) {
	case "DETAIL", "HINT", "STATEMENT", "CONTEXT", "QUERY", "LOCATION":
		return true
	}
	return false
}

// isRedis recognises the process id and role, such as "1:M ", that start a line from Redis.
func isRedis(text []byte) bool {
	pid, role, _ := bytes.Cut(text, []byte(":"))
	return isDigits(pid) && len(role) > 1 && isLetter(role[0]) && role[1] == ' '
}

// headerField decides whether a field that is no time, level or tag belongs to the header.
func (p *parser) headerField(h *header, field []byte) {
	last, next := field[len(field)-1], skipSpaces(h.text, h.at)
	anchored, sure := h.timed || h.level != Unknown, false
	switch {
	case field[0] == '[' || field[0] == '(' && h.words+h.unsure == 0:
		sure = next < len(h.text) && !pattern.IsOutcome(unbracket(field))
		h.finished = !sure && h.level != Unknown
	case h.made&(letters|digits) == 0: // A separator.
		sure = field[0] == '-' || field[0] == ':'
		h.finished = h.level != Unknown && (!sure || last == ':')
	case h.made&letters == 0 && last != ':':
	case h.made&dots != 0 && h.made&letters != 0 && (last == ':' || last == ']' && h.level != Unknown): // A logger's name.
		sure = !pattern.IsOutcome(field[:len(field)-1]) && h.unsure == 0
		h.finished = h.level != Unknown || sure && h.timed && p.layout.fieldsBeforeLevel == 0
		h.unsure++
	case next < len(h.text) && h.text[next] == '|' && h.unsure == 0 && anchored:
		sure = !pattern.IsOutcome(field)
	default:
		if h.unsure++; h.made&(lowerCase|digits|dots) == lowerCase {
			h.words++
		}
	}
	if sure && anchored && h.words == 0 && (h.unsure <= 1 || h.made&(letters|digits) == 0 && h.unsure <= 2) {
		h.end = h.at
	}
	// No time, level or tag can follow this much prose.
	switch {
	case !h.timed:
		h.finished = h.finished && h.level != Unknown && h.words > 0 || h.words > max(p.layout.wordsBeforeTime, 1)
	case h.level != Unknown:
		h.finished = h.finished || h.words > 0
	default:
		h.finished = h.finished || h.words > 2
	}
}

// klog parses "E0102 15:04:05.000000 1234 file.go:12] message".
func (p *parser) klog(text []byte, l *line) bool {
	if len(text) < 20 || !isDigit(text[1]) || levelLettered(text[0]) < Info {
		return false
	}
	t, n := p.times.Glog(text[1:])
	_, message, found := bytes.Cut(text[1+n:], []byte("]"))
	if n == 0 || !found {
		return false
	}
	l.setTime(t)
	l.level, l.format, l.dated, l.message = levelLettered(text[0]), klog, true, message[skipSpaces(message, 0):]
	return true
}
