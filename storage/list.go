package storage

import (
	"encoding/json"
	"slices"
	"time"
)

// List names a kind of list, whose items are stored as JSON.
type List[T any] string

func (l List[T]) key(id string) string { return string(l) + ":" + id }

// All returns the whole list.
func (l List[T]) All(tx *Tx, id string) []T { return l.Range(tx, id, 0, -1) }

// Range returns part of the list, counted as in Records.Range.
func (l List[T]) Range(tx *Tx, id string, from, to int) []T {
	if tx.err != nil {
		return nil
	}
	items := tx.items(l.key(id), from, to)
	values := make([]T, len(items))
	for i, item := range items {
		tx.decoded(l.key(id), json.Unmarshal(item, &values[i]))
	}
	return values
}

// Push appends values, and keeps the list for ttl, or for good if that is zero.
func (l List[T]) Push(tx *Tx, id string, ttl time.Duration, values ...T) {
	for _, value := range values {
		data, err := json.Marshal(value)
		tx.ok(l.key(id), err)
		tx.write(Op{Kind: OpPush, Key: l.key(id), Value: data, TTL: ttl})
	}
}

// Replace makes values the whole list.
func (l List[T]) Replace(tx *Tx, id string, ttl time.Duration, values []T) {
	l.Delete(tx, id)
	l.Push(tx, id, ttl, values...)
}

// DeleteFunc removes the items for which unwanted is true.
func (l List[T]) DeleteFunc(tx *Tx, id string, ttl time.Duration, unwanted func(T) bool) {
	l.Replace(tx, id, ttl, slices.DeleteFunc(l.All(tx, id), unwanted))
}

// DropFirst removes the first item.
func (l List[T]) DropFirst(tx *Tx, id string) { tx.write(Op{Kind: OpTrim, Key: l.key(id), From: 1}) }

// KeepLast removes all but the last n items. n must be positive.
func (l List[T]) KeepLast(tx *Tx, id string, n int) {
	tx.write(Op{Kind: OpTrim, Key: l.key(id), From: -n})
}

// KeepFor sets how much longer the list is kept.
func (l List[T]) KeepFor(tx *Tx, id string, ttl time.Duration) {
	tx.write(Op{Kind: OpKeep, Key: l.key(id), TTL: ttl})
}

// Delete removes the list.
func (l List[T]) Delete(tx *Tx, id string) { tx.write(Op{Kind: OpDelete, Key: l.key(id)}) }

// items returns part of a list as it will be once the transaction commits.
func (tx *Tx) items(key string, from, to int) [][]byte {
	var changes []Op
	for _, op := range tx.batch.Ops {
		if op.Key == key && (op.Kind == OpPush || op.Kind == OpTrim || op.Kind == OpDelete) {
			changes = append(changes, op)
		}
	}
	if len(changes) == 0 {
		return tx.storedItems(key, from, to)
	}
	var items [][]byte
	if changes[0].Kind != OpDelete {
		items = tx.storedItems(key, 0, -1)
	}
	for _, op := range changes {
		switch op.Kind {
		case OpPush:
			items = append(items, op.Value)
		case OpTrim:
			items = between(items, op.From, -1)
		case OpDelete:
			items = nil
		}
	}
	return between(items, from, to)
}

func (tx *Tx) storedItems(key string, from, to int) [][]byte {
	items, err := patiently(tx.ctx, func() ([][]byte, error) { return tx.records.Range(tx.ctx, key, from, to) })
	tx.ok(key, err)
	return items
}

// between counts as Records.Range does.
func between(items [][]byte, from, to int) [][]byte {
	if from < 0 {
		from = max(from+len(items), 0)
	}
	if to < 0 {
		to += len(items)
	}
	end := min(to+1, len(items))
	if from >= end {
		return nil
	}
	return items[from:end]
}
