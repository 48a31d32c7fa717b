package unpack

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"golang.org/x/text/transform"

	"nightjar/internal/logs/note"
)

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

// inner returns what stands in the entry under a path that starts with a slash.
func (e entry) inner(path string) entry { return entry{e.name + path, e.modTime, e.depth + 1} }

// unpack reads r as what its first bytes show it to be.
func (w *walker) unpack(ctx context.Context, e entry, r io.Reader) {
	if e.depth > MaxNesting {
		_ = w.stop(note.Note{Code: note.TooDeep, Count: MaxNesting})
		return
	}
	in := bufio.NewReaderSize(sticky(r), headSize)
	head, _ := in.Peek(SniffSize) // The next read meets the error again.
	kind := kindOf(head)
	var err error
	switch decompressor := decompressors[kind]; {
	case decompressor != nil:
		err = w.decompress(ctx, e, decompressor, in)
	case kind == "application/x-tar":
		err = w.untar(ctx, e, in)
	case kind == "application/vnd.rar":
		err = w.unrar(ctx, e, in)
	case kind == "application/zip" || kind == workbookKind || kind == wordKind:
		err = w.spooled(in, func(file *io.SectionReader) error { return w.unzip(ctx, e, file) })
	case kind == "application/x-7z-compressed":
		err = w.spooled(in, func(file *io.SectionReader) error { return w.un7z(ctx, e, file) })
	case kind == compoundKind:
		err = note.Note{Code: note.NotText, Detail: compoundContent(w.meter(ctx, in, &w.current.inflated))}
	default:
		w.decode(ctx, e, in, kind, w.current.source.Encoding)
	}
	if err != nil {
		w.add(e.name).failWith(err, Damaged, note.Note{Code: note.DamagedArchive})
	}
}

func (w *walker) decompress(ctx context.Context, e entry, open decompressor, r io.Reader) error {
	plain, err := open(r)
	if err != nil {
		return err
	}
	defer plain.Close()
	e.depth++
	w.unpack(ctx, e, w.meter(ctx, plain, &w.current.inflated))
	return nil
}

func (w *walker) decode(ctx context.Context, e entry, r io.Reader, kind string, encoding Encoding) {
	account := w.add(e.name)
	decoded := transform.NewReader(w.meter(ctx, r, &w.current.decoded), encoding.decoder())
	text := bufio.NewReaderSize(decoded, headSize)
	head, err := text.Peek(SniffSize)
	switch {
	case len(head) == 0 && errors.Is(err, io.EOF):
		account.fail(Empty, note.Note{Code: note.Empty})
	case kind == "application/octet-stream" && isBinary(head):
		account.fail(Skipped, note.Note{Code: note.Binary})
	case isNeverText(kind) || isBinary(head):
		account.fail(Skipped, note.Note{Code: note.NotText, Detail: kind})
	default:
		file := newFile(account, len(w.files)-1, e.modTime, maskColumns(w.opts.Mask, text))
		file.Encoding = encoding
		err := w.visit(file)
		if errors.Is(file.err, errDeepJSON) {
			err = errDeepJSON
		}
		if w.stop(err) == nil {
			file.noteDamage()
		}
	}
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
