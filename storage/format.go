package storage

import (
	"context"
	"fmt"
)

// formatVersion is the layout of the data that this build reads and writes.
const formatVersion = 1

type format struct {
	Version int `json:"version"`
}

const formats Table[format] = "meta"

// Marked reports whether the store has the mark that CheckFormat leaves. One that has lost it was emptied.
func Marked(tx *Tx) bool {
	_, found := formats.Get(tx, "format")
	return found
}

// CheckFormat marks an empty store with the format of its data, and refuses a
// store that a newer Nightjar has written.
func CheckFormat(ctx context.Context, records Records) error {
	return Update(ctx, records, func(tx *Tx) error {
		stored, found := Expendable[format](formats).Get(tx, "format")
		if !found {
			formats.Put(tx, "format", format{formatVersion}, 0)
		}
		if stored.Version > formatVersion {
			return fmt.Errorf("the data has format %d and this Nightjar reads up to %d: upgrade Nightjar", stored.Version, formatVersion)
		}
		return nil
	})
}
