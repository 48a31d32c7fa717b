// Package diagnose draws findings from a log: whether anything failed, which lines may show why, and what led up to it.
package diagnose

import (
	"context"
	"slices"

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
	Verdict Verdict `json:"verdict"`
	// Suspects has the likeliest first.
	Suspects []Suspect `json:"suspects"`
	// Jobs has those that failed first.
	Jobs []Job `json:"jobs,omitempty"`
	// Chain has what happened to the services, in order of time.
	Chain []Link `json:"chain,omitempty"`
	Skews []Skew `json:"skews,omitempty"`
	// Onset is nil unless a service was seen to begin failing.
	Onset *Onset `json:"onset,omitempty"`
	// Bursts and Silences are in order of time.
	Bursts   []Burst   `json:"bursts,omitempty"`
	Silences []Silence `json:"silences,omitempty"`
}

// Examine analyses the sources, and fails as logs.Analyze does.
func Examine(ctx context.Context, sources []logs.Source, opts logs.Options) (*Findings, error) {
	a, strands, err := logs.Survey(ctx, sources, opts)
	if err != nil {
		return nil, err
	}
	files := jobFiles(a)
	jobs, suspects, err := examineJobs(ctx, logs.Log{Sources: sources, Options: opts, Analysis: a}, files)
	if err != nil {
		return nil, err
	}
	services := newIncident(a, strands, files)
	f := &Findings{
		Analysis: a, Verdict: services.verdict, Suspects: services.suspects(), Jobs: jobs,
		Skews: findSkews(a, opts), Onset: services.onset(), Bursts: findBursts(a), Silences: findSilences(a),
	}
	quoteBursts(f.Bursts, strands, f.Services)
	f.Chain = services.chain(f.Suspects)
	for _, job := range jobs {
		f.Verdict = graver(f.Verdict, job.Outcome)
	}
	if !a.Complete() || a.Events == 0 {
		f.Verdict = graver(f.Verdict, Unclear)
	}
	f.Suspects = append(suspects, f.Suspects...)
	slices.SortStableFunc(f.Suspects, byScore)
	for i := range f.Suspects {
		f.Suspects[i].sortReasons()
	}
	return f, nil
}
