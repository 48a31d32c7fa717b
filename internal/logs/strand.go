package logs

import (
	"bytes"
	"slices"

	"nightjar/internal/logs/assemble"
	"nightjar/internal/logs/cue"
	"nightjar/internal/logs/pattern"
	"nightjar/internal/logs/quote"
)

const (
	// maxStrands bounds those that are followed.
	maxStrands = 4000
	// maxTurns is how often a message can come and still mark a change, rather than routine.
	maxTurns = 200
	// maxDetail bounds the bytes kept of the lines that continue an event.
	maxDetail = 1000
)

// Strand is the events of one service that have one pattern and one root cause. Only
// those that may matter to a diagnosis have one: trouble, changes, starts and stops.
type Strand struct {
	// Service is a place in Analysis.Services.
	Service int
	Pattern int
	Level   Level
	Cues    cue.Set
	Count   int
	// Buckets has a count for each bucket of the timeline, if any event has a time.
	Buckets []int
	// Openings has its first event, and then, as room allowed, the first of each further bucket.
	Openings []Opening
	Last     Sighting
	// Before and After count its service's events before its first, and after its last.
	Before, After int

	samples []*sample
}

// Opening is an event that may turn out to be where something began.
type Opening struct {
	Sighting
	// Preceding counts the events that were read before it.
	Preceding int

	opening *opening
}

// Quotation is an event as it is shown.
type Quotation struct {
	Example
	// Cause is the line that gives the root cause of its stack trace, if it has one.
	Cause *Line
	// Detail has the first lines that continue it.
	Detail []Line
}

// HasTrace reports whether the event has a stack trace.
func (o Opening) HasTrace() bool { return o.opening.causeLine > 0 }

// Quote masks and cuts the event.
func (o Opening) Quote() Quotation {
	kept := o.opening
	q := Quotation{Example: kept.Example(o.Sighting)}
	if kept.causeLine > 0 {
		cause := quote.MaskedPart(kept.mask, kept.cause, kept.held[:min(kept.split, len(kept.held))])
		q.Cause = &Line{kept.causeLine, 1, quote.Cut(cause, maxExample)}
	}
	number := o.Line + q.Lines
	for text := range bytes.Lines(kept.detail) {
		text = quote.Masked(kept.mask, bytes.TrimRight(text, "\n"))
		q.Detail = append(q.Detail, Line{number, 1, quote.Cut(text, maxExample)})
		number++
	}
	return q
}

func (s *shape) isNotable() bool {
	isTurn := s.cues.Has(cue.Turn) && s.count <= maxTurns
	return s.level >= Warn || s.cues.Has(cue.Trouble) || isTurn
}

type strandKey struct {
	service, shape int
	cause          uint64
}

type strand struct {
	strandKey
	cues        cue.Set
	count       int
	first, last mark
	slots       slotCounts
	// openings is by slot, counting from noSlot.
	openings []*opening
	sample   sample
}

type opening struct {
	at mark
	Kept
	cause, detail []byte
	causeLine     int
}

type strands struct {
	all      []*strand
	byKey    map[strandKey]*strand
	splitter pattern.Splitter
	keeper   keeper
	sampler  sampler
}

func newStrands(mask quote.Masker) strands {
	return strands{byKey: map[strandKey]*strand{}, keeper: keeper{mask: mask}, sampler: sampler{keeper: keeper{mask: mask}, most: maxSample}}
}

func (all *strands) add(e *assemble.Event, at mark, key strandKey, of *shape, slot int) {
	if e.Trace.Found() {
		key.cause = all.splitter.Signature(e.Trace.Cause)
	}
	s := of.strand
	if s == nil || s.strandKey != key {
		s = all.byKey[key]
	}
	if s == nil {
		if len(all.all) >= roomFor(e.Level) {
			return
		}
		s = &strand{strandKey: key, cues: of.cues | cue.Of(e.Trace.Cause), first: at, last: at}
		all.byKey[key] = s
		all.all = append(all.all, s)
	}
	of.strand = s
	if at.compare(s.first.when) < 0 {
		s.first = at
	} else if at.compare(s.last.when) > 0 {
		s.last = at
	}
	s.count++
	s.slots.add(slot, 1)
	all.open(s, e, at, slot)
	all.sampler.offer(&s.sample, e)
}

// roomFor keeps the last strands for the gravest events.
func roomFor(level Level) int {
	switch {
	case level >= Fatal:
		return maxStrands
	case level == Error:
		return maxStrands * 19 / 20
	}
	return maxStrands * 4 / 5
}

