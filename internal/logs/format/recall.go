package format

import (
	"encoding/binary"
	"iter"

	"nightjar/internal/logs/ascii"
	"nightjar/internal/logs/memo"
)

const maxRecalled = 1000

// recall spares the search for the end of a header that, after its time, repeats an
// earlier one but for its digits. The key is the words that the search went through.
type recall struct {
	known memo.Table[recalled]
	// lengths has a bit for each count of words that a key has.
	lengths uint64
}

// recalled is how a header was read. Its places count from the end of the time.
type recalled struct {
	level Level
	// tag is where a syslog tag starts, if one ends the header.
	tag, end uint16
	// reachesMessage says that the key goes on into the message. No format took such a line, so none is asked again.
	reachesMessage bool
	// inBracket says that the time left its bracket open, which changes how the same words are read.
	inBracket bool
}

// recalls fills in a line whose header has been read before.
func (p *Parser) recalls(text []byte, l *Line) bool {
	if p.recall.lengths == 0 {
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
	known := p.recall.find(rest)
	inBracket := start > 0 && ascii.HasPrefix(text[start+n:], " ")
	if known == nil || known.inBracket != inBracket {
		return false
	}
	if !known.reachesMessage && p.tryFormats(text, l) {
		return true
	}
	l.setOwnTime(t)
	if known.tag > 0 {
		p.unwrapSyslog(rest[known.tag:known.end], rest[known.end:], l)
	} else {
		l.setPlain(known.level, rest[skipSeparators(rest, int(known.end)):])
	}
	return true
}

// find looks up the text that follows a time.
func (r *recall) find(rest []byte) *recalled {
	for hash, end := range keys(rest, r.lengths) {
		if known := r.known.Find(hash); known != nil && endsWord(rest, end) {
			return known
		}
	}
	return nil
}

// keep remembers a header for which the search went as far as rest[:end].
func (r *recall) keep(rest []byte, end int, header recalled) {
	if r.known.Len() == maxRecalled || rest[0] != ' ' || !endsWord(rest, end) {
		return
	}
	length := uint64(1)
	for hash, wordEnd := range keys(rest, ^uint64(0)) {
		if wordEnd == end {
			r.known.Set(hash, header)
			r.lengths |= length
			return
		}
		length <<= 1
	}
}

// keys yields a hash of the first words of text and where they end, for each count of words that lengths has.
func keys(text []byte, lengths uint64) iter.Seq2[uint64, int] {
	return func(yield func(uint64, int) bool) {
		hash, carried := memo.Salt, ascii.Marks(0x80)
		for i := 0; i+8 <= min(len(text), maxField) && lengths != 0; i += 8 {
			x := ascii.Eight(binary.LittleEndian.Uint64(text[i:])).WithZeros()
			spaces := x.Within(' ', ' ')
			ends := spaces &^ (spaces<<8 | carried)
			words := ends.Count() & 7
			for wanted := lengths & (1<<words - 1); wanted != 0; wanted, ends = wanted>>1, ends&(ends-1) {
				if wanted&1 != 0 && !yield(memo.MixFirst(hash, uint64(x), ends.First()), i+ends.First()) {
					return
				}
			}
			hash, carried, lengths = memo.Mix(hash, uint64(x)), spaces>>56, lengths>>words
		}
	}
}

// endsWord reports whether a word ends at end, and more of the message follows: a bar would make it a column.
func endsWord(text []byte, end int) bool {
	return end+1 < len(text) && text[end] == ' ' && !isBreak(text[end+1])
}
