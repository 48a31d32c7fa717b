package runner

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"sync"
	"time"

	"nightjar/agent"
	"nightjar/internal/leader"
	"nightjar/storage"
)

const (
	// maxAttempts keeps a run that kills its workers from blocking its session for good.
	maxAttempts = 5
	// finalWriteTimeout bounds the writes that must outlive a cancelled context.
	finalWriteTimeout = 10 * time.Second
)

var errLeaseLost = fmt.Errorf("the run was stopped, or %w", leader.ErrTaken)

// lease is one worker's hold on a session's active run. Each of its writes
// checks the token, so a worker that has lost it commits nothing.
type lease struct {
	*Runner
	sessionID, token string
}

// claim takes the session's active run once it is due. It returns nil if there is
// none, or another worker has it.
func (l lease) claim(ctx context.Context) (*job, error) {
	for {
		var j *job
		var early time.Duration
		var session head
		err := Contain(func() error {
			return l.do(ctx, func(tx *storage.Tx) {
				session, _ = sessions.Get(tx, l.sessionID)
				j, early = l.take(tx)
			})
		})
		switch {
		case Hopeless(err) != nil:
			return nil, l.abandon(ctx, session.ActiveRun, err)
		case err != nil:
			return nil, err
		case early <= 0:
			return j, nil
		}
		select {
		case <-time.After(early):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (l lease) take(tx *storage.Tx) (_ *job, early time.Duration) {
	session, found := sessions.Get(tx, l.sessionID)
	if !found { // It expired while nothing was serving it.
		tx.Unschedule(l.dueKey(), l.sessionID)
	}
	if session.ActiveRun == "" || l.isReserved(session) {
		return nil, 0
	}
	run, found := Load(tx, session.ActiveRun)
	switch early = time.Until(run.Input.Due); {
	case !found:
		l.advance(tx, session)
		return nil, 0
	case early > 0:
		return nil, early
	case isSuspect(run) && !l.solitary.enter(l.token):
		return nil, 0 // It stays due.
	case run.Attempts == maxAttempts:
		l.finish(tx, session, &run, agent.FailWith(agent.CodeOutOfAttempts, "it was interrupted %s times", strconv.Itoa(maxAttempts)).Outcome())
		return nil, 0
	case run.Status == agent.StatusQueued:
		run.Status, run.Started, run.Input = agent.StatusRunning, time.Now(), l.prepare(session.answered(run.Input))
		session.Title = cmp.Or(session.Title, Title(run.Input))
	case run.Status == agent.StatusWaiting:
		run = l.decided(tx, run, "", false)
	}
	run.Attempts++
	j := &job{l, l.load(tx, session.Session, run.Input), run}
	pending, _ := run.PendingCall()
	run.ActiveToolCall = pending.ID // To any later worker, this one may have begun it.
	l.putStatus(tx, run)
	l.extend(tx, session)
	return j, 0
}

func (l lease) extend(tx *storage.Tx, session head) { l.reserve(tx, session, l.token, l.config.Lease) }

// reserve keeps workers without the token off the session for a while.
func (r *Runner) reserve(tx *storage.Tx, session head, token string, while time.Duration) {
	session.Lease, session.LeaseUntil = token, time.Now().Add(while)
	r.putSession(tx, session)
	tx.Schedule(r.dueKey(), session.ID, session.LeaseUntil)
}

type leaseKey struct{}

// Commit is how a tool writes records, given its context. Nothing is written if
// its run has been stopped, or has passed to another worker.
func Commit(ctx context.Context, change func(*storage.Tx)) error {
	l, ok := ctx.Value(leaseKey{}).(lease)
	if !ok {
		return errLeaseLost
	}
	return l.write(ctx, func(tx *storage.Tx, _ head) { change(tx) })
}

// write commits a change if the lease is still held.
func (l lease) write(ctx context.Context, change func(*storage.Tx, head)) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), finalWriteTimeout)
	defer cancel()
	return storage.Update(ctx, l.config.Records, func(tx *storage.Tx) error {
		session, _ := sessions.Get(tx, l.sessionID)
		if session.Lease != l.token {
			return errLeaseLost
		}
		change(tx, session)
		return nil
	})
}

// keep renews the lease until ctx ends, and calls lost if it is gone or has lapsed.
func (l lease) keep(ctx context.Context, lost context.CancelCauseFunc) {
	renew := func() error { return l.write(ctx, l.extend) }
	leader.Keep(ctx, l.config.Lease, renew, func() { lost(errLeaseLost) })
}

// finish writes the ending, its history, its delivery and the next run's turn.
func (l lease) finish(tx *storage.Tx, session head, run *agent.Run, outcome agent.Outcome) {
	l.end(tx, run, outcome)
	l.advance(tx, session)
	l.channel.Ended(tx, *run)
}

// handBack frees the run for another worker at once, and does not count the attempt.
func (l lease) handBack(ctx context.Context) error {
	return l.write(ctx, func(tx *storage.Tx, session head) {
		run, _ := runs.Get(tx, session.ActiveRun)
		run.Attempts--
		l.putRun(tx, run)
		l.activate(tx, session, run.ID)
	})
}

// leases knows how to cancel the work done under each of this process's tokens.
type leases struct {
	mu      sync.Mutex
	cancels map[string]context.CancelCauseFunc
}

func (l *leases) add(token string, cancel context.CancelCauseFunc) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.cancels == nil {
		l.cancels = map[string]context.CancelCauseFunc{}
	}
	l.cancels[token] = cancel
}

// void cancels the work done under a token, if that is in this process.
func (l *leases) void(token string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if cancel, ok := l.cancels[token]; ok {
		cancel(errLeaseLost)
		delete(l.cancels, token)
	}
}
