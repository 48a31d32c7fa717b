package sqlitestore_test

import (
	"os"
	"path/filepath"
	"testing"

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
