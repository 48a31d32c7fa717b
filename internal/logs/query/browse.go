package query

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"nightjar/internal/logs"
)

// readAhead is how many blocks are fetched at once when all are read.
const readAhead = 32

// Overview counts the events of an index that a filter selects.
type Overview struct {
	Levels logs.Levels
	// Buckets are Step wide, from Start. There are none if the log has no times.
	Start   time.Time
	Step    time.Duration
	Buckets []logs.Levels
	// blocks has those with a selected event, the earliest first.
	blocks []logs.Block
}

// Survey reads all blocks that may hold such an event, on every core, and counts them in up to so many buckets.
func Survey(ctx context.Context, index *logs.Index, f logs.Filter, buckets int) (*Overview, error) {
	all := newOverview(index.Log(), f, buckets)
	blocks := slices.DeleteFunc(slices.Clone(index.Blocks), func(b logs.Block) bool { return !f.MayHold(b) })
	shares := slices.Collect(slices.Chunk(blocks, len(blocks)/runtime.GOMAXPROCS(0)+1))
	parts := make([]Overview, len(shares))
	work, ctx := errgroup.WithContext(ctx)
	for i, share := range shares {
		parts[i] = Overview{Start: all.Start, Step: all.Step, Buckets: slices.Clone(all.Buckets)}
		work.Go(func() error { return parts[i].count(ctx, index, f, share) })
	}
	if err := work.Wait(); err != nil {
		return nil, err
	}
	for _, part := range parts {
		all.Levels.Merge(part.Levels)
		for i, levels := range part.Buckets {
			all.Buckets[i].Merge(levels)
		}
		all.blocks = append(all.blocks, part.blocks...)
	}
	slices.SortStableFunc(all.blocks, func(x, y logs.Block) int { return cmp.Compare(x.Earliest, y.Earliest) })
	return all, nil
}

func newOverview(log logs.Log, f logs.Filter, most int) *Overview {
	from, to := log.Analysis.Window(f)
	if !from.Before(to) {
		return &Overview{}
	}
	step := logs.RoundStep(to.Sub(from) / time.Duration(most))
	start := logs.Floor(from.In(log.Options.Location()), step) // A stored analysis has offsets, which know of no summer time.
	return &Overview{Start: start, Step: step, Buckets: make([]logs.Levels, (to.Sub(start)-1)/step+1)}
}

func (o *Overview) count(ctx context.Context, index *logs.Index, f logs.Filter, blocks []logs.Block) error {
	reader, err := index.Reader(f)
	for i := 0; i < len(blocks) && err == nil; i++ {
		before := o.Levels.Total()
		err = cmp.Or(reader.Read(blocks[i], endOfRun(blocks[i:]), o.add), ctx.Err())
		if o.Levels.Total() > before {
			o.blocks = append(o.blocks, blocks[i])
		}
	}
	return err
}

// endOfRun returns where the first blocks end that follow each other in the index.
func endOfRun(blocks []logs.Block) int64 {
	n := 1
	for n < min(len(blocks), readAhead) && blocks[n].Offset == blocks[n-1].End {
		n++
	}
	return blocks[n-1].End
}

func (o *Overview) add(e *logs.Indexed) {
	o.Levels.Add(e.Level, 1)
	if len(o.Buckets) == 0 || e.Time.Before(o.Start) {
		return
	}
	if i := e.Time.Sub(o.Start) / o.Step; int(i) < len(o.Buckets) {
		o.Buckets[i].Add(e.Level, 1)
	}
}

// Listed is an event on a page.
type Listed struct {
	logs.Entry
	Place   logs.Place
	Message string
	// Match is where the filter's text is, if not in Message.
	Match string
}

// Page returns up to limit of the events that were counted, from a place on, in order of time. It reads only the blocks that hold them.
func (o *Overview) Page(ctx context.Context, index *logs.Index, f logs.Filter, from logs.Place, limit, width int) (page []Listed, err error) {
	reader, err := index.Reader(f)
	if err != nil {
		return nil, err
	}
	offer := func(e *logs.Indexed) {
		i, _ := slices.BinarySearchFunc(page, e.Place, func(l Listed, at logs.Place) int { return l.Place.Compare(at) })
		if i < limit && e.Place.Compare(from) >= 0 {
			first, match := e.Quote(width)
			page = slices.Insert(page[:min(len(page), limit-1)], i, Listed{e.Entry, e.Place, first.Message, match})
		}
	}
	for _, b := range o.blocks {
		if len(page) == limit && page[limit-1].Place.Compare(logs.Place{Nanos: b.Earliest, Read: b.Read}) < 0 {
			break
		}
		if b.Latest < from.Nanos {
			continue
		}
		if err := cmp.Or(reader.Read(b, 0, offer), ctx.Err()); err != nil {
			return nil, err
		}
	}
	return page, nil
}
