package outbox

import (
	"context"
	"errors"
	"log/slog"
	"strconv"
	"time"

	api "github.com/go-telegram/bot"
	"github.com/go-telegram/bot/models"
	"golang.org/x/time/rate"

	"nightjar/agent/runner"
	"nightjar/storage"
)

const (
	// settleTime is how long a send that is under way may go on after a shutdown,
	// since breaking it off could repeat the message.
	settleTime    = 3 * time.Second
	typingTimeout = 2 * time.Second
)

// lane sends one chat's messages.
type lane struct {
	*Sender
	chat        string
	total, pace *rate.Limiter
	wake        chan struct{}
	typing      chan string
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
		case runID := <-l.typing:
			l.showTyping(ctx, runID)
		case <-time.After(linger):
			if l.sent != "" {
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

func (l *lane) update(ctx context.Context, change func(*storage.Tx)) error {
	return storage.Update(ctx, l.Role.Records, func(tx *storage.Tx) error {
		change(tx)
		return nil
	})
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
			if wait = l.deliver(settling, *entry, state.Failures); wait == 0 {
				l.sent = entry.ID
			}
		}
		if more, err = l.settle(settling, entry.ID, wait); err != nil {
			return err
		}
		l.sent = ""
	}
	return nil
}

// next waits for the chat's turn and returns its first entry, or nil if nothing may be sent now.
func (l *lane) next(ctx context.Context) (entry *Entry, state chatState, err error) {
	peek := func(tx *storage.Tx) {
		entry = nil
		state, _ = states.Get(tx, l.chat)
		if first := entries.Range(tx, l.chat, 0, 0); len(first) == 0 {
			clearChat(tx, l.chat) // The entries have expired, or the hint came late.
		} else if !time.Now().Before(state.NotBefore) && l.Role.Held(tx) {
			entry = &first[0]
		}
	}
	if err = l.update(ctx, peek); entry == nil || err != nil {
		return nil, state, err
	}
	started := time.Now()
	if err = errors.Join(l.pace.Wait(ctx), l.total.Wait(ctx)); err == nil && time.Since(started) > sweepEvery {
		err = l.update(ctx, peek) // The role may have moved during a long wait.
	}
	return entry, state, err
}

// settle removes the entry, or makes the chat wait, and says whether to go on.
func (l *lane) settle(ctx context.Context, id string, wait time.Duration) (more bool, err error) {
	err = l.update(ctx, func(tx *storage.Tx) {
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

// showTyping checks the run first. Its answer leaves by this same lane, so no
// typing can follow it.
func (l *lane) showTyping(ctx context.Context, runID string) {
	wanted := false
	err := l.update(ctx, func(tx *storage.Tx) {
		_, busy := states.Get(tx, l.chat)
		wanted = !busy && runner.Live(tx, runID)
	})
	if err != nil || !wanted {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, typingTimeout)
	defer cancel()
	chat, _ := strconv.ParseInt(l.chat, 10, 64)
	_, _ = l.Telegram.SendChatAction(ctx, &api.SendChatActionParams{ChatID: chat, Action: models.ChatActionTyping})
}
