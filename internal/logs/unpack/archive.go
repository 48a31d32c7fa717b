package unpack

import (
	"context"
	"errors"
	"io"
	"os"
	"path"
	"strings"

	"github.com/mholt/archives"

	"nightjar/internal/logs/note"
	"nightjar/internal/logs/quote"
)

// unzip works on a temporary copy, since a zip is read from its end and r may
// be a member of another archive, or far away.
func (w *walker) unzip(ctx context.Context, r io.Reader, member archives.FileHandler) error {
	spool, err := os.CreateTemp("", "nightjar-*.zip")
	if err != nil {
		return w.stop(err)
	}
	defer os.Remove(spool.Name())
	defer spool.Close()
	_, err = io.Copy(spool, r)
	if _, local := errors.AsType[*os.PathError](err); local {
		return w.stop(err)
	} else if err != nil {
		return err
	}
	if err := w.checkIndex(ctx, spool); err != nil {
		return err
	}
	return archives.Zip{}.Extract(ctx, spool, member)
}

// checkIndex refuses at once a zip whose index shows it to be past the limit.
func (w *walker) checkIndex(ctx context.Context, zip *os.File) error {
	size := w.current.decoded
	return archives.Zip{}.Extract(ctx, zip, func(_ context.Context, info archives.FileInfo) error {
		if !isClutter("/" + info.NameInArchive) {
			size += info.Size()
		}
		return w.within(size)
	})
}

// member returns what reads each member of an archive.
func (w *walker) member(archive entry, compressed bool) archives.FileHandler {
	return func(ctx context.Context, info archives.FileInfo) error {
		w.current.members++
		if w.current.members > MaxMembers {
			return w.stop(note.Note{Code: note.TooManyMembers, Count: MaxMembers})
		}
		inner := path.Clean("/" + strings.ReplaceAll(info.NameInArchive, `\`, "/"))
		if !info.Mode().IsRegular() || isClutter(inner) {
			return nil
		}
		if err := w.within(w.current.decoded + info.Size()); err != nil {
			return err
		}
		e := entry{archive.name + quote.Printable(inner), archive.modTime, archive.depth + 1}
		// Tools that build archives reproducibly stamp members with 1970 or 1980.
		if written := info.ModTime(); written.Year() > 1980 && written.Before(archive.modTime) {
			e.modTime = written
		}
		file, err := info.Open()
		if err != nil {
			w.add(e.name).fail(Skipped, note.Note{Code: note.NotOpening, Detail: err.Error()})
			return w.halt
		}
		defer file.Close()
		var content io.Reader = file
		if compressed {
			content = w.meter(ctx, file, &w.current.inflated)
		}
		w.unpack(ctx, e, content)
		return w.halt
	}
}

// isClutter recognises what systems and tools leave among a user's files.
func isClutter(name string) bool {
	base := path.Base(name)
	inToolFolder := strings.Contains(name, "/__MACOSX/") || strings.Contains(name, "/.git/")
	return inToolFolder || strings.HasPrefix(base, "._") || base == ".DS_Store" || base == "Thumbs.db" || base == "desktop.ini"
}
