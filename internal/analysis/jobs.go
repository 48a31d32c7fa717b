package analysis

import (
	"context"
	"strings"
	"sync"

	"golang.org/x/sync/semaphore"

	"nightjar/agent"
)

// lightFile is the largest plain text that is read without waiting for a turn.
const lightFile = 1 << 20

// Jobs are the turns at heavy reading. A nil *Jobs has any number.
type Jobs struct{ turns *semaphore.Weighted }

// NewJobs returns n turns.
func NewJobs(n int) *Jobs { return &Jobs{semaphore.NewWeighted(int64(n))} }

// Await takes a turn, until done. The wait is no part of a tool's time.
func (j *Jobs) Await(ctx context.Context) (done func(), err error) {
	agent.Untimed(ctx, func() { err = j.turns.Acquire(ctx, 1) })
	if err != nil {
		return nil, err
	}
	return func() { j.turns.Release(1) }, nil
}

type jobKey struct{}

// job holds a turn from the first heavy file that it opens.
type job struct {
	jobs    *Jobs
	mu      sync.Mutex
	release func() // nil while it has no turn
}

// Begin returns a context under which opening a large or packed file waits for a
// turn, and keeps it until done. Work inside another job shares that one's.
func (j *Jobs) Begin(ctx context.Context) (_ context.Context, done func()) {
	if j == nil || ctx.Value(jobKey{}) != nil {
		return ctx, func() {}
	}
	current := &job{jobs: j}
	ctx, cancel := context.WithCancel(context.WithValue(ctx, jobKey{}, current))
	return ctx, func() {
		cancel()
		current.mu.Lock()
		defer current.mu.Unlock()
		if current.release != nil {
			current.release()
		}
	}
}

func awaitTurn(ctx context.Context, file agent.File) (err error) {
	current, bounded := ctx.Value(jobKey{}).(*job)
	isPlain := strings.HasPrefix(file.MediaType, "text/") || strings.Contains(file.MediaType, "json")
	if !bounded || isPlain && file.Size <= lightFile {
		return nil
	}
	current.mu.Lock()
	defer current.mu.Unlock()
	if current.release == nil {
		current.release, err = current.jobs.Await(ctx)
	}
	return err
}
