package outbox

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"golang.org/x/time/rate"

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
	// sent is the id of an entry that Telegram has taken and the store still
	// holds, so that an outage of the store repeats nothing.
	sent string
}

func (l *lane) serve(ctx context.Context, retired chan<- *lane) {
	for {
		select {
		case <-l.wake:
			if err := l.drain(ctx); err != nil && ctx.Err() == nil {
				slog.Error("the outbox is held up", "chat", l.chat, "error", err)
			}
		case p := <-l.previews:
			l.preview(ctx, p)
		case <-time.After(linger):
			if l.sent != "" || l.pace.Tokens() < chatBurst { // A new lane would forget either.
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
		entry, state, err := l.next(ctx)
		if entry == nil || err != nil {
			return err
		}
		var wait time.Duration
		if entry.ID != l.sent {
			l.yieldDraft(settling, *entry)
			if wait = l.deliver(settling, *entry, state.Failures); wait == 0 {
				l.sent = entry.ID
				delete(l.shown, entry.Ends)
				l.displaceDrafts()
			}
		}
		if more, err = l.settle(settling, entry.ID, wait); err != nil {
			return err
		}
		if l.sent = ""; wait == 0 {
			l.removePreview(settling, entry.To, entry.Ends)
		}
	}
	return nil
}

// next waits for the chat's turn and returns its first entry, or nil if nothing may be sent now.
func (l *lane) next(ctx context.Context) (entry *Entry, state chatState, err error) {
	peek := func(tx *storage.Tx) {
		entry = nil
		state, _ = states.Get(tx, l.chat)
		if time.Now().Before(state.NotBefore) {
			return
		}
		if first := entries.Range(tx, l.chat, 0, 0); len(first) == 0 {
			clearChat(tx, l.chat) // The entries have expired, or the hint came late.
		} else if l.Role.Held(tx) {
			entry = &first[0]
		}
	}
	if err = l.do(ctx, peek); entry == nil || err != nil || entry.Tap != "" {
		return entry, state, err
	}
	started := time.Now()
	if err = errors.Join(l.pace.Wait(ctx), l.limits.total.Wait(ctx)); err == nil && time.Since(started) > sweepEvery {
		err = l.do(ctx, peek) // The role may have moved during a long wait.
	}
	return entry, state, err
}

// settle removes the entry, or makes the chat wait, and says whether to go on.
func (l *lane) settle(ctx context.Context, id string, wait time.Duration) (more bool, err error) {
	err = l.do(ctx, func(tx *storage.Tx) {
		state, _ := states.Get(tx, l.chat)
		first := entries.Range(tx, l.chat, 0, 1)
		more = false
		switch {
		case len(first) == 0 || first[0].ID != id: // Another sender has dealt with it.
		case wait > 0:
			setState(tx, l.chat, chatState{NotBefore: time.Now().Add(wait), Failures: state.Failures + 1})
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
