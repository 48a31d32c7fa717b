package unpack

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/gabriel-vasile/mimetype"
	"github.com/klauspost/compress/zstd"
	"github.com/mholt/archives"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"nightjar/internal/logs/note"
)

// SniffSize is how much of a file tells what kind it is.
const SniffSize = 4096

// zstdInStep reads on its caller's goroutine, as the walker needs, and in the memory that zstd itself allows.
var zstdInStep = archives.Zstd{DecoderOptions: []zstd.DOption{zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(128 << 20)}}

var decompressors = map[string]archives.Decompressor{
	"application/gzip":    archives.Gz{},
	"application/zstd":    zstdInStep,
	"application/x-xz":    archives.Xz{},
	"application/x-bzip2": archives.Bz2{},
}

// Walk calls visit with each text file in the sources, and returns an account of
// every file that it met. Damage in a file is noted and passed over. A limit, a
// cancel, a failure of the source itself or an error from visit ends the walk
// with a *SourceError.
func Walk(ctx context.Context, sources []Source, opts Options, visit func(*File) error) ([]*Account, error) {
	w := walker{opts: opts, visit: visit}
	err := w.walk(ctx, sources)
	return w.files, err
}

type walker struct {
	opts  Options
	visit func(*File) error
	files []*Account
	names map[string]int
	// halt is the reason to end the walk. It is kept here because decoders
	// do not all pass on the errors of the readers below them.
	halt        error
	done, total int64
	current     usage
	// measuring marks a walk that only learns the size of a source.
	measuring bool
}

func (w *walker) walk(ctx context.Context, sources []Source) error {
	w.names = map[string]int{}
	for _, source := range sources {
		w.total += source.Size
	}
	for _, source := range sources {
		if err := w.read(ctx, source); err != nil {
			return &SourceError{source.Name, err}
		}
	}
	return nil
}

func (w *walker) read(ctx context.Context, source Source) error {
	w.current = usage{source: source, began: w.done, measured: w.measuring}
	if err := w.within(source.Size); err != nil {
		return err
	}
	content, err := source.Open(ctx)
	if err != nil {
		return err
	}
	defer content.Close()
	w.unpack(ctx, entry{source.Name, cmp.Or(source.ModTime, time.Now()), 0}, w.watch(ctx, content))
	if err := cmp.Or(ctx.Err(), w.halt); err != nil {
		return err
	}
	w.advance(w.current.began + source.Size - w.done)
	return nil
}

// watch reports progress through a source, and halts if the source fails.
func (w *walker) watch(ctx context.Context, r io.Reader) io.Reader {
	return readerFunc(func(p []byte) (int, error) {
		n, err := r.Read(p)
		w.advance(int64(n))
		if !errors.Is(err, io.EOF) {
			err = w.stop(cmp.Or(ctx.Err(), err))
		}
		return n, err
	})
}

func (w *walker) advance(n int64) {
	w.done += n
	if w.opts.Progress != nil {
		w.opts.Progress(min(w.done, w.total), w.total)
	}
}

// stop ends the walk unless err is nil, and returns the first reason given.
func (w *walker) stop(err error) error {
	if w.halt == nil {
		w.halt = err
	}
	return w.halt
}

// entry is a source, or something inside one.
type entry struct {
	name    string
	modTime time.Time
	depth   int // the layers of archive and compression around it
}

// unpack reads r as what its first bytes show it to be.
func (w *walker) unpack(ctx context.Context, e entry, r io.Reader) {
	if e.depth > MaxNesting {
		_ = w.stop(note.Note{Code: note.TooDeep, Count: MaxNesting})
		return
	}
	in := bufio.NewReaderSize(sticky(r), headSize)
	head, _ := in.Peek(SniffSize) // The next read meets the error again.
	kind := mimetype.Detect(head).String()
	var err error
	switch decompressor := decompressors[kind]; {
	case decompressor != nil:
		err = w.decompress(ctx, e, decompressor, in)
	case kind == "application/x-tar":
		err = archives.Tar{}.Extract(ctx, in, w.member(e, false))
	case kind == "application/zip":
		err = w.unzip(ctx, in, w.member(e, true))
	default:
		w.decode(ctx, e, in, kind)
	}
	if err != nil {
		w.add(e.name).fail(Damaged, note.Note{Code: note.DamagedArchive, Detail: err.Error()})
	}
}

func (w *walker) decompress(ctx context.Context, e entry, decompressor archives.Decompressor, r io.Reader) error {
	plain, err := decompressor.OpenReader(r)
	if err != nil {
		return err
	}
	defer plain.Close()
	e.depth++
	w.unpack(ctx, e, w.meter(ctx, plain, &w.current.inflated))
	return nil
}

func (w *walker) decode(ctx context.Context, e entry, r io.Reader, kind string) {
	account := w.add(e.name)
	decoded := transform.NewReader(w.meter(ctx, r, &w.current.decoded), unicode.BOMOverride(transform.Nop))
	text := bufio.NewReaderSize(decoded, headSize)
	head, err := text.Peek(SniffSize)
	switch {
	case len(head) == 0 && errors.Is(err, io.EOF):
		account.fail(Empty, note.Note{Code: note.Empty})
	case kind == "application/octet-stream" && isBinary(head):
		account.fail(Skipped, note.Note{Code: note.Binary})
	case kind == "application/pdf" || isBinary(head):
		account.fail(Skipped, note.Note{Code: note.NotText, Detail: kind})
	default:
		file := newFile(account, len(w.files)-1, e.modTime, maskColumns(w.opts.Mask, text))
		if w.stop(w.visit(file)) == nil {
			file.noteDamage()
		}
	}
}

// isBinary looks for control bytes throughout head. It passes a few strays,
// and the runs of NUL that a crash or a truncation leaves in a log.
func isBinary(head []byte) bool {
	runs, inRun := 0, false
	for _, c := range head {
		control := c < ' ' && bytes.IndexByte([]byte("\a\b\t\n\v\f\r\x1b"), c) < 0
		if control && !inRun {
			runs++
		}
		inRun = control
	}
	return runs > 2 && runs*30 > len(head)-bytes.Count(head, []byte{0})
}

// add records a file under a name that no other file has.
func (w *walker) add(name string) *Account {
	w.names[name]++
	if n := w.names[name]; n > 1 {
		return w.add(fmt.Sprintf("%s (%d)", name, n))
	}
	account := &Account{Name: name, State: Read}
	w.files = append(w.files, account)
	return account
}
