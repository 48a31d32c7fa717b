package unpack

import (
	"context"
	"errors"
	"hash/crc32"
	"io"
	"math"

	"github.com/bodgit/sevenzip"
)

var errChecksum = errors.New("checksum error")

func (w *walker) un7z(ctx context.Context, e entry, file *io.SectionReader) error {
	if err := check7z(file); errors.Is(err, errTooMany) {
		return w.stop(err)
	} else if err != nil {
		return err
	}
	index, err := sevenzip.NewReader(file, file.Size())
	if err != nil {
		return err
	}
	// Each member after the damage in a stream would unpack it again from its start.
	damage := map[int]error{}
	var members []member
	for _, f := range index.File {
		open := func() (io.ReadCloser, error) { return open7z(f, damage) }
		members = append(members, member{f.Name, int64(min(f.UncompressedSize, math.MaxInt64/2)), f.Modified, f.Mode(), open, solid})
	}
	return w.readAll(ctx, e, members)
}

// open7z compares a member with its checksum, which the library does not.
func open7z(f *sevenzip.File, damage map[int]error) (io.ReadCloser, error) {
	if err := damage[f.Stream]; err != nil && f.UncompressedSize > 0 {
		return nil, err
	}
	content, err := f.Open()
	if err != nil {
		damage[f.Stream] = err
		return nil, err
	}
	sum := crc32.NewIEEE()
	return readCloser{Closer: content, Reader: readerFunc(func(p []byte) (int, error) {
		n, err := content.Read(p)
		sum.Write(p[:n])
		switch atEnd := errors.Is(err, io.EOF); {
		case atEnd && f.CRC32 != 0 && f.CRC32 != sum.Sum32():
			err = errChecksum
		case !atEnd && err != nil:
			damage[f.Stream] = err
		}
		return n, err
	})}, nil
}
