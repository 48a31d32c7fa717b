package runner

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"nightjar/agent"
	"nightjar/storage"
)

// sweepEvery is the longest that a due run waits if its hint was lost.
const sweepEvery = time.Second

// Serve works on the channel's runs until ctx ends. It then lets those under way
// finish for Config.Grace, and hands the rest to whichever worker comes next.
func (r *Runner) Serve(ctx context.Context) error {
	working, handOver := context.WithCancel(context.WithoutCancel(ctx))
	defer handOver()
	if err := r.heedStops(working); err != nil {
		return err
	}
	due, err := storage.Watch(ctx, r.config.Records, r.dueKey(), r.wakeTopic(), min(sweepEvery, r.config.Lease))
	if err != nil {
		return err
	}

	var workers sync.WaitGroup
	workers.Go(func() {
		for ctx.Err() == nil {
			r.rescue(ctx)
			select {
			case <-time.After(r.config.Lease):
			case <-ctx.Done():
			}
		}
	})
	slots := make(chan struct{}, r.config.MaxConcurrent)
	for sessionID := range due {
		select {
		case slots <- struct{}{}:
		case <-ctx.Done():
			continue
		}
		workers.Go(func() {
			defer func() { <-slots }()
			run, err := r.work(working, sessionID)
			if err != nil {
				slog.Error("a run was interrupted, and will be continued", "session", sessionID, "run", run.ID, "error", err)
				return
			}
			r.Tidy(ctx, run)
		})
	}
	defer time.AfterFunc(r.config.Grace, handOver).Stop()
	workers.Wait()
	return nil
}

// heedStops cancels this process's work on a run as soon as anyone stops it.
func (r *Runner) heedStops(ctx context.Context) error {
	tokens, err := r.config.Records.Subscribe(ctx, voidTopic)
	if err != nil {
		return err
	}
	go func() {
		for token := range tokens {
			r.held.void(token)
		}
	}()
	return nil
}

// Await works on one run's session until that run has ended or the active one
// needs approval, and returns whichever it is. It is for a process that serves nobody else.
func (r *Runner) Await(ctx context.Context, run agent.Run) (agent.Run, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	err := r.heedStops(ctx)
	for id, sessionID := run.ID, run.SessionID; err == nil; {
		if _, err = r.work(ctx, sessionID); err != nil {
			break
		}
		err = storage.Update(ctx, r.config.Records, func(tx *storage.Tx) error {
			current, found := Load(tx, id)
			if !found {
				return errors.New("the session was deleted meanwhile")
			}
			if active := r.Work(tx, sessionID).Active; !current.Over() && active != nil && active.Status == agent.StatusWaiting {
				current = *active
			}
			run = current
			return nil
		})
		if run.Over() || run.Status == agent.StatusWaiting {
			break
		}
		select {
		case <-time.After(sweepEvery / 10): // Another process has the session.
		case <-ctx.Done():
			err = ctx.Err()
		}
	}
	return run, err
}
