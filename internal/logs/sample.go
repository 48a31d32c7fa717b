package logs

import (
	"cmp"
	"iter"

	"nightjar/internal/logs/assemble"
)

// maxSample bounds the events that are kept of one strand, to tell its commonest values.
const maxSample = 1024

// sample has all of a strand's events while they are few, and then an even share of them.
type sample struct {
	kept []Kept
	seen int
	// halvings says how often the share was halved.
	halvings uint8
}

// sampler shares the room among all samples.
type sampler struct {
	keeper keeper
	all    []*sample
	most   int // events in a sample
}

func (r *sampler) offer(s *sample, e *assemble.Event) {
	if s.seen++; s.seen == 1 {
		r.all = append(r.all, s)
	}
	if !s.wants(s.seen) {
		return
	}
	if !r.keeper.hasRoomFor(e) {
		r.makeRoom()
		return
	}
	s.kept = append(s.kept, Kept{})
	r.keeper.keep(&s.kept[len(s.kept)-1], e)
	if len(s.kept) > r.most {
		r.halve(s)
	}
}

// wants picks events by a hash of their place, so that values that come in turn are all seen.
func (s *sample) wants(place int) bool { return scatter(place)>>(63-s.halvings)>>1 == 0 }

func scatter(n int) uint64 {
	x := uint64(n) * 0x9e3779b97f4a7c15
	return (x ^ x>>31) * 0xbf58476d1ce4e5b9
}

func (r *sampler) makeRoom() {
	if r.most == 1 {
		return
	}
	r.most /= 2
	for _, s := range r.all {
		if len(s.kept) > r.most {
			r.halve(s)
		}
	}
}

// halve drops one of each two events.
func (r *sampler) halve(s *sample) {
	s.halvings++
	pairs := len(s.kept) / 2
	for i := range pairs {
		stays := int(scatter(s.seen+i) >> 63)
		r.keeper.release(&s.kept[2*i+1-stays])
		s.kept[i] = s.kept[2*i+stays]
	}
	if len(s.kept) > 2*pairs {
		r.keeper.release(&s.kept[2*pairs])
	}
	clear(s.kept[pairs:])
	s.kept = s.kept[:pairs]
}

// Sample yields masked messages of the strand, each with how many of its events it stands for.
func (s *Strand) Sample() iter.Seq2[string, float64] {
	return func(yield func(string, float64) bool) {
		for _, part := range s.samples {
			weight := float64(part.seen) / float64(cmp.Or(len(part.kept), 1))
			for _, kept := range part.kept {
				if !yield(kept.Example(Sighting{}).Message, weight) {
					return
				}
			}
		}
	}
}

// IsSampledWhole reports whether Sample yields every event.
func (s *Strand) IsSampledWhole() bool {
	kept := 0
	for _, part := range s.samples {
		kept += len(part.kept)
	}
	return kept == s.Count
}
