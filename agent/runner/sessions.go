package runner

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"nightjar/agent"
	"nightjar/storage"
)

// A text this long, in this many lines, is also kept as a file that tools can examine.
const (
	pasteBytes = 1000
	pasteLines = 10
)

// ErrQueueFull says that Config.MaxQueued runs are waiting already.
var ErrQueueFull = errors.New("the session's queue is full")

// Current returns the session that a conversation points at, if it has one.
func (r *Runner) Current(tx *storage.Tx, conversationID string) (sessionID string, found bool) {
	current, found := conversations.Get(tx, r.conversationKey(conversationID))
	if found {
		_, found = sessions.Get(tx, current.Session)
	}
	return current.Session, found
}

// Open points a conversation at a new session. It does not stop the old one.
func (r *Runner) Open(tx *storage.Tx, conversationID string) (sessionID string) {
	session := head{Session: agent.Session{ID: uuid.NewString()}}
	r.putSession(tx, session)
	conversations.Put(tx, r.conversationKey(conversationID), conversation{session.ID}, r.config.Retention)
	return session.ID
}

// Continue returns a conversation's session, opening one if it has none.
func (r *Runner) Continue(tx *storage.Tx, conversationID string) (sessionID string) {
	sessionID, found := r.Current(tx, conversationID)
	if !found {
		return r.Open(tx, conversationID)
	}
	conversations.Put(tx, r.conversationKey(conversationID), conversation{sessionID}, r.config.Retention)
	return sessionID
}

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

// Load returns a run with its steps.
func Load(tx *storage.Tx, runID string) (agent.Run, bool) {
	run, found := runs.Get(tx, runID)
	if !run.Started.IsZero() {
		run.Steps = steps.All(tx, runID)
	}
	return run, found
}

// Live reports whether a run exists and has not ended.
func Live(tx *storage.Tx, runID string) bool {
	run, found := runs.Get(tx, runID)
	return found && !run.Over()
}

// Submit adds a run to a session that Open or Continue returned, and says what is ahead of it.
func (r *Runner) Submit(tx *storage.Tx, sessionID string, input agent.Input) (agent.Run, Work, error) {
	ahead := r.Work(tx, sessionID)
	if ahead.Active != nil && len(ahead.Queued) >= r.config.MaxQueued {
		return agent.Run{}, ahead, ErrQueueFull
	}
	if len(input.Text) >= pasteBytes && strings.Count(input.Text, "\n") >= pasteLines-1 {
		input.Uploads = append(slices.Clip(input.Uploads), agent.Upload{Name: "paste.txt", Size: int64(len(input.Text))})
	}
	run := agent.Run{ID: uuid.NewString(), SessionID: sessionID, Input: input, Status: agent.StatusQueued, Submitted: time.Now()}
	r.putRun(tx, run)
	sessionRuns.Push(tx, sessionID, r.config.Retention, run.ID)
	sessionRuns.KeepLast(tx, sessionID, maxRuns)

	session, _ := sessions.Get(tx, sessionID)
	session.Title = cmp.Or(session.Title, Title(input))
	if ahead.Active == nil {
		r.activate(tx, session, run.ID)
	} else {
		queues.Push(tx, sessionID, r.config.Retention, run.ID)
		r.putSession(tx, session)
	}
	return run, ahead, nil
}

// Title is an input in a few words, on one line.
func Title(input agent.Input) string {
	text := input.Text
	if strings.TrimSpace(text) == "" && len(input.Uploads) > 0 {
		text = input.Uploads[0].Name
	}
	return agent.Clip(strings.Join(strings.Fields(agent.Clip(text, 500)), " "), 60)
}

// Stop ends a session's queued runs and its active one. Once it commits, the
// worker can record nothing more. It returns the runs that it ended, the active
// one first.
func (r *Runner) Stop(tx *storage.Tx, sessionID string) []agent.Run {
	work := r.Work(tx, sessionID)
	if work.Active == nil {
		return nil
	}
	stopped := []agent.Run{*work.Active}
	for _, id := range work.Queued {
		run, _ := runs.Get(tx, id)
		stopped = append(stopped, run)
	}
	for i := range stopped {
		r.end(tx, &stopped[i], agent.Outcome{Reason: agent.ReasonAborted})
	}
	queues.Delete(tx, sessionID)
	session, _ := sessions.Get(tx, sessionID)
	tx.Publish(voidTopic, session.Lease)
	r.activate(tx, session, "")
	return stopped
}

// Forget stops a session and deletes it, with its history and its runs. It
// returns the ids of those, for whoever else keeps something about them.
func (r *Runner) Forget(tx *storage.Tx, sessionID string) (runIDs []string) {
	r.Stop(tx, sessionID)
	runIDs = sessionRuns.All(tx, sessionID)
	for _, id := range runIDs {
		runs.Delete(tx, id)
		steps.Delete(tx, id)
	}
	for _, list := range sessionLists {
		list.Delete(tx, sessionID)
	}
	sessions.Delete(tx, sessionID)
	return runIDs
}

// activate makes it a run's turn, or nobody's if runID is empty, and voids any lease.
func (r *Runner) activate(tx *storage.Tx, session head, runID string) {
	session.ActiveRun, session.Lease, session.LeaseUntil = runID, "", time.Time{}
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
	r.putRun(tx, *run)
	exchange := run.Exchange()
	if exchange == nil {
		return
	}
	histories.Push(tx, run.SessionID, r.config.Retention, exchange...)
	histories.KeepLast(tx, run.SessionID, r.historyLimit())
	steps.KeepFor(tx, run.ID, r.config.Retention)
	for _, list := range sessionLists {
		list.KeepFor(tx, run.SessionID, r.config.Retention)
	}
}

// historyLimit is even, so that history always starts with a question.
func (r *Runner) historyLimit() int { return r.config.MaxMessages / 2 * 2 }

func (r *Runner) putSession(tx *storage.Tx, session head) {
	sessions.Put(tx, session.ID, session, r.config.Retention)
}

func (r *Runner) putRun(tx *storage.Tx, run agent.Run) { runs.Put(tx, run.ID, run, r.config.Retention) }
