// Package diskstore keeps blobs as files in a folder.
package diskstore

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"time"

	"nightjar/storage"
)

// Store is a storage.Blobs. No key can reach outside its folder.
type Store struct {
	root      *os.Root
	retention time.Duration
}

// Open creates the folder if need be. Sweep removes files older than retention.
func Open(dir string, retention time.Duration) (*Store, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	return &Store{root, retention}, nil
}

// Put writes beside the final name and renames, so a crash leaves no half file.
func (s *Store) Put(ctx context.Context, key string, content io.Reader) error {
	if err := s.root.MkdirAll(path.Dir(key), 0o700); err != nil {
		return err
	}
	partial := key + ".partial-" + rand.Text()
	file, err := s.root.OpenFile(partial, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	if err = errors.Join(err, file.Close(), ctx.Err()); err != nil {
		return errors.Join(err, s.root.Remove(partial))
	}
	return s.root.Rename(partial, key)
}

// Open implements storage.Blobs.
func (s *Store) Open(_ context.Context, key string) (storage.Blob, error) {
	file, err := s.root.Open(key)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s: %w", key, storage.ErrNotFound)
	}
	if err != nil {
		return nil, err
	}
	return file, nil
}

// DeletePrefix implements storage.Blobs.
func (s *Store) DeletePrefix(_ context.Context, prefix string) error {
	names, err := fs.Glob(s.root.FS(), prefix+"*")
	for _, name := range names {
		err = errors.Join(err, s.root.RemoveAll(name))
	}
	return err
}

// Sweep removes the files that are past their retention, and the folders that
// have been empty for as long.
func (s *Store) Sweep() error {
	return fs.WalkDir(s.root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		var info fs.FileInfo
		if err == nil {
			info, err = entry.Info()
		}
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return nil
		case err != nil || name == "." || time.Since(info.ModTime()) <= s.retention:
			return err
		case entry.IsDir():
			_ = s.root.Remove(name) // Fails, as it should, while the folder holds anything.
			return nil
		}
		return s.root.Remove(name)
	})
}

// Close releases the folder.
func (s *Store) Close() error { return s.root.Close() }
