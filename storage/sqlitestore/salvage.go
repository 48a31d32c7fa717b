package sqlitestore

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"slices"
	"sync"
	"time"

	"modernc.org/sqlite"

	"nightjar/storage"
)

const (
	// damagedSuffix names the copy of the file as it was before it was first rebuilt.
	damagedSuffix = ".damaged"
	// lostMark stands for a value that could not be read. It is no JSON, so whoever needs it learns of the damage.
	lostMark = "lost"
	// mendEvery keeps a failing disk from having the file rebuilt without end.
	mendEvery = time.Minute
)

// mender rebuilds a damaged file. No row of a damaged page can be replaced or deleted, and the
// page may be one that every commit needs.
type mender struct {
	mu      sync.Mutex
	tried   time.Time
	success bool
}

// mending runs try again if it met a damaged page, and the file has been rebuilt.
func mending[T any](s *Store, try func() (T, error)) (T, error) {
	value, err := try()
	if s.mender != nil && errors.Is(err, storage.ErrDamaged) && s.mend() {
		return try()
	}
	return value, err
}

func (s *Store) mend() bool {
	m := s.mender
	m.mu.Lock()
	defer m.mu.Unlock()
	if time.Since(m.tried) < mendEvery {
		return m.success
	}
	lost, err := s.rebuild()
	m.tried, m.success = time.Now(), err == nil
	if err != nil {
		slog.Error("the SQLite file is damaged, and could not be rebuilt", "error", err)
	} else {
		slog.Error("the SQLite file was damaged, and has been rebuilt from what could be read", "rows_lost", lost, "copy", s.path+damagedSuffix)
	}
	return m.success
}

func (s *Store) rebuild() (lost int, err error) {
	if err := s.keepCopy(); err != nil {
		return 0, fmt.Errorf("copy it: %w", err)
	}
	if _, err := s.db.Exec("VACUUM"); err != nil { // That is enough for a free page.
		if lost, err = s.salvage(); err != nil {
			return 0, err
		}
		if _, err := s.db.Exec("VACUUM"); err != nil {
			slog.Warn("the damaged pages stay in the file, unused", "error", err)
		}
	}
	s.emptyLog()
	return lost, nil
}

// keepCopy names the copy only once it is whole, so that one which a full disk or a crash cut short is made again.
func (s *Store) keepCopy() error {
	kept := s.path + damagedSuffix
	if _, err := os.Stat(kept); err == nil {
		return nil
	}
	partial := kept + ".partial"
	_ = os.Remove(partial) // There seldom is one.
	if err := s.copyTo(partial); err != nil {
		_ = os.Remove(partial)
		return err
	}
	return os.Rename(partial, kept)
}

// copyTo has SQLite copy the pages, since opening the file beside it would drop its locks.
func (s *Store) copyTo(path string) error {
	conn, err := s.db.Conn(context.Background())
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close() }()
	return conn.Raw(func(driver any) error {
		backup, err := driver.(interface {
			NewBackup(string) (*sqlite.Backup, error)
		}).NewBackup(uriOf(path))
		if err != nil {
			return err
		}
		_, err = backup.Step(-1)
		return errors.Join(err, backup.Finish())
	})
}

// salvage replaces the tables in one transaction. A second connection still sees the old ones meanwhile.
func (s *Store) salvage() (lost int, err error) {
	old, err := connect(s.path)
	if err != nil {
		return 0, err
	}
	defer func() { _ = old.Close() }()
	if err := old.Ping(); err != nil {
		return 0, err
	}
	tx, err := s.db.Begin()
	if err != nil {
		return 0, err
	}
	defer func() { _ = tx.Rollback() }()

	// DROP TABLE would have to read the damaged pages.
	const disown = `PRAGMA writable_schema = ON; DELETE FROM sqlite_schema; PRAGMA writable_schema = RESET;`
	if _, err := tx.Exec(disown + schema); err != nil {
		return 0, err
	}
	c := copier{from: old, to: tx}
	c.keys()
	c.items()
	c.dueTimes()
	if c.err != nil {
		return 0, c.err
	}
	return c.lost, tx.Commit()
}

