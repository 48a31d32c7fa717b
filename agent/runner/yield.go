package runner

import (
	"slices"

	"nightjar/agent"
	"nightjar/storage"
)

// makeWay takes a session's alerts and watches out of the line, if an input is a person's. It returns
// what puts them back at the end, once the input has its place. They go on from their last step.
func (r *Runner) makeWay(tx *storage.Tx, sessionID string, input agent.Input) (putBack func()) {
	if input.Unattended() {
		return func() {}
	}
	var aside, ahead []string
	work := r.Work(tx, sessionID)
	for _, run := range work.Runs(tx) {
		if givesWay := run.Input.Task == agent.TaskAlert || run.Input.Watch != nil; givesWay {
			aside = append(aside, run.ID)
		} else {
			ahead = append(ahead, run.ID)
		}
	}
	if len(aside) == 0 {
		return func() {}
	}
	queues.Replace(tx, sessionID, r.config.Retention, without(ahead, work.Active.ID))
	if slices.Contains(aside, work.Active.ID) {
		r.suspend(tx, *work.Active)
	}
	return func() { queues.Push(tx, sessionID, r.config.Retention, aside...) }
}

// suspend takes the active run from its worker, without counting the attempt, and gives the next its turn.
func (r *Runner) suspend(tx *storage.Tx, run agent.Run) {
	session, _ := sessions.Get(tx, run.SessionID)
	if run.Status == agent.StatusWaiting { // Only the active run can be decided.
		run = r.decided(tx, run, "", false)
	} else if session.Lease != "" {
		run.Attempts--
	}
	r.putStatus(tx, run)
	tx.Publish(voidTopic, session.Lease)
	r.advance(tx, session)
}
