// Package sqlitestore keeps records in one SQLite file. Several processes can
// use the file at once, but a published hint reaches only its own process.
package sqlitestore

import (
	"context"
	"database/sql"
	_ "embed"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"

	"nightjar/storage"
)

//go:embed schema.sql
var schema string

// WAL with NORMAL survives kill -9 without an fsync for each commit.
const pragmas = "_txlock=immediate&_pragma=busy_timeout(10000)&_pragma=journal_mode(WAL)&_pragma=synchronous(NORMAL)&_pragma=foreign_keys(ON)&_pragma=secure_delete(ON)"

// position is the seq of the item at the index in a parameter, in the list ?1.
func position(parameter string) string {
	return fmt.Sprintf(`(%[1]s + iif(%[1]s < 0,
		(SELECT max(seq) + 1 FROM items WHERE key = ?1), (SELECT min(seq) FROM items WHERE key = ?1)))`, parameter)
}

// Store is a storage.Records.
type Store struct {
	// db has one connection: a statement takes microseconds, and waiting here
	// is cheaper than SQLite's sleeping on a lock.
	db   *sql.DB
	path string
	// mender is nil unless the store mends itself.
	mender *mender

	get, items, due, purge, expire, put, push, trim, keep, remove, schedule, unschedule *sql.Stmt

	hub hub
	// purged is when expired keys were last removed, in Unix ms.
	purged atomic.Int64
}

// Open creates the file if need be, and checks the data's format.
func Open(ctx context.Context, path string) (*Store, error) { return open(ctx, path, nil) }

// OpenMending is Open for a store that rebuilds its file when it meets a damaged page. What could
// not be read is damaged still, but can be replaced. A copy of the old file is left beside the new.
func OpenMending(ctx context.Context, path string) (*Store, error) {
	return open(ctx, path, new(mender))
}

func uriOf(path string) string {
	return "file:" + (&url.URL{Path: filepath.ToSlash(path)}).EscapedPath()
}

func connect(path string) (*sql.DB, error) { return sql.Open("sqlite", uriOf(path)+"?"+pragmas) }

func open(ctx context.Context, path string, m *mender) (*Store, error) {
	// SQLite's busy timeout does not cover two processes that turn on WAL at once.
	setup := flock.New(path + ".setup")
	if _, err := setup.TryLockContext(ctx, 10*time.Millisecond); err != nil {
		return nil, err
	}
	defer func() { _ = setup.Close() }()

	db, err := connect(path)
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1)
	s := &Store{db: db, path: path, mender: m}
	if err = s.prepare(ctx); err == nil {
		err = storage.CheckFormat(ctx, s)
	}
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	s.scrubEarlier()
	return s, nil
}

func (s *Store) prepare(ctx context.Context) error {
	_, err := s.db.ExecContext(ctx, schema)
	for statement, query := range map[**sql.Stmt]string{
		&s.get: `SELECT version, value FROM keys WHERE key = ?1 AND (expires IS NULL OR expires > ?2)`,
		&s.items: `SELECT value FROM items WHERE key = ?1 AND seq BETWEEN ` + position("?2") + ` AND ` + position("?3") + `
			AND NOT EXISTS (SELECT 1 FROM keys WHERE key = ?1 AND expires <= ?4) ORDER BY seq`,
		&s.due:    `SELECT member FROM due WHERE key = ?1 AND at <= ?2 ORDER BY at, member LIMIT ?3`,
		&s.purge:  `DELETE FROM keys WHERE expires <= ?1`,
		&s.expire: `DELETE FROM keys WHERE key = ?1 AND expires <= ?2`,
		&s.put: `INSERT INTO keys VALUES (?1, ?2, ?3, ?4)
			ON CONFLICT DO UPDATE SET version = ?2, value = ?3, expires = ?4`,
		&s.push:       `INSERT INTO items SELECT ?1, coalesce(max(seq) + 1, 0), ?2 FROM items WHERE key = ?1`,
		&s.trim:       `DELETE FROM items WHERE key = ?1 AND seq < ` + position("?2"),
		&s.keep:       `UPDATE keys SET expires = ?2 WHERE key = ?1`,
		&s.remove:     `DELETE FROM keys WHERE key = ?1`,
		&s.schedule:   `INSERT INTO due VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET at = ?3`,
		&s.unschedule: `DELETE FROM due WHERE key = ?1 AND member = ?2`,
	} {
		if err == nil {
			*statement, err = s.db.PrepareContext(ctx, query)
		}
	}
	return err
}

// Get implements storage.Records.
func (s *Store) Get(ctx context.Context, key string) (storage.Record, error) {
	if err := ctx.Err(); err != nil {
		return storage.Record{}, err
	}
	return mending(s, func() (storage.Record, error) { return getRecord(s.get, key, time.Now()) })
}

