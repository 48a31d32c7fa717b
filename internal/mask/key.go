package mask

import (
	"context"
	"crypto/rand"
	"fmt"

	"nightjar/storage"
)

type keyRecord struct {
	Key string `json:"key"`
}

const keys storage.Expendable[keyRecord] = "mask"

// Key returns the installation's key for placeholders. Whoever asks first makes it, for good,
// so that replicas and restarts agree.
func Key(ctx context.Context, records storage.Records) ([]byte, error) {
	var record keyRecord
	err := storage.Update(ctx, records, func(tx *storage.Tx) error {
		var found bool
		if record, found = keys.Get(tx, "key"); !found {
			record.Key = rand.Text()
			keys.Put(tx, "key", record, 0)
		}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("load the masking key: %w", err)
	}
	return []byte(record.Key), nil
}
