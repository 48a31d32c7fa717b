// Package pattern groups log messages that differ only in their values.
//
// A message is split into words and values, and its words are hashed into a
// signature. Only distinct signatures, the shapes, are compared with each other,
// to find the words that are values too, such as the names of users.
package pattern

import (
	"bytes"
	"hash/maphash"
)

// Only the start of a long message decides its pattern.
const (
	maxMessage = 1024
	maxTokens  = 80
)

// token is a word or a value, as a span of its message.
type token struct {
	start, end uint16
	value      bool
}

// Classes of bytes. A byte with none parts two tokens.
const (
	letter = 1 << iota
	digit
	dot
	slash
	joiner
	wide // part of a character beyond ASCII
	at

	ascii = letter | digit | dot | slash | joiner | at
)

var classes = func() (table [256]uint8) {
	for c := range table {
		switch {
		case c >= 0x80:
			table[c] = wide
		case c|0x20 >= 'a' && c|0x20 <= 'z':
			table[c] = letter
		case c >= '0' && c <= '9':
			table[c] = digit
		}
	}
	table['.'], table['/'], table['\\'], table['@'] = dot, slash, slash, at
	for _, c := range "_-+$%#*~&?^" {
		table[c] = joiner
	}
	return table
}()

// Splitter splits messages. Its zero value is ready, and it serves one goroutine.
type Splitter struct {
	tokens [maxTokens]token
	key    []byte
	// Measures are those of the last message.
	Measures
}

var seed = maphash.MakeSeed()

// Signature returns a hash that two messages share if they have the same words
// around their values. It holds only within one process.
func (s *Splitter) Signature(message []byte) uint64 {
	key := s.key[:0]
	for _, t := range s.split(message) {
		if !t.value {
			key = append(key, message[t.start:t.end]...)
		}
		key = append(key, ' ')
	}
	s.key = key
	return maphash.Bytes(seed, key)
}

// split returns the tokens of a message. A run of values is one token, so that
// lists, dates and sizes have one shape whatever their length.
func (s *Splitter) split(message []byte) []token {
	message = message[:min(len(message), maxMessage)]
	tokens := s.tokens[:0]
	s.Measures = Measures{}
	var last token
	route := routeEnd(message)
	for i := 0; i < len(message) && len(tokens) < maxTokens; {
		within := uint8(ascii)
		if i < route {
			within &^= slash
		}
		if classes[message[i]]&(within|wide) == 0 {
			i++
			continue
		}
		start := i
		var seen uint8
		i, seen = scanWord(message, i, within)
		if seen&(letter|digit|wide|slash) == 0 {
			continue
		}
		end := i
		for message[end-1] == '.' {
			end--
		}
		word, before := message[start:end], message[last.start:last.end]
		t := token{uint16(start), uint16(end), true}
		switch {
		case seen&digit != 0:
			if !last.value && len(before) > 1 && classes[word[0]] == digit {
				t.value = !s.measure(before, message[start:], len(word))
			}
		case start > 0 && message[start-1] == '=' && int(last.end) == start-1:
			t.value = !IsOutcome(word) && !IsVerdictKey(before)
		case seen == letter:
			t.value = len(word) <= 3 && isCalendar(word) || last.value && start-int(last.end) == 1 && isUnit(word) || isHex(word)
		default:
			t.value = isName(word, seen)
		}
		if t.value && last.value {
			tokens[len(tokens)-1].end = t.end
		} else {
			tokens = append(tokens, t)
		}
		last = t
	}
	return tokens
}

// routeEnd returns where the path ends in a message such as "GET /users/7", or 0.
// The parts of such a path are words, since they say what was asked for.
func routeEnd(message []byte) int {
	i := 0
	for i < len(message) && message[i]-'A' < 26 {
		i++
	}
	if i < 3 || !bytes.HasPrefix(message[i:], []byte(" /")) {
		return 0
	}
	for i++; i < len(message) && message[i] != ' ' && message[i] != '?'; {
		i++
	}
	return i
}

// scanWord returns the end of the word that starts at i, and the classes in it.
// Scripts without spaces part from the ASCII beside them, and a URL stays whole.
func scanWord(message []byte, i int, within uint8) (int, uint8) {
	var seen uint8
	if classes[message[i]] == wide {
		within = wide
	}
	for ; i < len(message); i++ {
		class := classes[message[i]] & within
		if class == 0 {
			break
		}
		seen |= class
	}
	if i+2 < len(message) && (seen&slash != 0 && message[i] == '=' || message[i] == ':' && classes[message[i+1]] == slash) {
		for i < len(message) && (classes[message[i]] != 0 || message[i] == ':' || message[i] == '=') {
			i++
		}
		seen |= slash | digit
	}
	return i, seen
}

// isName reports whether a word without digits is a path, an address or a host,
// rather than prose or the name of a class or method.
func isName(word []byte, seen uint8) bool {
	switch {
	case seen&at != 0:
		return true
	case seen&slash != 0:
		return classes[word[0]] != letter || seen&dot != 0 || bytes.Count(word, []byte("/")) > 1
	case seen&dot == 0:
		return false
	}
	lastDot := bytes.LastIndexByte(word, '.')
	if lastDot <= 0 {
		return false
	}
	suffix := word[lastDot+1:]
	switch string(suffix) {
	case "com", "net", "org", "io", "edu", "gov", "local", "internal":
		return true
	}
	return bytes.IndexByte(word, '.') < lastDot && !IsOutcome(suffix) && !bytes.ContainsFunc(suffix, isUpper)
}

func isUpper(r rune) bool { return r >= 'A' && r <= 'Z' }

// isHex finds the hashes and addresses that happen to have no digit.
func isHex(word []byte) bool {
	if len(word) < 7 {
		return false
	}
	for _, c := range word {
		if c|0x20 > 'f' {
			return false
		}
	}
	return true
}
