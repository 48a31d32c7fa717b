// Package logs reads logs of any common form, whole and in bounded memory, and
// computes the facts about them: levels, patterns, bursts, silences and traces.
//
// Sources are unpacked into text files, files are cut into chunks whose lines
// are parsed in parallel, and the parsed lines are joined into events in file
// order. No result therefore depends on the number of cores.
package logs

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"time"
)

// File is an open source. It is read from start to end.
type File interface {
	io.Reader
	io.ReaderAt
	io.Seeker
	io.Closer
}

// Source is a log, compressed or not, or an archive of logs.
type Source struct {
	Name string
	Size int64
	// ModTime dates the times that lack a year: none is put after it. Zero means now.
	ModTime time.Time
	// Open may be called more than once, and must give the same bytes each time.
	Open func(context.Context) (File, error)
}

// Options are all optional.
type Options struct {
	// MaxUnpacked bounds the bytes that one source may unpack to. Zero means 4 GB.
	MaxUnpacked int64
	// Zone is assumed for times that name none, and all times are shown in it. Nil means UTC.
	Zone *time.Location
	// Progress is told how many of the sources' bytes have been read.
	Progress func(done, total int64)
	// Mask hides the secrets in a line, and returns a line that has none as it is.
	// All text in results passes through it before it is cut; that of Lines only
	// in a table's secret columns. It must be safe for concurrent use.
	Mask func(line []byte) []byte
}

// SourceError says which source could not be read, or is past a limit.
type SourceError struct {
	Name string
	Err  error
}

func (e *SourceError) Error() string { return "read " + e.Name + ": " + e.Err.Error() }

func (e *SourceError) Unwrap() error { return e.Err }

func (o Options) zone() *time.Location {
	if o.Zone == nil {
		return time.UTC
	}
	return o.Zone
}

// FromPath returns the regular file at path as a source named by its base name.
// What is appended to the file later is not read.
func FromPath(path string) (Source, error) {
	info, err := os.Stat(path)
	if err != nil {
		return Source{}, err
	}
	open := func(context.Context) (File, error) {
		file, err := os.Open(path)
		if err != nil || info.Size() == 0 { // Some file systems give no sizes.
			return file, err
		}
		return struct {
			*io.SectionReader
			io.Closer
		}{io.NewSectionReader(file, 0, info.Size()), file}, nil
	}
	return Source{Name: filepath.Base(path), Size: info.Size(), ModTime: info.ModTime(), Open: open}, nil
}
