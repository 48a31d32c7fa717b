package sqlbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"
)

func TestMain(m *testing.M) {
	ServeIfAsked()
	goleak.VerifyTestMain(m)
}

const endless = "WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n+1 FROM r) "

// numbers is a statement over t(n, word), where n goes from 1 to 100.
func numbers(sql string) Statement {
	return Statement{
		SQL: sql, Tables: []Table{{"t", []Column{{Name: "n", Type: Number}, {Name: "word", Type: Word}}}},
		Limits: Limits{Rows: 5, Time: time.Minute, Memory: 64 << 20, Disk: 16 << 20},
	}
}

func upTo(last int64) Supplier {
	return func(_ context.Context, scan Scan, emit func([]Value) bool) error {
		for n := int64(1); n <= last; n++ {
			var row []Value
			for _, column := range scan.Columns {
				row = append(row, []Value{OfInt(n), OfText([]string{"even", "odd"}[n%2])}[column])
			}
			if !emit(row) {
				break
			}
		}
		return nil
	}
}

func TestStatementsAreAnswered(t *testing.T) {
	t.Parallel()
	for sql, want := range map[string]string{
		"SELECT count(*) FROM t; -- all; of them":                                           "[[100]]",
		"SELECT word, sum(n) FROM t GROUP BY 1":                                             "[[even 2550] [odd 2500]]",
		"SELECT count(*) FROM t WHERE word = 'ODD' AND n > '50'":                            "[[25]]",
		"SELECT count(*) FROM t a JOIN t b USING (n) WHERE b.word = 'ODD'":                  "[[50]]",
		"SELECT * FROM t WHERE n = (SELECT max(n) FROM t)":                                  "[[100 even]]",
		"SELECT count(*) FROM t UNION ALL SELECT count(*) + 1 FROM t":                       "[[100] [101]]",
		"SELECT percentile(n, 95), percentile(n, 0), percentile(n || '', 99.9) FROM t":      "[[95 1 100]]",
		"SELECT percentile(n, 100) OVER (ORDER BY n DESC ROWS 1 PRECEDING) FROM t LIMIT 3":  "[[100] [100] [99]]",
		"SELECT percentile(NULL, 50) IS NULL, 0.1 + 0.2, ';'":                               "[[1 0.3 ;]]",
		`SELECT regexp_extract('from 10.0.0.1 port', 'from (\S+)'), 'Ab' REGEXP '(?i)^a'`:   "[[10.0.0.1 1]]",
		`SELECT regexp_extract('a 007', '\d+'), regexp_extract('a', 'b(c)') IS NULL`:        "[[007 1]]",
		"SELECT time_bucket('2025-03-01 10:07:59.250', '5m')":                               "[[2025-03-01 10:05:00]]",
		"SELECT time_bucket('2025-03-01T10:07', '1 hour'), time_bucket('2025-03-01', '1w')": "[[2025-03-01 10:00:00 2025-02-24 00:00:00]]",
	} {
		result, err := Run(t.Context(), numbers(sql), upTo(100))
		if got := fmt.Sprint(result.Rows); err != nil || got != want || result.Cut {
			t.Errorf("%s: got %s, %v; want %s", sql, got, err, want)
		}
	}
}

func TestOnlyItsOwnTablesCanBeReadAndNothingWritten(t *testing.T) {
	t.Parallel()
	file := filepath.Join(t.TempDir(), "other.db")
	for _, sql := range []string{
		"ATTACH '" + file + "' AS other", "VACUUM INTO '" + file + "'", "PRAGMA hard_heap_limit=0", "SELECT * FROM pragma_database_list",
		"DELETE FROM t", "DROP TABLE t", "CREATE TABLE u(x)", "BEGIN", "SELECT load_extension('x')", "SELECT * FROM sqlite_dbpage",
		"SELECT 1; SELECT 2", `SELECT "wrod" FROM t`, "",
	} {
		_, err := Run(t.Context(), numbers(sql), upTo(100))
		if _, refused := errors.AsType[Error](err); !refused {
			t.Errorf("%s: got %v", sql, err)
		}
	}
	if _, err := os.Stat(file); err == nil {
		t.Error("a file was written")
	}
}

