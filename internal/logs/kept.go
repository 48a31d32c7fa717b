package logs

import (
	"bytes"

	"nightjar/internal/logs/assemble"
	"nightjar/internal/logs/quote"
)

const (
	maxExample = 400 // bytes quoted of a line
	// maxHeld bounds the bytes of the lines that wait to be quoted.
	maxHeld = 4 << 20
)

// Kept is an event's first line, kept in case it is shown. Masking is put off until
// then: in a file that runs newest first, every line is for a moment the earliest of its pattern.
type Kept struct {
	// Continued says that the event has further lines.
	Continued bool

	mask quote.Masker
	// held has the line, and from split on its message. It is nil once they are made into a quotation.
	held   []byte
	split  int
	quoted *Example
}

// Keep puts the event in place of what k holds.
func (e *Event) Keep(k *Kept) { e.stream.keeper.keep(k, e.raw) }

// Example returns the line, masked and cut, as seen at a place.
func (k Kept) Example(at Sighting) Example {
	var example Example
	if k.quoted != nil {
		example = *k.quoted
	} else {
		example = quoteEvent(k.mask, k.held[:k.split], k.held[k.split:])
	}
	example.Sighting = at
	return example
}

func quoteEvent(mask quote.Masker, raw, message []byte) Example {
	example := Example{Lines: bytes.Count(raw, []byte("\n")) + 1, Text: oneLine(quote.Masked(mask, raw))}
	example.Message = example.Text
	if message = bytes.TrimSpace(message); len(message) > 0 && len(message) != len(raw) {
		example.Message = oneLine(quote.MaskedPart(mask, message, raw))
	}
	return example
}

type keeper struct {
	mask quote.Masker
	held int
}

func (k *keeper) hasRoomFor(e *assemble.Event) bool {
	return k.held+len(e.Raw)+len(e.Message) <= maxHeld
}

func (k *keeper) keep(in *Kept, e *assemble.Event) {
	buffer := in.held[:0]
	k.release(in)
	in.Continued, in.mask = len(e.More) > 0, k.mask
	if !k.hasRoomFor(e) {
		in.quoted = new(quoteEvent(k.mask, e.Raw, e.Message))
		return
	}
	buffer = append(buffer, e.Raw...)
	buffer = append(buffer, e.Message...)
	in.held, in.split = buffer, len(e.Raw)
	k.held += cap(buffer)
}

// release empties in, and has its room back.
func (k *keeper) release(in *Kept) {
	k.held -= cap(in.held)
	in.held, in.quoted = nil, nil
}

// oneLine cuts a line, or a record of several, which it puts on one.
func oneLine(text []byte) string {
	if bytes.IndexByte(text, '\n') >= 0 {
		text = bytes.Join(bytes.Fields(text), []byte(" "))
	}
	return quote.Cut(text, maxExample)
}
