package logs

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"io"
	"math"

	"github.com/klauspost/compress/s2"
)

// blockBytes is about how much of a log one block of an index holds.
const blockBytes = 128 << 10

// ErrIndex says that an index is cut short or damaged.
var ErrIndex = errors.New("the log's index is damaged")

// Index is a copy of a log's events in which any part can be read at once, as a packed
// source does not allow. It is not masked, and must be kept as closely as its sources.
//
// It is compressed blocks of events, then the list of them, and then that one's length.
type Index struct {
	// Blocks are in the order of the files.
	Blocks []Block

	log  Log
	data io.ReaderAt
}

// Block says where some events of one file are, and which filters they cannot pass.
type Block struct {
	File        string
	Offset, End int64
	// Read counts the events before its first.
	Read int
	// Earliest and Latest bound the Nanos of its events' places.
	Earliest, Latest int64
	Gravest          Level
}

// WriteIndex reads the sources once more.
func (l Log) WriteIndex(ctx context.Context, w io.Writer) error {
	x := newIndexWriter(l.Analysis, w)
	for e, err := range l.Events(ctx, Filter{}) {
		if err == nil {
			err = x.add(e)
		}
		if err != nil {
			return err
		}
	}
	if err := x.flush(); err != nil {
		return err
	}
	var tail bytes.Buffer
	if err := gob.NewEncoder(&tail).Encode(x.blocks); err != nil {
		return err
	}
	_, err := w.Write(binary.BigEndian.AppendUint64(tail.Bytes(), uint64(tail.Len())))
	return err
}

type indexWriter struct {
	w io.Writer
	// services has the place of each in the analysis, and starts the earliest Nanos of each file.
	services map[string]int
	starts   map[string]int64
	blocks   []Block
	block    Block
	read     int
	// nanos is the file's last time so far, and written the last in the block.
	nanos, written int64
	plain, packed  []byte
}

func newIndexWriter(a *Analysis, w io.Writer) *indexWriter {
	x := &indexWriter{w: w, services: map[string]int{}, starts: map[string]int64{}}
	for i, s := range a.Services {
		x.services[s.Name] = i
	}
	for _, file := range a.Files {
		x.starts[file.Name] = untimed
		if !file.First.IsZero() {
			x.starts[file.Name] = file.First.UnixNano()
		}
	}
	return x
}

// The flags of an event in a block.
const (
	hasTime       = 1 << 3 // The level is below it.
	messageIsTail = 1 << 4 // Its first line ends in its message, which is not stored again.
)

func (x *indexWriter) add(e *Event) error {
	if isNewFile := e.File != x.block.File; isNewFile || len(x.plain) >= blockBytes {
		if err := x.flush(); err != nil {
			return err
		}
		if isNewFile {
			x.nanos = x.starts[e.File]
		}
		x.block = Block{File: e.File, Offset: x.block.End, End: x.block.End, Read: x.read, Earliest: math.MaxInt64, Latest: math.MinInt64}
		x.written = 0
	}
	raw, flags := e.raw, int(e.Level)
	if !e.Time.IsZero() {
		x.nanos, flags = raw.Nanos, flags|hasTime
	}
	message := raw.Message
	if bytes.HasSuffix(raw.Raw, message) {
		message, flags = nil, flags|messageIsTail
	}
	x.plain = binary.AppendVarint(x.plain, x.nanos-x.written)
	for _, n := range [...]int{flags, e.Line, e.Lines, e.Pattern, x.serviceID(e.Source), len(raw.Raw), len(raw.More), len(raw.Message)} {
		x.plain = binary.AppendUvarint(x.plain, uint64(n))
	}
	x.plain = append(append(append(x.plain, raw.Raw...), raw.More...), message...)
	x.block.Earliest, x.block.Latest = min(x.block.Earliest, x.nanos), max(x.block.Latest, x.nanos)
	x.block.Gravest = max(x.block.Gravest, e.Level)
	x.written = x.nanos
	x.read++
	return nil
}

func (x *indexWriter) serviceID(source string) int {
	if id, known := x.services[source]; known {
		return id
	}
	return x.services[OtherServices]
}

func (x *indexWriter) flush() error {
	if len(x.plain) == 0 {
		return nil
	}
	x.packed = s2.Encode(x.packed[:cap(x.packed)], x.plain)
	x.plain = x.plain[:0]
	x.block.End += int64(len(x.packed))
	x.blocks = append(x.blocks, x.block)
	_, err := x.w.Write(x.packed)
	return err
}

// OpenIndex opens what WriteIndex wrote of the same log.
func (l Log) OpenIndex(data io.ReaderAt, size int64) (*Index, error) {
	var length [8]byte
	end := size - int64(len(length))
	if end < 0 {
		return nil, ErrIndex
	}
	if err := readAt(data, length[:], end); err != nil {
		return nil, err
	}
	n := binary.BigEndian.Uint64(length[:])
	if n > uint64(end) {
		return nil, ErrIndex
	}
	tail := make([]byte, n)
	if err := readAt(data, tail, end-int64(n)); err != nil {
		return nil, err
	}
	x := &Index{log: l, data: data}
	if gob.NewDecoder(bytes.NewReader(tail)).Decode(&x.Blocks) != nil {
		return nil, ErrIndex
	}
	return x, nil
}

func readAt(data io.ReaderAt, into []byte, offset int64) error {
	_, err := io.ReadFull(io.NewSectionReader(data, offset, int64(len(into))), into)
	return err
}

// Log returns the log that it is of.
func (x *Index) Log() Log { return x.log }
