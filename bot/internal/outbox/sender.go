package outbox

import (
	"context"
	"encoding/json"
	"log/slog"
	"strconv"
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
	// Telegram takes about 30 messages a second in all, one in a chat and 20 a minute
	// in a group, and tolerates short bursts. Where it does not, it says how long to wait.
	totalRate, totalBurst          = 29, 10
	chatRate, groupRate, chatBurst = 1, 1.0 / 3, 10
	// glimpseRate bounds the drafts and typing of all chats together.
	glimpseRate = 30

	sweepEvery = time.Second
	// linger is how often a quiet chat's lane checks whether it can retire.
	linger = 10 * time.Second
)

// limits are shared by all chats.
type limits struct{ total, glimpses *rate.Limiter }

// Sender delivers the outbox while it holds its role.
type Sender struct {
	Role     leader.Role
	Telegram *telegram.Client
	// Open opens an artifact that goes as a document.
	Open func(context.Context, agent.Artifact) (storage.Blob, error)
	// Allows reports whether a chat still has access. One that has lost it gets no previews.
	Allows func(tx *storage.Tx, chat int64) bool
	// NoDrafts has private chats shown an answer as groups are, in a message that is edited.
	NoDrafts bool
}

// Serve sends until ctx ends. Each chat has its own goroutine, so a wait in one
// delays no other.
func (s *Sender) Serve(ctx context.Context) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	due, err := storage.Watch(ctx, s.Role.Records, dueKey, wakeTopic, sweepEvery)
	var previews <-chan string
	if err == nil {
		previews, err = s.Role.Records.Subscribe(ctx, previewTopic)
	}
	if err != nil {
		slog.Error("the outbox cannot be watched", "error", err)
		return
	}

	var running sync.WaitGroup
	defer running.Wait()
	shared := limits{rate.NewLimiter(totalRate, totalBurst), rate.NewLimiter(glimpseRate, glimpseRate)}
	lanes, retired := map[string]*lane{}, make(chan *lane)
	laneOf := func(chat string) *lane {
		if lanes[chat] == nil {
			l := &lane{
				Sender: s, chat: chat, limits: shared, pace: rate.NewLimiter(chatRate, chatBurst),
				wake: make(chan struct{}, 1), previews: make(chan Preview, 4), shown: map[string]shown{},
			}
			if strings.HasPrefix(chat, "-") {
				l.pace.SetLimit(groupRate)
			}
			lanes[chat] = l
			running.Go(func() { l.serve(ctx, retired) })
		}
		return lanes[chat]
	}
	// After the clock has stepped back, no sweep would find these. If this fails, the sweep says why.
	waiting, _ := storage.Scheduled(ctx, s.Role.Records, dueKey)
	for _, chat := range waiting {
		offer(laneOf(chat).wake, struct{}{})
	}
	for ctx.Err() == nil {
		select {
		case chat, open := <-due:
			if open {
				offer(laneOf(chat).wake, struct{}{})
			}
		case hint := <-previews:
			if p := (Preview{}); json.Unmarshal([]byte(hint), &p) == nil {
				offer(laneOf(strconv.FormatInt(p.To.Chat, 10)).previews, p)
			}
		case l := <-retired:
			delete(lanes, l.chat)
			if len(l.wake) > 0 { // Woken as it was leaving.
				offer(laneOf(l.chat).wake, struct{}{})
			}
		}
	}
}

func offer[T struct{} | Preview](to chan<- T, value T) {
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
