package redisstore

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strconv"
	"time"

	"github.com/redis/go-redis/v9"

	"nightjar/storage"
)

const (
	// unscrubbed is a record that exists from a commit with Batch.Scrub until the rewrite, so that a crash forgets none.
	unscrubbed     = "meta:unscrubbed"
	unscrubbedLife = 30 * 24 * time.Hour
	// maxRewritten is the most data for which the server, which may be shared, is asked to fork.
	maxRewritten = 1_000_000_000
)

// ErrNotScrubbed says that Scrub has given up on the deletions so far, which leaves the rewrite to the operator.
var ErrNotScrubbed = errors.New("the append-only file was not rewritten")

var errRewriting = errors.New("a rewrite that may hold the deleted text is under way")

func opsOf(batch storage.Batch) []storage.Op {
	if !batch.Scrub {
		return batch.Ops
	}
	return append(slices.Clip(batch.Ops), storage.Op{Kind: storage.OpPut, Key: unscrubbed, Value: []byte("{}"), TTL: unscrubbedLife})
}

// Scrub starts a rewrite of the primary's append-only file, if a batch has asked for one since the
// last. After any error but ErrNotScrubbed, the next call tries again.
func (s *Store) Scrub(ctx context.Context) error {
	asked, err := s.Get(ctx, unscrubbed)
	if err != nil || asked.Version == "" {
		return err
	}
	err = s.rewrite(ctx)
	if isRefused := errors.Is(classify(err), ErrRights) || redis.HasErrorPrefix(err, "unknown command"); isRefused {
		err = fmt.Errorf("%w: %w", ErrNotScrubbed, err)
	}
	if err != nil && !errors.Is(err, ErrNotScrubbed) {
		return err
	}
	return errors.Join(err, s.Commit(ctx, storage.Batch{
		ID: rand.Text(), Expect: map[string]string{unscrubbed: asked.Version}, Ops: []storage.Op{{Kind: storage.OpDelete, Key: unscrubbed}},
	}))
}

func (s *Store) rewrite(ctx context.Context) error {
	primary, err := s.primary(ctx)
	if err != nil {
		return err
	}
	info := primary.InfoMap(ctx)
	used, _ := strconv.ParseInt(info.Item("Memory", "used_memory"), 10, 64)
	switch {
	case info.Err() != nil:
		return info.Err()
	case info.Item("Persistence", "aof_enabled") == "0":
		return nil
	case info.Item("Persistence", "aof_rewrite_in_progress") == "1":
		return errRewriting
	case used > maxRewritten:
		return fmt.Errorf("%w: Redis holds %s", ErrNotScrubbed, info.Item("Memory", "used_memory_human"))
	}
	if err := primary.BgRewriteAOF(ctx).Err(); err != nil {
		return err
	}
	slog.Info("Redis is rewriting its append-only file, without what was forgotten")
	return nil
}
