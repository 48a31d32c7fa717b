// Package storage defines the two ports that Nightjar keeps its data behind,
// records and blobs, and the transactions that features use. It knows no feature.
package storage

import (
	"context"
	"errors"
	"time"
)

// ErrConflict says that a record changed after it was read. Nothing was written.
var ErrConflict = errors.New("a record changed meanwhile")

// ErrDamaged says that something stored cannot be read, so that trying again will not help.
var ErrDamaged = errors.New("the stored data is damaged")

// Records stores records, lists and due times. Each key holds one of the three.
type Records interface {
	// Get returns the zero Record if the key is absent or expired.
	Get(ctx context.Context, key string) (Record, error)
	// Range returns a list's items from one index to another, both included.
	// A negative index counts from the end.
	Range(ctx context.Context, key string, from, to int) ([][]byte, error)
	// Due returns up to limit members whose time is not after until, earliest first.
	Due(ctx context.Context, key string, until time.Time, limit int) ([]string, error)
	// Commit applies all of a batch or none of it. Repeating a batch that was
	// applied within RepeatWindow succeeds and changes nothing.
	Commit(ctx context.Context, batch Batch) error
	// Subscribe returns what is published on topic from now until ctx ends, and
	// then closes the channel. Messages are hints: some may be lost.
	Subscribe(ctx context.Context, topic string) (<-chan string, error)
	Close() error
}

// RepeatWindow is how long a store remembers the id of a batch.
const RepeatWindow = 2 * time.Minute

// HintBacklog is how many published messages wait for a slow subscriber.
const HintBacklog = 1024

// Record is a JSON object, and the id of the batch that last wrote it.
type Record struct {
	Value   []byte
	Version string
}

// Batch is one atomic change.
type Batch struct {
	// ID is unique to the batch.
	ID string
	// Expect holds the version that each record must still have; "" means absent.
	Expect map[string]string
	// Ops are applied in order.
	Ops []Op
	// Replicate makes the commit fail unless a replica has it too, where the store has one.
	Replicate bool
	// Scrub has what was deleted taken out of the store's files too, as soon as the store can.
	Scrub bool
}

// OpKind says what an Op does, and which of its fields it uses.
type OpKind string

// The writes that a batch can hold.
const (
	// OpPut replaces a record with Value, a JSON object, to be kept for TTL.
	OpPut OpKind = "put"
	// OpPush appends Value to a list, all of which is then kept for TTL.
	OpPush OpKind = "push"
	// OpTrim keeps a list's items from index From on, counted as in Range.
	OpTrim OpKind = "trim"
	// OpKeep sets the TTL of a record or list, if it exists.
	OpKeep OpKind = "keep"
	// OpDelete removes a record or list.
	OpDelete OpKind = "delete"
	// OpSchedule makes the member Value due At, to the millisecond.
	OpSchedule OpKind = "schedule"
	// OpUnschedule removes the member Value.
	OpUnschedule OpKind = "unschedule"
	// OpPublish sends Value to the subscribers of the topic Key.
	OpPublish OpKind = "publish"
)

// Op is one write.
type Op struct {
	Kind  OpKind
	Key   string
	Value []byte
	From  int
	At    time.Time
	// TTL of zero keeps the key for good.
	TTL time.Duration
}