// copier reads each row from its table and from an index, since one of the two is likely whole.
type copier struct {
	from *sql.DB
	to   *sql.Tx
	lost int
	err  error
}

// entry is a row's key, and a number that goes with it.
type entry struct {
	key    string
	number int64
}

// readable returns, by id, the rows that queries of (id, key, number) give before they meet damage.
func readable[ID comparable](c *copier, queries ...string) map[ID]entry {
	found := map[ID]entry{}
	for _, query := range queries {
		for _, direction := range []string{"ASC", "DESC"} {
			err := classify(scanInto(found, c.from, fmt.Sprintf(query, direction)))
			if c.err == nil && !errors.Is(err, storage.ErrDamaged) {
				c.err = err
			}
		}
	}
	return found
}

func scanInto[ID comparable](found map[ID]entry, db *sql.DB, query string) error {
	rows, err := db.Query(query)
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }()
	for rows.Next() {
		var id ID
		var e entry
		if rows.Scan(&id, &e.key, &e.number) == nil {
			found[id] = e
		}
	}
	return rows.Err()
}

func (c *copier) keys() {
	rows := readable[int64](c,
		`SELECT rowid, key, 0 FROM keys NOT INDEXED ORDER BY rowid %s`, `SELECT rowid, key, 0 FROM keys ORDER BY key %s`)
	expiries := readable[int64](c, `SELECT rowid, '', expires FROM keys WHERE expires IS NOT NULL ORDER BY expires %s`)
	for _, id := range slices.Sorted(maps.Keys(rows)) {
		var version sql.NullString
		var value []byte
		var expires sql.NullInt64
		if !c.read(`SELECT version, value, expires FROM keys WHERE rowid = ?1`, id, &version, &value, &expires) {
			expiry, doesExpire := expiries[id]
			version, value = sql.NullString{String: lostMark, Valid: true}, []byte(lostMark)
			expires = sql.NullInt64{Int64: expiry.number, Valid: doesExpire}
		}
		c.write(`INSERT OR IGNORE INTO keys VALUES (?1, ?2, ?3, ?4)`, rows[id].key, version, value, expires)
	}
}

func (c *copier) items() {
	rows := readable[int64](c,
		`SELECT rowid, key, seq FROM items NOT INDEXED ORDER BY rowid %s`, `SELECT rowid, key, seq FROM items ORDER BY key %[1]s, seq %[1]s`)
	// A list's items were added in the order of their ids. Numbering them anew leaves no gaps.
	for _, id := range slices.Sorted(maps.Keys(rows)) {
		var value []byte
		if !c.read(`SELECT value FROM items WHERE rowid = ?1`, id, &value) {
			value = []byte(lostMark)
		}
		c.write(`INSERT INTO items SELECT key, (SELECT coalesce(max(seq) + 1, 0) FROM items WHERE key = ?1), ?2
			FROM keys WHERE key = ?1`, rows[id].key, value)
	}
}

func (c *copier) dueTimes() {
	const keyAndMember = `SELECT json_array(key, member), key, at FROM due `
	rows := readable[string](c,
		keyAndMember+`NOT INDEXED ORDER BY key %[1]s, member %[1]s`, keyAndMember+`INDEXED BY due_by_time ORDER BY key %[1]s, at %[1]s`)
	for id, row := range rows {
		c.write(`INSERT INTO due VALUES (?1, ?2 ->> 1, ?3)`, row.key, id, row.number)
	}
}

// read reports whether a row is whole. Only damage is a reason to go on without it.
func (c *copier) read(query string, id int64, into ...any) bool {
	err := classify(c.from.QueryRow(query, id).Scan(into...))
	if errors.Is(err, storage.ErrDamaged) || errors.Is(err, sql.ErrNoRows) {
		c.lost++
	} else if c.err == nil {
		c.err = err
	}
	return err == nil
}

func (c *copier) write(statement string, arguments ...any) {
	if c.err == nil {
		_, c.err = c.to.Exec(statement, arguments...)
	}
}
