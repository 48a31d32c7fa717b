package runner

import (
	"slices"

	"nightjar/agent"
	"nightjar/storage"
)

// makeWay takes a session's alerts and watches out of the line, if an input is a person's. It returns
// what puts them back at the end, once the input has its place. They go on from their last step.
func (r *Runner) makeWay(tx *storage.Tx, sessionID string, input agent.Input) (putBack func()) {
	session, _ := sessions.Get(tx, sessionID)
	if input.Unattended() || session.ActiveRun == "" {
		return func() {}
	}
	queue := queues.All(tx, sessionID)
	aside := givingWay(tx, append([]string{session.ActiveRun}, queue...))
	if len(aside) == 0 {
		return func() {}
	}
	queues.Replace(tx, sessionID, r.config.Retention, without(queue, aside...))
	if aside[0] == session.ActiveRun {
		r.suspend(tx, session)
	}
	return func() { queues.Push(tx, sessionID, r.config.Retention, aside...) }
}

// givingWay returns the alerts and watches in a line of runs. None is ahead of a person's, so it looks no further.
func givingWay(tx *storage.Tx, line []string) (ids []string) {
	for _, id := range slices.Backward(line) {
		run, _ := runs.Get(tx, id)
		if !run.Input.Unattended() {
			break
		}
		if run.Input.Task == agent.TaskAlert || run.Input.Watch != nil {
			ids = slices.Insert(ids, 0, id)
		}
	}
	return ids
}

// suspend takes the active run from its worker, without counting the attempt, and gives the next its turn.
func (r *Runner) suspend(tx *storage.Tx, session head) {
	run, _ := Load(tx, session.ActiveRun)
	if run.Status == agent.StatusWaiting { // Only the active run can be decided.
		run = r.decided(tx, run, "", false)
	} else if session.Lease != "" {
		run.Attempts--
	}
	r.putStatus(tx, run)
	tx.Publish(voidTopic, session.Lease)
	r.advance(tx, session)
}
