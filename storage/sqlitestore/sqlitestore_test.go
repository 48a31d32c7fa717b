package sqlitestore_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"nightjar/storage"
	"nightjar/storage/sqlitestore"
	"nightjar/storage/storagetest"
)

func TestContract(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "odd name #1 100% 数据")
	if err := os.Mkdir(dir, 0o700); err != nil {
		t.Fatal(err)
	}
	storagetest.Records(t, func() (storage.Records, error) { return sqlitestore.Open(t.Context(), filepath.Join(dir, "test.db")) })
}

func TestADamagedKeyThatExpiresHoldsUpNoOtherCommit(t *testing.T) {
	path := filepath.Join(t.TempDir(), "test.db")
	put := func(store *sqlitestore.Store, key string, value []byte, ttl time.Duration) error {
		return store.Commit(t.Context(), storage.Batch{ID: key, Ops: []storage.Op{{Kind: storage.OpPut, Key: key, Value: value, TTL: ttl}}})
	}
	store, err := sqlitestore.Open(t.Context(), path)
	if err == nil {
		err = errors.Join(put(store, "large", bytes.Repeat([]byte("x"), 20_000), time.Millisecond), store.Close())
	}
	data, readErr := os.ReadFile(path)
	if err != nil || readErr != nil {
		t.Fatal(err, readErr)
	}
	const pageSize = 4096
	page := bytes.Index(data, bytes.Repeat([]byte("x"), pageSize-4)) / pageSize * pageSize
	copy(data[page:], bytes.Repeat([]byte{0xff}, pageSize))
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}

	if store, err = sqlitestore.Open(t.Context(), path); err != nil {
		t.Fatal(err)
	}
	defer store.Close()
	if err := put(store, "other", []byte("{}"), 0); err != nil {
		t.Error(err)
	}
	if err := store.Check(t.Context()); !errors.Is(err, storage.ErrDamaged) {
		t.Errorf("the check gave %v", err)
	}
}
