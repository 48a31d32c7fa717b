package files

import (
	"context"
	"strings"
	"sync"

	"golang.org/x/sync/semaphore"

	"nightjar/agent"
)

// lightFile is the largest plain text that is read without waiting for a turn.
const lightFile = 1 << 20

type jobKey struct{}

// job holds one of the store's Jobs from the first heavy file that it opens.
type job struct {
	turns *semaphore.Weighted
	mu    sync.Mutex
	held  bool
}

// Job returns a context under which opening a large or packed file waits for one
// of the store's Jobs, and keeps it until done. Work inside another job shares that.
func (s *Store) Job(ctx context.Context) (_ context.Context, done func()) {
	if s.Jobs == nil || ctx.Value(jobKey{}) != nil {
		return ctx, func() {}
	}
	j := &job{turns: s.Jobs}
	ctx, cancel := context.WithCancel(context.WithValue(ctx, jobKey{}, j))
	return ctx, func() {
		cancel()
		j.mu.Lock()
		defer j.mu.Unlock()
		if j.held {
			j.turns.Release(1)
		}
	}
}

func awaitTurn(ctx context.Context, file agent.File) (err error) {
	j, bounded := ctx.Value(jobKey{}).(*job)
	if !bounded || file.Size <= lightFile && (strings.HasPrefix(file.MediaType, "text/") || strings.Contains(file.MediaType, "json")) {
		return nil
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	if !j.held {
		agent.Untimed(ctx, func() { err = j.turns.Acquire(ctx, 1) })
		j.held = err == nil
	}
	return err
}
