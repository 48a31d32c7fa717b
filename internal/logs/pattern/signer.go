package pattern

import (
	"slices"

	"nightjar/internal/logs/memo"
)

// maxOutlines bounds those that a Signer remembers. Past it, it starts again.
const maxOutlines = 4000

// Signer gives the signatures that a Splitter does, and is quicker on a log. Most messages
// differ from an earlier one only in their numbers: the same outline has the same tokens,
// so only those numbers that measure something are read. Its zero value is ready, and it
// serves one goroutine.
type Signer struct {
	splitter Splitter
	known    memo.Table[outline]
	// hits counts the uses of those, and resting the messages that are yet to go without them.
	hits, resting int
	// numbers are those of the last message. An id or an address is one too.
	numbers [maxMessage/2 + 1]span
}

type span struct{ start, end uint16 }

// outline is what all the messages with the same text around their numbers share.
type outline struct {
	signature uint64
	gauges    []gauge
}

// gauge says that a number follows a key, which says what it measures.
type gauge struct {
	number int
	key    measureKey
}

// Sign returns a message's signature, and the status and duration that it states.
func (s *Signer) Sign(message []byte) (uint64, Measures) {
	if s.resting > 0 {
		s.resting--
		signature := s.splitter.Signature(message)
		return signature, s.splitter.Measures
	}
	s.splitter.text.fill(message)
	hash, count := s.hashOutline()
	if known := s.known.Find(hash); known != nil {
		if measures := s.read(known.gauges); !measures.isFailure() {
			s.hits++
			return known.signature, measures
		}
	}
	signature := s.splitter.Signature(message)
	if gauges, ok := s.gaugesAmong(s.numbers[:count]); ok && !s.splitter.isFailure() {
		s.remember(hash, outline{signature, gauges})
	}
	return signature, s.splitter.Measures
}

// hashOutline finds the numbers of the message, and hashes all else that split may look at.
func (s *Signer) hashOutline() (hash uint64, numbers int) {
	text := &s.splitter.text
	hash = memo.Salt
	for from := 0; ; numbers++ {
		var start int
		if hash, start = text.hashToNumber(hash, from); start == text.length {
			return hash, numbers
		}
		from = text.numberEnd(start)
		s.numbers[numbers] = span{uint16(start), uint16(from)}
		if text.at(start-1) == ':' { // It may be a port, or a part of a hardware address.
			hash = memo.Mix(hash, uint64(text.class(start))<<8|uint64(min(from-start, 3)))
		}
	}
}

func (s *Signer) read(gauges []gauge) (m Measures) {
	text := &s.splitter.text
	for _, g := range gauges {
		number := s.numbers[g.number]
		m.take(g.key, text.bytes[number.start:text.length], int(number.end-number.start))
	}
	return m
}

// gaugesAmong fails if a word that the splitter measured goes on past its number.
func (s *Signer) gaugesAmong(numbers []span) (gauges []gauge, ok bool) {
	for _, word := range s.splitter.measured {
		switch number := slices.IndexFunc(numbers, func(n span) bool { return n.start == word.start }); {
		case number < 0: // A path, say, which measures nothing.
		case numbers[number].end == word.end:
			gauges = append(gauges, gauge{number, word.key})
		default:
			return nil, false
		}
	}
	return gauges, true
}

func (s *Signer) remember(hash uint64, o outline) {
	if s.known.Len() == maxOutlines {
		if isSeldomRepeated := s.hits < maxOutlines; isSeldomRepeated {
			s.resting = 20 * maxOutlines
		}
		s.known.Clear()
		s.hits = 0
	}
	s.known.Set(hash, o)
}
