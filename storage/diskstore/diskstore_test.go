package diskstore_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"nightjar/storage"
	"nightjar/storage/diskstore"
	"nightjar/storage/storagetest"
)

func open(t *testing.T, dir string) *diskstore.Store {
	store, err := diskstore.Open(dir, time.Hour)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = store.Close() })
	return store
}

func TestContract(t *testing.T) { storagetest.Blobs(t, open(t, t.TempDir()), open(t, t.TempDir())) }

func TestSweepRemovesOnlyWhatHasExpired(t *testing.T) {
	dir := t.TempDir()
	store, old := open(t, dir), time.Now().Add(-2*time.Hour)
	if err := errors.Join(
		store.Put(t.Context(), "s/old", strings.NewReader("x")), store.Put(t.Context(), "s/new", strings.NewReader("x")),
		os.Mkdir(filepath.Join(dir, "empty"), 0o700),
		os.Chtimes(filepath.Join(dir, "s/old"), old, old), os.Chtimes(filepath.Join(dir, "s"), old, old),
		os.Chtimes(filepath.Join(dir, "empty"), old, old),
		store.Sweep(),
	); err != nil {
		t.Fatal(err)
	}
	if _, err := store.Open(t.Context(), "s/old"); !errors.Is(err, storage.ErrNotFound) {
		t.Errorf("the old file gave %v", err)
	}
	for name, want := range map[string]bool{"s/new": true, "empty": false} {
		if _, err := os.Stat(filepath.Join(dir, name)); (err == nil) != want {
			t.Errorf("%s: exists should be %v, but Stat gave %v", name, want, err)
		}
	}
}
