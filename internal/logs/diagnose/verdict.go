package diagnose

import (
	"slices"

	"nightjar/internal/logs"
	"nightjar/internal/logs/cue"
)

// Verdict says whether a log shows a failure.
type Verdict string

// The verdicts.
const (
	Failure   Verdict = "failure"
	NoFailure Verdict = "no_failure"
	Unclear   Verdict = "unclear"
)

// graver returns the verdict on two things together.
func graver(x, y Verdict) Verdict {
	order := []Verdict{NoFailure, Unclear, Failure}
	return order[max(0, slices.Index(order, x), slices.Index(order, y))]
}

// judge gives the verdict on the services, which are all files but the jobs.
func (in *incident) judge(jobs map[string]bool) Verdict {
	switch {
	case slices.ContainsFunc(in.troubles, in.provesFailure):
		return Failure
	case slices.ContainsFunc(in.troubles, in.raisesDoubt), in.hasScatteredErrors(jobs):
		return Unclear
	}
	return NoFailure
}

func (in *incident) provesFailure(t *trouble) bool {
	return t.severity >= convincing && !t.onlyWarns() && !t.isTrickle(in.a) && !in.comesOfStopping(t)
}

// raisesDoubt lets errors pass as everyday only where there is enough else to compare them with.
func (in *incident) raisesDoubt(t *trouble) bool {
	const enoughEvents = 50 // for each error
	isProminent := t.isError() && in.a.Events < enoughEvents*t.Count
	isLastLine := t.Level == logs.Unknown && t.strand.After == 0
	isUnexplained := !t.isExcused() && !t.Has(Shared)
	return t.severity >= doubtful || isUnexplained && (isProminent || isLastLine || t.isGrave())
}

// isTrickle reports whether it stayed sparse beside all that was logged while it lasted.
func (t *trouble) isTrickle(a *logs.Analysis) bool {
	meanwhile := 0
	for _, b := range a.Timeline.Buckets {
		if !b.Last.Before(t.Time) && !b.First.After(t.Until) {
			meanwhile += b.Levels.Total()
		}
	}
	return t.Count >= several && t.isSparse(meanwhile)
}

// comesOfStopping recognises a plain error just after its service said that it would stop, such as "server closed".
func (in *incident) comesOfStopping(t *trouble) bool {
	if !t.Has(EndsLog) || t.isGrave() || t.Has(HasTrace) || t.Time.IsZero() {
		return false
	}
	return slices.ContainsFunc(in.turns, func(turn *logs.Strand) bool {
		lead := t.Time.Sub(turn.Last.Time)
		isEarlier := turn.After > t.strand.After
		return turn.Service == t.strand.Service && turn.Cues.Has(cue.Stop) && isEarlier && lead < oneTurn
	})
}

// hasScatteredErrors reports whether errors are a large share of the log although no one kind is.
// That includes the kinds that came after the cap on strands, of which nothing is known.
func (in *incident) hasScatteredErrors(jobs map[string]bool) bool {
	errors := 0
	for _, f := range in.a.Files {
		if !jobs[f.Name] {
			errors += f.Levels.Failures()
		}
	}
	for _, t := range in.troubles {
		if t.Level >= logs.Error && (t.isExcused() || t.Has(Shared)) {
			errors -= t.strand.Count
		}
	}
	return errors >= several && float64(errors) >= prominentShare*float64(in.a.Events)
}
