package storage

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/cenkalti/backoff/v5"
)

// patience is how long a read or a commit is repeated while the store does not
// answer. It must stay well inside RepeatWindow.
const patience = 5 * time.Second

// Tx gathers reads and writes for one atomic commit. It sees its own writes, to
// records and to lists. The first read that fails spoils it: later reads find
// nothing, and Update returns that error.
type Tx struct {
	ctx     context.Context
	records Records
	batch   Batch
	seen    map[string][]byte
	err     error
}

// Update runs change and commits its writes, provided that no record it read
// has changed since; otherwise it runs change again. So change must have no
// other effect, and whoever writes a list must also write a record that the
// list's readers read. If change writes nothing, its reads are not checked.
func Update(ctx context.Context, records Records, change func(*Tx) error) error {
	for {
		tx := &Tx{
			ctx: ctx, records: records, seen: map[string][]byte{},
			batch: Batch{ID: rand.Text(), Expect: map[string]string{}},
		}
		err := change(tx)
		if tx.err != nil {
			return tx.err
		}
		if err != nil || len(tx.batch.Ops) == 0 {
			return err
		}
		if err = tx.commit(); !errors.Is(err, ErrConflict) {
			return err
		}
	}
}

// Do is Update for a change that cannot fail.
func Do(ctx context.Context, records Records, change func(*Tx)) error {
	return Update(ctx, records, func(tx *Tx) error {
		change(tx)
		return nil
	})
}

// commit repeats the same batch after an error, since the reply may be all that was lost.
func (tx *Tx) commit() error {
	_, err := patiently(tx.ctx, func() (struct{}, error) { return struct{}{}, tx.records.Commit(tx.ctx, tx.batch) })
	return err
}

// patiently rides out a brief outage of the store.
func patiently[T any](ctx context.Context, try func() (T, error)) (T, error) {
	if value, err := try(); err == nil || isFinal(err) {
		return value, err
	}
	pause := backoff.NewExponentialBackOff()
	pause.InitialInterval, pause.MaxInterval = 50*time.Millisecond, 500*time.Millisecond
	return backoff.Retry(ctx, func() (T, error) {
		value, err := try()
		if isFinal(err) {
			err = backoff.Permanent(err)
		}
		return value, err
	}, backoff.WithBackOff(pause), backoff.WithMaxElapsedTime(patience))
}

func isFinal(err error) bool { return errors.Is(err, ErrConflict) || errors.Is(err, ErrDamaged) }

// Scrub makes the transaction's deletions leave no trace; see Batch.Scrub.
func (tx *Tx) Scrub() { tx.batch.Scrub = true }

// Replicate makes the transaction's commit outlive a failover; see Batch.Replicate.
func (tx *Tx) Replicate() { tx.batch.Replicate = true }

// Publish sends a hint to the topic's subscribers when the transaction commits.
func (tx *Tx) Publish(topic, message string) {
	tx.write(Op{Kind: OpPublish, Key: topic, Value: []byte(message)})
}

// Schedule makes member due at a time, in place of any earlier one.
func (tx *Tx) Schedule(key, member string, at time.Time) {
	tx.write(Op{Kind: OpSchedule, Key: key, Value: []byte(member), At: at})
}

// Unschedule removes member's due time.
func (tx *Tx) Unschedule(key, member string) {
	tx.write(Op{Kind: OpUnschedule, Key: key, Value: []byte(member)})
}

func (tx *Tx) write(op Op) { tx.batch.Ops = append(tx.batch.Ops, op) }

// ok notes the first error, and reports whether there has been none.
func (tx *Tx) ok(key string, err error) bool {
	if err != nil && tx.err == nil {
		tx.err = fmt.Errorf("%s: %w", key, err)
	}
	return tx.err == nil
}

// decoded is ok for the error of decoding what is stored.
func (tx *Tx) decoded(key string, err error) bool {
	if err != nil {
		err = fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	return tx.ok(key, err)
}

// Key names one record, of any table.
type Key string

// Delete removes the record, if there is one.
func (k Key) Delete(tx *Tx) {
	tx.seen[string(k)] = nil
	tx.write(Op{Kind: OpDelete, Key: string(k)})
}

// Table names a kind of record. T must encode as a JSON object.
type Table[T any] string

func (t Table[T]) key(id string) string { return string(t) + ":" + id }

// Key returns the key of a record.
func (t Table[T]) Key(id string) Key { return Key(t.key(id)) }

// Get returns the record and whether it exists.
func (t Table[T]) Get(tx *Tx, id string) (value T, found bool) {
	key := t.key(id)
	data, known := tx.seen[key]
	if !known && tx.err == nil {
		record, err := patiently(tx.ctx, func() (Record, error) { return tx.records.Get(tx.ctx, key) })
		tx.ok(key, err)
		data, tx.seen[key], tx.batch.Expect[key] = record.Value, record.Value, record.Version
	}
	found = data != nil && tx.decoded(key, json.Unmarshal(data, &value))
	return value, found
}

// Put stores the record for ttl, or for good if that is zero.
func (t Table[T]) Put(tx *Tx, id string, value T, ttl time.Duration) {
	key := t.key(id)
	data, err := json.Marshal(value)
	tx.ok(key, err)
	tx.seen[key] = data
	tx.write(Op{Kind: OpPut, Key: key, Value: data, TTL: ttl})
}

// Delete removes the record, if there is one.
func (t Table[T]) Delete(tx *Tx, id string) { t.Key(id).Delete(tx) }
