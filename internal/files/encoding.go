package files

import (
	"context"
	"errors"
	"io"
	"strings"

	"nightjar/storage"
)

// encodingSuffix names what is kept beside a file whose encoding has been named.
const encodingSuffix = ".encoding"

// NameEncoding keeps the name of the entry's encoding, for as long as the entry is kept.
func (e Entry) NameEncoding(ctx context.Context, name string) error {
	return hide(ctx, e.bucket.Blobs.Put(ctx, e.Ref+encodingSuffix, strings.NewReader(name)))
}

// Encoding returns the last name that NameEncoding was given, if any.
func (e Entry) Encoding(ctx context.Context) (string, error) {
	blob, err := e.bucket.Blobs.Open(ctx, e.Ref+encodingSuffix)
	if errors.Is(err, storage.ErrNotFound) {
		return "", nil
	} else if err != nil {
		return "", hide(ctx, err)
	}
	defer blob.Close()
	name, err := io.ReadAll(blob)
	return string(name), hide(ctx, err)
}
