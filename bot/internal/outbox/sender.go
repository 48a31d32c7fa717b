package outbox

import (
	"context"
	"log/slog"
	"strings"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"nightjar/agent"
	"nightjar/bot/internal/telegram"
	"nightjar/internal/leader"
	"nightjar/storage"
)

const (
	// Telegram takes about 30 messages a second in all and one in a chat, and
	// tolerates short bursts. Where it does not, it says how long to wait.
	totalRate, totalBurst = 29, 10
	chatRate, chatBurst   = 1, 10

	sweepEvery = time.Second
	// linger keeps a quiet chat's pace until its burst has built up again.
	linger = chatBurst / chatRate * time.Second
)

// Sender delivers the outbox while it holds its role.
type Sender struct {
	Role     leader.Role
	Telegram *telegram.Client
	// Open opens an artifact that goes as a document.
	Open func(context.Context, agent.Artifact) (storage.Blob, error)
}

// Serve sends until ctx ends. Each chat has its own goroutine, so a wait in one
// delays no other.
func (s *Sender) Serve(ctx context.Context) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	due, err := storage.Watch(ctx, s.Role.Records, dueKey, wakeTopic, sweepEvery)
	var typing <-chan string
	if err == nil {
		typing, err = s.Role.Records.Subscribe(ctx, typingTopic)
	}
	if err != nil {
		slog.Error("the outbox cannot be watched", "error", err)
		return
	}

	var running sync.WaitGroup
	defer running.Wait()
	total := rate.NewLimiter(totalRate, totalBurst)
	lanes, retired := map[string]*lane{}, make(chan *lane)
	laneOf := func(chat string) *lane {
		if lanes[chat] == nil {
			l := &lane{
				Sender: s, chat: chat, total: total, pace: rate.NewLimiter(chatRate, chatBurst),
				wake: make(chan struct{}, 1), typing: make(chan string, 1),
			}
			lanes[chat] = l
			running.Go(func() { l.serve(ctx, retired) })
		}
		return lanes[chat]
	}
	for ctx.Err() == nil {
		select {
		case chat, open := <-due:
			if open {
				offer(laneOf(chat).wake, struct{}{})
			}
		case hint, open := <-typing:
			if chat, runID, _ := strings.Cut(hint, " "); open {
				offer(laneOf(chat).typing, runID)
			}
		case l := <-retired:
			delete(lanes, l.chat)
			if len(l.wake) > 0 { // Woken as it was leaving.
				offer(laneOf(l.chat).wake, struct{}{})
			}
		}
	}
}

func offer[T struct{} | string](to chan<- T, value T) {
	select {
	case to <- value:
	default:
	}
}

// Flush returns once nothing is due to be sent, or ctx ends.
func (s *Sender) Flush(ctx context.Context) {
	for {
		if due, err := s.Role.Records.Due(ctx, dueKey, time.Now(), 1); err != nil || len(due) == 0 {
			return
		}
		select {
		case <-time.After(10 * time.Millisecond):
		case <-ctx.Done():
			return
		}
	}
}
