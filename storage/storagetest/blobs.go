package storagetest

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/iotest"

	"nightjar/storage"
)

// Blobs runs the contract of storage.Blobs on two empty buckets.
func Blobs(t *testing.T, store, other storage.Blobs) {
	large := make([]byte, 11<<20) // Several parts of an S3 upload.
	_, _ = rand.NewChaCha8([32]byte{}).Read(large)
	read := func(t *testing.T, from storage.Blobs, key string) (data []byte, found bool) {
		t.Helper()
		blob, err := from.Open(t.Context(), key)
		if errors.Is(err, storage.ErrNotFound) {
			return nil, false
		}
		must(t, err)
		defer blob.Close()
		data, err = io.ReadAll(blob)
		must(t, err)
		return data, true
	}

	t.Run("a blob of any size reads back", func(t *testing.T) {
		for _, size := range []int{0, 1, 5 << 20, len(large)} {
			must(t, store.Put(t.Context(), "s/sized", bytes.NewBuffer(large[:size])))
			data, found := read(t, store, "s/sized")
			equal(t, "same content", found && bytes.Equal(data, large[:size]), true)
		}
	})
	t.Run("a blob can be read at any position", func(t *testing.T) {
		must(t, store.Put(t.Context(), "s/digits", strings.NewReader("0123456789")))
		blob, err := store.Open(t.Context(), "s/digits")
		must(t, err)
		defer blob.Close()
		_, err = blob.Seek(-3, io.SeekEnd)
		must(t, err)
		tail, err := io.ReadAll(blob)
		must(t, err)
		middle, err := io.ReadAll(io.NewSectionReader(blob, 2, 3))
		must(t, err)
		equal(t, "tail and middle", string(tail)+" "+string(middle), "789 234")
	})
	t.Run("content that breaks off stores nothing", func(t *testing.T) {
		for _, size := range []int{10, 6 << 20} {
			cut := io.MultiReader(bytes.NewReader(large[:size]), iotest.ErrReader(io.ErrUnexpectedEOF))
			equal(t, "failed", store.Put(t.Context(), "s/cut", cut) != nil, true)
			_, found := read(t, store, "s/cut")
			equal(t, "found", found, false)
		}
	})
	t.Run("deleting by prefix touches no other key, nor the other bucket", func(t *testing.T) {
		for _, key := range []string{"a/1", "a/2", "ab/1", "c/1", "c/1.md", "c/2"} {
			must(t, store.Put(t.Context(), key, strings.NewReader("x")))
			must(t, other.Put(t.Context(), key, strings.NewReader("x")))
		}
		for _, prefix := range []string{"a/", "c/1", "absent/"} {
			must(t, store.DeletePrefix(t.Context(), prefix))
		}
		for key, want := range map[string]bool{"a/1": false, "a/2": false, "ab/1": true, "c/1": false, "c/1.md": false, "c/2": true} {
			_, found := read(t, store, key)
			equal(t, key+" found", found, want)
			_, found = read(t, other, key)
			equal(t, key+" found in the other bucket", found, true)
		}
	})
}
