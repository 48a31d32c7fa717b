package unpack

import (
	"bufio"
	"bytes"
	"compress/flate"
	"context"
	"encoding/binary"
	"io"
	"io/fs"
	"regexp"
	"strings"

	"github.com/klauspost/compress/zip"

	"nightjar/internal/logs/note"
)

// The marks and flags of a zip's members.
const (
	memberMark     = "PK\x03\x04"
	descriptorMark = "PK\x07\x08"

	isEncrypted   = 1 << 0
	sizeComesLast = 1 << 3
)

// localHeader stands before each member of a zip.
type localHeader struct {
	name          string
	flags, method uint16
	packedSize    int64
}

func readLocalHeader(r io.Reader) (localHeader, error) {
	var fixed struct {
		Mark                        [4]byte
		Version, Flags, Method      uint16
		Time, CRC, PackedSize, Size uint32
		NameSize, ExtraSize         uint16
	}
	if err := binary.Read(r, binary.LittleEndian, &fixed); err != nil {
		return localHeader{}, err
	}
	if string(fixed.Mark[:]) != memberMark {
		return localHeader{}, zip.ErrFormat
	}
	rest := make([]byte, int(fixed.NameSize)+int(fixed.ExtraSize))
	_, err := io.ReadFull(r, rest)
	return localHeader{string(rest[:fixed.NameSize]), fixed.Flags, fixed.Method, int64(fixed.PackedSize)}, err
}

var officePart = regexp.MustCompile(`^(\[Content_Types\]\.xml|_rels/|docProps/|xl/|word/)`)

// salvage reads a zip that has no index from its start, for as long as members follow each other.
func (w *walker) salvage(ctx context.Context, e entry, file io.Reader) error {
	in := bufio.NewReaderSize(file, headSize)
	for found := 0; skipTo(in, memberMark); found++ {
		header, err := readLocalHeader(in)
		if err != nil {
			break
		}
		if found == 0 && officePart.MatchString(header.name) {
			return io.ErrUnexpectedEOF // Its parts are of no use alone.
		}
		m := member{name: header.name, packing: solid}
		m.open = unlessEncrypted(header.flags, func() (io.ReadCloser, error) { return header.open(in) })
		if strings.HasSuffix(header.name, "/") {
			m.mode = fs.ModeDir
		}
		if err := w.readMember(ctx, e, m); err != nil {
			return err
		}
	}
	return note.Note{Code: note.NoIndex}
}

// skipTo stops before the next mark, and reports whether there is one.
func skipTo(in *bufio.Reader, mark string) bool {
	for {
		ahead, err := in.Peek(in.Size())
		if at := bytes.Index(ahead, []byte(mark)); at >= 0 {
			_, _ = in.Discard(at) // It has been peeked.
			return true
		} else if err != nil {
			return false
		}
		_, _ = in.Discard(len(ahead) - len(mark))
	}
}

func (h localHeader) open(in *bufio.Reader) (io.ReadCloser, error) {
	switch {
	case h.method == zip.Deflate:
		return flate.NewReader(in), nil
	case h.method != zip.Store:
		return nil, zip.ErrAlgorithm
	case h.flags&sizeComesLast != 0:
		return io.NopCloser(upToDescriptor(in)), nil
	}
	rest := &io.LimitedReader{R: in, N: h.packedSize}
	return io.NopCloser(readerFunc(func(p []byte) (int, error) {
		n, err := rest.Read(p)
		if err != nil && rest.N > 0 {
			err = io.ErrUnexpectedEOF
		}
		return n, err
	})), nil
}

// upToDescriptor reads a stored member, which ends before a mark, a checksum and its own size.
func upToDescriptor(in *bufio.Reader) io.Reader {
	const sizeAt, descriptorSize = 8, 12
	var done uint32
	return readerFunc(func(p []byte) (int, error) {
		ahead, _ := in.Peek(SniffSize) // Its end is met below.
		if len(ahead) == 0 {
			return 0, io.ErrUnexpectedEOF
		}
		atMark := len(ahead) >= descriptorSize && bytes.HasPrefix(ahead, []byte(descriptorMark))
		if atMark && binary.LittleEndian.Uint32(ahead[sizeAt:]) == done {
			return 0, io.EOF
		}
		if next := bytes.IndexByte(ahead[1:], descriptorMark[0]); next >= 0 {
			ahead = ahead[:1+next]
		}
		n, err := in.Read(p[:min(len(p), len(ahead))])
		done += uint32(n)
		return n, err
	})
}
