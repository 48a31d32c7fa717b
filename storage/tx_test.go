package storage_test

import (
	"errors"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"

	"nightjar/storage"
	"nightjar/storage/sqlitestore"
)

type counter struct{ N int }

const (
	counters storage.Table[counter] = "counter"
	numbers  storage.List[int]      = "numbers"
)

func open(t *testing.T) storage.Records {
	records, err := sqlitestore.Open(t.Context(), filepath.Join(t.TempDir(), "test.db"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = records.Close() })
	return records
}

func do(t *testing.T, records storage.Records, change func(*storage.Tx)) {
	t.Helper()
	if err := storage.Do(t.Context(), records, change); err != nil {
		t.Fatal(err)
	}
}

func TestATransactionSeesAListAsItWillBeStored(t *testing.T) {
	records, random := open(t), rand.New(rand.NewPCG(1, 2))
	for round := range 200 {
		from, to := random.IntN(13)-6, random.IntN(13)-6
		var all, part []int
		do(t, records, func(tx *storage.Tx) {
			for range 1 + random.IntN(4) {
				switch random.IntN(8) {
				case 0:
					numbers.DropFirst(tx, "a")
				case 1:
					numbers.KeepLast(tx, "a", 1+random.IntN(5))
				case 2:
					numbers.DeleteFunc(tx, "a", 0, func(n int) bool { return n%3 == 0 })
				case 3:
					numbers.Delete(tx, "other")
				default:
					numbers.Push(tx, "a", 0, round, round+1)
				}
			}
			all, part = numbers.All(tx, "a"), numbers.Range(tx, "a", from, to)
		})
		do(t, records, func(tx *storage.Tx) {
			storedAll, storedPart := numbers.All(tx, "a"), numbers.Range(tx, "a", from, to)
			if !slices.Equal(all, storedAll) || !slices.Equal(part, storedPart) {
				t.Fatalf("round %d saw %v, and %v from %d to %d; the store has %v and %v", round, all, part, from, to, storedAll, storedPart)
			}
		})
	}
}

func TestAChangeRunsAgainIfWhatItReadHasChanged(t *testing.T) {
	records, tries := open(t), 0
	do(t, records, func(tx *storage.Tx) {
		c, _ := counters.Get(tx, "a")
		tries++
		if tries == 1 {
			do(t, records, func(other *storage.Tx) { counters.Put(other, "a", counter{10}, 0) })
		}
		counters.Put(tx, "a", counter{c.N + 1}, 0)
		numbers.Push(tx, "a", 0, c.N)
	})
	do(t, records, func(tx *storage.Tx) {
		c, _ := counters.Get(tx, "a")
		if list := numbers.All(tx, "a"); tries != 2 || c.N != 11 || !slices.Equal(list, []int{10}) {
			t.Errorf("after %d tries: %v and %v", tries, c, list)
		}
	})
}

func TestAChangeThatFailsOrMisreadsWritesNothing(t *testing.T) {
	records, refusal := open(t), errors.New("refused")
	do(t, records, func(tx *storage.Tx) { storage.List[string](numbers).Push(tx, "words", 0, "one") })
	failed := storage.Update(t.Context(), records, func(tx *storage.Tx) error {
		counters.Put(tx, "a", counter{1}, 0)
		return refusal
	})
	misread := storage.Do(t.Context(), records, func(tx *storage.Tx) { counters.Put(tx, "a", counter{len(numbers.All(tx, "words"))}, 0) })
	do(t, records, func(tx *storage.Tx) {
		if _, found := counters.Get(tx, "a"); found || !errors.Is(failed, refusal) || misread == nil {
			t.Errorf("written: %v, after %v and %v", found, failed, misread)
		}
	})
}
