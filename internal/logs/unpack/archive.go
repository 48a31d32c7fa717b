package unpack

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/mholt/archives"
	"github.com/nwaples/rardecode/v2"

	"nightjar/internal/logs/note"
	"nightjar/internal/logs/quote"
)

// member is one entry of an archive.
type member struct {
	name    string
	size    int64
	modTime time.Time
	mode    fs.FileMode
	open    func() (io.ReadCloser, error)
	packing packing
}

// packing says what it costs to read a member, or to pass over it.
type packing uint8

const (
	stored   packing = iota // as in a tar
	separate                // it is compressed alone
	solid                   // the next is reached only by unpacking this one
)

func (m member) path() string { return path.Clean("/" + strings.ReplaceAll(m.name, `\`, "/")) }

func (m member) isWanted() bool { return m.mode.IsRegular() && !isClutter(m.path()) }

var errTooMany = note.Note{Code: note.TooManyMembers, Count: MaxMembers}

// readAll reads the members that an index lists, unless they add up to more than a limit.
func (w *walker) readAll(ctx context.Context, archive entry, members []member) error {
	if w.current.members+int64(len(members)) > MaxMembers {
		return w.stop(errTooMany)
	}
	size := w.current.decoded
	for _, m := range members {
		if m.isWanted() {
			size += m.size
		}
		if err := w.within(size); err != nil {
			return err
		}
	}
	for _, m := range members {
		if err := w.readMember(ctx, archive, m); err != nil {
			return err
		}
	}
	return nil
}

// readMember returns an error only if the walk must end.
func (w *walker) readMember(ctx context.Context, archive entry, m member) error {
	w.current.members++
	if w.current.members > MaxMembers {
		return w.stop(errTooMany)
	}
	if !m.isWanted() && m.packing != solid {
		return w.stop(ctx.Err())
	}
	if err := w.within(w.current.decoded + m.size); err != nil {
		return err
	}
	e := archive.inner(quote.Printable(m.path()))
	// Tools that build archives reproducibly stamp members with 1970 or 1980.
	if m.modTime.Year() > 1980 && m.modTime.Before(archive.modTime) {
		e.modTime = m.modTime
	}
	file, err := m.open()
	if err != nil {
		if m.isWanted() {
			w.add(e.name).failWith(err, Skipped, note.Note{Code: note.NotOpening})
		}
		return w.halt
	}
	defer file.Close()
	var content io.Reader = file
	if m.packing != stored {
		content = sticky(w.meter(ctx, file, &w.current.inflated))
	}
	if m.isWanted() {
		w.unpack(ctx, e, content)
	}
	if m.packing == solid && w.halt == nil {
		_, _ = io.Copy(io.Discard, content) // The library would do so out of reach of the limits.
	}
	return w.halt
}

// isClutter recognises what systems and tools leave among a user's files.
func isClutter(name string) bool {
	base := path.Base(name)
	inToolFolder := strings.Contains(name, "/__MACOSX/") || strings.Contains(name, "/.git/")
	return inToolFolder || strings.HasPrefix(base, "._") || base == ".DS_Store" || base == "Thumbs.db" || base == "desktop.ini"
}

func (w *walker) untar(ctx context.Context, e entry, r io.Reader) error {
	return archives.Tar{}.Extract(ctx, r, func(ctx context.Context, info archives.FileInfo) error {
		open := func() (io.ReadCloser, error) { return info.Open() }
		return w.readMember(ctx, e, member{info.NameInArchive, info.Size(), info.ModTime(), info.Mode(), open, stored})
	})
}

func (w *walker) unrar(ctx context.Context, e entry, r io.Reader) error {
	rar, err := rardecode.NewReader(r, rardecode.MaxDictionarySize(MaxWindow))
	if err != nil {
		return err
	}
	for {
		header, err := rar.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		open := func() (io.ReadCloser, error) { return io.NopCloser(rar), nil }
		if err := w.readMember(ctx, e, member{header.Name, header.UnPackedSize, header.ModificationTime, header.Mode(), open, solid}); err != nil {
			return err
		}
		if len(w.files) > 0 && slices.Contains(w.files[len(w.files)-1].Notes, errSplit) {
			return nil // What follows the cut would be taken for damage.
		}
	}
}

// spooled calls read with a temporary copy of r, since some archives are read from their
// end, and r may be a member of another, or far away. If r is damaged, the copy ends there.
func (w *walker) spooled(r io.Reader, read func(*io.SectionReader) error) error {
	spool, err := os.CreateTemp("", "nightjar-*")
	if err != nil {
		return w.stop(unspooled(err))
	}
	// With no name, it cannot outlive a crash. Not every system allows that.
	if os.Remove(spool.Name()) != nil {
		defer os.Remove(spool.Name())
	}
	defer spool.Close()
	size, err := io.Copy(spool, r)
	if _, local := errors.AsType[*os.PathError](err); local {
		return w.stop(unspooled(err))
	} else if w.halt != nil {
		return w.halt
	}
	return cmp.Or(read(io.NewSectionReader(spool, 0, size)), err)
}

// unspooled leaves the temporary file's path out of its error.
func unspooled(err error) error {
	if local, ok := errors.AsType[*os.PathError](err); ok {
		return fmt.Errorf("no temporary copy can be made: %w", local.Err)
	}
	return err
}
