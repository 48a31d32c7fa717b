package logs

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"time"

	"nightjar/internal/logs/pattern"
)

const (
	maxExamples   = 3
	maxExample    = 400 // bytes quoted of a line
	maxTraces     = 100 // distinct root causes
	maxTraceLines = 40  // quoted of a trace
)

// Analyze reads every line of the sources. A damaged or unreadable file is
// reported in the result. It fails if a source cannot be read, if one is past
// a limit (ErrLimit), or if ctx ends.
func Analyze(ctx context.Context, sources []Source, opts Options) (*Analysis, error) {
	var earlier []Coverage
	for pass := 1; ; pass++ {
		t := newTally(ctx, opts, earlier)
		if err := t.scan(ctx, sources); err != nil {
			return nil, err
		}
		earlier = make([]Coverage, len(t.walker.files))
		for i, file := range t.walker.files {
			earlier[i] = *file
		}
		if !t.again || pass == 3 { // One pass can correct the order of dates, and one the year.
			a := t.analysis(ctx, earlier)
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			return a, nil
		}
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
	if m.nanos != noTime && other.nanos != noTime && m.nanos != other.nanos {
		return cmp.Compare(m.nanos, other.nanos)
	}
	return m.order - other.order
}

// sightings is what is known of a shape, or of a pattern.
type sightings struct {
	count       int
	level       Level
	first, last mark
	examples    []quote // the first is the first sighting
	slots       []uint32
}

type traceGroup struct {
	Trace
	first mark
	shape int
}

// tally counts the events of one pass.
type tally struct {
	scanner
	quoter
	events   int
	shapes   []sightings
	grid     grid
	traces   map[uint64]*traceGroup
	untraced int // traces past the cap
	splitter pattern.Splitter
	statuses [600]int
	latency  spread
}

func newTally(ctx context.Context, opts Options, earlier []Coverage) *tally {
	t := &tally{quoter: quoter{mask: opts.Mask}, traces: map[uint64]*traceGroup{}}
	t.scanner = scanner{opts: opts, earlier: earlier, handle: func(e *event) { t.add(ctx, e) }}
	t.grid = grid{width: 1, index: map[int64]int{}, regroup: func(moved []int) {
		for i := range t.shapes {
			old := t.shapes[i].slots
			t.shapes[i].slots = nil
			for slot, n := range old {
				t.shapes[i].countIn(moved[slot], n)
			}
		}
	}}
	return t
}

func (s *sightings) countIn(slot int, n uint32) {
	if slot >= len(s.slots) {
		s.slots = append(s.slots, make([]uint32, slot+1-len(s.slots))...)
	}
	s.slots[slot] += n
}

func (t *tally) add(ctx context.Context, e *event) {
	at := mark{e.nanos, t.events, e.file, e.number}
	t.events++
	shape := t.shape(ctx, e)
	if shape == len(t.shapes) {
		t.shapes = append(t.shapes, sightings{level: e.level, first: at, last: at})
		if t.mask != nil {
			t.miner.Reword(shape, t.mask.part(e.message, e.raw))
		}
	}
	s := &t.shapes[shape]
	switch s.count++; {
	case at.compare(s.first) < 0: // Files and exports often come newest first.
		s.first = at
		t.keep(&s.examples[0], e, at)
	case s.count <= 2:
		s.examples = append(s.examples, quote{})
		t.keep(&s.examples[s.count-1], e, at)
	}
	if at.compare(s.last) > 0 {
		s.last = at
	}
	if e.nanos != noTime {
		if len(t.grid.slots) == 0 {
			_, offset := time.Unix(0, e.nanos).In(t.opts.zone()).Zone()
			t.grid.shift = int64(offset) + 24*3600*64 // Positive even for 1 January 1970.
		}
		s.countIn(t.grid.add(e.nanos), 1)
	}
	if t.statuses[e.Status]++; e.Timed {
		t.latency.add(e.Millis)
	}
	if e.trace.found() {
		t.addTrace(e, at, shape)
	}
}

func (t *tally) addTrace(e *event, at mark, shape int) {
	key := t.splitter.Signature(e.trace.cause) + 3*t.splitter.Signature(e.trace.frame)
	group := t.traces[key]
	if group == nil {
		if len(t.traces) == maxTraces {
			t.untraced++
			return
		}
		group = &traceGroup{}
		t.traces[key] = group
	}
	if group.Count++; group.Count == 1 || at.compare(group.first) < 0 {
		*group = traceGroup{first: at, shape: shape, Trace: Trace{
			Language: e.trace.language, Cause: Quote(t.mask.part(e.trace.cause, e.raw), maxExample), CauseLine: e.trace.causeLine,
			Frame: t.mask.quote(e.trace.frame), FrameLine: e.trace.frameLine, Count: group.Count, Lines: e.lines, Text: e.traceText(t.mask),
		}}
	}
}

// traceText quotes the start of a trace, and the root cause with its first calls.
func (e *event) traceText(mask masker) string {
	if len(e.stack) > 0 && e.lines == 1 {
		lines := bytes.SplitN(mask.lines(e.stack), []byte("\n"), maxTraceLines+1)
		for i, text := range lines {
			lines[i] = []byte(Quote(bytes.TrimRight(text, "\r"), maxExample))
		}
		return string(bytes.Join(lines, []byte("\n")))
	}
	var text []byte
	for _, l := range e.excerpt(maxTraceLines, maxExample, nil, mask) {
		text = append(append(text, l.Text...), '\n')
	}
	return string(bytes.TrimSuffix(text, []byte("\n")))
}

func (t *tally) analysis(ctx context.Context, files []Coverage) *Analysis {
	a := &Analysis{Files: files, Patterns: []Pattern{}, Grouping: make([]int, len(t.shapes)), Latency: t.latency.percentiles(), UngroupedTraces: t.untraced}
	for _, file := range files {
		a.Lines, a.Events = a.Lines+file.Lines, a.Events+file.Events
		for level := range Fatal + 1 {
			*a.Levels.at(level) += *file.Levels.at(level)
		}
		if !file.First.IsZero() && (a.First.IsZero() || file.First.Before(a.First)) {
			a.First = file.First
		}
		if file.Last.After(a.Last) {
			a.Last = file.Last
		}
	}
	a.Zone = zoneName(t.opts.zone(), cmp.Or(a.First, time.Now()))
	for status, n := range t.statuses {
		if status > 0 && n > 0 {
			if a.Statuses == nil {
				a.Statuses = map[int]int{}
			}
			a.Statuses[status] = n
		}
	}
	cells := t.grid.settle()
	t.addTimeline(a, cells)
	firsts := t.addPatterns(ctx, a, cells)
	if ctx.Err() == nil {
		t.addTraces(a)
		findings{a, firsts, cells}.find()
	}
	return a
}

func (t *tally) addTimeline(a *Analysis, cells []cell) {
	a.Timeline.Buckets = []Bucket{}
	if len(cells) == 0 {
		return
	}
	a.Timeline.Seconds = t.grid.width
	for bucket := cells[0].bucket; bucket <= cells[len(cells)-1].bucket; bucket++ {
		start := time.Unix(bucket*t.grid.width-t.grid.shift, 0).In(t.opts.zone())
		a.Timeline.Buckets = append(a.Timeline.Buckets, Bucket{Start: start})
	}
}

// addPatterns merges shapes into patterns, and returns each one's first sighting.
func (t *tally) addPatterns(ctx context.Context, a *Analysis, cells []cell) (firsts []mark) {
	groups := t.miner.Groups(ctx)
	counts := make([]int, len(t.shapes)) // by a group's first shape
	for _, g := range groups {
		for _, shape := range g.Shapes {
			counts[g.Shapes[0]] += t.shapes[shape].count
		}
	}
	slices.SortStableFunc(groups, func(x, y pattern.Group) int { return counts[y.Shapes[0]] - counts[x.Shapes[0]] })
	for i, g := range groups {
		if ctx.Err() != nil {
			return nil
		}
		all := t.shapes[g.Shapes[0]]
		p := Pattern{ID: i + 1, Template: Printable([]byte(g.Template)), Count: counts[g.Shapes[0]], Level: all.level}
		if len(cells) > 0 {
			p.Buckets = make([]int, len(a.Timeline.Buckets))
		}
		var examples []quote
		for _, shape := range g.Shapes {
			s := &t.shapes[shape]
			if a.Grouping[shape], examples = p.ID, append(examples, s.examples...); s.last.compare(all.last) > 0 {
				all.last = s.last
			}
			for slot, n := range s.slots {
				if bucket := int(t.grid.slots[slot].bucket - cells[0].bucket); bucket >= 0 && bucket < len(p.Buckets) {
					p.Buckets[bucket] += int(n)
					*a.Timeline.Buckets[bucket].Levels.at(p.Level) += int(n)
				} else {
					a.Timeline.Outside += int(n)
				}
			}
		}
		slices.SortFunc(examples, func(x, y quote) int { return x.compare(y.mark) })
		for _, q := range examples[:min(len(examples), maxExamples)] {
			p.Examples = append(p.Examples, t.example(q, t.sighting(q.mark)))
		}
		if p.First, p.Last = p.Examples[0].Sighting, t.sighting(all.last); g.Template == pattern.Other {
			a.Overflow += p.Count
		}
		a.Patterns, firsts = append(a.Patterns, p), append(firsts, examples[0].mark)
	}
	return firsts
}

func (t *tally) addTraces(a *Analysis) {
	var groups []*traceGroup
	for _, group := range t.traces {
		groups = append(groups, group)
	}
	slices.SortFunc(groups, func(x, y *traceGroup) int { return x.first.order - y.first.order })
	slices.SortStableFunc(groups, func(x, y *traceGroup) int { return x.first.compare(y.first) })
	for _, group := range groups {
		group.First, group.Pattern = t.sighting(group.first), a.Grouping[group.shape]
		a.Traces = append(a.Traces, group.Trace)
	}
}

func (s *scanner) sighting(m mark) Sighting {
	return m.sighting(s.walker.files[m.file].Name, s.opts.zone())
}

func (m mark) sighting(file string, zone *time.Location) Sighting {
	at := Sighting{File: file, Line: m.number}
	if m.nanos != noTime {
		at.Time = time.Unix(0, m.nanos).In(zone)
	}
	return at
}
