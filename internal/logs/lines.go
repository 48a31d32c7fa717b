package logs

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/dustin/go-humanize"
)

const (
	chunkSize = 128 << 10
	maxLine   = 8 << 20 // the rest of a longer line is dropped, and that is noted
)

// ErrNotText is wrapped by the error of Lines for a source with no text in it.
var ErrNotText = errors.New("no text to read")

// Lines calls fn with each line of each file in source until fn returns false.
// Lines are unpacked, decoded, free of colour codes and line endings, and
// numbered as findings number them. The text is valid only during the call,
// and may hold any bytes: see Printable. Damage is returned as an error, after
// every line that could be read.
func Lines(ctx context.Context, source Source, opts Options, fn func(file string, number int, text []byte) bool) error {
	enough := false
	w := walker{opts: opts, visit: func(file textFile) error {
		chunks := newChunker(file, sample(file))
		var data []byte
		for chunks.err == nil {
			data = chunks.next(data)
			for text := range bytes.Lines(data) {
				if file.Lines++; !fn(file.Name, file.Lines, clean(text)) {
					enough = true
					return errHalt
				}
			}
		}
		return chunks.finish()
	}}
	if err := w.walk(ctx, []Source{source}); err != nil && !enough {
		return err
	}
	text := slices.ContainsFunc(w.files, func(f *Coverage) bool { return f.State != Skipped })
	for _, file := range w.files {
		switch {
		case enough:
		case file.State == Damaged:
			return fmt.Errorf("%s: %w: %s", file.Name, ErrDamaged, file.Gap())
		case !text:
			return fmt.Errorf("%s: %w: %s", file.Name, ErrNotText, file.Notes[0])
		}
	}
	return nil
}

// ErrDamaged is wrapped by the error of Lines for a source that was read only in part.
var ErrDamaged = errors.New("incomplete")

// chunker cuts a file into runs of whole lines.
type chunker struct {
	file   textFile
	in     io.Reader
	export *export
	rest   []byte // the start of a line that the last chunk did not end
	cut    int    // lines longer than maxLine
	err    error
}

func newChunker(file textFile, head []byte) *chunker {
	c := &chunker{file: file, in: file.text}
	if bytes.Count(head, []byte("\r")) > 1 && bytes.IndexByte(head, '\n') < 0 { // Lines end in CR alone.
		mend := func(text []byte) { copy(text, bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))) }
		mend(head)
		c.in = readerFunc(func(p []byte) (int, error) {
			n, err := file.text.Read(p)
			mend(p[:n])
			return n, err
		})
	}
	if c.export = exportOf(head); c.export != nil && c.export.columns == nil {
		c.in = c.export.unfold(c.in)
	}
	return c
}

// next returns the next chunk, in buf if it fits. After the last one, err is set.
func (c *chunker) next(buf []byte) []byte {
	buf = append(buf[:0], c.rest...)
	c.rest = c.rest[:0]
	for dropping := false; ; {
		from := len(buf)
		buf = slices.Grow(buf, chunkSize)[:from+chunkSize]
		n := 0
		for n < chunkSize && c.err == nil {
			var read int
			read, c.err = c.in.Read(buf[from+n:])
			n += read
		}
		buf = buf[:from+n]
		if from+n > maxLine { // Only the first line can be this long.
			end := from + bytes.IndexByte(buf[from:], '\n')
			if end < from {
				end = len(buf)
			}
			if end > maxLine {
				if !dropping {
					c.cut++
				}
				buf, from, dropping = slices.Delete(buf, maxLine, end), maxLine, true
			}
		}
		if c.err != nil {
			return buf
		}
		if end := bytes.LastIndexByte(buf[from:], '\n'); end >= 0 {
			c.rest = append(c.rest, buf[from+end+1:]...)
			return buf[:from+end+1]
		}
	}
}

// finish notes what was dropped, and returns the error that cut the file short.
func (c *chunker) finish() error {
	if c.export != nil && c.export.unfolded {
		c.file.Notes = append(c.file.Notes, "JSON records that share a line are numbered as if each began a new one")
	}
	if c.cut > 0 {
		c.file.fail(Damaged, fmt.Sprintf("%s read only to the limit of %s a line", plural(c.cut, "line"), humanize.IBytes(maxLine)))
	}
	if errors.Is(c.err, io.EOF) {
		return nil
	}
	return c.err
}

// sample returns a copy of the head of a file, without consuming it.
func sample(file textFile) []byte {
	head, _ := file.text.Peek(sampleSize) // The next read meets the error again.
	return bytes.Clone(head)
}

// clean removes, in place, a line's ending and its terminal escape sequences,
// and what joining or truncating files leaves at its start.
func clean(line []byte) []byte {
	for len(line) > 0 && (line[len(line)-1] == '\n' || line[len(line)-1] == '\r') {
		line = line[:len(line)-1]
	}
	if len(line) > 0 && (line[0] == 0 || line[0] == 0xef) {
		line = bytes.TrimLeft(line, "\x00\ufeff")
	}
	at := bytes.IndexByte(line, 0x1b)
	if at < 0 {
		return line
	}
	out := line[:at]
	for at < len(line) {
		if line[at] == 0x1b {
			at += escapeLength(line[at:])
		} else {
			out = append(out, line[at])
			at++
		}
	}
	return out
}

// escapeLength measures the ECMA-48 sequence that starts b, whole or cut off.
func escapeLength(b []byte) int {
	span := func(i int, low, high byte) int {
		for i < len(b) && b[i] >= low && b[i] <= high {
			i++
		}
		return i
	}
	final := func(i int, low byte) int { return min(i+1, span(i, low, '~')) }
	switch {
	case bytes.HasPrefix(b, []byte("\x1b[")):
		return final(span(2, '0', '?'), '@')
	case bytes.HasPrefix(b, []byte("\x1b]")): // A title or link, up to BEL or the next escape.
		end := span(2, ' ', 0xff)
		return min(end+1, span(end, '\a', '\a'))
	case len(b) > 1 && b[1] != ' ':
		return final(span(1, '!', '/'), '0')
	}
	return 1
}

// Printable returns text with U+FFFD in place of bad bytes and of the
// characters that steer a terminal or reorder a line. Tabs and newlines stay.
func Printable(text []byte) string {
	return strings.Map(func(r rune) rune {
		if r != '\t' && r != '\n' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			return utf8.RuneError
		}
		return r
	}, string(text))
}

// Quote returns text in printable form, cut visibly if it is over limit bytes.
func Quote(text []byte, limit int) string {
	if len(text) <= limit {
		return Printable(text)
	}
	end := boundary(text, limit)
	return fmt.Sprintf("%s… [%s bytes cut]", Printable(text[:end]), comma(len(text)-end))
}

// boundary returns the start of the character that holds text[at].
func boundary[T string | []byte](text T, at int) int {
	for i := at; i > max(at-utf8.UTFMax, -1); i-- {
		if utf8.RuneStart(text[i]) {
			return i
		}
	}
	return at
}

func comma(n int) string { return humanize.Comma(int64(n)) }

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return comma(n) + " " + noun + "s"
}
