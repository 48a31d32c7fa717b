package runner

import (
	"cmp"
	"errors"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"nightjar/agent"
	"nightjar/storage"
)

// ErrQueueFull says that Config.MaxQueued runs are waiting already.
var ErrQueueFull = errors.New("the session's queue is full")

// Work is what a session has in hand.
type Work struct {
	// Active is the run whose turn it is, with its steps, or nil.
	Active *agent.Run
	// Queued holds the ids of the runs behind it, in order.
	Queued []string
}

// Work returns what a session has in hand.
func (r *Runner) Work(tx *storage.Tx, sessionID string) Work {
	session, _ := sessions.Get(tx, sessionID)
	if session.ActiveRun == "" {
		return Work{}
	}
	active, _ := Load(tx, session.ActiveRun)
	return Work{Active: &active, Queued: queues.All(tx, sessionID)}
}

// Runs returns the active run and then the queued ones.
func (w Work) Runs(tx *storage.Tx) []agent.Run {
	if w.Active == nil {
		return nil
	}
	all := []agent.Run{*w.Active}
	for _, id := range w.Queued {
		if run, found := runs.Get(tx, id); found {
			all = append(all, run)
		}
	}
	return all
}

// Backward yields Runs from the last to the first, and reads no more of them than are asked for.
func (w Work) Backward(tx *storage.Tx) iter.Seq[agent.Run] {
	return func(yield func(agent.Run) bool) {
		for _, id := range slices.Backward(w.Queued) {
			if run, found := runs.Get(tx, id); found && !yield(run) {
				return
			}
		}
		if w.Active != nil {
			yield(*w.Active)
		}
	}
}

// Submit adds a run to a session that Open or Continue returned, and says what is ahead of it.
// A person's input goes ahead of alerts and watches, even of one that has begun.
func (r *Runner) Submit(tx *storage.Tx, sessionID string, input agent.Input) (agent.Run, Work, error) {
	putBack := r.makeWay(tx, sessionID, input)
	defer putBack()
	ahead := r.Work(tx, sessionID)
	if ahead.Active != nil && len(ahead.Queued) >= r.config.MaxQueued {
		return agent.Run{}, ahead, ErrQueueFull
	}
	session, _ := sessions.Get(tx, sessionID)
	run := agent.Run{ID: uuid.NewString(), SessionID: sessionID, Input: input, Status: agent.StatusQueued, Submitted: time.Now()}
	r.putStatus(tx, run)
	sessionRuns.Push(tx, sessionID, r.config.Retention, run.ID)
	sessionRuns.KeepLast(tx, sessionID, maxRuns)

	session.Chat = input.Chat
	if ahead.Active == nil {
		r.activate(tx, session, run.ID)
	} else {
		queues.Push(tx, sessionID, r.config.Retention, run.ID)
		r.putSession(tx, session)
		if !r.isReserved(session) { // In case its due time was lost to damage.
			tx.Schedule(r.dueKey(), sessionID, cmp.Or(session.LeaseUntil, ahead.Active.Submitted))
		}
	}
	return run, ahead, nil
}

// Title is an input in a few words, on one line.
func Title(input agent.Input) string {
	text := input.Text
	if input.Task == agent.TaskAlert {
		text, _, _ = strings.Cut(text, "\n") // Its data follows.
	}
	if strings.TrimSpace(text) == "" && len(input.Uploads) > 0 {
		text = input.Uploads[0].Name
	}
	return agent.Clip(strings.Join(strings.Fields(agent.Clip(text, 500)), " "), 60)
}

// Amend gives one of Work.Runs another input, unless it has ended or recorded a
// step. One that has started starts again, and finds the held question again.
func (r *Runner) Amend(tx *storage.Tx, run agent.Run, input agent.Input) bool {
	run, found := Load(tx, run.ID)
	if !found || run.Over() || len(run.Steps) > 0 {
		return false
	}
	if tookHeldQuestion := !run.Started.IsZero() && run.Input.Question != "" && input.Question == ""; tookHeldQuestion {
		r.Hold(tx, run.SessionID, run.Input.Question)
	}
	run.Input, run.Status, run.Started, run.Attempts = input, agent.StatusQueued, time.Time{}, 0
	r.putStatus(tx, run)
	if session, _ := sessions.Get(tx, run.SessionID); session.ActiveRun == run.ID {
		tx.Publish(voidTopic, session.Lease)
		r.activate(tx, session, run.ID)
	}
	return true
}

// Steer has the active run take over a queued one at its next step. If it has no
// next step, the queued run is next in line. Steer reports whether it could.
func (r *Runner) Steer(tx *storage.Tx, run agent.Run) bool {
	work := r.Work(tx, run.SessionID)
	queue := work.Queued
	if !slices.Contains(queue, run.ID) || !Steers(run, *work.Active) {
		return false
	}
	session, _ := sessions.Get(tx, run.SessionID)
	session.Steering = append(without(session.Steering, run.ID), run.ID)
	r.putSession(tx, session)
	queues.Replace(tx, session.ID, r.config.Retention, slices.Concat(session.Steering, without(queue, session.Steering...)))
	return true
}

