package logs

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"strings"
	"time"

	"github.com/gabriel-vasile/mimetype"
	"github.com/klauspost/compress/zstd"
	"github.com/mholt/archives"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	maxNesting = 6      // layers of archive and compression
	maxMembers = 10_000 // entries in all the archives of one source
	sniffSize  = 4096
	sampleSize = 64 << 10 // the head of a file, from which its layout is learnt
)

// ErrLimit is wrapped by the error for a source that is past a stated limit.
var ErrLimit = errors.New("past a limit")

// zstdInStep reads on its caller's goroutine, as the walker needs, and in the memory that zstd itself allows.
var zstdInStep = archives.Zstd{DecoderOptions: []zstd.DOption{zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(128 << 20)}}

var decompressors = map[string]archives.Decompressor{
	"application/gzip":    archives.Gz{},
	"application/zstd":    zstdInStep,
	"application/x-xz":    archives.Xz{},
	"application/x-bzip2": archives.Bz2{},
}

// textFile is one decoded file of a source.
type textFile struct {
	*Coverage
	modTime time.Time
	text    *bufio.Reader
}

// walker unpacks sources into text files. Damage in a file is noted and passed
// over; a limit, a cancel or a failure of the source itself ends the walk.
type walker struct {
	opts  Options
	visit func(textFile) error
	files []*Coverage
	names map[string]int
	// halt is the reason to end the walk. It is kept here because decoders
	// do not all pass on the errors of the readers below them.
	halt        error
	done, total int64
	// These count within one source. Text is counted apart from what
	// decompressors yield, or a compressed log would count twice.
	members, inflated, decoded int64
	source                     Source
	began                      int64 // done, at the start of the source
	// measuring marks a walk that only learns the size of a source, and measured a source that needs none.
	measuring, measured bool
}

func (w *walker) walk(ctx context.Context, sources []Source) error {
	w.names = map[string]int{}
	for _, source := range sources {
		w.total += source.Size
	}
	for _, source := range sources {
		end := w.done + source.Size
		w.source, w.began, w.members, w.inflated, w.decoded = source, w.done, 0, 0, 0
		w.measured = w.measuring
		if err := w.within(source.Size); err != nil {
			return &SourceError{source.Name, err}
		}
		file, err := source.Open(ctx)
		if err != nil {
			return &SourceError{source.Name, err}
		}
		w.unpack(ctx, source.Name, cmp.Or(source.ModTime, time.Now()), w.watch(ctx, file), 0)
		_ = file.Close() // It was only read.
		if err := cmp.Or(ctx.Err(), w.halt); err != nil {
			return &SourceError{source.Name, err}
		}
		w.advance(end - w.done)
	}
	return nil
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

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
	if w.done += n; w.opts.Progress != nil {
		w.opts.Progress(min(w.done, w.total), w.total)
	}
}

// stop ends the walk unless err is nil, and returns the first reason given.
func (w *walker) stop(err error) error {
	w.halt = cmp.Or(w.halt, err)
	return w.halt
}

// unpack reads r as what its first bytes show it to be.
func (w *walker) unpack(ctx context.Context, name string, modTime time.Time, r io.Reader, depth int) {
	if depth > maxNesting {
		_ = w.stop(fmt.Errorf("%w: archives are nested more than %d deep", ErrLimit, maxNesting))
		return
	}
	in := bufio.NewReaderSize(sticky(r), sampleSize)
	head, _ := in.Peek(sniffSize) // The next read meets the error again.
	kind := mimetype.Detect(head).String()
	var err error
	switch decompressor := decompressors[kind]; {
	case decompressor != nil:
		var plain io.ReadCloser
		if plain, err = decompressor.OpenReader(in); err == nil {
			w.unpack(ctx, name, modTime, w.meter(ctx, plain, &w.inflated), depth+1)
			_ = plain.Close() // A read has already met any error.
		}
	case kind == "application/x-tar":
		err = archives.Tar{}.Extract(ctx, in, w.member(name, modTime, depth, false))
	case kind == "application/zip":
		err = w.unzip(ctx, in, w.member(name, modTime, depth, true))
	default:
		w.decode(ctx, name, modTime, in, kind)
	}
	if err != nil {
		w.add(name).fail(Damaged, "damaged archive, not read to its end: "+err.Error())
	}
}

