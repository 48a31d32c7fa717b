package logs

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math"
	"slices"
	"time"

	"github.com/buger/jsonparser"
	"github.com/klauspost/compress/s2"

	"nightjar/internal/logs/match"
	"nightjar/internal/logs/quote"
)

// untimed is the Nanos of a place in a file that has no times.
const untimed = math.MaxInt64

// Place is where an event stands in order of time. One with no time of its own stays behind the one
// before it, or else at its file's start.
type Place struct {
	Nanos int64
	// Read counts the events that were read before it.
	Read int
}

// Compare orders two places.
func (p Place) Compare(other Place) int {
	return cmp.Or(cmp.Compare(p.Nanos, other.Nanos), p.Read-other.Read)
}

// Indexed is an event of an index. It is valid until the next one is yielded. Its Source is one of Analysis.Services.
type Indexed struct {
	Entry
	Place Place

	raw, more, message []byte
	reader             *BlockReader
}

// Quote returns its first line, and the part that the filter's text matched if that one's message does not show it.
func (e *Indexed) Quote(width int) (first Example, match string) {
	r := e.reader
	mask := r.index.log.Options.Mask
	first = quoteEvent(mask, e.raw, e.message)
	first.Sighting = e.Sighting()
	if r.find == nil || r.find.Index([]byte(quote.Cut(first.Message, width))) >= 0 {
		return first, ""
	}
	text := quote.Masked(mask, r.matchingLine(e))
	start := quote.RuneStart(text, max(r.find.Index(text)-width/3, 0))
	if match = quote.Cut(bytes.TrimSpace(text[start:]), width); start > 0 {
		match = "…" + match
	}
	return first, match
}

// BlockReader reads the events that a filter selects. Each goroutine needs its own.
type BlockReader struct {
	index   *Index
	filter  Filter
	find    *match.Expression
	matches func([]byte) bool
	// packed has the index's bytes from offset on.
	packed, plain []byte
	offset        int64
	unescaped     []byte
}

// Reader fails if the filter's expression does not compile.
func (x *Index) Reader(f Filter) (*BlockReader, error) {
	find, err := f.expression()
	return &BlockReader{index: x, filter: f, find: find, matches: matcher(find, f.Text, x.log.Options.Mask)}, err
}

// MayHold reports whether a block can have an event that the filter selects.
func (f Filter) MayHold(b Block) bool {
	tooEarly := !f.From.IsZero() && time.Unix(0, b.Latest).Before(f.From)
	tooLate := !f.To.IsZero() && !time.Unix(0, b.Earliest).Before(f.To)
	return b.Gravest >= f.Level && !tooEarly && !tooLate && f.covers(b.File)
}

// Read calls yield with the selected events of a block. If the block is not at hand, it fetches
// the index up to the offset ahead as well, since a remote store is slow to answer.
func (r *BlockReader) Read(b Block, ahead int64, yield func(*Indexed)) error {
	if isAtHand := b.Offset >= r.offset && b.End <= r.offset+int64(len(r.packed)); !isAtHand {
		size := int(max(b.End, ahead) - b.Offset)
		r.packed, r.offset = slices.Grow(r.packed[:0], size)[:size], b.Offset
		if err := readAt(r.index.data, r.packed, b.Offset); err != nil {
			r.packed = nil
			return err
		}
	}
	var err error
	if r.plain, err = s2.Decode(r.plain[:cap(r.plain)], r.packed[b.Offset-r.offset:b.End-r.offset]); err != nil {
		return ErrIndex
	}
	e := Indexed{Entry: Entry{File: b.File}, Place: Place{Read: b.Read}, reader: r}
	for rest := r.plain; len(rest) > 0; e.Place.Read++ {
		if rest, err = r.decode(rest, &e); err != nil {
			return err
		}
		if r.filter.Admits(e.Entry) && (r.matches == nil || r.matchingLine(&e) != nil) {
			yield(&e)
		}
	}
	return nil
}

// decode reads the next event in place of the last.
func (r *BlockReader) decode(data []byte, e *Indexed) (rest []byte, err error) {
	delta, n := binary.Varint(data)
	var numbers [8]int
	for i := 0; i < len(numbers) && n > 0; i++ {
		data = data[n:]
		var number uint64
		number, n = binary.Uvarint(data)
		numbers[i] = int(number & math.MaxInt32)
	}
	if n <= 0 {
		return nil, ErrIndex
	}
	data = data[n:]
	flags, source, raw, more, message := numbers[0], numbers[4], numbers[5], numbers[6], numbers[7]
	messageAt := raw + more
	if flags&messageIsTail != 0 {
		messageAt = raw - message
	}
	end := max(raw+more, messageAt+message)
	services := r.index.log.Analysis.Services
	if messageAt < 0 || end > len(data) || source >= len(services) || Level(flags%hasTime) > Fatal {
		return nil, ErrIndex
	}
	e.Place.Nanos += delta
	e.Line, e.Lines, e.Pattern = numbers[1], numbers[2], numbers[3]
	e.Level, e.Source, e.Time = Level(flags%hasTime), services[source].Name, time.Time{}
	if flags&hasTime != 0 {
		e.Time = instant(e.Place.Nanos, r.index.log.Options.Location())
	}
	e.raw, e.more, e.message = data[:raw], data[raw:raw+more], data[messageAt:messageAt+message]
	return data[end:], nil
}

// matchingLine returns the first that has the filter's text, or nil.
func (r *BlockReader) matchingLine(e *Indexed) []byte {
	if r.matches(e.raw) {
		return e.raw
	}
	if plain := r.matchingUnescaped(e.raw); plain != nil {
		return plain
	}
	for line := range bytes.Lines(e.more) {
		if r.matches(line) {
			return line
		}
	}
	return nil
}

// matchingUnescaped returns a record as a page shows it, with 订单 for \u8ba2\u5355, if the filter's text is in that.
func (r *BlockReader) matchingUnescaped(record []byte) []byte {
	if bytes.IndexByte(record, '\\') < 0 {
		return nil
	}
	r.unescaped = slices.Grow(r.unescaped[:0], len(record))
	if plain, err := jsonparser.Unescape(record, r.unescaped); err != nil || !r.find.Matches(plain) {
		return nil
	}
	// Secrets are hidden first, since an escape may be what keeps one in one piece.
	plain, err := jsonparser.Unescape(quote.Masked(r.index.log.Options.Mask, record), nil)
	if err != nil || !r.matches(plain) {
		return nil
	}
	return plain
}
