package sqlbox

import (
	"database/sql"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"
	"time"

	"modernc.org/libc"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// maxValueBytes has room for the longest line of a log.
const maxValueBytes = 16 << 20

const errOnlySelect = Error("only SELECT is allowed")

// confine lets a connection do nothing but select.
func confine(conn *sql.Conn) error {
	_, lengthErr := sqlite.Limit(conn, sqlite3.SQLITE_LIMIT_LENGTH, maxValueBytes)
	_, attachErr := sqlite.Limit(conn, sqlite3.SQLITE_LIMIT_ATTACHED, 0)
	return errors.Join(lengthErr, attachErr, conn.Raw(func(raw any) error {
		return raw.(sqlite.AuthorizerRegisterer).RegisterAuthorizer(authorize)
	}))
}

func authorize(action sqlite.AuthorizerActionCode, table, function, _, _ string) sqlite.AuthorizerReturnCode {
	allowed := false
	switch action {
	case sqlite.AuthSelect, sqlite.AuthRecursive:
		allowed = true
	case sqlite.AuthRead:
		allowed = !strings.HasPrefix(table, "pragma_") && table != "sqlite_dbpage"
	case sqlite.AuthFunction:
		allowed = function != "load_extension" && function != "fts3_tokenizer"
	}
	if allowed {
		return sqlite.AuthorizerOK
	}
	return sqlite.AuthorizerDeny
}

// countMemory has SQLite count what it allocates, without which it ignores its limit. It must come before any other call.
func countMemory() error {
	tls, on := libc.NewTLS(), libc.NewVaList(int32(1))
	defer tls.Close()
	defer libc.Xfree(tls, on)
	if code := sqlite3.Xsqlite3_config(tls, sqlite3.SQLITE_CONFIG_MEMSTATUS, on); code != sqlite3.SQLITE_OK {
		return fmt.Errorf("SQLite's memory cannot be limited: code %d", code)
	}
	return nil
}

// watch ends the worker if it takes too much of what SQLite does not count, or if its caller has died.
func (w *worker) watch() {
	caller := os.Getppid()
	var memory runtime.MemStats
	for range time.Tick(50 * time.Millisecond) {
		runtime.ReadMemStats(&memory)
		switch {
		case os.Getppid() != caller:
			os.Exit(1)
		case int64(memory.HeapAlloc) > w.Limits.Memory:
			w.exit(reply{Failure: w.outOfMemory()})
		case openFileBytes() > w.Limits.Disk:
			w.exit(reply{Failure: needsMore(w.Limits.Disk, "temporary disk")})
		}
	}
}

// openFileBytes is the size of SQLite's temporary files, which have no names. It is 0 on Windows.
func openFileBytes() (total int64) {
	files, _ := os.ReadDir("/dev/fd")
	for _, file := range files {
		if info, err := os.Stat("/dev/fd/" + file.Name()); err == nil && info.Mode().IsRegular() {
			total += info.Size()
		}
	}
	return total
}

func (w *worker) outOfMemory() Error { return needsMore(w.Limits.Memory, "memory") }

func needsMore(limit int64, of string) Error {
	return Error(fmt.Sprintf("the query needs over %d MB of %s: filter first, or select fewer columns", limit>>20, of))
}

// limitPassed words an error that a limit caused. It is empty for any other.
func (w *worker) limitPassed(err *sqlite.Error) Error {
	switch err.Code() & 0xff {
	case sqlite3.SQLITE_AUTH:
		return errOnlySelect
	case sqlite3.SQLITE_NOMEM:
		return w.outOfMemory()
	case sqlite3.SQLITE_TOOBIG:
		return Error(fmt.Sprintf("a value would be over %d MB", maxValueBytes>>20))
	case sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN:
		return "the query needs temporary files, and their folder is full or read-only"
	}
	return ""
}