// sticky repeats r's first error, which bufio would otherwise report only once.
func sticky(r io.Reader) io.Reader {
	var err error
	return readerFunc(func(p []byte) (n int, _ error) {
		if err == nil {
			n, err = r.Read(p)
		}
		return n, err
	})
}

// unzip works on a temporary copy, since a zip is read from its end and r may
// be a member of another archive, or far away.
func (w *walker) unzip(ctx context.Context, r io.Reader, member archives.FileHandler) error {
	spool, err := os.CreateTemp("", "nightjar-*.zip")
	if err != nil {
		return w.stop(err)
	}
	defer func() { _, _ = spool.Close(), os.Remove(spool.Name()) }()
	if _, err := io.Copy(spool, r); err != nil {
		if _, local := errors.AsType[*os.PathError](err); local {
			return w.stop(err)
		}
		return err
	}
	size := w.decoded // Its index tells at once of a zip that is past the limit.
	if err := (archives.Zip{}).Extract(ctx, spool, func(_ context.Context, entry archives.FileInfo) error {
		if !isClutter("/" + entry.NameInArchive) {
			size += entry.Size()
		}
		return w.within(size)
	}); err != nil {
		return err
	}
	return archives.Zip{}.Extract(ctx, spool, member)
}

func (w *walker) member(archive string, modTime time.Time, depth int, compressed bool) archives.FileHandler {
	return func(ctx context.Context, entry archives.FileInfo) error {
		if w.members++; w.members > maxMembers {
			return w.stop(fmt.Errorf("%w: it has more than %s members", ErrLimit, comma(maxMembers)))
		}
		inner := path.Clean("/" + strings.ReplaceAll(entry.NameInArchive, `\`, "/"))
		if !entry.Mode().IsRegular() || isClutter(inner) {
			return nil
		}
		if err := w.within(w.decoded + entry.Size()); err != nil {
			return err
		}
		name := archive + Printable([]byte(inner))
		file, err := entry.Open()
		if err != nil {
			w.add(name).fail(Skipped, "cannot be unpacked: "+err.Error())
			return w.halt
		}
		defer file.Close()
		var r io.Reader = file
		if compressed {
			r = w.meter(ctx, r, &w.inflated)
		}
		// Tools that build archives reproducibly stamp members with 1970 or 1980.
		written := modTime
		if t := entry.ModTime(); t.Year() > 1980 && t.Before(modTime) {
			written = t
		}
		w.unpack(ctx, name, written, r, depth+1)
		return w.halt
	}
}

func isClutter(name string) bool {
	base := path.Base(name)
	return strings.Contains(name, "/__MACOSX/") || strings.Contains(name, "/.git/") ||
		strings.HasPrefix(base, "._") || base == ".DS_Store" || base == "Thumbs.db" || base == "desktop.ini"
}

func (w *walker) decode(ctx context.Context, name string, modTime time.Time, r io.Reader, kind string) {
	decoded := transform.NewReader(w.meter(ctx, r, &w.decoded), unicode.BOMOverride(transform.Nop))
	file := textFile{w.add(name), modTime, bufio.NewReaderSize(decoded, sampleSize)}
	head, err := file.text.Peek(sniffSize)
	switch {
	case len(head) == 0 && errors.Is(err, io.EOF):
		file.fail(Empty, "empty")
	case kind == "application/octet-stream" && isBinary(head):
		file.fail(Skipped, "not read: binary or encrypted data, or UTF-16 without a byte order mark")
	case kind == "application/pdf" || isBinary(head):
		file.fail(Skipped, "not read: not text but "+kind)
	default:
		file.text = masker(w.opts.Mask).columns(file.text)
		if err := w.visit(file); errors.Is(err, errHalt) {
			_ = w.stop(err)
		} else if err != nil {
			file.fail(Damaged, fmt.Sprintf("damaged, read only to line %s: %v", comma(file.Lines), err))
		}
	}
}

// errHalt is wrapped by a visitor's errors that are no fault of the file.
var errHalt = errors.New("reading stopped")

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
func (w *walker) add(name string) *Coverage {
	if w.names[name]++; w.names[name] > 1 {
		return w.add(fmt.Sprintf("%s (%d)", name, w.names[name]))
	}
	file := &Coverage{Name: name, State: Read}
	w.files = append(w.files, file)
	return file
}

func (c *Coverage) fail(state State, note string) {
	c.State, c.Notes = state, append(c.Notes, note)
}