func TestAStatementThatFailsSaysWhy(t *testing.T) {
	t.Parallel()
	for sql, want := range map[string]string{
		"SELECT printf('%.*c', 900000000, 'x')":                                         "over 16 MB",
		"SELECT max(" + strings.Repeat("zeroblob(15e6) || random(), ", 9) + "'')":       "over 64 MB of memory",
		endless + "SELECT n, zeroblob(10000) || '' FROM r ORDER BY n DESC":              "over 16 MB of temporary disk",
		"SELECT percentile(n, 0.95) FROM t":                                             "such as 95",
		"SELECT percentile(word, 95) FROM t":                                            `"odd" is not a number`,
		"SELECT time_bucket('2025-03-01', '5ms'), time_bucket('noon', '5m'), 1 FROM t ": "is not a step",
		"SELECT word REGEXP '(' FROM t":                                                 "missing closing )",
	} {
		if _, err := Run(t.Context(), numbers(sql), upTo(100)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", sql, err, want)
		}
	}
	hoarder := numbers(endless + "SELECT " + strings.Repeat("percentile(n + random(), 50), ", 9) + "1 FROM r")
	hoarder.Limits.Memory = 16 << 20 // It fills slowly, and far more so under the race detector.
	if _, err := Run(t.Context(), hoarder, nil); err == nil || !strings.Contains(err.Error(), "over 16 MB of memory") {
		t.Errorf("got %v", err)
	}
	runaway := numbers(endless + "SELECT count(*) FROM r")
	runaway.Limits.Time = time.Second
	if _, err := Run(t.Context(), runaway, nil); err == nil || !strings.Contains(err.Error(), "stopped after 1s") {
		t.Errorf("got %v", err)
	}
}

func TestACutResultSaysSoAndReadsNoFurther(t *testing.T) {
	t.Parallel()
	result, err := Run(t.Context(), numbers("SELECT n, zeroblob(60000) FROM t"), upTo(1<<62))
	if err != nil || !result.Cut || len(result.Rows) != 5 || !strings.HasSuffix(result.Rows[0][1].Text, "bytes cut]") {
		t.Errorf("got %d rows, cut %t, %v", len(result.Rows), result.Cut, err)
	}
}

func TestRowsThatCouldNotAllBeReadGiveNoResult(t *testing.T) {
	t.Parallel()
	broken := errors.New("the disk is gone")
	_, err := Run(t.Context(), numbers("SELECT count(*) FROM t"), func(ctx context.Context, s Scan, emit func([]Value) bool) error {
		return errors.Join(upTo(100_000)(ctx, s, emit), broken)
	})
	if !errors.Is(err, broken) {
		t.Errorf("got %v", err)
	}
}

// stopRunaway stops a statement once it has begun to loop, and calls stopped at that moment.
func stopRunaway(ctx context.Context, stopped func()) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	_, err := Run(ctx, numbers(endless+"SELECT count(*) FROM t CROSS JOIN r"), func(ctx context.Context, s Scan, emit func([]Value) bool) error {
		time.AfterFunc(20*time.Millisecond, func() { stopped(); stop() })
		return upTo(1)(ctx, s, emit)
	})
	return err
}

func TestAStopEndsARunawayStatement(t *testing.T) {
	t.Parallel()
	if err := stopRunaway(t.Context(), func() {}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func BenchmarkStop(b *testing.B) {
	var slowest time.Duration
	for b.Loop() {
		stopped := make(chan time.Time, 1)
		_ = stopRunaway(b.Context(), func() { stopped <- time.Now() })
		slowest = max(slowest, time.Since(<-stopped))
	}
	b.ReportMetric(slowest.Seconds()*1000, "slowest-ms")
}
