package logs

import (
	"cmp"
	"context"
	"slices"
	"time"

	"nightjar/internal/logs/assemble"
	"nightjar/internal/logs/quote"
)

// maxPasses lets one pass correct the order of dates, and one the year.
const maxPasses = 3

// Analyze reads every line of the sources. A damaged or unreadable file is
// reported in the result. It fails if a source cannot be read, if one is past
// a limit (note.ErrLimit), or if ctx ends.
func Analyze(ctx context.Context, sources []Source, opts Options) (*Analysis, error) {
	var earlier []Coverage
	for passes := 1; ; passes++ {
		t := newTally(opts, earlier)
		files, err := t.pass.read(ctx, sources, t.add)
		if err != nil {
			return nil, err
		}
		if misdated := slices.ContainsFunc(files, func(f Coverage) bool { return f.Misdated }); misdated && passes < maxPasses {
			earlier = files
			continue
		}
		a := t.analysis(ctx, files)
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		return a, nil
	}
}

// mark is the place of an event.
type mark struct {
	nanos        int64
	order        int // among all events, as read
	file, number int
}

// compare orders by time if both have one, and else as read.
func (m mark) compare(other mark) int {
	if m.nanos != assemble.NoTime && other.nanos != assemble.NoTime && m.nanos != other.nanos {
		return cmp.Compare(m.nanos, other.nanos)
	}
	return m.order - other.order
}

// tally counts the events of one pass.
type tally struct {
	pass     *pass
	keeper   keeper
	events   int
	shapes   []shape
	grid     grid
	traces   traceGroups
	statuses [600]int
	latency  Spread
}

func newTally(opts Options, earlier []Coverage) *tally {
	t := &tally{pass: newPass(opts, earlier), keeper: keeper{mask: opts.Mask}, traces: traceGroups{mask: opts.Mask}}
	t.grid = grid{zone: opts.Location(), width: 1, index: map[int64]int{}, regroup: func(moved []int) {
		for i := range t.shapes {
			t.shapes[i].regroup(moved)
		}
	}}
	return t
}

func (t *tally) add(e *assemble.Event, id int) bool {
	at := mark{e.Nanos, t.events, t.pass.file.Index, e.Number}
	t.events++
	if id == len(t.shapes) {
		t.shapes = append(t.shapes, shape{level: e.Level, first: at, last: at})
		if mask := t.keeper.mask; mask != nil {
			t.pass.miner.Reword(id, quote.MaskedPart(mask, e.Message, e.Raw))
		}
	}
	s := &t.shapes[id]
	s.add(e, at, &t.keeper)
	if e.Nanos != assemble.NoTime {
		s.countIn(t.grid.add(e.Nanos), 1)
	}
	t.statuses[e.Status]++
	if e.Timed {
		t.latency.Add(e.Millis)
	}
	if e.Trace.Found() {
		t.traces.add(e, at, id)
	}
	return true
}

func (t *tally) analysis(ctx context.Context, files []Coverage) *Analysis {
	a := &Analysis{Files: files, Latency: t.latency.Percentiles(), UngroupedTraces: t.traces.pastCap}
	for _, file := range files {
		a.include(file)
	}
	zone := t.grid.zone
	a.Zone = assemble.ZoneName(zone, cmp.Or(a.First, time.Now()))
	for status, n := range t.statuses {
		if status == 0 || n == 0 {
			continue
		}
		if a.Statuses == nil {
			a.Statuses = map[int]int{}
		}
		a.Statuses[status] = n
	}
	locate := func(m mark) Sighting { return Sighting{files[m.file].Name, m.number, instant(m.nanos, zone)} }
	t.addPatterns(ctx, a, locate)
	if ctx.Err() == nil {
		a.Traces = t.traces.inOrder(locate, a.Grouping)
	}
	return a
}

func (a *Analysis) include(file Coverage) {
	a.Lines += file.Lines
	a.Events += file.Events
	for level := range Fatal + 1 {
		a.Levels.Add(level, file.Levels.Of(level))
	}
	if !file.First.IsZero() {
		a.First = earlier(cmp.Or(a.First, file.First), file.First)
		a.Last = later(a.Last, file.Last)
	}
}