// Steers reports whether one run can be taken over by another.
func Steers(queued, active agent.Run) bool {
	return queued.Input.Task == "" && active.Input.Task != agent.TaskCompact
}

const steeringInstruction = "The user has just added this, and has seen none of your replies yet. Take it into account from here on:\n"

// takeOver ends the steering runs, and returns the active one with their inputs added to its own.
func (r *Runner) takeOver(tx *storage.Tx, session head, run agent.Run) agent.Run {
	for _, id := range session.Steering {
		other, _ := runs.Get(tx, id)
		text := r.mask(other.Input.Text)
		run.Input.Text = strings.TrimSpace(run.Input.Text + "\n\n" + text)
		run.Input.Uploads = slices.Concat(run.Input.Uploads, other.Input.Uploads)
		if other.Input.Encodings != nil {
			run.Input.Encodings = other.Input.Encodings
		}
		run = r.addStep(tx, run, agent.Step{Kind: agent.StepInstruction, Started: time.Now(), Instruction: steeringInstruction + cmp.Or(text, "(a file)")})
		r.end(tx, &other, agent.Outcome{Reason: agent.ReasonMerged})
		queues.DropFirst(tx, session.ID)
	}
	session.Steering = nil
	r.putSession(tx, session)
	return run
}

// Everything selects every run.
func Everything(agent.Run) bool { return true }

// Stop ends the selected runs of a session. Once it commits, a worker can record
// nothing more of them. It returns those that it ended, in the order of the queue.
func (r *Runner) Stop(tx *storage.Tx, sessionID string, selected func(agent.Run) bool) (stopped []agent.Run) {
	session, _ := sessions.Get(tx, sessionID)
	var left []string
	for _, run := range r.Work(tx, sessionID).Runs(tx) {
		if !selected(run) {
			left = append(left, run.ID)
			continue
		}
		r.end(tx, &run, agent.Outcome{Reason: agent.ReasonAborted})
		r.discardStored(tx, run)
		stopped, session.Steering = append(stopped, run), without(session.Steering, run.ID)
	}
	if len(stopped) == 0 {
		return nil
	}
	next := ""
	if len(left) > 0 {
		next, left = left[0], left[1:]
	}
	queues.Replace(tx, sessionID, r.config.Retention, left)
	if next == session.ActiveRun {
		r.putSession(tx, session)
	} else {
		tx.Publish(voidTopic, session.Lease)
		r.activate(tx, session, next)
	}
	return stopped
}

// discardStored deletes the files that were stored for a run and never joined its session.
func (r *Runner) discardStored(tx *storage.Tx, run agent.Run) {
	for _, upload := range run.Input.Uploads {
		if upload.Stored != nil && !upload.Retried && !slices.ContainsFunc(run.Attachments(), func(a agent.Attachment) bool { return a.ID == upload.Stored.ID }) {
			r.config.Files.DiscardAttachments(tx, []agent.Attachment{*upload.Stored})
		}
	}
}

// activate makes it a run's turn, or nobody's if runID is empty, and voids any lease.
func (r *Runner) activate(tx *storage.Tx, session head, runID string) {
	session.ActiveRun, session.Lease, session.LeaseUntil = runID, "", time.Time{}
	session.Steering = without(session.Steering, runID)
	r.putSession(tx, session)
	if runID == "" {
		tx.Unschedule(r.dueKey(), session.ID)
		return
	}
	tx.Schedule(r.dueKey(), session.ID, time.Now())
	tx.Publish(r.wakeTopic(), session.ID)
}

// advance hands the session to the first run in its queue, if there is one.
func (r *Runner) advance(tx *storage.Tx, session head) {
	next := ""
	for _, id := range queues.Range(tx, session.ID, 0, 0) {
		next = id
		queues.DropFirst(tx, session.ID)
	}
	r.activate(tx, session, next)
}

// end writes a run's ending, and what it leaves in history.
func (r *Runner) end(tx *storage.Tx, run *agent.Run, outcome agent.Outcome) {
	run.End(outcome)
	r.putStatus(tx, *run)
	if run.Started.IsZero() {
		return
	}
	for _, message := range run.Exchange() {
		histories.Push(tx, run.SessionID, r.config.Retention, said{message, run.ID})
	}
	histories.KeepLast(tx, run.SessionID, r.historyLimit())
	steps.KeepFor(tx, run.ID, r.config.Retention)
	for _, list := range sessionLists {
		list.KeepFor(tx, run.SessionID, r.config.Retention)
	}
}

func without(ids []string, unwanted ...string) []string {
	return slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return slices.Contains(unwanted, id) })
}
