package unpack

import (
	"cmp"
	"context"
	"io"

	"nightjar/internal/logs/note"
)

// The limits on one source.
const (
	DefaultMaxUnpacked = 4_000_000_000
	MaxNesting         = 6         // layers of archive and compression
	MaxMembers         = 10_000    // entries in all of its archives
	MaxWindow          = 128 << 20 // the memory that a compressed stream may ask for
)

// fairSample is how much must be unpacked to guess the size of the whole.
const fairSample = 4 << 20

// usage is what one source has used of its limits.
type usage struct {
	source  Source
	began   int64 // the walker's done, at the start of the source
	members int64
	// Text is counted apart from what decompressors yield, or a compressed log would count twice.
	inflated, decoded int64
	// measured says that its whole size needs no look ahead.
	measured bool
}

func (o Options) maxUnpacked() int64 { return cmp.Or(o.MaxUnpacked, DefaultMaxUnpacked) }

// within halts the walk if size is past the limit.
func (w *walker) within(size int64) error {
	if limit := w.opts.maxUnpacked(); size > limit {
		return w.stop(note.Note{Code: note.TooLarge, Count: limit})
	}
	return nil
}

// meter adds what r yields to count, and halts once that is past the limit.
func (w *walker) meter(ctx context.Context, r io.Reader, count *int64) io.Reader {
	return readerFunc(func(p []byte) (int, error) {
		n, err := r.Read(p)
		*count += int64(n)
		if err := cmp.Or(w.within(*count), w.lookAhead(ctx)); err != nil {
			return 0, err
		}
		return n, cmp.Or(w.stop(ctx.Err()), err)
	})
}

// lookAhead unpacks the source without parsing it, if it is on course to pass
// the limit. That refuses it many times sooner.
func (w *walker) lookAhead(ctx context.Context) error {
	u := &w.current
	shareRead := float64(w.done-u.began) / float64(u.source.Size)
	onCourseToFit := float64(u.decoded) <= shareRead*float64(w.opts.maxUnpacked())
	if u.measured || u.decoded < fairSample || onCourseToFit {
		return nil
	}
	u.measured = true
	ahead := walker{opts: Options{MaxUnpacked: w.opts.MaxUnpacked}, measuring: true, visit: func(file *File) error {
		_, _ = io.Copy(io.Discard, file.text) // Damage is no reason to refuse it.
		return nil
	}}
	_ = ahead.walk(ctx, []Source{u.source}) // Its reason, without the source's name, is in halt.
	return w.stop(ahead.halt)
}
