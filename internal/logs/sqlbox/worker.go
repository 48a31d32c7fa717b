package sqlbox

import (
	"context"
	"database/sql"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"

	"modernc.org/sqlite"
	"modernc.org/sqlite/vtab"

	"nightjar/internal/logs/quote"
)

const (
	workerArgument = "run-sql"
	// A result is cut at maxResultBytes, and each of its cells at maxCellBytes.
	maxResultBytes = 16 << 20
	maxCellBytes   = 64 << 10
)

// worker is the process that runs one statement.
type worker struct {
	request
	in      *gob.Decoder
	out     *gob.Encoder
	sending sync.Mutex
	streams []*stream
	scans   int
}

func isWorker() bool { return slices.Equal(os.Args[1:], []string{workerArgument}) }

// ServeIfAsked does Run's work and exits, if that is what the process was started for.
func ServeIfAsked() {
	if !isWorker() {
		return
	}
	w := &worker{in: gob.NewDecoder(os.Stdin), out: gob.NewEncoder(os.Stdout)}
	if w.in.Decode(&w.request) != nil {
		os.Exit(1)
	}
	go w.watch()
	w.exit(w.answer(context.Background()))
}

func (w *worker) send(r reply) error {
	w.sending.Lock()
	defer w.sending.Unlock()
	return w.out.Encode(r)
}

func (w *worker) exit(last reply) {
	go os.Stdin.Close() // The caller may be sending rows, and reads only once it cannot.
	_ = w.send(last)    // Failing that, nobody waits for it.
	os.Exit(0)
}

func (w *worker) readsAgain() bool { return w.Copies == nil && w.scans > 1 }

func (w *worker) answer(ctx context.Context) reply {
	result, err := w.run(ctx)
	switch {
	case w.readsAgain():
		var copies []Scan
		for _, s := range w.streams {
			if s.planned {
				copies = append(copies, s.scan())
			}
		}
		return reply{Copies: copies}
	case err != nil:
		return reply{Failure: w.explain(err)}
	}
	return reply{Result: &result}
}

func (w *worker) run(ctx context.Context) (Result, error) {
	if hasSeveralStatements(w.SQL) {
		return Result{}, errors.New("give one statement at a time")
	}
	conn, err := w.open(ctx)
	if err != nil {
		return Result{}, err
	}
	if err := confine(conn); err != nil {
		return Result{}, err
	}
	rows, err := conn.QueryContext(ctx, w.SQL)
	if err != nil {
		return Result{}, err
	}
	defer rows.Close()
	return collect(rows, w.Limits.Rows)
}

// open returns an empty database in memory, with the statement's tables.
func (w *worker) open(ctx context.Context) (*sql.Conn, error) {
	if err := errors.Join(countMemory(), registerFunctions()); err != nil {
		return nil, err
	}
	setup := []string{
		fmt.Sprintf("PRAGMA hard_heap_limit=%d", w.Limits.Memory),
		"PRAGMA temp_store=FILE; PRAGMA cache_size=-8000; PRAGMA temp.cache_size=-16000; PRAGMA temp.journal_mode=OFF",
	}
	for i, table := range w.Tables {
		s := &stream{Table: table, worker: w, place: i}
		if err := vtab.RegisterModule(nil, s.module(), s); err != nil {
			return nil, err
		}
		w.streams = append(w.streams, s)
		setup = append(setup, fmt.Sprintf("CREATE VIRTUAL TABLE %s USING %s", Quote(s.Name), s.module()))
	}
	for _, scan := range w.Copies {
		setup = append(setup, w.streams[scan.Table].copySQL(scan.Columns))
	}
	// Without _dqs=0, a misspelt "column" would be taken for a text.
	db, err := sql.Open("sqlite", ":memory:?_dqs=0")
	if err != nil {
		return nil, err
	}
	conn, err := db.Conn(ctx)
	if err != nil {
		return nil, err
	}
	_, err = conn.ExecContext(ctx, strings.Join(setup, ";"))
	return conn, err
}

func collect(rows *sql.Rows, limit int) (result Result, err error) {
	if result.Columns, err = rows.Columns(); err != nil {
		return Result{}, err
	} else if len(result.Columns) == 0 {
		return Result{}, errOnlySelect
	}
	size := 0
	for rows.Next() {
		if len(result.Rows) == limit || size > maxResultBytes {
			result.Cut = true
			break
		}
		row, cells := make([]Value, len(result.Columns)), make([]any, len(result.Columns))
		for i := range row {
			cells[i] = (*scanned)(&row[i])
		}
		if err := rows.Scan(cells...); err != nil {
			return Result{}, err
		}
		for _, v := range row {
			size += len(v.Text) + valueBytes
		}
		result.Rows = append(result.Rows, row)
	}
	return result, rows.Err()
}

// valueBytes is what a Value takes in memory, without its text.
const valueBytes = 40

// scanned is a value that database/sql fills in.
type scanned Value

func (s *scanned) Scan(cell any) error {
	*s = scanned(valueOf(cell))
	s.Text = strings.Clone(quote.Cut(s.Text, maxCellBytes))
	return nil
}

// inert matches the parts of a statement in which a semicolon ends nothing.
var inert = regexp.MustCompile("'[^']*'|\"[^\"]*\"|`[^`]*`|" + `\[[^\]]*\]|--[^\n]*|(?s:/\*.*?\*/)`)

func hasSeveralStatements(text string) bool {
	return strings.Contains(strings.Trim(inert.ReplaceAllString(text, " "), "; \t\r\n"), ";")
}

// wrapping matches what the driver puts around SQLite's own message.
var wrapping = regexp.MustCompile(`^SQL logic error: | \(\d+\)$`)

func (w *worker) explain(err error) Error {
	if failure, ok := errors.AsType[*sqlite.Error](err); ok {
		if limit := w.limitPassed(failure); limit != "" {
			return limit
		}
	}
	return Error(quote.Cut(wrapping.ReplaceAllString(err.Error(), ""), 500))
}
