package leader

import (
	"context"
	"errors"
	"sync"
	"time"
)

// ErrTaken says that a lease is not, or no longer, the caller's.
var ErrTaken = errors.New("taken by another worker")

// maxSkew is how far another replica's clock may run ahead.
const maxSkew = 5 * time.Second

// Holds reports whether a lease that ends at until must be respected. One that ends
// later than any of its life can was taken before the clock stepped back.
func Holds(until time.Time, life time.Duration) bool {
	left := time.Until(until)
	return left > 0 && left <= life+maxSkew
}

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
