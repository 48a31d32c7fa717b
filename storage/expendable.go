package storage

import (
	"encoding/json"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"
)

// Expendable is a Table whose records are better lost than in the way. One that is
// damaged is logged, and counts as absent until it is replaced. No transaction fails by it.
type Expendable[T any] string

// Get returns the record and whether a sound one exists.
func (e Expendable[T]) Get(tx *Tx, id string) (value T, found bool) {
	if tx.outlives(func() { value, found = Table[T](e).Get(tx, id) }) {
		return *new(T), false
	}
	return value, found
}

// Put stores the record for ttl, or for good if that is zero.
func (e Expendable[T]) Put(tx *Tx, id string, value T, ttl time.Duration) {
	Table[T](e).Put(tx, id, value, ttl)
}

// Key returns the key of a record.
func (e Expendable[T]) Key(id string) Key { return Table[T](e).Key(id) }

// Delete removes the record, if there is one.
func (e Expendable[T]) Delete(tx *Tx, id string) { e.Key(id).Delete(tx) }

// DropDamaged removes the items that cannot be read, and keeps the others for ttl.
func (l List[T]) DropDamaged(tx *Tx, id string, ttl time.Duration) {
	if !tx.outlives(func() { l.All(tx, id) }) {
		return
	}
	var items [][]byte
	tx.outlives(func() { items = tx.items(l.key(id), 0, -1) })
	l.Delete(tx, id)
	for _, item := range slices.DeleteFunc(items, func(item []byte) bool { return json.Unmarshal(item, new(T)) != nil }) {
		tx.write(Op{Kind: OpPush, Key: l.key(id), Value: item, TTL: ttl})
	}
}

// Attempt runs a part of the change that the rest can do without. If that meets damage, its writes are dropped.
func (tx *Tx) Attempt(part func()) (damaged bool) {
	written, seen := len(tx.batch.Ops), maps.Clone(tx.seen)
	damaged = tx.outlives(part)
	if damaged {
		tx.batch.Ops, tx.seen = tx.batch.Ops[:written], seen
	}
	return damaged
}

// logged holds the damage that this process has told of.
var logged sync.Map

// outlives reports whether a read met damage, which then does not spoil the transaction.
func (tx *Tx) outlives(read func()) (damaged bool) {
	wasSound := tx.err == nil
	read()
	if !wasSound || !errors.Is(tx.err, ErrDamaged) {
		return false
	}
	if _, told := logged.LoadOrStore(tx.err.Error(), true); !told {
		slog.Error("a record is damaged, and work goes on without what it held", "error", tx.err)
	}
	tx.err = nil
	return true
}