// No statement gets a context: cancelling one would interrupt, or drop, the
// connection that all share.
func getRecord(get *sql.Stmt, key string, now time.Time) (storage.Record, error) {
	var record storage.Record
	err := get.QueryRow(key, now.UnixMilli()).Scan(&record.Version, &record.Value)
	if errors.Is(err, sql.ErrNoRows) {
		err = nil
	}
	return record, classify(err)
}

// Range implements storage.Records.
func (s *Store) Range(_ context.Context, key string, from, to int) ([][]byte, error) {
	return mending(s, func() ([][]byte, error) { return column[[]byte](s.items.Query(key, from, to, time.Now().UnixMilli())) })
}

// Due implements storage.Records.
func (s *Store) Due(_ context.Context, key string, until time.Time, limit int) ([]string, error) {
	return mending(s, func() ([]string, error) { return column[string](s.due.Query(key, until.UnixMilli(), limit)) })
}

func column[T string | []byte](rows *sql.Rows, err error) ([]T, error) {
	if err != nil {
		return nil, classify(err)
	}
	defer func() { _ = rows.Close() }()
	var values []T
	for rows.Next() {
		var value T
		if err := rows.Scan(&value); err != nil {
			return nil, err
		}
		values = append(values, value)
	}
	return values, classify(rows.Err())
}

// Commit implements storage.Records. It also removes whatever has expired.
func (s *Store) Commit(ctx context.Context, batch storage.Batch) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if len(batch.Expect) == 0 && !slices.ContainsFunc(batch.Ops, func(op storage.Op) bool { return op.Kind != storage.OpPublish }) {
		s.hub.publish(batch.Ops) // Hints alone need no disk.
		return nil
	}
	s.purgeExpired()
	if _, err := mending(s, func() (struct{}, error) { return struct{}{}, s.write(batch) }); err != nil {
		return err
	}
	if batch.Scrub {
		s.emptyLog()
	}
	s.hub.publish(batch.Ops)
	return nil
}

func (s *Store) write(batch storage.Batch) error {
	tx, err := s.db.Begin()
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()

	now, get, marker := time.Now(), tx.Stmt(s.get), "commit:"+batch.ID
	if record, err := getRecord(get, marker, now); err != nil || record.Version != "" {
		return err
	}
	for key, version := range batch.Expect {
		if record, err := getRecord(get, key, now); err != nil {
			return err
		} else if record.Version != version {
			return storage.ErrConflict
		}
	}
	for _, op := range append([]storage.Op{{Kind: storage.OpPut, Key: marker, TTL: storage.RepeatWindow}}, batch.Ops...) {
		if err := s.apply(tx, op, batch.ID, now); err != nil {
			return fmt.Errorf("%s: %w", op.Key, classify(err))
		}
	}
	return classify(tx.Commit())
}

func (s *Store) apply(tx *sql.Tx, op storage.Op, version string, now time.Time) (err error) {
	expires := sql.NullInt64{Int64: now.Add(op.TTL).UnixMilli(), Valid: op.TTL > 0}
	if wouldRevive := op.Kind == storage.OpPush || op.Kind == storage.OpKeep; wouldRevive {
		if _, err = tx.Stmt(s.expire).Exec(op.Key, now.UnixMilli()); err != nil {
			return err
		}
	}
	switch op.Kind {
	case storage.OpPut:
		_, err = tx.Stmt(s.put).Exec(op.Key, version, op.Value, expires)
	case storage.OpPush:
		if _, err = tx.Stmt(s.put).Exec(op.Key, nil, nil, expires); err == nil {
			_, err = tx.Stmt(s.push).Exec(op.Key, op.Value)
		}
	case storage.OpTrim:
		_, err = tx.Stmt(s.trim).Exec(op.Key, op.From)
	case storage.OpKeep:
		_, err = tx.Stmt(s.keep).Exec(op.Key, expires)
	case storage.OpDelete:
		_, err = tx.Stmt(s.remove).Exec(op.Key)
	case storage.OpSchedule:
		_, err = tx.Stmt(s.schedule).Exec(op.Key, string(op.Value), op.At.UnixMilli())
	case storage.OpUnschedule:
		_, err = tx.Stmt(s.unschedule).Exec(op.Key, string(op.Value))
	case storage.OpPublish: // Only once committed.
	default:
		err = fmt.Errorf("unknown operation %q", op.Kind)
	}
	return err
}

// Subscribe implements storage.Records.
func (s *Store) Subscribe(ctx context.Context, topic string) (<-chan string, error) {
	return s.hub.subscribe(ctx, topic), nil
}

// Close implements storage.Records.
func (s *Store) Close() error { return s.db.Close() }
