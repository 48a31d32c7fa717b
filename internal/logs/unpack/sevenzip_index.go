package unpack

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"io"
	"math/bits"

	"github.com/ulikunitz/xz/lzma"
)

// The tags of a 7z index.
const (
	tagEnd, tagIndex, tagStreams, tagFiles   = 0x00, 0x01, 0x04, 0x05
	tagPacked, tagFolders, tagParts          = 0x06, 0x07, 0x08
	tagSizes, tagChecksums, tagFolderList    = 0x09, 0x0a, 0x0b
	tagFolderSizes, tagPartCounts, tagCoding = 0x0c, 0x0d, 0x17
)

// The methods of 7z that need a look.
const (
	methodLZMA  = "\x03\x01\x01"
	methodLZMA2 = "\x21"
	methodPPMd  = "\x03\x04\x01"
	methodAES   = "\x06\xf1\x07\x01"
)

var errBadIndex = errors.New("its index is not valid")

// check7z goes through an archive's index before the library does, which
// allocates whatever the counts and sizes there ask for.
func check7z(file *io.SectionReader) error {
	var start struct {
		_            [12]byte
		Offset, Size int64
		_            [4]byte
	}
	if err := binary.Read(file, binary.LittleEndian, &start); err != nil {
		return err
	}
	body := int64(binary.Size(start))
	var x index7z
	x.load(io.NewSectionReader(file, body+start.Offset, start.Size), uint64(start.Size))
	if x.takes(tagCoding) {
		x.streams()
		x.decode(io.NewSectionReader(file, body+int64(x.packedAt), file.Size()))
	}
	x.expect(tagIndex)
	if x.takes(tagStreams) {
		x.streams()
	}
	if x.takes(tagFiles) {
		x.count()
	} else {
		x.expect(tagEnd)
	}
	return x.err
}

// index7z reads an index. After an error, all that it reads is zero.
type index7z struct {
	rest []byte
	err  error
	// These are of the last stream, which is the only one where the index is itself packed.
	packedAt, size uint64
	method         string
	properties     []byte
}

func (x *index7z) fail(err error) { x.rest, x.err = nil, cmp.Or(x.err, err) }

func (x *index7z) load(r io.Reader, size uint64) {
	if size > maxIndex {
		x.fail(errTooMany)
		return
	}
	x.rest = make([]byte, size)
	if _, err := io.ReadFull(r, x.rest); err != nil {
		x.fail(io.ErrUnexpectedEOF)
	}
}

// decode replaces the index by the one that it describes.
func (x *index7z) decode(packed io.Reader) {
	var plain io.Reader
	err := errBadIndex
	switch {
	case x.err != nil:
	case x.method == methodLZMA:
		header := binary.LittleEndian.AppendUint64(bytes.Clone(x.properties), x.size)
		plain, err = lzma.NewReader(io.MultiReader(bytes.NewReader(header), packed))
	case x.method == methodLZMA2:
		plain, err = lzma.Reader2Config{DictCap: maxIndex}.NewReader2(packed)
	}
	if err != nil {
		x.fail(err)
		return
	}
	x.load(plain, x.size)
}

func (x *index7z) bytes(n int) []byte {
	if n > len(x.rest) {
		x.fail(errBadIndex)
		return make([]byte, n)
	}
	taken := x.rest[:n]
	x.rest = x.rest[n:]
	return taken
}

func (x *index7z) takes(tag byte) bool {
	rest, found := bytes.CutPrefix(x.rest, []byte{tag})
	x.rest = rest
	return found
}

func (x *index7z) expect(tag byte) {
	if !x.takes(tag) {
		x.fail(errBadIndex)
	}
}

// number reads one whose first byte has a leading 1 for each byte that follows.
func (x *index7z) number() (n uint64) {
	first := x.bytes(1)[0]
	more := bits.LeadingZeros8(^first)
	for i, b := range x.bytes(more) {
		n |= uint64(b) << (8 * i)
	}
	return n | uint64(first&(0x7f>>more))<<(8*more)
}

// numbers returns the last of n.
func (x *index7z) numbers(n int) (last uint64) {
	for i := 0; i < n && x.err == nil; i++ {
		last = x.number()
	}
	return last
}

func (x *index7z) count() int { return x.bounded(x.number()) }

func (x *index7z) bounded(count uint64) int {
	if count > MaxMembers {
		x.fail(errTooMany)
		return 0
	}
	return int(count)
}

// endWithChecksums passes over those of n streams, and the end of their section.
func (x *index7z) endWithChecksums(n int) {
	if x.takes(tagChecksums) {
		present := n
		if someAreAbsent := x.takes(0); someAreAbsent {
			present = 0
			for i, b := range x.bytes((n + 7) / 8) {
				present += bits.OnesCount8(b >> max(8*(i+1)-n, 0))
			}
		} else {
			x.bytes(1)
		}
		x.bytes(4 * present)
	}
	x.expect(tagEnd)
}

func (x *index7z) streams() {
	if x.takes(tagPacked) {
		x.packedAt = x.number()
		n := x.count()
		if x.takes(tagSizes) {
			x.numbers(n)
		}
		x.endWithChecksums(n)
	}
	folders := 0
	if x.takes(tagFolders) {
		x.expect(tagFolderList)
		folders = x.count()
		x.expect(0) // They are not kept elsewhere.
		outputs := 0
		for range folders {
			outputs += x.folder()
		}
		x.expect(tagFolderSizes)
		x.size = x.numbers(outputs)
		x.endWithChecksums(folders)
	}
	if x.takes(tagParts) {
		x.parts(folders)
	}
	x.expect(tagEnd)
}

// parts passes over the sizes of the members within each folder.
func (x *index7z) parts(folders int) {
	parts, sizes := folders, 0
	if x.takes(tagPartCounts) {
		parts = 0
		for range folders {
			n := x.count()
			parts = x.bounded(uint64(parts + n))
			sizes += max(n-1, 0)
		}
	}
	if x.takes(tagSizes) {
		x.numbers(sizes)
	}
	x.endWithChecksums(parts)
}

// folder checks the chain of methods that packed one stream, and counts their outputs.
func (x *index7z) folder() (outputs int) {
	const maxMethods, idSize, hasCounts, hasProperties = 4, 0x0f, 0x10, 0x20
	inputs, methods := 0, x.count()
	for range min(methods, maxMethods) {
		flags := x.bytes(1)[0]
		x.method, x.properties = string(x.bytes(int(flags&idSize))), nil
		in, out := 1, 1
		if flags&hasCounts != 0 {
			in, out = x.count(), x.count()
		}
		if flags&hasProperties != 0 {
			x.properties = x.bytes(x.count())
		}
		inputs, outputs = inputs+in, outputs+out
		x.checkMethod()
	}
	links := outputs - 1
	if methods > maxMethods || links < 0 || inputs <= links {
		x.fail(errBadIndex)
	}
	x.numbers(2 * links)
	if packed := inputs - links; packed > 1 {
		x.numbers(packed)
	}
	return outputs
}

func (x *index7z) checkMethod() {
	var window uint64
	switch p := x.properties; {
	case x.method == methodAES:
		x.fail(errEncrypted)
	case x.method == methodLZMA2 && len(p) > 0:
		window = uint64(2|p[0]&1) << min(p[0]/2+11, 40)
	case (x.method == methodLZMA || x.method == methodPPMd) && len(p) >= 5:
		window = uint64(binary.LittleEndian.Uint32(p[1:]))
	}
	if window > MaxWindow {
		x.fail(errLargeWindow)
	}
}
