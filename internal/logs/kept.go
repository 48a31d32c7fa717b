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
	// Lines is 1 unless it is a record that spans several.
	Lines int
	// Continued says that the event has further lines.
	Continued bool

	mask quote.Masker
	raw  []byte // nil once it is made into text
	text string
}

// Keep puts the event in place of what k holds.
func (e *Event) Keep(k *Kept) { e.stream.keeper.keep(k, e.raw) }

// Text returns the line, masked and cut.
func (k Kept) Text() string {
	if k.raw != nil {
		return oneLine(k.mask, k.raw)
	}
	return k.text
}

// Example returns the line as seen at a place.
func (k Kept) Example(at Sighting) Example {
	return Example{Sighting: at, Lines: k.Lines, Text: k.Text()}
}

type keeper struct {
	mask quote.Masker
	held int
}

func (k *keeper) keep(in *Kept, e *assemble.Event) {
	buffer := in.raw[:0]
	k.held -= cap(buffer)
	*in = Kept{Lines: bytes.Count(e.Raw, []byte("\n")) + 1, Continued: len(e.More) > 0, mask: k.mask}
	if k.held+len(e.Raw) > maxHeld {
		in.text = oneLine(k.mask, e.Raw)
		return
	}
	buffer = append(buffer, e.Raw...)
	in.raw = buffer
	k.held += cap(in.raw)
}

// oneLine masks and cuts a line, or a record of several, which it puts on one.
func oneLine(mask quote.Masker, raw []byte) string {
	text := quote.Masked(mask, raw)
	if bytes.IndexByte(text, '\n') >= 0 {
		text = bytes.Join(bytes.Fields(text), []byte(" "))
	}
	return quote.Cut(text, maxExample)
}
