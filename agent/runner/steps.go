package runner

import (
	"slices"
	"strings"

	"nightjar/agent"
	"nightjar/storage"
)

// maxDigestLine has room for the first rows of a query.
const maxDigestLine = 1400

// addStep returns the run with a step added, and stores both.
func (r *Runner) addStep(tx *storage.Tx, run agent.Run, step agent.Step) agent.Run {
	run.Steps = slices.Clip(run.Steps)
	run.Add(step)
	r.putStep(tx, run, step)
	return run
}

// putStep stores a run's newest step, together with what it adds to the session.
func (r *Runner) putStep(tx *storage.Tx, run agent.Run, step agent.Step) {
	r.putRun(tx, run)
	steps.Push(tx, run.ID, r.config.Retention, step)
	keep(r, tx, run, attachments, maxFiles, step.Attachments()...)
	note := func(text string) {
		keep(r, tx, run, digests, maxDigest, finding{agent.Clip(strings.Join(strings.Fields(text), " "), maxDigestLine), run.ID})
	}
	if result := step.Result; result != nil {
		note(result.Tool + ": " + result.User)
		keep(r, tx, run, artifacts, maxFiles, result.Artifacts...)
	} else if step.Failure != nil {
		note("upload: " + step.Failure.Cause)
	}
	if read := step.Seen(); !read.Empty() {
		keep(r, tx, run, seen, maxSeen, read)
	}
	r.recorded(tx, run, step)
	r.channel.Recorded(tx, run, step)
}

// keep adds to a list of the run's session, which holds the last so many items.
func keep[T any](r *Runner, tx *storage.Tx, run agent.Run, list storage.List[T], limit int, items ...T) {
	if len(items) > 0 {
		list.Push(tx, run.SessionID, r.config.Retention, items...)
		list.KeepLast(tx, run.SessionID, limit)
	}
}
