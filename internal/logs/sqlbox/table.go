package sqlbox

import (
	"database/sql/driver"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"modernc.org/sqlite/vtab"
)

// Quote writes a name so that SQL takes it for one.
func Quote(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

// stream is a table as SQLite sees it, whose rows come from the caller. It is its own module.
type stream struct {
	Table
	worker *worker
	place  int
	// used has a bit for each of the first 63 columns that the statement reads, and one for all the rest.
	used    uint64
	planned bool
}

func (s *stream) module() string { return "stream" + strconv.Itoa(s.place) }

func (s *stream) Create(ctx vtab.Context, args []string) (vtab.Table, error) {
	return s.Connect(ctx, args)
}

func (s *stream) Connect(ctx vtab.Context, _ []string) (vtab.Table, error) {
	var columns []string
	for _, c := range s.Columns {
		hidden := ""
		if c.Hidden {
			hidden = "HIDDEN"
		}
		columns = append(columns, fmt.Sprintf("%s %s %s", Quote(c.Name), hidden, c.Type))
	}
	return s, ctx.Declare("CREATE TABLE x(" + strings.Join(columns, ",") + ")")
}

// sortedPlan is that of a statement that groups or orders by the one column that it reads.
const sortedPlan = 1

// BestIndex learns which columns are read. SQLite plans all of a statement before it reads a row.
func (s *stream) BestIndex(info *vtab.IndexInfo) error {
	s.used |= info.ColUsed
	s.planned = true
	info.EstimatedCost, info.EstimatedRows = 1e6, 1e6
	if by := info.OrderBy; len(by) == 1 && by[0].Column >= 0 && !by[0].Desc && s.Columns[by[0].Column].Sortable && s.used == 1<<by[0].Column {
		info.OrderByConsumed, info.IdxNum = true, sortedPlan
	}
	return nil
}

func (s *stream) scan() Scan {
	scan := Scan{Table: s.place}
	for i := range s.Columns {
		if s.used>>min(i, 63)&1 == 1 {
			scan.Columns = append(scan.Columns, i)
		}
	}
	return scan
}

// copySQL replaces the stream with a real table of some of its columns.
func (s *stream) copySQL(columns []int) string {
	names, declared := []string{"rowid"}, []string{}
	for i, c := range s.Columns {
		isRead := slices.Contains(columns, i)
		if isRead {
			names = append(names, Quote(c.Name))
		}
		if isRead || !c.Hidden {
			declared = append(declared, Quote(c.Name)+" "+string(c.Type))
		}
	}
	// A temporary table hides the stream of the same name.
	return fmt.Sprintf("CREATE TABLE temp.%[1]s(%[2]s); INSERT INTO temp.%[1]s(%[3]s) SELECT %[3]s FROM main.%[1]s",
		Quote(s.Name), strings.Join(declared, ","), strings.Join(names, ","))
}

func (s *stream) Open() (vtab.Cursor, error) {
	return &cursor{stream: s, row: make([]driver.Value, len(s.Columns))}, nil
}

func (s *stream) Disconnect() error { return nil }
func (s *stream) Destroy() error    { return nil }

type cursor struct {
	*stream
	columns []int
	rest    batch
	buffer  []byte
	row     []driver.Value
	number  int64
	ended   bool
}

var errReadsAgain = errors.New("the rows can be read only once")

func (c *cursor) Filter(plan int, _ string, _ []vtab.Value) error {
	c.worker.scans++
	scan := c.scan()
	scan.Sorted = plan == sortedPlan
	if scan.Sorted && len(scan.Columns) > 1 {
		c.worker.scans++ // Another part of the statement reads the table too.
	}
	if c.worker.readsAgain() {
		return errReadsAgain
	}
	c.columns = scan.Columns
	if err := c.worker.send(reply{Scan: &scan}); err != nil {
		return err
	}
	return c.Next()
}

func (c *cursor) Next() error {
	if c.rest.Rows == 0 {
		c.rest = batch{Data: c.buffer[:0]}
		if err := c.worker.in.Decode(&c.rest); err != nil {
			return err
		}
		c.buffer, c.ended = c.rest.Data, c.rest.Rows == 0
	}
	if c.ended {
		return nil
	}
	for _, column := range c.columns {
		c.row[column] = c.rest.take(c.row[column])
	}
	c.rest.Rows--
	c.number++
	return nil
}

func (c *cursor) Eof() bool                        { return c.ended }
func (c *cursor) Column(i int) (vtab.Value, error) { return c.row[i], nil }
func (c *cursor) Rowid() (int64, error)            { return c.number, nil }
func (c *cursor) Close() error                     { return nil }
