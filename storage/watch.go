package storage

import (
	"context"
	"errors"
	"log/slog"
	"time"
)

// sweepLimit is how many due members one sweep yields.
const sweepLimit = 1000

// Scheduled returns the members of the due times at key, however far ahead, the earliest first.
func Scheduled(ctx context.Context, records Records, key string) ([]string, error) {
	return records.Due(ctx, key, time.Now().AddDate(100, 0, 0), sweepLimit)
}

// Watch yields the members of the due times at key: at once when one is published
// on topic, and from a sweep now and at each interval, since a hint can be lost.
// A member may come twice, or when it is no longer due. The channel closes when
// ctx ends.
func Watch(ctx context.Context, records Records, key, topic string, interval time.Duration) (<-chan string, error) {
	hints, err := records.Subscribe(ctx, topic)
	if err != nil {
		return nil, err
	}
	due := make(chan string)
	yield := func(members ...string) {
		for _, member := range members {
			select {
			case due <- member:
			case <-ctx.Done():
				return
			}
		}
	}
	go func() {
		defer close(due)
		sweep := time.NewTimer(0)
		defer sweep.Stop()
		for failing := false; ; {
			select {
			case member, open := <-hints:
				if !open {
					return
				}
				yield(member)
			case <-sweep.C:
				members, err := records.Due(ctx, key, time.Now(), sweepLimit)
				switch isNews := err != nil && !failing && ctx.Err() == nil; {
				case isNews && errors.Is(err, ErrDamaged):
					slog.Error("due times are damaged; new work replaces them, and earlier work waits until its chat is next used", "key", key, "error", err)
				case isNews:
					slog.Error("the store is unavailable; work continues when it is back", "key", key, "error", err)
				}
				failing = err != nil
				yield(members...)
				sweep.Reset(interval)
			}
		}
	}()
	return due, nil
}
