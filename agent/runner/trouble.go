package runner

import (
	"context"
	"errors"
	"log/slog"
	"runtime/debug"
	"sync"
	"time"

	"nightjar/agent"
	"nightjar/internal/leader"
	"nightjar/storage"
)

const (
	// suspectAfter is how many interruptions show that a run may be what kills its workers.
	suspectAfter = 2
	// hopelessWait is how long a session is left alone if not even a failure can be written to it.
	hopelessWait = time.Minute
)

var (
	errPanic   = agent.Failf(agent.CodePanic, "Nightjar met a fault of its own (the server's log has the details)")
	errDamaged = agent.Failf(agent.CodeDamaged, "this conversation's stored data is damaged (/new starts another; the owner can run nightjar doctor)")
)

// Contain runs work, and turns a panic into an error that Hopeless knows.
func Contain(work func() error) (err error) {
	defer func() {
		if p := recover(); p != nil {
			slog.Error("recovered from a fault", "panic", p, "stack", string(debug.Stack()))
			err = errPanic
		}
	}()
	return work()
}

// Hopeless returns what to tell the user of an error that would only come again, and nil for any other.
func Hopeless(err error) *agent.Failure {
	switch {
	case errors.Is(err, errPanic):
		return errPanic
	case errors.Is(err, storage.ErrDamaged):
		return errDamaged
	}
	return nil
}

// abandon fails a run that cannot be taken to its own ending. It touches as little as it
// can: neither the run's steps nor the session's history.
func (l lease) abandon(ctx context.Context, runID string, cause error) error {
	slog.Error("a run cannot go on", "session", l.sessionID, "run", runID, "error", cause)
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), finalWriteTimeout)
	defer cancel()
	err := Contain(func() error {
		return l.do(ctx, func(tx *storage.Tx) {
			session, found := soundSessions.Get(tx, l.sessionID)
			if !found { // Its chat is told when it next speaks.
				tx.Unschedule(l.dueKey(), l.sessionID)
				return
			}
			isAnothers := session.Lease != l.token && l.isReserved(session)
			if session.ActiveRun != runID || isAnothers {
				return
			}
			queues.DropDamaged(tx, l.sessionID, l.config.Retention)
			l.advance(tx, session)
			if run, found := soundRuns.Get(tx, runID); found {
				run.End(Hopeless(cause).Outcome())
				l.putStatus(tx, run)
				l.channel.Ended(tx, run)
			}
		})
	})
	if Hopeless(err) != nil {
		return l.do(ctx, func(tx *storage.Tx) { tx.Schedule(l.dueKey(), l.sessionID, time.Now().Add(hopelessWait)) })
	}
	return err
}

// isSuspect reports whether a run must not be worked on beside another suspect. So a run
// that kills the process uses up its own attempts, and not those of the runs around it.
func isSuspect(run agent.Run) bool { return suspectAfter <= run.Attempts && run.Attempts < maxAttempts }

// solitary is the one place that a process has for a suspect.
type solitary struct {
	mu    sync.Mutex
	token string
}

// enter reports whether the place is free, or the token's already.
func (s *solitary) enter(token string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.token == "" {
		s.token = token
	}
	return s.token == token
}

func (s *solitary) leave(token string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.token == token {
		s.token = ""
	}
}

// isReserved reports whether a worker has the session, or its run waits for a decision.
func (r *Runner) isReserved(session head) bool {
	if isParked := session.Lease == ""; isParked {
		return time.Now().Before(session.LeaseUntil)
	}
	return leader.Holds(session.LeaseUntil, r.config.Lease)
}

// rescue makes the sessions due again that a step back of the clock has left due far ahead.
func (r *Runner) rescue(ctx context.Context) {
	// If the store is down, the sweep says so.
	all, _ := storage.Scheduled(ctx, r.config.Records, r.dueKey())
	near, _ := r.config.Records.Due(ctx, r.dueKey(), time.Now().Add(max(r.config.Lease, hopelessWait)), len(all)+1)
	for _, id := range without(all, near...) {
		_ = r.do(ctx, func(tx *storage.Tx) {
			if session, _ := sessions.Get(tx, id); session.ActiveRun != "" && !r.isReserved(session) {
				r.activate(tx, session, session.ActiveRun)
			}
		})
	}
}
