package format

import (
	"bytes"

	"nightjar/internal/logs/ascii"
	"nightjar/internal/logs/pattern"
	"nightjar/internal/logs/stamp"
)

// Access reads the common and combined formats of nginx, Apache and Traefik, with any additions:
//
//	10.0.0.1 - - [01/Mar/2025:10:00:05 +0000] "GET /cart HTTP/1.1" 502 12 "-" "curl/8" 0.250
var Access = &Format{
	Name:      "access log",
	Recognize: func(text []byte) bool { return requestStart(text) > 0 },
	Parse:     parseAccess,
	Field:     accessField,
	Requests:  true,
}

// requestStart returns the place of a line's first quote if a time could end before it, or else 0.
func requestStart(text []byte) int {
	at := bytes.IndexByte(text[:min(len(text), maxField)], '"')
	if at < 8 || text[at-1] != ' ' {
		return 0
	}
	if last := text[at-2]; last != ']' && last != 'Z' && !ascii.IsDigit(last) {
		return 0
	}
	return at
}

// cutRequest reads a quoted request and its status. The rest is its size, referrer, agent and any additions.
func cutRequest(text []byte) (asked []byte, status uint16, rest []byte) {
	asked, rest = cutQuoted(text)
	code, rest, _ := bytes.Cut(ascii.TrimIndent(rest), []byte(" "))
	return asked, pattern.Status(code), rest
}

func parseAccess(p *Parser, text []byte, l *Line) bool {
	start := requestStart(text)
	asked, status, rest := cutRequest(text[start:])
	if status == 0 {
		return false
	}
	t, found := p.accessTime(text[:start-1])
	if !found {
		return false
	}
	r := request{time: t, path: asked}
	r.Status = status
	r.Millis, r.Timed = requestTime(rest)
	p.takeRequest(&r, text, l)
	return true
}

// accessTime returns the first time in what precedes a request, provided that a time also ends it.
// A header with a level or a syslog tag before that belongs to a line that only quotes a request.
func (p *Parser) accessTime(prefix []byte) (first stamp.Stamp, found bool) {
	levelled := false
	for at, n := anonymousClientEnd(prefix), 0; at < len(prefix) && n < maxHeaderFields; n++ {
		start := at
		if prefix[at] == '[' {
			start++
		}
		t, length := p.times.Scan(prefix[start:])
		if length > 0 && !found {
			first, found = t, true
		} else if length > 0 && levelled {
			break
		}
		if length > 0 {
			at = skipBreaks(prefix, skipClosers(prefix, start+length))
			if at == len(prefix) {
				return first, true
			}
			continue
		}
		end, _ := fieldEnd(prefix, at)
		field := prefix[at:end]
		if found && ascii.HasSuffix(field, ":") {
			break
		}
		levelled = levelled || len(field) > 2 && !ascii.IsDigit(field[0]) && namesLevel(field)
		at = skipBreaks(prefix, end)
	}
	return first, false
}

// anonymousClientEnd returns where the time starts after a client with no user, or 0. Most lines are so, and that spares three searches for a time.
func anonymousClientEnd(prefix []byte) int {
	const noUser = " - - ["
	if end := bytes.IndexByte(prefix, ' '); end > 0 && bytes.HasPrefix(prefix[end:], []byte(noUser)) {
		return end + len(noUser) - len("[")
	}
	return 0
}

// requestTime finds a duration among some additions: one with a name, or else the
// longest, since $upstream_response_time and the like are parts of $request_time.
func requestTime(rest []byte) (longest float64, found bool) {
	for at := skipBreaks(rest, 0); at < len(rest); at = skipBreaks(rest, 0) {
		var key, value []byte
		key, value, rest = nextAddition(rest[at:])
		if len(key) == 0 {
			millis, isDuration := bareDuration(value)
			longest, found = max(longest, millis), found || isDuration
		} else if unit, isLatency := pattern.LatencyKey(key); isLatency {
			if millis, isDuration := pattern.Millis(value, unit); isDuration {
				return millis, true
			}
		}
	}
	return longest, found
}

// nextAddition reads a value, key=value or key:value. One in quotes is left out unless it has three decimals, unlike $gzip_ratio.
func nextAddition(text []byte) (key, value, rest []byte) {
	if text[0] == '"' {
		value, rest = cutQuoted(text)
		if hasMillis := len(value) > 4 && value[len(value)-4] == '.'; !hasMillis {
			value = nil
		}
		return nil, value, rest
	}
	word := text[:cellEnd(text)]
	if !ascii.IsLetter(word[0]) {
		return nil, word, text[len(word):]
	}
	key = upToAny(word, "=:")
	value = word[min(len(key)+1, len(word)):]
	if ascii.HasPrefix(value, `"`) {
		value, rest = cutQuoted(text[len(key)+1:])
		return key, value, rest
	}
	return key, value, text[len(word):]
}

func cellEnd(text []byte) int {
	end := 0
	for end < len(text) && !isBreak(text[end]) {
		end++
	}
	return end
}

// bareDuration reads nginx's 0.250, which is in seconds, and Traefik's 250ms.
// A whole number may be anything, and a large one with decimals is an epoch.
func bareDuration(word []byte) (millis float64, found bool) {
	if len(word) > 2 && word[0] == '[' {
		word = word[1:]
	}
	if len(word) == 0 || !ascii.IsDigit(word[0]) || ascii.IsDigits(word) {
		return 0, false
	}
	whole, decimals, _ := bytes.Cut(word, []byte("."))
	isSeconds := len(whole) <= len("99999") && ascii.IsDigits(whole) && ascii.IsDigits(bytes.TrimRight(decimals, ",]"))
	switch {
	case isSeconds:
		return pattern.Millis(word, pattern.Second)
	case word[len(word)-1] == 's':
		return pattern.Millis(word, 0)
	}
	return 0, false
}

func accessField(l *Line, name string) []byte {
	start := requestStart(l.Body)
	switch {
	case name == "client":
		return accessClient(l.Body)
	case start == 0:
		return nil
	case name == "user": // 10.0.0.1 - ann [
		_, rest, _ := bytes.Cut(l.Body[:start], []byte(" - "))
		if user, _, found := bytes.Cut(rest, []byte(" [")); found {
			return unlessDash(user)
		}
		return nil
	}
	_, _, rest := cutRequest(l.Body[start:])
	size, rest, _ := bytes.Cut(rest, []byte(" "))
	switch quotes := bytes.Split(rest, []byte(`"`)); {
	case name == "bytes":
		return size
	case name == "referrer" && len(quotes) > 1:
		return quotes[1]
	case name == "agent" && len(quotes) > 3:
		return quotes[3]
	}
	return nil
}

// accessClient is the first address before the request. Failing that, it is the host that starts the line, or a later address.
func accessClient(text []byte) []byte {
	if start := requestStart(text); start > 0 && ascii.Contains(text[:start], " - ") {
		if address := firstAddress(text[:start]); address != nil {
			return address
		}
		return upToAny(text, " ,")
	}
	return firstAddress(text)
}

func firstAddress(text []byte) []byte {
	isBetween := func(r rune) bool { return r == ' ' || r == '\t' || r == '|' || r == ',' || r == '"' || r == '=' }
	for word := range bytes.FieldsFuncSeq(text, isBetween) {
		if isAddress(word) {
			return withoutPort(word)
		}
	}
	return nil
}
