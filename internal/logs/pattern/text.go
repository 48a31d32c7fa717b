package pattern

import (
	"encoding/binary"
	"math/bits"
)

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

// padded holds a message followed by zeros, so that it can be read eight bytes
// at a time without looking out for its end. Indexes are masked, which spares
// the compiler's bounds checks.
type padded [2*maxMessage + 8]byte

func (p *padded) at(i int) byte { return p[i&(2*maxMessage-1)] }

func (p *padded) class(i int) uint8 { return classes[p.at(i)] }

func (p *padded) load(i int) uint64 {
	i &= 2*maxMessage - 1
	return binary.LittleEndian.Uint64(p[i : i+8])
}

// run returns the end of the ASCII letters and digits from i, and digit if
// there are digits among them, or else letter if there are any.
func (p *padded) run(i int) (end int, seen uint8) {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	var anyDigit uint64
	for end = i; ; end += 8 {
		// Adding 0x80-n to a seven-bit byte sets its high bit if it is n or more.
		x := p.load(end)
		low := x &^ highs
		digits := (low + ones*(0x80-'0')) &^ (low + ones*(0x7f-'9'))
		low |= ones * 0x20
		letters := (low + ones*(0x80-'a')) &^ (low + ones*(0x7f-'z'))
		others := (^(digits | letters) | x) & highs
		anyDigit |= digits & highs & (others&-others - 1)
		if others != 0 {
			end += bits.TrailingZeros64(others) >> 3
			break
		}
	}
	if end > i {
		seen = letter
	}
	if anyDigit != 0 {
		seen = digit
	}
	return end, seen
}

// word continues from the end of a run to the end of its word. Scripts without
// spaces part from the ASCII beside them, and a URL stays whole.
func (p *padded) word(i int, seen uint8, inRoute bool) (int, uint8) {
	if seen == 0 && p.class(i) == wide {
		for p.class(i) == wide {
			i++
		}
		return i, wide
	}
	for class := p.class(i); class&ascii != 0 && (class != slash || !inRoute); class = p.class(i) {
		var more uint8
		i, more = p.run(i + 1)
		seen |= class | more
	}
	if seen&slash != 0 && p.at(i) == '=' || p.at(i) == ':' && p.class(i+1) == slash {
		for p.class(i) != 0 || p.at(i) == ':' || p.at(i) == '=' {
			i++
		}
		seen |= slash | digit
	}
	return i, seen
}
