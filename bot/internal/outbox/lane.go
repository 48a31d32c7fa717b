package outbox

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"golang.org/x/time/rate"

	"nightjar/agent/runner"
	"nightjar/storage"
)

// settleTime is how long a send that is under way may go on after a shutdown,
// since breaking it off could repeat the message.
const settleTime = 3 * time.Second

// lane sends one chat's messages.
type lane struct {
	*Sender
	chat     string
	limits   limits
	pace     *rate.Limiter
	wake     chan struct{}
	previews chan Preview
	// shown is by run id.
	shown         map[string]shown
	draftsRefused bool
	// sent is an entry that Telegram has taken and the store still
	// holds, so that an outage of the store repeats nothing.
	sent *Entry
}

func (l *lane) serve(ctx context.Context, retired chan<- *lane) {
	for {
		select {
		case <-l.wake:
			err := l.drain(ctx)
			if errors.Is(err, storage.ErrDamaged) { // The next sweep sends the rest.
				err = l.do(ctx, func(tx *storage.Tx) { dropDamaged(tx, l.chat) })
			}
			if err != nil && ctx.Err() == nil {
				slog.Error("the outbox is held up", "chat", l.chat, "error", err)
			}
		case p := <-l.previews:
			l.preview(ctx, p)
		case <-time.After(linger):
			if l.sent != nil || l.pace.Tokens() < chatBurst { // A new lane would forget either.
				continue
			}
			select {
			case retired <- l:
			case <-ctx.Done():
			}
			return
		case <-ctx.Done():
			return
		}
	}
}

func (l *lane) do(ctx context.Context, change func(*storage.Tx)) error {
	return storage.Do(ctx, l.Role.Records, change)
}

// drain sends entries until none is left or the chat must wait.
func (l *lane) drain(ctx context.Context) error {
	settling, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(settleTime, cancel) })()

	for more := true; more; {
		entry, wait, err := l.sendNext(ctx, settling)
		if entry == nil || err != nil {
			return err
		}
		if more, err = l.settle(settling, entry.ID, wait); err != nil {
			return err
		}
		l.sent = nil
		if wait == 0 {
			l.removePreview(settling, entry.To, entry.Ends)
		}
	}
	return nil
}

// sendNext returns the entry to settle, if there is one, and how long it must wait to be sent again.
func (l *lane) sendNext(ctx, settling context.Context) (_ *Entry, wait time.Duration, _ error) {
	if l.sent != nil {
		return l.sent, 0, nil
	}
	first, err := l.awaitTurn(ctx)
	if first.entry == nil || first.stale || err != nil {
		return first.entry, 0, err
	}
	l.yieldDraft(settling, *first.entry)
	if wait = l.deliver(settling, *first.entry, first.failures); wait > 0 {
		return first.entry, wait, nil
	}
	l.sent = first.entry
	delete(l.shown, l.sent.Ends)
	l.displaceDrafts()
	return l.sent, 0, nil
}

// front is a chat's first entry, which is nil if nothing may be sent now.
type front struct {
	entry    *Entry
	failures int
	// stale says that it is no longer true.
	stale bool
}

func (l *lane) peek(ctx context.Context) (first front, err error) {
	err = l.do(ctx, func(tx *storage.Tx) {
		first = front{}
		state, _ := states.Get(tx, l.chat)
		if time.Now().Before(state.NotBefore) {
			return
		}
		if waiting := entries.Range(tx, l.chat, 0, 0); len(waiting) == 0 {
			clearChat(tx, l.chat) // The entries have expired, or the hint came late.
		} else if l.Role.Held(tx) {
			entry := waiting[0]
			first = front{entry: &entry, failures: state.Failures}
			if entry.WhileQueued != "" {
				tx.Attempt(func() { first.stale = !runner.Queued(tx, entry.WhileQueued) })
			}
		}
	})
	return first, err
}

// awaitTurn waits until the chat may be sent something, and returns what is first by then.
func (l *lane) awaitTurn(ctx context.Context) (front, error) {
	for {
		first, err := l.peek(ctx)
		if first.entry == nil || err != nil || first.stale || first.entry.Tap != "" {
			return first, err
		}
		if l.pace.Allow() || first.entry.Urgent {
			started := time.Now()
			if err := l.limits.total.Wait(ctx); err != nil || time.Since(started) <= sweepEvery {
				return first, err
			}
			return l.peek(ctx) // The role may have moved during a long wait.
		}
		secondsToWait := (1 - l.pace.Tokens()) / float64(l.pace.Limit())
		select {
		case <-time.After(time.Duration(secondsToWait * float64(time.Second))):
		case <-l.wake: // It may be for something urgent.
		case <-ctx.Done():
			return front{}, ctx.Err()
		}
	}
}

// settle removes the entry, or makes the chat wait, and says whether to go on.
func (l *lane) settle(ctx context.Context, id string, wait time.Duration) (more bool, err error) {
	err = l.do(ctx, func(tx *storage.Tx) {
		state, _ := states.Get(tx, l.chat)
		first := entries.Range(tx, l.chat, 0, 1)
		more = false
		switch {
		case len(first) == 0: // Another sender has dealt with it.
		case wait > 0:
			setState(tx, l.chat, chatState{NotBefore: time.Now().Add(wait), Failures: state.Failures + 1})
		case first[0].ID != id: // It was overtaken or retracted meanwhile.
			entries.DeleteFunc(tx, l.chat, entryLife, func(e Entry) bool { return e.ID == id })
			setState(tx, l.chat, state)
			more = true
		case len(first) == 1:
			clearChat(tx, l.chat)
		default:
			entries.DropFirst(tx, l.chat)
			setState(tx, l.chat, chatState{})
			more = true
		}
	})
	if wait > 0 {
		time.AfterFunc(wait, func() { offer(l.wake, struct{}{}) })
	}
	return more, err
}

// hold keeps everything from a chat for a while, because a preview met a rate limit.
func (l *lane) hold(ctx context.Context, wait time.Duration) {
	_ = l.do(ctx, func(tx *storage.Tx) { // Failing this, the next call meets the limit too.
		state, _ := states.Get(tx, l.chat)
		state.NotBefore = time.Now().Add(wait)
		setState(tx, l.chat, state)
	})
}
