package format

import (
	"bytes"
	"encoding/binary"
	"math/bits"
)

const maxRecalled = 1000

// recall spares the parsing of headers that, after their time, repeat an earlier
// one to the letter. It holds only those that the first word of the message
// ended, since nothing beyond that word decides how they are read.
type recall struct {
	known map[string]recalled
	// fields is how many to take for a key. A wrong guess costs only time.
	fields int
}

type recalled struct {
	level   Level
	message int // where it starts
}

// recalls fills in a line whose header has been read before. No format took that one, so none is asked.
func (p *Parser) recalls(text []byte, l *Line) bool {
	if len(p.recall.known) == 0 {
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
	known, found := p.recall.find(rest)
	if found {
		l.setOwnTime(t)
		l.setPlain(known.level, rest[known.message:])
	}
	return found
}

// find looks up the text that follows a time.
func (r *recall) find(rest []byte) (recalled, bool) {
	end := wordsEnd(rest[:min(len(rest), maxField)], r.fields)
	header, ok := r.known[string(rest[:end])]
	return header, ok && endsWord(rest, end)
}

// wordsEnd returns where the first n words of text end, or 0. It reads eight bytes at a time.
func wordsEnd(text []byte, n int) int {
	const ones = 0x0101010101010101
	for i, carried := 0, uint64(0x80); i+8 <= len(text); i += 8 {
		x := binary.LittleEndian.Uint64(text[i:]) ^ ones*' '       // Spaces become zero bytes.
		spaces := ^(x&(ones*0x7f) + ones*0x7f | x) & (ones * 0x80) // The top bit of each of those.
		afterWords := spaces &^ (spaces<<8 | carried)
		for ends := afterWords; ends != 0; ends &= ends - 1 {
			n--
			if n <= 0 {
				return i + bits.TrailingZeros64(ends)/8
			}
		}
		carried = spaces >> 56
	}
	return 0
}

// keep remembers a header that was read as far as rest[:end].
func (r *recall) keep(rest []byte, end int, header recalled) {
	if len(r.known) == maxRecalled || end > maxField || rest[0] != ' ' || !endsWord(rest, end) {
		return
	}
	if r.known == nil {
		r.known = map[string]recalled{}
	}
	r.known[string(rest[:end])], r.fields = header, len(bytes.Fields(rest[:end]))
}

// endsWord reports whether a word ends at end, and more of the message follows: a bar would make it a column.
func endsWord(text []byte, end int) bool {
	return end+1 < len(text) && text[end] == ' ' && !isBreak(text[end+1])
}
