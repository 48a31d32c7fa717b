package format

import (
	"bytes"
	"encoding/binary"
	"math/bits"

	"nightjar/internal/logs/memo"
)

const maxRecalled = 1000

// recall spares the parsing of headers that, after their time, repeat an earlier
// one to the letter. It holds only those that the first word of the message
// ended, since nothing beyond that word decides how they are read.
type recall struct {
	known memo.Table[recalled]
	// fields is how many to take for a key. A wrong guess costs only time.
	fields int
}

type recalled struct {
	level   Level
	message int // where it starts
}

// recalls fills in a line whose header has been read before. No format took that one, so none is asked.
func (p *Parser) recalls(text []byte, l *Line) bool {
	if p.recall.known.Len() == 0 {
		return false
	}
	start := 0
	if text[0] == '[' {
		start++
	}
	t, n := p.times.Scan(text[start:])
	if n == 0 {
		return false
	}
	rest := text[skipClosers(text, start+n):]
	hash, end := hashWords(rest, p.recall.fields)
	known := p.recall.known.Find(hash)
	if known == nil || !endsWord(rest, end) {
		return false
	}
	l.setOwnTime(t)
	l.setPlain(known.level, rest[known.message:])
	return true
}

// hashWords hashes text as far as the end of its nth word, which it returns, or 0. It reads eight bytes at a time.
func hashWords(text []byte, n int) (hash uint64, end int) {
	const ones = 0x0101010101010101
	hash, text = memo.Salt, text[:min(len(text), maxField)]
	for i, carried := 0, uint64(0x80); i+8 <= len(text); i += 8 {
		word := binary.LittleEndian.Uint64(text[i:])
		x := word ^ ones*' '                                       // Spaces become zero bytes.
		spaces := ^(x&(ones*0x7f) + ones*0x7f | x) & (ones * 0x80) // The top bit of each of those.
		wordEnds := spaces &^ (spaces<<8 | carried)
		if count := int(wordEnds >> 7 * ones >> 56); count < n {
			hash, n, carried = memo.Mix(hash, word), n-count, spaces>>56
			continue
		}
		for ; n > 1; n-- {
			wordEnds &= wordEnds - 1
		}
		length := bits.TrailingZeros64(wordEnds) / 8
		return memo.MixFirst(hash, word, length), i + length
	}
	return 0, 0
}

// keep remembers a header that was read as far as rest[:end].
func (r *recall) keep(rest []byte, end int, header recalled) {
	if r.known.Len() == maxRecalled || rest[0] != ' ' || !endsWord(rest, end) {
		return
	}
	fields := len(bytes.Fields(rest[:end]))
	if hash, hashed := hashWords(rest, fields); hashed == end {
		r.known.Set(hash, header)
		r.fields = fields
	}
}

// endsWord reports whether a word ends at end, and more of the message follows: a bar would make it a column.
func endsWord(text []byte, end int) bool {
	return end+1 < len(text) && text[end] == ' ' && !isBreak(text[end+1])
}
