package logs_test

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"nightjar/internal/logs"
	"nightjar/internal/logs/assemble"
	"nightjar/internal/logs/diagnose"
	"nightjar/internal/logs/query"
	"nightjar/internal/logs/quote"
	"nightjar/internal/mask"
)

var masker = mask.New().Masker([]byte("made-up key"))

func TestNoResultHoldsASecret(t *testing.T) {
	long := "password: hunter2" + strings.Repeat("z", 2000)
	content := joined(
		"2025-03-01 10:00:00 INFO signed in with password: hunter2 again",
		"2025-03-01 10:00:01 INFO db.password: hunter2",
		"2025-03-01 10:00:02 WARN "+strings.Repeat("x ", 175)+long,
		"2025-03-01 10:00:03 ERROR failed",
		"java.sql.SQLException: refused "+strings.Replace(long, "z", strings.Repeat("z", assemble.MaxText), 1),
		"\tat db.Pool.open(Pool.java:1) "+long,
		`{"time":"2025-03-01T10:00:04Z","level":"error","msg":"retry \"password\":\"hunter2\"","stack":"Error: password=hunter2\n    at f (a.js:1:2)"}`,
		`{"time":"2025-03-01T10:00:05Z","level":"info","msg":"saved","password":"hunter2"}`,
		`{"time":"2025-03-01T10:00:06Z","level":"info","msg":"saved","password":987654}`,
	)
	log := open(t, logs.Options{Mask: masker}, source("app.log", content))
	counts, err := query.Count(t.Context(), log.Log, logs.Filter{}, query.Breakdown{By: "password", Measure: "password"})
	equal(t, err, nil)
	middle, _ := log.ParseTime("10:00:03")
	comparison, err := query.Compare(t.Context(), log.Log, logs.Filter{To: middle}, logs.Filter{From: middle})
	equal(t, err, nil)
	results, err := json.Marshal(struct {
		Findings   *diagnose.Findings
		All, One   query.Found
		Counts     query.Counts
		Comparison query.Comparison
	}{log.Findings, search(t, log, logs.Filter{}, query.Page{Limit: 10}), search(t, log, logs.Filter{Text: "failed"}, query.Page{Limit: 1, Context: 5}), counts, comparison})
	equal(t, err, nil)
	equal(t, regexp.MustCompile(`.{0,60}(hunter|zzz|98765)`).FindAllString(string(results), 3), nil)
	equal(t, log.Findings.Pattern(2).Template, "signed in with password: [secret:<*>] again")
	equal(t, slices.ContainsFunc(counts.Rows, func(r query.Row) bool { return "password="+r.Value == masker.Text("password=hunter2") }), true)
	equal(t, eventsOf(t, log), eventsOf(t, analyze(t, content)))
}

func TestAPlaceholderCanBeFollowed(t *testing.T) {
	log := open(t, logs.Options{Mask: masker}, source("app.log", joined("INFO a password=one", "INFO b password=two", "WARN c password=one")))
	held := strings.TrimPrefix(masker.Text("password=one"), "password=")
	for _, f := range []logs.Filter{{Text: held}, {Text: regexp.QuoteMeta(held), Regex: true}} {
		found := search(t, log, f, query.Page{Limit: 5})
		equal(t, []int{found.Total, found.First.Line, found.Last.Line}, []int{2, 1, 3})
	}
	equal(t, search(t, log, logs.Filter{Text: "password=on"}, query.Page{Limit: 5}).Total, 0)
}

type countingMasker struct {
	quote.Masker
	calls atomic.Int64
}

func (c *countingMasker) Secrets(text []byte) []quote.Secret {
	c.calls.Add(1)
	return c.Masker.Secrets(text)
}

func TestOnlyWhatIsShownIsMasked(t *testing.T) {
	var newestFirst strings.Builder
	for i := 5000; i > 0; i-- {
		fmt.Fprintf(&newestFirst, "%d INFO request %d served\n", 1700000000+i, i)
	}
	counter := &countingMasker{Masker: masker}
	open(t, logs.Options{Mask: counter}, source("app.log", newestFirst.String()))
	if n := counter.calls.Load(); n == 0 || n > 10 {
		t.Errorf("the mask ran %d times for one pattern", n)
	}
}

func TestAColumnsNameMarksItsCellsAsSecrets(t *testing.T) {
	table := source("users.csv", "note,password,user\r\n\"a,\nb\",hunter,ann\r\nc,\"hun,\"\"ter\",bob\r\n5\" disk,,eve\r\ne,hunter")
	var lines []string
	equal(t, logs.Lines(t.Context(), table, logs.Options{Mask: masker}, func(_ string, _ int, text []byte) bool {
		lines = append(lines, mask.Placeholder.ReplaceAllString(string(text), "[hidden]"))
		return true
	}), nil)
	equal(t, lines, []string{"note,password,user", `"a,`, `b",[hidden],ann`, `c,"[hidden]",bob`, `5" disk,,eve`, "e,[hidden]"})
	equal(t, search(t, open(t, logs.Options{Mask: masker}, table), logs.Filter{Text: "hun"}, query.Page{}).Total, 0)
}

func TestATableIsMaskedHoweverLateItsNamesCome(t *testing.T) {
	const served = "2025-03-01 10:00:00,001 INFO served\n"
	for _, table := range []string{
		"user,password\r\nann,hunter2\r\n", "DB_PASSWORD,hunter2\n", "password\nhunter2\n", "user,Password for the VPN\nann,hunter2\n",
		"nick,password,Until 10:00:05\nann,hunter2,3\n", "\nenv,key,value\nprod,workers,4\nprod,password,hunter2\nprod,zone,eu\n",
	} {
		sizes := []int{100_000}
		for before := range len(table) / 4 {
			sizes = append(sizes, 64<<10-4*before, 128<<10-4*before)
		}
		for _, above := range sizes {
			padding := strings.Repeat("\n", above%len(served)) + strings.Repeat(served, above/len(served))
			var masked strings.Builder
			must(t, logs.Lines(t.Context(), source("app.log", padding+table+served+served), logs.Options{Mask: masker}, func(_ string, _ int, text []byte) bool {
				masked.WriteString(string(text) + "\n")
				return true
			}))
			got := mask.Placeholder.ReplaceAllString(strings.TrimPrefix(masked.String(), padding), "[hidden]")
			equal(t, got, strings.NewReplacer("hunter2", "[hidden]", "\r", "").Replace(table)+served+served)
		}
	}
}