// open keeps e if it is the earliest in its slot. When room runs out, only a strand's first is kept.
func (all *strands) open(s *strand, e *assemble.Event, at mark, slot int) {
	kept := s.openingIn(slot)
	if *kept != nil && at.compare((*kept).at.when) > 0 {
		return
	}
	if *kept == nil {
		if at != s.first && !all.keeper.hasRoomFor(e) {
			return
		}
		*kept = new(opening)
	}
	o := *kept
	all.release(o)
	all.keeper.keep(&o.Kept, e)
	o.at, o.cause, o.causeLine = at, o.cause[:0], 0
	if e.Trace.Found() {
		o.cause, o.causeLine = append(o.cause, e.Trace.Cause[:min(len(e.Trace.Cause), maxDetail*4)]...), e.Trace.CauseLine
	}
	o.detail = append(o.detail[:0], firstLines(bytes.TrimPrefix(e.More, []byte("\n")), maxDetail)...)
	all.keeper.held += o.extra()
}

// extra is the room that an opening takes besides its line.
func (o *opening) extra() int {
	const itself = 200
	return itself + cap(o.cause) + cap(o.detail)
}

func (all *strands) release(o *opening) {
	if isFilled := o.at.number > 0; isFilled {
		all.keeper.held -= o.extra()
	}
}

// firstLines returns the whole lines that fit in limit bytes.
func firstLines(text []byte, limit int) []byte {
	if len(text) <= limit {
		return text
	}
	return text[:bytes.LastIndexByte(text[:limit], '\n')+1]
}

func (s *strand) openingIn(slot int) **opening {
	place := slot - noSlot
	if place >= len(s.openings) {
		s.openings = append(s.openings, make([]*opening, place+1-len(s.openings))...)
	}
	return &s.openings[place]
}

func (all *strands) regroup(moved []int) {
	for _, s := range all.all {
		s.slots.regroup(moved)
		old := s.openings
		s.openings = slices.Clone(old[:1])
		for slot, o := range old[1:] {
			if o != nil {
				all.keepEarlier(s.openingIn(moved[slot]), o)
			}
		}
	}
}

func (all *strands) keepEarlier(kept **opening, o *opening) {
	if *kept == nil || o.at.compare((*kept).at.when) < 0 {
		*kept, o = o, *kept
	}
	if o != nil {
		all.release(o)
		all.keeper.release(&o.Kept)
	}
}

// mergeStrands joins those whose shapes turned out to be one pattern.
func (t *tally) mergeStrands(a *Analysis, locate func(mark) Sighting) []Strand {
	var keys []strandKey
	parts := map[strandKey][]*strand{}
	for _, s := range t.strands.all {
		shape := &t.shapes[s.shape]
		if !shape.isNotable() && s.cause == 0 {
			continue
		}
		key := strandKey{s.service, a.Grouping[s.shape], s.cause}
		if parts[key] == nil {
			keys = append(keys, key)
		}
		parts[key] = append(parts[key], s)
	}
	merged := make([]Strand, len(keys))
	for i, key := range keys {
		merged[i] = t.joinStrands(parts[key], locate)
		merged[i].Pattern, merged[i].Level = key.shape, a.Pattern(key.shape).Level
	}
	return merged
}

func (t *tally) joinStrands(parts []*strand, locate func(mark) Sighting) Strand {
	joined := Strand{Service: parts[0].service, Cues: parts[0].cues}
	last := parts[0].last
	var openings []*opening
	for _, s := range parts {
		joined.Count += s.count
		joined.Buckets = t.grid.spread(s.slots, joined.Buckets)
		joined.samples = append(joined.samples, &s.sample)
		openings = append(openings, s.openings...)
		if s.last.compare(last.when) > 0 {
			last = s.last
		}
	}
	openings = slices.DeleteFunc(openings, func(o *opening) bool { return o == nil })
	slices.SortFunc(openings, func(x, y *opening) int { return x.at.compare(y.at.when) })
	for _, o := range openings {
		joined.Openings = append(joined.Openings, Opening{locate(o.at), o.at.order, o})
	}
	writer := t.services.all[joined.Service]
	joined.Last = locate(last)
	joined.Before, joined.After = writer.between(writer.first, openings[0].at), writer.between(last, writer.last)
	return joined
}

// between counts the service's events from one to another. Files may be read
// in any order, so between two of them it says only that there are many.
func (s *service) between(from, to mark) int {
	if from.file != to.file {
		return s.events / 2
	}
	return max(to.ordinal-from.ordinal, from.ordinal-to.ordinal)
}
