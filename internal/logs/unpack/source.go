// Package unpack turns bytes into lines: it opens archives and compression
// within limits, decodes text and cuts it into runs of whole lines.
package unpack

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"time"

	"nightjar/internal/logs/note"
	"nightjar/internal/logs/quote"
)

// Source is a log, compressed or not, or an archive of logs.
type Source struct {
	Name string
	Size int64
	// ModTime dates the times that lack a year: none is put after it. Zero means now.
	ModTime time.Time
	// Encoding is that of its text files, unless one has a byte order mark.
	Encoding Encoding
	// Open may be called more than once, and must give the same bytes each time.
	Open func(context.Context) (io.ReadCloser, error)
}

// FromPath returns the regular file at path as a source named by its base name.
// What is appended to the file later is not read.
func FromPath(path string) (Source, error) {
	info, err := os.Stat(path)
	if err != nil {
		return Source{}, err
	}
	open := func(context.Context) (io.ReadCloser, error) {
		file, err := os.Open(path)
		if err != nil || info.Size() == 0 { // Some file systems give no sizes.
			return file, err
		}
		return readCloser{io.LimitReader(file, info.Size()), file}, nil
	}
	return Source{Name: filepath.Base(path), Size: info.Size(), ModTime: info.ModTime(), Open: open}, nil
}

// Options are all optional.
type Options struct {
	// MaxUnpacked bounds the bytes that one source may unpack to. Zero means DefaultMaxUnpacked.
	MaxUnpacked int64
	// Progress is told how many of the sources' bytes have been read.
	Progress func(done, total int64)
	// Mask hides the cells of a table that only their column's name marks as secrets.
	Mask quote.Masker
}

// SourceError says which source or file could not be read. Err is a note.Note
// unless the fault lies outside the file.
type SourceError struct {
	Name string
	Err  error
}

func (e *SourceError) Error() string { return "read " + e.Name + ": " + e.Err.Error() }

func (e *SourceError) Unwrap() error { return e.Err }

// State says how much of a file was read.
type State string

// The states of a file. Only Damaged and Skipped leave something unread.
const (
	Read    State = "read"
	Empty   State = "empty"
	Damaged State = "damaged" // read as far as the damage
	Skipped State = "skipped" // not text, or packed in a way that cannot be opened
)

// Account says what was read of one file, what was not, and what was assumed.
type Account struct {
	// Name is the source's name, followed by "/" and the path for a member of an archive.
	Name  string `json:"name"`
	State State  `json:"state"`
	// Lines is counted by whoever reads the file.
	Lines int         `json:"lines"`
	Notes []note.Note `json:"remarks,omitempty"`
}

// Remark adds a note.
func (a *Account) Remark(n note.Note) { a.Notes = append(a.Notes, n) }

// Gap says why the rest, or all, of the file was not read, if that is so.
func (a Account) Gap() (why note.Note, found bool) {
	if a.State != Damaged && a.State != Skipped {
		return note.Note{}, false
	}
	return a.Notes[len(a.Notes)-1], true
}

func (a *Account) fail(state State, why note.Note) {
	a.State = state
	a.Remark(why)
}
