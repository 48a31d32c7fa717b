// Package storagetest holds the contract of each storage port. An adapter's tests run it.
package storagetest

import (
	"context"
	"crypto/rand"
	"errors"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"nightjar/storage"
)

// Records runs the contract of storage.Records. Each call of open must return a
// new handle on the same data, which the suite closes.
func Records(t *testing.T, open func() (storage.Records, error)) {
	for _, c := range []struct {
		name string
		test func(records)
	}{
		{"a record reads back as it was put", records.roundTrip},
		{"a batch with a stale expectation writes nothing", records.conflict},
		{"a repeated batch is applied once", records.repeat},
		{"lists keep order, and count from either end", records.lists},
		{"due times come earliest first", records.due},
		{"keys expire", records.expiry},
		{"hints arrive only once committed", records.hints},
		{"concurrent updates from two handles lose nothing", records.contention},
		{"data outlives its handle", records.durable},
		{"a newer format is refused", records.newerFormat}, // Last: it spoils the store.
	} {
		t.Run(c.name, func(t *testing.T) { c.test(records{T: t, open: open}.reopen()) })
	}
}

type records struct {
	*testing.T
	store storage.Records
	open  func() (storage.Records, error)
}

func (r records) reopen() records {
	r.Helper()
	store, err := r.open()
	must(r.T, err)
	r.Cleanup(func() { _ = store.Close() })
	r.store = store
	return r
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func (r records) update(change func(*storage.Tx)) {
	r.Helper()
	if err := storage.Update(r.Context(), r.store, func(tx *storage.Tx) error { change(tx); return nil }); err != nil {
		r.Error(err)
	}
}

func (r records) list(id string) (items []string) {
	r.update(func(tx *storage.Tx) { items = words.All(tx, id) })
	return items
}

func (r records) thing(id string) (value thing, found bool) {
	r.update(func(tx *storage.Tx) { value, found = things.Get(tx, id) })
	return value, found
}

type thing struct {
	Text  string   `json:"text,omitempty"`
	N     int64    `json:"n,omitempty"`
	Inner []string `json:"inner,omitempty"`
}

const (
	things storage.Table[thing] = "thing"
	words  storage.List[string] = "words"
)

func (r records) roundTrip() {
	for _, want := range []thing{
		{Text: "plain", N: 1<<62 + 1, Inner: []string{"a", ""}},
		{Text: "123"}, {Text: "true"}, {Text: `"quoted"`}, {Text: `{"a":1}`}, {Text: " "}, {Text: "错误\x00\r\n<&>"},
		{Text: strings.Repeat("long ", 200_000)}, {},
	} {
		r.update(func(tx *storage.Tx) { things.Put(tx, "a", want, 0) })
		got, found := r.thing("a")
		equal(r.T, "record", got, want)
		equal(r.T, "found", found, true)
	}
	r.update(func(tx *storage.Tx) { things.Delete(tx, "a") })
	_, found := r.thing("a")
	equal(r.T, "found after delete", found, false)
}

func push(key, word string) storage.Op {
	return storage.Op{Kind: storage.OpPush, Key: "words:" + key, Value: []byte(`"` + word + `"`)}
}

func (r records) conflict() {
	r.update(func(tx *storage.Tx) { things.Put(tx, "c", thing{N: 1}, 0) })
	old, err := r.store.Get(r.Context(), "thing:c")
	must(r.T, err)
	r.update(func(tx *storage.Tx) { things.Delete(tx, "c") })
	r.update(func(tx *storage.Tx) { things.Put(tx, "c", thing{N: 1}, 0) }) // The same value is still a change.

	for _, expect := range []map[string]string{{"thing:c": old.Version}, {"thing:c": ""}, {"thing:never": old.Version}} {
		err := r.store.Commit(r.Context(), storage.Batch{ID: rand.Text(), Expect: expect, Ops: []storage.Op{push("c", "x")}})
		equal(r.T, "is a conflict", errors.Is(err, storage.ErrConflict), true)
	}
	equal(r.T, "list", r.list("c"), nil)
}

func (r records) repeat() {
	batch := storage.Batch{ID: rand.Text(), Expect: map[string]string{"thing:r": ""}, Ops: []storage.Op{
		{Kind: storage.OpPut, Key: "thing:r", Value: []byte(`{}`)}, push("r", "once"),
	}}
	must(r.T, r.store.Commit(r.Context(), batch))
	must(r.T, r.store.Commit(r.Context(), batch))
	equal(r.T, "list", r.list("r"), []string{"once"})
}

func (r records) lists() {
	r.update(func(tx *storage.Tx) {
		words.Push(tx, "l", 0, "x", "a", "b", "c", "d")
		words.DropFirst(tx, "l")
		words.KeepLast(tx, "l", 9)
	})
	for _, c := range []struct {
		from, to int
		want     string
	}{{0, -1, "abcd"}, {0, 0, "a"}, {1, 2, "bc"}, {-2, -1, "cd"}, {-9, 9, "abcd"}, {4, -1, ""}, {2, 1, ""}} {
		r.update(func(tx *storage.Tx) {
			equal(r.T, "range", strings.Join(words.Range(tx, "l", c.from, c.to), ""), c.want)
		})
	}
	r.update(func(tx *storage.Tx) { words.KeepLast(tx, "l", 1); words.Push(tx, "l", 0, "e") })
	equal(r.T, "after a trim", r.list("l"), []string{"d", "e"})
	r.update(func(tx *storage.Tx) { words.Delete(tx, "l"); words.DropFirst(tx, "l"); words.Push(tx, "l", 0, "f") })
	equal(r.T, "after a delete", r.list("l"), []string{"f"})
}

func (r records) due() {
	now := time.Now()
	r.update(func(tx *storage.Tx) {
		tx.Schedule("due", "moved", now.Add(-time.Hour))
		tx.Schedule("due", "removed", now)
		tx.Schedule("due", "second", now)
		tx.Schedule("due", "first", now.Add(-time.Millisecond))
		tx.Schedule("due", "moved", now.Add(time.Millisecond))
		tx.Schedule("other", "elsewhere", now)
		tx.Unschedule("due", "removed")
	})
	for limit, want := range map[int][]string{1: {"first"}, 9: {"first", "second"}} {
		got, err := r.store.Due(r.Context(), "due", now, limit)
		must(r.T, err)
		equal(r.T, "due", got, want)
	}
}

func (r records) expiry() {
	const brief = 20 * time.Millisecond
	r.update(func(tx *storage.Tx) {
		things.Put(tx, "renewed", thing{}, brief)
		things.Put(tx, "renewed", thing{}, 0)
		words.Push(tx, "kept", brief, "a")
		words.KeepFor(tx, "kept", time.Hour)
		words.Push(tx, "brief", brief, "old")
		things.Put(tx, "brief", thing{}, brief)
	})
	// Expiry has no signal. A store that never expires hangs here, and the test times out.
	for _, found := r.thing("brief"); found; _, found = r.thing("brief") {
		time.Sleep(brief / 4)
	}
	equal(r.T, "expired list", r.list("brief"), nil)
	r.update(func(tx *storage.Tx) { things.Get(tx, "brief"); words.Push(tx, "brief", 0, "new") })
	equal(r.T, "list made again", r.list("brief"), []string{"new"})
	equal(r.T, "kept list", r.list("kept"), []string{"a"})
	_, found := r.thing("renewed")
	equal(r.T, "renewed record found", found, true)
}

func (r records) hints() {
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	hints, err := r.store.Subscribe(ctx, "topic")
	must(r.T, err)
	err = r.store.Commit(ctx, storage.Batch{
		ID: rand.Text(), Expect: map[string]string{"thing:never": "v"},
		Ops: []storage.Op{{Kind: storage.OpPublish, Key: "topic", Value: []byte("refused")}},
	})
	equal(r.T, "is a conflict", errors.Is(err, storage.ErrConflict), true)
	r.update(func(tx *storage.Tx) { tx.Publish("other", "elsewhere"); tx.Publish("topic", "committed") })
	equal(r.T, "hint", <-hints, "committed")
	cancel()
	_, open := <-hints
	equal(r.T, "open after cancel", open, false)
}

func (r records) contention() {
	const writers, each = 6, 20
	handles := []records{r, r.reopen()}
	var all sync.WaitGroup
	for i := range writers {
		all.Go(func() {
			for range each {
				handles[i%2].update(func(tx *storage.Tx) {
					counter, _ := things.Get(tx, "counter")
					things.Put(tx, "counter", thing{N: counter.N + 1}, 0)
					words.Push(tx, "counter", 0, "x")
				})
			}
		})
	}
	all.Wait()
	counter, _ := r.thing("counter")
	equal(r.T, "counter", counter.N, writers*each)
	equal(r.T, "items", len(r.list("counter")), writers*each)
}

func (r records) durable() {
	r.update(func(tx *storage.Tx) { words.Push(tx, "d", time.Hour, "kept") })
	must(r.T, r.store.Close())
	equal(r.T, "list", r.reopen().list("d"), []string{"kept"})
}

func (r records) newerFormat() {
	must(r.T, r.store.Commit(r.Context(), storage.Batch{ID: rand.Text(), Ops: []storage.Op{
		{Kind: storage.OpPut, Key: "meta:format", Value: []byte(`{"version":99}`)},
	}}))
	if _, err := r.open(); err == nil || !strings.Contains(err.Error(), "format 99") {
		r.Errorf("opening gave %v, want an error that names format 99", err)
	}
}
