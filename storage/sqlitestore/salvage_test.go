package sqlitestore_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"nightjar/storage"
	"nightjar/storage/sqlitestore"
)

const (
	pageSize = 4096
	chats    = 40

	notes storage.Table[note] = "note"
	lines storage.List[note]  = "lines"
)

type note struct{ Text string }

func noteOf(chat, n int) note {
	return note{strings.Repeat(fmt.Sprintf("chat %d line %d ", chat, n), 12)}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// usedFile returns a file in which each chat has a record, a list and a due time, and some pages are free.
func usedFile(t *testing.T) []byte {
	path := filepath.Join(t.TempDir(), "test.db")
	store, err := sqlitestore.Open(t.Context(), path)
	must(t, err)
	must(t, storage.Do(t.Context(), store, func(tx *storage.Tx) {
		for chat := range chats {
			id := fmt.Sprint(chat)
			notes.Put(tx, id, noteOf(chat, 0), time.Hour)
			lines.Push(tx, id, time.Hour, noteOf(chat, 1), noteOf(chat, 2))
			tx.Schedule("due", id, time.Now())
		}
		notes.Put(tx, "freed", note{strings.Repeat("x", 3*pageSize)}, 0)
		notes.Delete(tx, "freed")
	}))
	must(t, store.Close())
	data, err := os.ReadFile(path)
	must(t, err)
	return data
}

func TestAnyOneDamagedPageCostsOnlyWhatItHeld(t *testing.T) {
	sound := usedFile(t)
	for page := 1; page < len(sound)/pageSize; page++ { // The first has the schema.
		t.Run(fmt.Sprint(page), func(t *testing.T) {
			path, data := filepath.Join(t.TempDir(), "test.db"), slices.Clone(sound)
			held := sound[page*pageSize:][:pageSize]
			copy(data[page*pageSize:], bytes.Repeat([]byte{0xff}, pageSize))
			must(t, os.WriteFile(path, data, 0o600))
			store, err := sqlitestore.OpenMending(t.Context(), path)
			must(t, err)
			defer store.Close()

			const interiorOfTable = 5
			for chat := range chats {
				id := fmt.Sprint(chat)
				var got []note
				err := storage.Do(t.Context(), store, func(tx *storage.Tx) {
					first, _ := notes.Get(tx, id)
					got = append([]note{first}, lines.All(tx, id)...)
				})
				mayBeLost := held[0] == interiorOfTable || bytes.Contains(held, fmt.Appendf(nil, "chat %d line", chat))
				isWhole := err == nil && slices.Equal(got, []note{noteOf(chat, 0), noteOf(chat, 1), noteOf(chat, 2)})
				if isKnownLost := mayBeLost && errors.Is(err, storage.ErrDamaged); !isWhole && !isKnownLost {
					t.Errorf("chat %d has %d notes, and the error %v", chat, len(got), err)
				}
				must(t, storage.Do(t.Context(), store, func(tx *storage.Tx) {
					notes.Put(tx, id, note{strings.Repeat("new", pageSize)}, time.Hour)
					lines.Replace(tx, id, time.Hour, []note{{"new"}})
					tx.Schedule("due-later", id, time.Now())
				}))
			}
			due, err := store.Due(t.Context(), "due", time.Now(), 2*chats)
			if err != nil || len(due) != chats {
				t.Errorf("%d due times are left, and the error is %v", len(due), err)
			}

			if kept, err := os.ReadFile(path + ".damaged"); err == nil {
				if !bytes.Contains(kept, data[page*pageSize:][:pageSize]) || !errors.Is(store.Check(t.Context()), storage.ErrDamaged) {
					t.Error("the copy lacks the damaged page, or the check does not tell of it")
				}
				must(t, os.Remove(path+".damaged"))
			}
			must(t, store.Check(t.Context()))
		})
	}
}

func TestNothingIsRebuiltUntilAWholeCopyIsKept(t *testing.T) {
	path, data := filepath.Join(t.TempDir(), "test.db"), usedFile(t)
	copy(data[bytes.Index(data, []byte("chat 20 line 1"))/pageSize*pageSize:], bytes.Repeat([]byte{0xff}, pageSize))
	must(t, os.WriteFile(path, data, 0o600))
	isRebuilt := func() bool {
		store, err := sqlitestore.OpenMending(t.Context(), path)
		must(t, err)
		defer store.Close()
		_, err = store.Range(t.Context(), "lines:20", 0, -1)
		return err == nil
	}

	partial := path + ".damaged.partial"
	must(t, os.MkdirAll(filepath.Join(partial, "in the way"), 0o700))
	if isRebuilt() {
		t.Fatal("it was rebuilt though no copy could be made")
	}
	must(t, os.RemoveAll(partial))
	must(t, os.WriteFile(partial, []byte("cut short by a crash"), 0o600))
	if !isRebuilt() {
		t.Fatal("it was not rebuilt")
	}
	if kept, err := os.ReadFile(path + ".damaged"); len(kept) != len(data) {
		t.Errorf("the copy has %d of %d bytes: %v", len(kept), len(data), err)
	}
}
