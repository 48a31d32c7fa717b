package logs

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/dustin/go-humanize"
)

const (
	defaultMaxUnpacked = 4_000_000_000
	// fairSample is how much must be unpacked to guess the size of the whole.
	fairSample = 4 << 20
)

func (o Options) maxUnpacked() int64 { return cmp.Or(o.MaxUnpacked, defaultMaxUnpacked) }

// within halts the walk if size is past the limit.
func (w *walker) within(size int64) error {
	if limit := w.opts.maxUnpacked(); size > limit {
		return w.stop(fmt.Errorf("%w: it unpacks to more than %s (NIGHTJAR_MAX_UNPACKED)", ErrLimit, humanize.Bytes(uint64(limit))))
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
	share := float64(w.done-w.began) / float64(w.source.Size)
	if w.measured || w.decoded < fairSample || float64(w.decoded) <= share*float64(w.opts.maxUnpacked()) {
		return nil
	}
	w.measured = true
	ahead := walker{opts: Options{MaxUnpacked: w.opts.MaxUnpacked}, measuring: true, visit: func(file textFile) error {
		_, err := io.Copy(io.Discard, file.text)
		return err
	}}
	_ = ahead.walk(ctx, []Source{w.source}) // Its reason, without the source's name, is in halt.
	return w.stop(ahead.halt)
}
