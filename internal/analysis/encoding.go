package analysis

import (
	"context"

	"nightjar/internal/files"
	"nightjar/internal/logs/unpack"
)

// NameEncoding has an entry read in an encoding from now on, by every tool and check. An empty label changes nothing.
func NameEncoding(ctx context.Context, entry files.Entry, label string) error {
	if label == "" {
		return nil
	}
	var encoding unpack.Encoding
	if err := encoding.UnmarshalText([]byte(label)); err != nil {
		return err
	}
	return entry.NameEncoding(ctx, string(encoding))
}

// encodingOf returns the entry's encoding. One that the user named with this input outranks the model's.
func (r *Reader) encodingOf(ctx context.Context, entry files.Entry) (unpack.Encoding, error) {
	kept, err := entry.Encoding(ctx)
	if named := r.encodings[entry.Name]; named != "" && named != kept && err == nil {
		return unpack.Encoding(named), NameEncoding(ctx, entry, named)
	}
	return unpack.Encoding(kept), err
}
