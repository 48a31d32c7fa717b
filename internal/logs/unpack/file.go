package unpack

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"slices"
	"time"

	"nightjar/internal/logs/note"
)

const (
	// ChunkSize is about how much is read at a time.
	ChunkSize = 128 << 10
	// MaxLine is what is kept of a line. The rest is dropped, and that is noted.
	MaxLine = 8 << 20

	headSize = 64 << 10
)

// File is one decoded text file, read once from start to end.
type File struct {
	*Account
	// Index is its place among all the files of the walk.
	Index   int
	ModTime time.Time
	// Head is a copy of its start, from which its form can be learnt.
	Head     []byte
	Encoding Encoding

	text      io.Reader
	rest      []byte // the start of a line that the last chunk did not end
	longLines int64
	garbled   note.Note
	err       error
}

func newFile(account *Account, index int, modTime time.Time, text *bufio.Reader) *File {
	head, _ := text.Peek(headSize) // The next read meets the error again.
	f := &File{Account: account, Index: index, ModTime: modTime, Head: bytes.Clone(head), text: text}
	if endsLinesWithCR := bytes.Count(head, []byte("\r")) > 1 && bytes.IndexByte(head, '\n') < 0; endsLinesWithCR {
		f.Head = crToLF(head)
		f.text = rewritten(text, func(out *bytes.Buffer, part []byte, _ bool) { out.Write(crToLF(part)) })
	}
	f.LimitNesting(f.Head)
	return f
}

func crToLF(text []byte) []byte { return bytes.ReplaceAll(text, []byte("\r"), []byte("\n")) }

// More reports whether there is anything more to read.
func (f *File) More() bool { return f.err == nil }

// AppendLines appends the next run of whole lines. It must not be mixed with AppendBytes.
func (f *File) AppendLines(buf []byte) []byte {
	lines := f.appendLines(buf)
	f.limitNestingOfLines(lines[len(buf):])
	return lines
}

func (f *File) appendLines(buf []byte) []byte {
	limit := len(buf) + MaxLine
	buf = append(buf, f.rest...)
	f.rest = f.rest[:0]
	wasCut := false
	for {
		fresh := len(buf)
		buf = f.AppendBytes(buf)
		if end := firstLineEnd(buf, fresh); end > limit {
			if !wasCut {
				f.longLines++
			}
			buf = slices.Delete(buf, limit, end)
			fresh, wasCut = limit, true
		}
		if f.err != nil {
			return buf
		}
		if last := bytes.LastIndexByte(buf[fresh:], '\n'); last >= 0 {
			end := fresh + last + 1
			f.rest = append(f.rest, buf[end:]...)
			return buf[:end]
		}
	}
}

// AppendBytes appends ChunkSize bytes to buf, or as many as are left.
func (f *File) AppendBytes(buf []byte) []byte {
	full := len(buf) + ChunkSize
	buf = slices.Grow(buf, ChunkSize)
	for len(buf) < full && f.err == nil {
		var n int
		n, f.err = f.text.Read(buf[len(buf):full])
		buf = buf[:len(buf)+n]
	}
	return buf
}

// firstLineEnd is told that no line ends before from.
func firstLineEnd(buf []byte, from int) int {
	if at := bytes.IndexByte(buf[from:], '\n'); at >= 0 {
		return from + at
	}
	return len(buf)
}

func (f *File) noteDamage() {
	if f.garbled.Count > 0 {
		f.Remark(f.garbled)
	}
	if f.longLines > 0 {
		f.fail(Damaged, note.Note{Code: note.LongLines, Count: f.longLines})
	}
	if f.err != nil && !errors.Is(f.err, io.EOF) {
		f.failWith(f.err, Damaged, note.Note{Code: note.Damaged, Count: int64(f.Lines)})
	}
}
