package diagnose

import (
	"cmp"
	"slices"
	"time"

	"nightjar/internal/logs"
)

// Onset is the pattern with which a failure began, and what led up to it.
type Onset struct {
	Pattern int `json:"pattern"`
	// Before lists the patterns that first appeared just before it, earliest first.
	Before []int     `json:"before,omitempty"`
	Time   time.Time `json:"time,omitzero"`
	// Until is the time of the last failure. It is zero if the log ends before the failure does.
	Until time.Time `json:"until,omitzero"`
}

// onset is nil unless something failed, and was seen to begin.
func (in *incident) onset() *Onset {
	start := in.start()
	if start == nil || in.verdict != Failure {
		return nil
	}
	return &Onset{start.Pattern, newBefore(in.a, start.onset, start.Pattern), start.Time, in.end()}
}

func (in *incident) end() (until time.Time) {
	for _, t := range in.members {
		if isUnresolved := t.Has(Ongoing) || t.Has(EndsLog) && in.a.Last.Sub(t.Until) < closely; isUnresolved {
			return time.Time{}
		}
		if t.Until.After(until) {
			until = t.Until
		}
	}
	return until
}

// moment is a place in the log: a time if there is one, and the events read before it.
type moment struct {
	time      time.Time
	preceding int
}

func startOf(p *logs.Pattern) moment { return moment{p.First.Time, p.Preceding} }

func (m moment) compare(other moment) int {
	if m.time.IsZero() || other.time.IsZero() {
		return m.preceding - other.preceding
	}
	return cmp.Or(m.time.Compare(other.time), m.preceding-other.preceding)
}

func (m moment) shortlyBefore(other moment, reach time.Duration) bool {
	const reachInEvents = 1000
	if m.compare(other) >= 0 {
		return false
	}
	if m.time.IsZero() || other.time.IsZero() {
		return other.preceding-m.preceding <= reachInEvents
	}
	return other.time.Sub(m.time) <= reach
}

// newPatterns returns those that are not everyday, and first appeared shortly before a moment.
func newPatterns(a *logs.Analysis, anchor moment) (found []*logs.Pattern) {
	for i := range a.Patterns {
		if p := &a.Patterns[i]; (p.Rare || p.Late) && startOf(p).shortlyBefore(anchor, reach(a)) {
			found = append(found, p)
		}
	}
	return found
}

// newBefore lists the patterns that first appeared shortly before a moment. It
// prefers the severe, and then the near, and passes over the everyday.
func newBefore(a *logs.Analysis, anchor moment, except int) []int {
	found := slices.DeleteFunc(newPatterns(a, anchor), func(p *logs.Pattern) bool { return p.ID == except })
	earliest := func(x, y *logs.Pattern) int { return startOf(x).compare(startOf(y)) }
	slices.SortStableFunc(found, func(x, y *logs.Pattern) int {
		return cmp.Or(logs.Gravity(y.Level)-logs.Gravity(x.Level), earliest(y, x))
	})
	// The nearest calm one is kept too: changes are logged as info.
	if calm := slices.IndexFunc(found, func(p *logs.Pattern) bool { return p.Level < logs.Warn }); calm >= maxFindings {
		found[maxFindings-1] = found[calm]
	}
	found = found[:min(len(found), maxFindings)]
	slices.SortStableFunc(found, earliest)
	var ids []int
	for _, p := range found {
		ids = append(ids, p.ID)
	}
	return ids
}
