package pattern

import (
	"fmt"
	"strings"
	"testing"
)

func TestAQuerysPatternIsItsWholeTextWithoutValues(t *testing.T) {
	for _, c := range []struct {
		dialect     Dialect
		query, want string
	}{
		{MySQL, `SELECT a1 FROM t2 WHERE n = -1.5e3 AND s = 'it''s \' x' AND d = "y" AND b = x'1f'`, "SELECT a1 FROM t2 WHERE n = <*> AND s = <*> AND d = <*> AND b = <*>"},
		{MySQL, "select `a 1` from t # why\nwhere id in (1, 2,3) /* trace=7 */ and a is null", "select `a 1` from t where id in (<*>) and a is null"},
		{MySQL, "insert into t values (1, NULL, now()), (2, 'b', now())", "insert into t values (<*>, now())"},
		{MySQL, "select a - 1, a-2 from t", "select a - <*>, a-<*> from t"},
		{Postgres, `select "Total" from t where a = $1 and b = 'c:\' and c = $x$ it's $x$ and d #> E'\''`, `select "Total" from t where a = <*> and b = <*> and c = <*> and d #> <*>`},
	} {
		if got := string(c.dialect.template([]byte(c.query))); got != c.want {
			t.Errorf("got  %s\nwant %s", got, c.want)
		}
	}
}

func TestQueriesShareAPatternOnlyIfTheyDifferInValues(t *testing.T) {
	m := NewMiner()
	add := func(query string) int {
		return m.AddQuery(t.Context(), MySQL.Signature([]byte(query)), []byte(query), MySQL, 0)
	}
	columns := strings.Repeat("a_long_column_name, ", 200)
	for _, table := range strings.Fields("carts orders users items t1 t2 payments refunds") {
		first := add(fmt.Sprintf("select %s id from %s where id in (1)", columns, table))
		if again := add(fmt.Sprintf("SELECT %sid FROM %s WHERE id IN(2,3)", columns, table)); again != first {
			t.Errorf("the queries of %s are apart", table)
		}
	}
	if groups := m.Groups(t.Context()); len(groups) != 8 {
		t.Errorf("%d patterns for 8 tables", len(groups))
	}
}

func FuzzQuery(f *testing.F) {
	f.Add(`insert into "t" values (-1, 'a''b', $1), ($$ x $$, e'\'') -- c`, false)
	f.Fuzz(func(t *testing.T, query string, isMySQL bool) {
		d := Postgres
		if isMySQL {
			d = MySQL
		}
		line := d.AppendOneLine(nil, []byte(query))
		if template := d.form(line, 0).text; strings.Contains(template, "\n") {
			t.Errorf("%q has several lines", template)
		}
	})
}
