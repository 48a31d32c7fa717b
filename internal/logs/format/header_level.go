package format

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"nightjar/internal/logs/ascii"
)

// levelField is a level as a field of a header gives it.
type levelField struct {
	level Level
	// length is how much of the field goes with it.
	length int
	// marked says that case or punctuation sets it off from prose.
	marked bool
}

// takeLevel takes the field from start as the level, if it is one and stands where one may.
func (p *Parser) takeLevel(h *header, start int) bool {
	field, rest := h.text[start:h.at], h.text[h.at:]
	name, length, marked := levelNameIn(field)
	found := levelField{levelNamed(name), length, marked}
	if h.timed && p.layout.letterLevels {
		if lettered, ok := letterLevelIn(field, name); ok {
			found = lettered
			p.seen.letterLevel = found.level != Unknown
		}
	}
	if found.level == Unknown {
		return false
	}
	aligned := startsColumn(rest)
	inUsualPlace := h.unsure <= p.layout.fieldsBeforeLevel && h.words <= 1
	standsOut := h.timed && h.words == 0 && found.marked && aligned
	couldBeProse := !found.marked && !aligned && !p.layout.plainLevels
	if !inUsualPlace && !standsOut || couldBeProse {
		return false
	}
	p.seen.levelled, p.seen.plainLevel, p.seen.fieldsBeforeLevel = true, !found.marked, h.unsure
	h.level = found.level
	h.at = start + found.length
	h.end, h.words, h.unsure = h.at, 0, 0
	return true
}

// startsColumn recognises what follows a level, and rarely a word of prose: padding, a bar, a bracket or a dash.
func startsColumn(rest []byte) bool {
	return len(rest) > 2 && (rest[0] != ' ' || isBreak(rest[1]) || ascii.HasPrefix(rest, " [", " - "))
}

// letterLevelIn reads "W", "[W]" and logcat's "W/Wifi".
func letterLevelIn(field, name []byte) (_ levelField, ok bool) {
	switch {
	case len(field) > 2 && field[1] == '/':
		return levelField{levelLettered(field[0]), len("W/"), true}, true
	case len(field) == 1:
		return levelField{levelLettered(field[0]), 1, true}, true
	case len(name) == 1 && field[0] == '[':
		return levelField{levelLettered(name[0]), len(field), true}, true
	}
	return levelField{}, false
}

// levelNameIn returns the part of a field that may name a level, and the length and mark of a levelField.
func levelNameIn(field []byte) (name []byte, length int, marked bool) {
	if c := field[0]; c == '[' || c == '(' || c == '<' { // [warn], [core:error], [main/INFO]
		return bracketedLevel(unbracket(field)), len(field), true
	}
	if field[0] >= utf8.RuneSelf { // 错误, 错误:, 【错误】
		name = bytes.Trim(field, ":：【】")
		return name, len(field), len(name) < len(field)
	}
	end := 0
	for end < len(field) && ascii.IsAlphanumeric(field[end]) {
		end++
	}
	name = field[:end]
	if end == len(field) {
		return name, end, ascii.IsCapitals(name)
	}
	after, rest := field[end], field[end+1:]
	switch {
	case after == '=' && string(name) == "level": // level=warn
		return rest, len(field), true
	case after == '.' && isFacility(name) && string(rest) != "log": // daemon.err
		return bytes.TrimSuffix(rest, []byte(":")), len(field), true
	case after == ']', after == ':' && len(rest) == 0: // warn], warn:
		return name, end + 1, true
	case !ascii.IsCapitals(name) || levelNamed(name) == Unknown:
		return levelAfterComponent(field), len(field), true
	case after == '/', after == '-' && ascii.HasSuffix(rest, ":"): // INFO/MainProcess], WARN-pool:
		return name, len(field), true
	case after == ':', after == ',': // INFO:root:started
		return name, end + 1, true
	case after == '[', after == '(': // INFO[0003]
		return name, end, true
	}
	return nil, 0, false
}

// bracketedLevel returns the level among the text in brackets, as in "core:error", "main/INFO" and "ERROR:sync.cc(12)".
func bracketedLevel(inner []byte) []byte {
	if last := inner[bytes.LastIndexAny(inner, ":/")+1:]; levelNamed(last) != Unknown {
		return last
	}
	if first := upToAny(inner, ":/ |"); ascii.IsCapitals(first) && len(first) > 1 && levelNamed(first) != Unknown {
		return first
	}
	if len(inner) == 1 {
		return inner
	}
	return levelAfterComponent(inner)
}

// levelAfterComponent returns the capitals that end "production.ERROR:", "db/WARN" or "worker[INFO]".
func levelAfterComponent(field []byte) []byte {
	field = unbracket(field)
	start := len(field)
	for start > 0 && classes[field[start-1]] == upperCase {
		start--
	}
	isJoined := start > 1 && strings.IndexByte(".:/-[ ", field[start-1]) >= 0
	if !isJoined {
		return nil
	}
	component := field[:start-1]
	isOneName := ascii.IsCapitals(component) && field[start-1] == '-' // CHANGE-LOG
	if isOneName || bytes.ContainsAny(component, `:=[("'`) {
		return nil
	}
	return field[start:]
}

func isFacility(name []byte) bool {
	switch string(bytes.TrimRight(name, "01234567")) {
	case "kern", "user", "mail", "daemon", "auth", "authpriv", "syslog", "cron", "local":
		return true
	}
	return false
}

// namesLevel reports whether a field is a level that cannot be prose, such as ERROR or [warn].
func namesLevel(field []byte) bool {
	name, _, marked := levelNameIn(field)
	return marked && levelNamed(name) != Unknown
}

// takeLevelBeforeTime reads "[ERROR 2025-03-01 10:00:05 main]", Tornado's "[E 250301 10:00:05 web:7]" and CUPS's "E [01/Mar/2025:10:00:05 +0000]".
func (p *Parser) takeLevelBeforeTime(h *header, l *Line) bool {
	isBracketed := h.text[h.at] == '['
	start := h.at
	if isBracketed {
		start = ascii.SkipSpaces(h.text, start+1)
	} else if !ascii.HasPrefix(h.text[start+1:], " [") {
		return false
	}
	name := h.text[start : start+cellEnd(h.text[start:min(len(h.text), start+maxField)])]
	level := levelNamed(name)
	if len(name) == 1 {
		level = levelLettered(name[0])
	}
	after := *h
	after.at, after.level = ascii.SkipSpaces(h.text, start+len(name)), level
	if level == Unknown || after.at == len(h.text) || !p.takeTime(&after, l) {
		return false
	}
	*h = after
	h.bracketIsOpen = isBracketed && h.text[h.at-1] != ']'
	p.seen.levelled = true
	return true
}
