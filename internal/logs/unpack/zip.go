package unpack

import (
	"context"
	"errors"
	"io"
	"math"
	"slices"

	"github.com/klauspost/compress/zip"

	"nightjar/internal/logs/note"
)

// maxIndex bounds the bytes of an archive's index, all of which its library holds in memory.
const maxIndex = 400 * MaxMembers

const presentationPart = "ppt/presentation.xml"

func (w *walker) unzip(ctx context.Context, e entry, file *io.SectionReader) error {
	budgeted := &budgetedReader{file, maxIndex}
	index, err := zip.NewReader(budgeted, file.Size())
	budgeted.left = math.MaxInt64
	switch {
	case errors.Is(err, errTooMany) || err == nil && len(index.File) > MaxMembers:
		return w.stop(errTooMany)
	case err != nil || !listsFirstMember(index, file):
		return w.salvage(ctx, e, file)
	}
	var members []member
	for _, f := range index.File {
		switch { // The first bytes do not always tell an Office file from a zip.
		case f.Name == workbookPart:
			return w.readWorkbook(ctx, e, index)
		case documentPart.MatchString(f.Name):
			return w.readDocument(ctx, e, index, f.Name)
		case f.Name == presentationPart:
			return note.Note{Code: note.NotText, Detail: Presentation}
		}
		size := int64(min(f.UncompressedSize64, math.MaxInt64/2))
		members = append(members, member{f.Name, size, f.Modified, f.Mode(), unlessEncrypted(f.Flags, f.Open), separate})
	}
	return w.readAll(ctx, e, members)
}

func unlessEncrypted(flags uint16, open func() (io.ReadCloser, error)) func() (io.ReadCloser, error) {
	if flags&isEncrypted != 0 {
		return func() (io.ReadCloser, error) { return nil, errEncrypted }
	}
	return open
}

// listsFirstMember is false where a zip lost its end, and the index that was found is that of a zip within it.
func listsFirstMember(index *zip.Reader, file *io.SectionReader) bool {
	start := io.NewSectionReader(file, 0, file.Size())
	if _, err := readLocalHeader(start); err != nil {
		return true
	}
	first, _ := start.Seek(0, io.SeekCurrent) // It cannot fail.
	return slices.ContainsFunc(index.File, func(f *zip.File) bool {
		offset, err := f.DataOffset()
		return err == nil && offset == first
	})
}

// budgetedReader lets only so many bytes be read.
type budgetedReader struct {
	io.ReaderAt
	left int64
}

func (r *budgetedReader) ReadAt(p []byte, offset int64) (int, error) {
	r.left -= int64(len(p))
	if r.left < 0 {
		return 0, errTooMany
	}
	return r.ReaderAt.ReadAt(p, offset)
}
