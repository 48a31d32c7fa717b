package runner

import (
	"context"
	"crypto/rand"
	"errors"
	"strings"
	"sync"
	"time"

	"nightjar/agent"
	"nightjar/storage"
)

const (
	// maxAttempts keeps a run that kills its workers from blocking its session for good.
	maxAttempts = 5
	// finalWriteTimeout bounds the writes that must outlive a cancelled context.
	finalWriteTimeout = 10 * time.Second
	maxDigestLine     = 600
)

var errLeaseLost = errors.New("the run was stopped, or taken by another worker")

// lease is one worker's hold on a session's active run. Each of its writes
// checks the token, so a worker that has lost it commits nothing.
type lease struct {
	*Runner
	sessionID, token string
}

func (r *Runner) newLease(sessionID string) lease { return lease{r, sessionID, rand.Text()} }

// claim takes the session's active run, unless there is none or another worker has it.
func (l lease) claim(ctx context.Context) (session agent.Session, run agent.Run, claimed bool, err error) {
	err = l.update(ctx, func(tx *storage.Tx) error {
		claimed = false
		current, found := sessions.Get(tx, l.sessionID)
		if !found { // It expired while nothing was serving it.
			tx.Unschedule(l.dueKey(), l.sessionID)
		}
		if current.ActiveRun == "" || time.Now().Before(current.LeaseUntil) {
			return nil
		}
		if run, found = Load(tx, current.ActiveRun); !found {
			l.advance(tx, current)
			return nil
		}
		if run.Attempts == maxAttempts {
			l.finishIn(tx, current, &run, agent.Failf(agent.CodeOutOfAttempts, "it was interrupted %d times", maxAttempts).Outcome())
			return nil
		}
		if run.Attempts++; run.Status == agent.StatusQueued {
			run.Status, run.Started = agent.StatusRunning, time.Now()
		}
		l.putRun(tx, run)
		l.extend(tx, current)

		session, claimed = current.Session, true
		session.Messages, session.Digest = histories.Range(tx, session.ID, -l.historyLimit(), -1), digests.All(tx, session.ID)
		session.Attachments, session.Artifacts = attachments.All(tx, session.ID), artifacts.All(tx, session.ID)
		session.Seen = seen.All(tx, session.ID)
		return nil
	})
	return session, run, claimed && err == nil, err
}

func (l lease) extend(tx *storage.Tx, session head) {
	session.Lease, session.LeaseUntil = l.token, time.Now().Add(l.config.Lease)
	l.putSession(tx, session)
	tx.Schedule(l.dueKey(), session.ID, session.LeaseUntil)
}

// write commits a change if the lease is still held.
func (l lease) write(ctx context.Context, change func(*storage.Tx, head)) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), finalWriteTimeout)
	defer cancel()
	return l.update(ctx, func(tx *storage.Tx) error {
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
	lapse := time.AfterFunc(l.config.Lease, func() { lost(errLeaseLost) })
	defer lapse.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(l.config.Lease * 3 / 10):
		}
		switch err := l.write(ctx, l.extend); {
		case err == nil:
			lapse.Reset(l.config.Lease)
		case errors.Is(err, errLeaseLost):
			lost(err)
		}
	}
}

// record stores a step, together with what it adds to the session.
func (l lease) record(ctx context.Context, run agent.Run, step agent.Step) error {
	return l.write(ctx, func(tx *storage.Tx, _ head) {
		id, ttl := l.sessionID, l.config.Retention
		l.putRun(tx, run)
		steps.Push(tx, run.ID, ttl, step)
		if added := step.Attachments(); len(added) > 0 {
			attachments.Push(tx, id, ttl, added...)
			attachments.KeepLast(tx, id, maxFiles)
		}
		if step.Result != nil && !step.Result.Seen.Empty() {
			seen.Push(tx, id, ttl, step.Result.Seen)
			seen.KeepLast(tx, id, maxSeen)
		}
		if step.Result != nil && len(step.Result.Artifacts) > 0 {
			artifacts.Push(tx, id, ttl, step.Result.Artifacts...)
			artifacts.KeepLast(tx, id, maxFiles)
		}
		if line := digestLine(step); line != "" {
			digests.Push(tx, id, ttl, agent.Clip(strings.Join(strings.Fields(line), " "), maxDigestLine))
			digests.KeepLast(tx, id, maxDigest)
		}
	})
}

func digestLine(step agent.Step) string {
	switch {
	case step.Result != nil:
		return step.Result.Tool + ": " + step.Result.User
	case step.Failure != nil:
		return "upload: " + step.Failure.Cause
	}
	return ""
}

// finish commits the ending, its history, its delivery and the next run's turn as one.
func (l lease) finish(ctx context.Context, run *agent.Run, outcome agent.Outcome) error {
	return l.write(ctx, func(tx *storage.Tx, session head) { l.finishIn(tx, session, run, outcome) })
}

func (l lease) finishIn(tx *storage.Tx, session head, run *agent.Run, outcome agent.Outcome) {
	l.end(tx, run, outcome)
	l.channel.Ended(tx, *run)
	l.advance(tx, session)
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
