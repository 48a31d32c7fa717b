package sqlitestore

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"time"

	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"

	"nightjar/storage"
)

const purgeEvery = time.Second

// classify marks the error of a damaged page.
func classify(err error) error {
	const primaryCode = 0xff
	if failure, ok := errors.AsType[*sqlite.Error](err); ok && failure.Code()&primaryCode == codes.SQLITE_CORRUPT {
		return fmt.Errorf("%w: %w", storage.ErrDamaged, err)
	}
	return err
}

// Check reads every page, and returns storage.ErrDamaged if any is, or if the copy of a damaged file is still there.
func (s *Store) Check(context.Context) error {
	if kept, err := os.Stat(s.path + damagedSuffix); err == nil {
		return fmt.Errorf("%w: it was rebuilt on %s, and the old file is %s", storage.ErrDamaged, kept.ModTime().Format(time.DateOnly), kept.Name())
	}
	faults, err := column[string](s.db.Query("PRAGMA quick_check(1)"))
	if err == nil && faults[0] != "ok" {
		return fmt.Errorf("%w: %s", storage.ErrDamaged, strings.Join(strings.Fields(faults[0]), " "))
	}
	return err
}

// purgeExpired is no part of a commit, so that a damaged page fails only those that need it.
// No read finds an expired key, so what fails here can wait.
func (s *Store) purgeExpired() {
	now, last := time.Now().UnixMilli(), s.purged.Load()
	if isRecent := last <= now && now < last+purgeEvery.Milliseconds(); isRecent {
		return
	}
	s.purged.Store(now)
	if _, err := s.purge.Exec(now); !errors.Is(classify(err), storage.ErrDamaged) {
		return
	}
	rows, _ := column[string](s.db.Query(`SELECT rowid FROM keys WHERE expires <= ?1`, now))
	for _, row := range rows {
		_, _ = s.db.Exec(`DELETE FROM keys WHERE rowid = ?1`, row)
	}
}

// emptyLog drops the earlier versions of pages, which the write-ahead log holds.
func (s *Store) emptyLog() {
	var busy, frames, moved int
	if err := s.db.QueryRow("PRAGMA wal_checkpoint(TRUNCATE)").Scan(&busy, &frames, &moved); err != nil || busy != 0 {
		slog.Warn("deleted text stays in SQLite's log until the next start or deletion", "error", err)
	}
}

// scrubEarlier finishes a deletion that a crash cut short. Once, it also rewrites
// a file whose free pages were not overwritten as they became free.
func (s *Store) scrubEarlier() {
	var scrubbed bool
	err := s.db.QueryRow("PRAGMA user_version").Scan(&scrubbed)
	if err == nil && !scrubbed {
		_, err = s.db.Exec("VACUUM; PRAGMA user_version = 1")
	}
	if err != nil {
		slog.Warn("text that was deleted earlier may stay in SQLite's free pages", "error", err)
	}
	s.emptyLog()
}
