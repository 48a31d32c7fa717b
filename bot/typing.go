package bot

import (
	"context"
	"time"

	"nightjar/agent"
	"nightjar/bot/internal/outbox"
	"nightjar/storage"
)

const (
	// typingDelay spares a quick answer the extra call.
	typingDelay = 300 * time.Millisecond
	// typingEvery is inside the five seconds for which Telegram shows it.
	typingEvery = 4 * time.Second
)

// Typing returns a listener that shows the bot as typing in the chat of each run
// for as long as this process works on it.
func Typing(records storage.Records) func(agent.Event) {
	stops := map[string]context.CancelFunc{}
	return func(event agent.Event) {
		run := event.Run
		if event.Kind != agent.EventRunStart && event.Kind != agent.EventRunEnd {
			return
		}
		if stop, ok := stops[run.ID]; ok {
			stop()
			delete(stops, run.ID)
		}
		if event.Kind == agent.EventRunStart {
			var ctx context.Context
			ctx, stops[run.ID] = context.WithCancel(context.Background())
			go keepTyping(ctx, records, *run)
		}
	}
}

func keepTyping(ctx context.Context, records storage.Records, run agent.Run) {
	for wait := typingDelay; ; wait = typingEvery {
		select {
		case <-ctx.Done():
			return
		case <-time.After(wait):
		}
		_ = storage.Update(ctx, records, func(tx *storage.Tx) error { // Best effort.
			outbox.Typing(tx, run)
			return nil
		})
	}
}
