// Package pattern groups log messages that differ only in their values.
//
// A message is split into words and values, and its words are hashed into a
// signature. Only distinct signatures, the shapes, are compared with each other,
// to find the words that are values too, such as the names of users.
package pattern

import (
	"bytes"
	"hash/maphash"

	"nightjar/internal/logs/memo"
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
	// Measures are those of the last message, and measured the words that may have given them.
	Measures
	measured []measuredWord
}

type measuredWord struct {
	span
	key measureKey
}

var seed = maphash.MakeSeed()

// Signature returns a hash that two messages share if they have the same words
// around their values. It holds only within one process.
func (s *Splitter) Signature(message []byte) uint64 {
	hash := memo.Salt
	for _, t := range s.split(message) {
		if t.value {
			hash = memo.Mix(hash, 0)
		} else {
			hash = s.text.hash(hash, int(t.start), int(t.end))
		}
	}
	return hash
}

// split returns the tokens of a message. A run of values is one token, so that
// lists, dates and sizes have one shape whatever their length. What it asks of a
// word with a digit must be in that message's outline too: see Signer.
func (s *Splitter) split(message []byte) []token {
	text := &s.text
	text.fill(message)
	s.Measures, s.measured = Measures{}, s.measured[:0]
	route := routeEnd(text.bytes[:text.length])
	var key []byte // the last word, unless that has a digit
	n, lastStart, lastEnd, lastValue := 0, 0, 0, false
	for i := 0; i < text.length && n < maxTokens; {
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
		word, value := text.bytes[start:end], true
		switch {
		case seen&digit != 0:
			if !lastValue && len(key) > 1 && mayBeMeasure[key[0]] {
				value = !s.measure(measureKeyOf(key, text.at(lastEnd)), start, end)
			} else if text.at(lastEnd) == '"' && start == lastEnd+2 && bytes.HasPrefix(text.bytes[lastStart:lastEnd], []byte("HTTP/")) {
				value = !s.measure(measureKey{isStatus: true}, start, end) // "GET / HTTP/1.1" 503
			}
			word = nil
		case start == lastEnd+1 && text.at(lastEnd) == '=':
			value = !IsOutcome(word) && !isVerdict(key, word)
		case seen != letter:
			value = isName(word, seen) || seen&dot != 0 && text.at(end) == ':' && text.class(end+1) == digit // host.name:80
		case len(word) > 5:
			value = len(word) > 6 && isHex(word)
		case text.at(lastEnd) == ':' && start <= lastEnd+2 && isBoolean(word):
			value = !isVerdict(key, word)
		case lastValue && start == lastEnd+1:
			value = isUnit(word) || isCalendar(word) || text.at(lastEnd) == ':' && len(word)%2 == 0 && isHex(word)
		default:
			value = len(word) == 3 && word[0] < 'a' && isCalendar(word) || len(word) == 2 && text.startsPair(end) && isHex(word)
		}
		if !value || !lastValue {
			s.tokens[n].start, s.tokens[n].value = uint16(start), value
			n++
		}
		s.tokens[n-1].end = uint16(end)
		key, lastStart, lastEnd, lastValue = word, start, end, value
		if text.at(i) == ' ' {
			i++
		}
	}
	return s.tokens[:n]
}

// measure takes note of a word that follows a key. It reports whether the word is an outcome: a server's failure.
func (s *Splitter) measure(key measureKey, start, end int) bool {
	if key == (measureKey{}) {
		return false
	}
	s.measured = append(s.measured, measuredWord{span{uint16(start), uint16(end)}, key})
	hadFailed := s.isFailure()
	s.take(key, s.text.bytes[start:s.text.length], end-start)
	return s.isFailure() && !hadFailed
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
