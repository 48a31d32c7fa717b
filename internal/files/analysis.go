package files

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"log/slog"
	"os"
	"sync"
	"time"

	"nightjar/internal/logs"
	"nightjar/internal/mask"
)

// build tells this program from any other, so that an upgraded engine never
// relies on an older one's analysis.
var build = sync.OnceValue(func() string {
	path, _ := os.Executable()
	info, err := os.Stat(path)
	if err != nil {
		return ""
	}
	return fmt.Sprint(info.Size(), info.ModTime().Unix())
})

// Masker returns what hides the secrets in the store's files.
func (s *Store) Masker() mask.Masker { return s.LogOptions.Mask }

// Analyze returns the analysis of one or more entries of a session, taken as one
// timeline. It is computed once for a zone and a masker, and kept with the session's attachments.
func (s *Store) Analyze(ctx context.Context, entries ...Entry) (*logs.Analysis, error) {
	// A zone's name alone does not tell fixed offsets apart.
	zone := cmp.Or(s.LogOptions.Zone, time.UTC)
	sources, identity := make([]logs.Source, len(entries)), fmt.Sprint(build(), zone, time.Unix(0, 0).In(zone), s.Masker().Fingerprint())
	for i, entry := range entries {
		sources[i], identity = entry.Source(), identity+entry.ID
	}
	key := fmt.Sprintf("%s/analysis-%x.json", entries[0].SessionID, sha256.Sum256([]byte(identity)))

	if blob, err := s.Attachments.Blobs.Open(ctx, key); err == nil {
		defer blob.Close()
		if cached := new(logs.Analysis); json.NewDecoder(blob).Decode(cached) == nil {
			return cached, nil
		}
	}
	analysis, err := logs.Analyze(ctx, sources, s.LogOptions)
	if err != nil {
		return nil, err
	}
	encoded, err := json.Marshal(analysis)
	if err == nil {
		err = s.Attachments.Blobs.Put(ctx, key, bytes.NewReader(encoded))
	}
	if err != nil && ctx.Err() == nil {
		slog.Warn("an analysis was not cached", "error", err)
	}
	return analysis, nil
}
