// Package pattern groups log messages that differ only in their values.
//
// A message is split into words and values, and its words are hashed into a
// signature. Only distinct signatures, the shapes, are compared with each other,
// to find the words that are values too, such as the names of users.
package pattern

import (
	"bytes"
	"hash/maphash"
	"math/bits"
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

// Splitter splits messages. Its zero value is ready, and it serves one goroutine.
type Splitter struct {
	text   padded
	tokens [maxTokens]token
	// Measures are those of the last message.
	Measures
}

var seed = maphash.MakeSeed()

// salt keeps anyone from writing messages whose signatures collide.
var salt = maphash.String(seed, "")

// Signature returns a hash that two messages share if they have the same words
// around their values. It holds only within one process.
func (s *Splitter) Signature(message []byte) uint64 {
	hash, tokens := salt, s.split(message)
	for n := range tokens {
		var last uint64
		if t := &tokens[n]; !t.value {
			i, end := int(t.start), int(t.end)
			for ; end-i >= 8; i += 8 {
				hash = mix(hash, s.text.load(i))
			}
			last = s.text.load(i)&(1<<(8*(end-i)&63)-1) | 1<<63
		}
		hash = mix(hash, last)
	}
	return hash
}

func mix(hash, word uint64) uint64 {
	high, low := bits.Mul64(hash^word, prime)
	return high ^ low
}

// split returns the tokens of a message. A run of values is one token, so that
// lists, dates and sizes have one shape whatever their length.
func (s *Splitter) split(message []byte) []token {
	text := &s.text
	length := copy(text[:maxMessage], message)
	clear(text[length : length+8])
	s.Measures = Measures{}
	route := routeEnd(text[:length])
	n, lastStart, lastEnd, lastValue := 0, 0, 0, false
	for i := 0; i < length && n < maxTokens; {
		if text.class(i) == 0 || i < route && text.class(i) == slash {
			i++
			continue
		}
		start := i
		end, seen := text.run(i)
		if i = end; text.at(i) != ' ' || seen == 0 {
			if i, seen = text.word(i, seen, start < route); seen&(letter|digit|wide|slash) == 0 {
				continue
			}
			for end = i; text.at(end-1) == '.'; {
				end--
			}
		}
		value := true
		switch word := text[start:end]; {
		case seen&digit != 0:
			if !lastValue && mayBeMeasure[text.at(lastStart)] && lastEnd-lastStart > 1 && text.class(start) == digit {
				value = !s.measure(text[lastStart:lastEnd], text.at(lastEnd), text[start:length], len(word))
			} else if len(word) == 3 && start >= 10 && text.at(start-2) == '"' && string(text[start-10:start-5]) == "HTTP/" {
				s.Status = Status(word) // "GET / HTTP/1.1" 503
				value = s.Status < 500
			}
		case start == lastEnd+1 && text.at(lastEnd) == '=':
			value = !IsOutcome(word) && !isVerdict(text[lastStart:lastEnd], word)
		case seen != letter:
			value = isName(word, seen) || seen&dot != 0 && text.at(end) == ':' && text.class(end+1) == digit // host.name:80
		case len(word) > 5:
			value = len(word) > 6 && isHex(word)
		case text.at(lastEnd) == ':' && start <= lastEnd+2 && isBoolean(word):
			value = !isVerdict(text[lastStart:lastEnd], word)
		case lastValue && start == lastEnd+1:
			value = isUnit(word) || isCalendar(word) || text.at(lastEnd) == ':' && len(word)%2 == 0 && isHex(word)
		default:
			value = len(word) == 3 && word[0] < 'a' && isCalendar(word) || len(word) == 2 && text.at(end) == ':' && text.at(end+3) == ':' && isHex(word)
		}
		if !value || !lastValue {
			s.tokens[n].start, s.tokens[n].value = uint16(start), value
			n++
		}
		s.tokens[n-1].end = uint16(end)
		lastStart, lastEnd, lastValue = start, end, value
		if text.at(i) == ' ' {
			i++
		}
	}
	return s.tokens[:n]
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
	return (len(suffix) == 2 || bytes.IndexByte(word, '.') < lastDot) && !IsOutcome(suffix) && !bytes.ContainsFunc(suffix, isUpper)
}

func isUpper(r rune) bool { return r >= 'A' && r <= 'Z' }

// isHex finds the hashes, and the parts of hardware and IPv6 addresses, that happen to have no digit.
func isHex(word []byte) bool {
	for _, c := range word {
		if c|0x20 > 'f' {
			return false
		}
	}
	return true
}
