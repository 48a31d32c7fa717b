// Package leader gives a role to one process at a time, among all that share a store.
package leader

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"nightjar/storage"
)

// roles is keyed by the role's name.
const roles storage.Expendable[claim] = "leader"

type claim struct {
	Holder string    `json:"holder"`
	Until  time.Time `json:"until"`
}

// Role is one process's bid for a duty.
type Role struct {
	Records storage.Records
	Name    string
	// Holder is unique among the processes that run at the same time. A process
	// that reuses a dead one's holder takes over from it at once.
	Holder string
	// Lease is how long a silent holder keeps the role.
	Lease time.Duration
}

// Serve runs duty whenever this process has the role, until ctx ends. The duty's
// context ends when the role is lost, and the role is given up when it returns.
func (r Role) Serve(ctx context.Context, duty func(context.Context)) {
	for failing := false; ctx.Err() == nil; {
		err := r.renew(ctx)
		broken := err != nil && !errors.Is(err, ErrTaken) && ctx.Err() == nil
		if broken && !failing {
			slog.Error("the store takes no writes; work continues when it does", "role", r.Name, "error", err)
		}
		failing = broken
		if err == nil {
			slog.Info("taking up a role", "role", r.Name)
			r.term(ctx, duty)
		}
		select {
		case <-time.After(r.Lease / 20):
		case <-ctx.Done():
		}
	}
}

func (r Role) term(ctx context.Context, duty func(context.Context)) {
	ctx, lose := context.WithCancel(ctx)
	wait := Keep(ctx, r.Lease, func() error { return r.renew(ctx) }, lose)
	duty(ctx)
	lose()
	wait()

	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	_ = storage.Update(ctx, r.Records, func(tx *storage.Tx) error { // If this fails, the lease runs out.
		if r.Held(tx) {
			roles.Delete(tx, r.Name)
		}
		return nil
	})
}

func (r Role) renew(ctx context.Context) error {
	return storage.Update(ctx, r.Records, func(tx *storage.Tx) error {
		if current, _ := roles.Get(tx, r.Name); current.Holder != r.Holder && Holds(current.Until, r.Lease) {
			return ErrTaken
		}
		roles.Put(tx, r.Name, claim{r.Holder, time.Now().Add(r.Lease)}, 0)
		return nil
	})
}

// Held asks the store whether the role is still this process's. A process that
// was frozen can learn it here before its timers tell it.
func (r Role) Held(tx *storage.Tx) bool {
	current, _ := roles.Get(tx, r.Name)
	return current.Holder == r.Holder
}
