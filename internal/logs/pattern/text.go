package pattern

import (
	"encoding/binary"

	"nightjar/internal/logs/ascii"
	"nightjar/internal/logs/memo"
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

	narrow = letter | digit | dot | slash | joiner | at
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
type padded struct {
	bytes  [2*maxMessage + 8]byte
	length int
}

func (p *padded) fill(message []byte) {
	p.length = copy(p.bytes[:maxMessage], message)
	clear(p.bytes[p.length : p.length+8])
}

func (p *padded) at(i int) byte { return p.bytes[i&(2*maxMessage-1)] }

func (p *padded) class(i int) uint8 { return classes[p.at(i)] }

func (p *padded) load(i int) ascii.Eight {
	i &= 2*maxMessage - 1
	return ascii.Eight(binary.LittleEndian.Uint64(p.bytes[i : i+8]))
}

// hash mixes a part of the text into a hash.
func (p *padded) hash(hash uint64, start, end int) uint64 {
	for ; end-start >= 8; start += 8 {
		hash = memo.Mix(hash, uint64(p.load(start)))
	}
	return memo.MixFirst(hash, uint64(p.load(start)), end-start)
}

// run returns the end of the ASCII letters and digits from i, and digit if
// there are digits among them, or else letter if there are any.
func (p *padded) run(i int) (end int, seen uint8) {
	var anyDigit ascii.Marks
	for end = i; ; end += 8 {
		x := p.load(end)
		digits := x.Digits()
		others := (digits | x.Letters()).Others()
		anyDigit |= digits & (others&-others - 1)
		if others != 0 {
			end += others.First()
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

// hashToNumber is hash, as far as the next run that has a digit or else the end of the text. It returns that place too.
func (p *padded) hashToNumber(seed uint64, from int) (hash uint64, end int) {
	for hash, end = seed, from; ; end += 8 {
		x := p.load(end)
		plain := min(x.Digits().First(), p.length-end)
		if plain == 8 {
			hash = memo.Mix(hash, uint64(x))
			continue
		}
		if end += plain; p.class(end-1) != letter || end == p.length {
			return memo.MixFirst(hash, uint64(x), plain), end
		}
		for p.class(end-1) == letter {
			end--
		}
		return p.hash(seed, from, end), end
	}
}

// numberEnd returns the end of a run, and of those that dots and dashes join to it.
func (p *padded) numberEnd(i int) int {
	for ; ; i += 8 {
		x := p.load(i)
		if others := (x.Digits() | x.Letters() | x.Within('-', '.')).Others(); others != 0 {
			for i += others.First(); p.at(i-1) <= '.'; {
				i--
			}
			return i
		}
	}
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
	for class := p.class(i); class&narrow != 0 && (class != slash || !inRoute); class = p.class(i) {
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

// startsPair reports whether two letters or digits stand between colons from i on, as in a hardware address.
func (p *padded) startsPair(i int) bool {
	const alphanumeric = letter | digit
	return p.at(i) == ':' && p.class(i+1)&alphanumeric != 0 && p.class(i+2)&alphanumeric != 0 && p.at(i+3) == ':'
}
