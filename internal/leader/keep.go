package leader

import (
	"context"
	"errors"
	"sync"
	"time"
)

// ErrTaken says that a lease is not, or no longer, the caller's.
var ErrTaken = errors.New("taken by another worker")

// Keep renews a lease until ctx ends. It calls lost once renew returns ErrTaken, or
// has not succeeded for the lease's life. After ctx has ended, wait returns when no
// renewal is under way. It runs on timers: a goroutine for each lease would cost a stack each.
func Keep(ctx context.Context, life time.Duration, renew func() error, lost func()) (wait func()) {
	var renewing sync.Mutex
	lapse := time.AfterFunc(life, lost)
	interval := life * 3 / 10
	var tick func()
	tick = func() {
		renewing.Lock()
		defer renewing.Unlock()
		if ctx.Err() != nil {
			lapse.Stop()
			return
		}
		switch err := renew(); {
		case err == nil:
			lapse.Reset(life)
		case errors.Is(err, ErrTaken):
			lost()
		}
		time.AfterFunc(interval, tick)
	}
	time.AfterFunc(interval, tick)
	return func() {
		renewing.Lock()
		defer renewing.Unlock()
		lapse.Stop()
	}
}
