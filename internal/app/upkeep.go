package app

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"

	"nightjar/bot"
	"nightjar/storage"
	"nightjar/storage/redisstore"
)

// checkRights refuses a Redis user that may not do all that serving takes. Any other fault may pass.
func (a *App) checkRights(ctx context.Context) error {
	if err := storage.Probe(ctx, a.Records); errors.Is(err, redisstore.ErrRights) {
		return fmt.Errorf("REDIS_URL: %w", err)
	}
	return nil
}

// useTempFolder moves temporary files into the data folder, if that is in use, and removes those that a crash left there.
func (a *App) useTempFolder() error {
	if len(a.folders) == 0 && a.Config.RedisURL != "" {
		return nil
	}
	folder, err := filepath.Abs(filepath.Join(a.Config.DataDir, tempFolder))
	if err == nil {
		err = errors.Join(os.RemoveAll(folder), os.MkdirAll(folder, 0o700), os.Setenv("TMPDIR", folder))
	}
	if err != nil {
		return fmt.Errorf("NIGHTJAR_DATA_DIR: %w", err)
	}
	return nil
}

// keepRetention sees to it that expired files go.
func (a *App) keepRetention(ctx context.Context) {
	a.sweep()
	for _, bucket := range a.buckets {
		if err := bucket.RestoreRule(ctx); err != nil && ctx.Err() == nil {
			slog.Warn("a bucket's expiry rule could not be checked", "error", err)
		}
	}
}

// lossWatch tells the operator if the records have been emptied, and offers a bot that has lost its owner a new one.
type lossWatch struct {
	records  storage.Records
	telegram *bot.Bot
	pair     func(link string)
	// link is the last that was printed.
	link string
}

// check leaves it to others to tell of a store that is down.
func (w *lossWatch) check(ctx context.Context) {
	var emptied, needsLink bool
	err := storage.Do(ctx, w.records, func(tx *storage.Tx) {
		markIsDamaged := tx.Attempt(func() { emptied = !storage.Marked(tx) })
		emptied = emptied && !markIsDamaged
		needsLink = w.telegram.Owner(tx) == 0 && !bot.IsUnused(tx, w.link)
	})
	if err != nil || emptied && storage.CheckFormat(ctx, w.records) != nil {
		return
	}
	if emptied {
		slog.Error("the stored data is gone: the store was flushed, or restarted without its files. " +
			"Conversations, links, schedules and the people who were let in are lost, unless you restore a backup")
	}
	if !needsLink {
		return
	}
	if link, err := w.telegram.PairingLink(ctx); err == nil && link != "" {
		w.link = link
		w.pair(link)
	}
}

// scrubRedis has what was forgotten taken out of Redis's append-only file.
func (a *App) scrubRedis(ctx context.Context) {
	redis, isRedis := a.Records.(*redisstore.Store)
	if !isRedis {
		return
	}
	if err := redis.Scrub(ctx); errors.Is(err, redisstore.ErrNotScrubbed) {
		slog.Warn("forgotten text stays in Redis's append-only file until you run BGREWRITEAOF", "error", err)
	}
}
