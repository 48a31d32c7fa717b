// Package diagnose draws findings from a log: when a failure began, what led up to it, bursts and silences.
package diagnose

import (
	"context"

	"nightjar/internal/logs"
)

const (
	maxFindings = 5 // of each kind
	// unlikely is the count that must have been expected where there was none.
	unlikely = 12
)

// Findings is an analysis, and what follows from it. It survives a round trip through JSON.
type Findings struct {
	*logs.Analysis
	// Onset is the start of the most frequent failure, if anything fails repeatedly.
	Onset *Onset `json:"onset,omitempty"`
	// Bursts and Silences are in order of time.
	Bursts   []Burst   `json:"bursts,omitempty"`
	Silences []Silence `json:"silences,omitempty"`
}

// Examine analyses the sources, and fails as logs.Analyze does.
func Examine(ctx context.Context, sources []logs.Source, opts logs.Options) (*Findings, error) {
	a, err := logs.Analyze(ctx, sources, opts)
	if err != nil {
		return nil, err
	}
	return &Findings{Analysis: a, Onset: findOnset(a), Bursts: findBursts(a), Silences: findSilences(a)}, nil
}
