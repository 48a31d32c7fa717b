// Package sqlbox runs one read-only SQL statement over tables whose rows its caller supplies.
//
// SQLite's limits on memory hold for a whole process, and some of its functions cannot be
// interrupted. So a statement runs in a process of its own, which is given nothing but those
// rows: this program again, which must call ServeIfAsked first.
package sqlbox

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"time"
)

// Type is what a column's values are compared as.
type Type string

// The types of column.
const (
	Text   Type = "TEXT"
	Word   Type = "TEXT COLLATE NOCASE"
	Number Type = "NUMERIC"
)

// Column is one of a table's.
type Column struct {
	Name string
	Type Type
	// Hidden leaves it out of SELECT *.
	Hidden bool
	// Sortable says that it can be supplied alone in rising order, which spares SQLite a sort.
	Sortable bool
}

// Table is what a statement may read.
type Table struct {
	Name    string
	Columns []Column
}

// Scan asks for some columns of all the rows of a table. Both go by their places.
type Scan struct {
	Table   int
	Columns []int
	// Sorted asks for one Sortable column, in order.
	Sorted bool
}

// Limits bound a statement. One that passes any but Rows fails.
type Limits struct {
	Rows         int
	Time         time.Duration
	Memory, Disk int64
}

// Statement is SQL, with all that it may read.
type Statement struct {
	SQL    string
	Tables []Table
	Limits Limits
}

// Result is the answer to a statement.
type Result struct {
	Columns []string
	Rows    [][]Value
	// Cut says that there were more rows, or larger ones, than a result may hold.
	Cut bool
}

// Error is a fault of the statement, and not of its files or the machine.
type Error string

func (e Error) Error() string { return string(e) }

// Supplier answers a scan, by calling emit with each row until that returns false.
type Supplier func(ctx context.Context, scan Scan, emit func([]Value) bool) error

// request starts a worker. With Copies, it stores those columns before it runs the statement.
type request struct {
	Statement
	Copies []Scan
}

// reply is what a worker sends: any number of scans, and then one of the others.
type reply struct {
	Scan    *Scan
	Result  *Result
	Failure Error
	// Copies says that the statement reads more than once, and must be run again with these.
	Copies []Scan
}

// Run answers a statement. One that reads a single table once gets the rows as they come.
// Any other, such as a join, has the columns that it needs copied, so that SQLite can index them.
func Run(ctx context.Context, s Statement, supply Supplier) (Result, error) {
	tooSlow := Error(fmt.Sprintf("the query was stopped after %s: make it simpler", s.Limits.Time.Round(time.Second)))
	ctx, cancel := context.WithTimeoutCause(ctx, s.Limits.Time, tooSlow)
	defer cancel()
	last, err := askWorker(ctx, request{Statement: s}, supply)
	if err == nil && last.Copies != nil {
		last, err = askWorker(ctx, request{s, last.Copies}, supply)
	}
	switch {
	case ctx.Err() != nil:
		return Result{}, context.Cause(ctx)
	case err != nil:
		return Result{}, err
	case last.Result == nil:
		return Result{}, last.Failure
	}
	return *last.Result, nil
}

func askWorker(ctx context.Context, r request, supply Supplier) (reply, error) {
	ctx, kill := context.WithCancel(ctx)
	defer kill()
	worker, in, out, err := startWorker(ctx)
	if err != nil {
		return reply{}, fmt.Errorf("start the query: %w", err)
	}
	defer func() {
		kill()
		_ = worker.Wait() // It has replied, or is no longer wanted.
	}()
	encoder, decoder := gob.NewEncoder(in), gob.NewDecoder(out)
	_ = encoder.Encode(r) // If it has died, the next read says so.
	for {
		var next reply
		if decoder.Decode(&next) != nil {
			return reply{}, errors.New("the query's process ended without a result")
		}
		if next.Scan == nil {
			return next, nil
		}
		if err := sendRows(ctx, encoder, *next.Scan, supply); err != nil {
			return reply{}, err
		}
	}
}

func startWorker(ctx context.Context) (worker *exec.Cmd, in io.Writer, out io.Reader, err error) {
	if isWorker() { // Each would start another, without end.
		return nil, nil, nil, errors.New("this program does not call sqlbox.ServeIfAsked")
	}
	self, err := os.Executable()
	if err != nil {
		return nil, nil, nil, err
	}
	worker = exec.CommandContext(ctx, self, workerArgument)
	worker.Env = []string{"TMPDIR=" + os.TempDir(), "TMP=" + os.TempDir(), "TZ=UTC"}
	if in, err = worker.StdinPipe(); err != nil {
		return nil, nil, nil, err
	}
	if out, err = worker.StdoutPipe(); err != nil {
		return nil, nil, nil, err
	}
	return worker, in, out, worker.Start()
}

// sendRows sends batches, and then an empty one. A worker that has had enough stops reading, which is no error.
func sendRows(ctx context.Context, to *gob.Encoder, scan Scan, supply Supplier) error {
	const batchBytes = 32 << 10
	var rows batch
	wanted := true
	err := supply(ctx, scan, func(row []Value) bool {
		rows.add(row)
		if len(rows.Data) >= batchBytes || rows.Rows >= batchBytes {
			wanted = to.Encode(rows) == nil
			rows = batch{Data: rows.Data[:0]}
		}
		return wanted
	})
	if err != nil {
		return err
	}
	if rows.Rows > 0 {
		_ = to.Encode(rows)
	}
	_ = to.Encode(batch{})
	return nil
}
