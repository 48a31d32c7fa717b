package export

import "bytes"

// maxNesting bounds a record's depth, and so how often damage has a byte looked at again.
const maxNesting = 64

// ending says how a look for the end of something came out.
type ending uint8

const (
	whole     ending = iota
	unended          // the text ran out
	malformed        // it cannot be what it began as
)

// valueEnd measures the object or array that starts text. It checks only the order
// of tokens, which is enough to tell where a record broke off and the next began.
func valueEnd(text []byte) (int, ending) {
	var closers [maxNesting + 1]byte
	depth, previous := 0, byte(':')
	opening := openingOf(text)
	nestsItsLike := false
	for i := 0; i < len(text); i++ {
		c := text[i]
		if c <= ' ' {
			continue
		}
		startsItem := previous == '[' || previous == ',' && closers[depth] == ']'
		startsValue := previous == ':' || startsItem
		fits := startsValue
		switch c {
		case '"':
			fits = startsValue || previous == '{' || previous == ','
			i = stringEnd(text, i)
		case '{', '[':
			if startsItem && bytes.HasPrefix(text[i:], opening) {
				// A record that was cut within a list would take those after it for more items.
				nestsItsLike = nestsItsLike || previous == '['
				fits = nestsItsLike
			}
			// No record that is an array holds another.
			if isListOfLists := depth == 1 && text[0] == '[' && c == '['; isListOfLists || depth == maxNesting {
				return i, malformed
			}
			depth++
			closers[depth] = c + '}' - '{'
		case '}', ']':
			fits = c == closers[depth] && previous != ':'
			depth--
		case ',', ':':
			fits = !startsValue && previous != '{' && previous != ','
		default:
			c = '0' // It stands for any part of a number or a word.
			fits = startsValue || previous == '0'
		}
		if !fits {
			return i, malformed
		}
		if depth == 0 {
			return i + 1, whole
		}
		previous = c
	}
	return len(text), unended
}

func isWholeValue(text []byte) bool {
	end, how := valueEnd(text)
	return how == whole && end == len(text)
}

// stringEnd returns the place of the quote that closes the one at start, or the length of text.
func stringEnd(text []byte, start int) int {
	for i := start + 1; ; i++ {
		next := bytes.IndexByte(text[i:], '"')
		if next < 0 {
			return len(text)
		}
		i += next
		backslashes := 0
		for text[i-1-backslashes] == '\\' {
			backslashes++
		}
		if backslashes%2 == 0 {
			return i
		}
	}
}

// maxOpening is enough for an indented first key.
const maxOpening = 100

// openingOf returns how a record starts, which its fellows mostly share:
// an object up to the end of its first key, or an array up to its first quote.
func openingOf(text []byte) []byte {
	text = text[:min(len(text), maxOpening)]
	quote := bytes.IndexByte(text, '"')
	if quote < 0 {
		return text
	}
	if text[0] == '{' {
		quote = stringEnd(text, quote)
	}
	return text[:min(quote+1, len(text))]
}

// isValueOf reports whether what follows before is the value of a key.
func isValueOf(before []byte, key string) bool {
	before, hasColon := bytes.CutSuffix(trimEnd(before), []byte(":"))
	before, hasQuote := bytes.CutSuffix(trimEnd(before), []byte(`"`))
	before, hasKey := bytes.CutSuffix(before, []byte(key))
	return hasColon && hasQuote && hasKey && bytes.HasSuffix(before, []byte(`"`))
}
