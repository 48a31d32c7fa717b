package diagnose

import (
	"cmp"
	"math"
	"slices"
	"time"

	"nightjar/internal/logs"
)

// Suspect is a line that may show the cause. It is a guess, and Reasons says why.
type Suspect struct {
	logs.Example
	// Score ranks it. It is the sum of its reasons' weights.
	Score   int      `json:"score"`
	Reasons []Reason `json:"grounds"`

	// The rest is known only of a service's suspect, which stands for all events of its kind.
	Source  string     `json:"source,omitempty"`
	Pattern int        `json:"pattern,omitempty"`
	Level   logs.Level `json:"level,omitempty"`
	// Count is of the events from this one on, and Earlier of those before it.
	Count   int       `json:"count,omitempty"`
	Earlier int       `json:"earlier,omitempty"`
	Until   time.Time `json:"until,omitzero"`
	// Under is the event in whose stack trace the line stands, as its root cause.
	Under *logs.Example `json:"under,omitempty"`
	// Detail has the first lines that continue an event with no stack trace.
	Detail []logs.Line `json:"detail,omitempty"`
	Values []Values    `json:"values,omitempty"`
	// Counterpart is the same thing going well, as an accepted login is among failed ones.
	Counterpart int `json:"counterpart,omitempty"`
}

// Reason is a ground for or against a suspect, with the sources that it involves.
type Reason struct {
	Ground  Ground   `json:"code"`
	Sources []string `json:"sources,omitempty"`
}

// Has reports whether the ground is among its reasons.
func (s Suspect) Has(ground Ground) bool {
	return slices.ContainsFunc(s.Reasons, func(r Reason) bool { return r.Ground == ground })
}

// weigh adds a reason at its full weight.
func (s *Suspect) weigh(ground Ground, sources ...string) {
	s.Score += weights[ground]
	s.Reasons = append(s.Reasons, Reason{ground, sources})
}

func (s *Suspect) weighIf(holds bool, ground Ground) {
	if holds {
		s.weigh(ground)
	}
}

// weighBy adds a ground that holds to a degree from 0 to 1. It is given as a reason if it mostly holds.
func (s *Suspect) weighBy(degree float64, ground Ground) {
	s.Score += int(math.Round(min(degree, 1) * float64(weights[ground])))
	if degree >= 0.5 {
		s.Reasons = append(s.Reasons, Reason{Ground: ground})
	}
}

// retract takes back a reason that was given at its full weight.
func (s *Suspect) retract(ground Ground) {
	s.Score -= weights[ground]
	s.Reasons = slices.DeleteFunc(s.Reasons, func(r Reason) bool { return r.Ground == ground })
}

// sortReasons puts the weightiest first, and so what speaks against it last.
func (s *Suspect) sortReasons() {
	slices.SortStableFunc(s.Reasons, func(x, y Reason) int { return cmp.Compare(weights[y.Ground], weights[x.Ground]) })
}

func byScore(x, y Suspect) int { return y.Score - x.Score }
