package storage

import (
	"context"
	"errors"
	"io"
)

// ErrNotFound says that no blob has the key.
var ErrNotFound = errors.New("not found")

// Blobs is one bucket or folder of files, with one retention. Keys are
// slash-separated and chosen by the program, never by a user or a model.
type Blobs interface {
	// Put streams content in. If it fails, the key is left as it was.
	Put(ctx context.Context, key string, content io.Reader) error
	// Open returns ErrNotFound if the key is absent. The blob is good until ctx ends.
	Open(ctx context.Context, key string) (Blob, error)
	// DeletePrefix removes every blob whose key starts with prefix.
	DeletePrefix(ctx context.Context, prefix string) error
}

// Blob is an open file.
type Blob interface {
	io.ReadSeekCloser
	io.ReaderAt
}
