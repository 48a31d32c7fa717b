package logs

import (
	"cmp"
	"context"
	"slices"
	"time"

	"nightjar/internal/logs/assemble"
	"nightjar/internal/logs/cue"
	"nightjar/internal/logs/quote"
)

// maxPasses lets one pass correct the order of dates, and one the year.
const maxPasses = 3

// Analyze reads every line of the sources. A damaged or unreadable file is
// reported in the result. It fails if a source cannot be read, if one is past
// a limit (note.ErrLimit), or if ctx ends.
func Analyze(ctx context.Context, sources []Source, opts Options) (*Analysis, error) {
	a, _, err := Survey(ctx, sources, opts)
	return a, err
}

// Survey is Analyze, with the strands from which a diagnosis is made.
func Survey(ctx context.Context, sources []Source, opts Options) (*Analysis, []Strand, error) {
	var earlier []Coverage
	for passes := 1; ; passes++ {
		t := newTally(opts, earlier)
		files, err := t.pass.read(ctx, sources, t.add)
		if err != nil {
			return nil, nil, err
		}
		if misdated := slices.ContainsFunc(files, func(f Coverage) bool { return f.Misdated }); misdated && passes < maxPasses {
			earlier = files
			continue
		}
		return t.finish(ctx, files)
	}
}

// mark is the place of an event.
type mark struct {
	when
	file, number int
	ordinal      int // among its service's events, as read
}

// when is the part of a mark that orders it. It is apart so that it fits in registers.
type when struct {
	nanos int64
	order int // among all events, as read
}

// compare orders by time if both have one, and else as read.
func (m when) compare(other when) int {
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
	at       mark // of the event that is being added
	shapes   []shape
	grid     grid
	traces   traceGroups
	services services
	strands  strands
	fields   fieldCensus
	jobs     jobSigns
}

func newTally(opts Options, earlier []Coverage) *tally {
	t := &tally{
		pass: newPass(opts, earlier), keeper: keeper{mask: opts.Mask}, traces: traceGroups{mask: opts.Mask},
		services: newServices(opts.Mask), strands: newStrands(opts.Mask),
	}
	t.grid = grid{zone: opts.Location(), width: 1, index: map[int64]int{}, regroup: t.regroup}
	return t
}

func (t *tally) regroup(moved []int) {
	for i := range t.shapes {
		t.shapes[i].slots.regroup(moved)
	}
	for _, s := range t.services.all {
		s.slots.regroup(moved)
		s.failures.regroup(moved)
	}
	t.strands.regroup(moved)
}

func (t *tally) add(e *assemble.Event, id int) bool {
	writer := t.services.of(e, t.pass.file.Name)
	at := &t.at
	at.when, at.file, at.number, at.ordinal = when{e.Nanos, t.events}, t.pass.file.Index, e.Number, writer.events
	t.events++
	t.fields.add(e, at.file, id == len(t.shapes))
	if id == len(t.shapes) {
		t.addShape(e, *at)
	}
	slot := noSlot
	if e.Nanos != assemble.NoTime {
		slot = t.grid.add(e.Nanos)
	}
	s := &t.shapes[id]
	s.writtenBy(writer.name)
	s.add(e, at, &t.keeper)
	s.slots.add(slot, 1)
	t.services.add(writer, e, at, id, slot)
	if s.isNotable() || e.Trace.Found() {
		t.strands.add(e, *at, strandKey{service: writer.id, shape: id}, s, slot)
	}
	if e.Trace.Found() {
		t.traces.add(e, *at, id)
	}
	t.jobs.add(e, at.file, s.mark)
	return true
}

func (t *tally) addShape(e *assemble.Event, at mark) {
	s := shape{level: e.Level, first: at, last: at, cues: cue.Of(e.Message)}
	if !e.Sealed {
		s.mark, _ = cue.MarkOf(e.Body)
	}
	if mask := t.keeper.mask; mask != nil {
		t.pass.miner.Reword(len(t.shapes), quote.MaskedPart(mask, e.Message, e.Raw))
	}
	t.shapes = append(t.shapes, s)
}

func (t *tally) finish(ctx context.Context, files []Coverage) (*Analysis, []Strand, error) {
	a := &Analysis{Files: files, Timeline: t.grid.timeline(), UngroupedTraces: t.traces.pastCap}
	for i, file := range files {
		files[i].Job, files[i].Fields = t.jobs.showJob(i), t.fields.of(i, t.keeper.mask)
		a.include(file)
	}
	zone := t.grid.zone
	a.Zone = assemble.ZoneName(zone, cmp.Or(a.First, time.Now()))
	locate := func(m mark) Sighting { return Sighting{files[m.file].Name, m.number, instant(m.nanos, zone)} }
	t.addPatterns(ctx, a, locate)
	if err := ctx.Err(); err != nil {
		return nil, nil, err
	}
	a.Traces = t.traces.inOrder(locate, a.Grouping)
	t.addServices(a, locate)
	return a, t.mergeStrands(a, locate), nil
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
