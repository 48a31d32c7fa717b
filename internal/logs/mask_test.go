package logs

import (
	"encoding/json"
	"fmt"
	"hash/crc32"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
)

// The closing semicolon makes a secret that was cut before masking show.
var password = regexp.MustCompile(`(password"?[=:] ?"?)(\w+;|\d+)`)

func maskPasswords(line []byte) []byte {
	return password.ReplaceAllFunc(line, func(found []byte) []byte {
		parts := password.FindSubmatch(found)
		return fmt.Appendf(nil, "%s[secret:%08x]", parts[1], crc32.ChecksumIEEE(parts[2]))
	})
}

func TestNoResultHoldsASecret(t *testing.T) {
	long := "password: hunter" + strings.Repeat("z", 2000) + ";"
	content := joined(
		"2025-03-01 10:00:00 INFO signed in with password: hunter; again",
		"2025-03-01 10:00:01 INFO db.password: hunter;",
		"2025-03-01 10:00:02 WARN "+strings.Repeat("x ", 175)+long,
		"2025-03-01 10:00:03 ERROR failed",
		"java.sql.SQLException: refused "+strings.Replace(long, "z", strings.Repeat("z", maxEventText), 1),
		"\tat db.Pool.open(Pool.java:1) "+long,
		`{"time":"2025-03-01T10:00:04Z","level":"error","msg":"retry \"password\":\"hunter;\"","stack":"Error: password=hunter;\n    at f (a.js:1:2)"}`,
		`{"time":"2025-03-01T10:00:05Z","level":"info","msg":"saved","password":"hunter;"}`,
		`{"time":"2025-03-01T10:00:06Z","level":"info","msg":"saved","password":987654}`,
	)
	// This mask, like any, must see through the escapes of the lines that it is given.
	mask := func(line []byte) []byte {
		return maskPasswords([]byte(strings.ReplaceAll(string(line), `\"`, `"`)))
	}
	log := open(t, Options{Mask: mask}, source("app.log", content))
	counts, err := log.Count(t.Context(), Filter{}, Breakdown{By: "password", Measure: "password"})
	equal(t, err, nil)
	middle, _ := log.ParseTime("10:00:03")
	comparison, err := log.Compare(t.Context(), Filter{To: middle}, Filter{From: middle})
	equal(t, err, nil)
	results, err := json.Marshal(struct {
		Analysis   *Analysis
		All, One   Found
		Counts     Counts
		Comparison Comparison
	}{log.Analysis, search(t, log, Filter{}, Page{Limit: 10}), search(t, log, Filter{Text: "failed"}, Page{Limit: 1, Context: 5}), counts, comparison})
	equal(t, err, nil)
	equal(t, regexp.MustCompile(`.{0,60}(hunter|zzz|98765)`).FindAllString(string(results), 3), nil)
	equal(t, log.Analysis.Pattern(2).Template, "signed in with password: [secret:<*>] again")
	equal(t, "password="+counts.Rows[0].Value, string(maskPasswords([]byte("password=hunter;"))))
	equal(t, eventsOf(t, log), eventsOf(t, analyze(t, content)))
}

func TestAPlaceholderCanBeFollowed(t *testing.T) {
	log := open(t, Options{Mask: maskPasswords}, source("app.log", joined("INFO a password=one;", "INFO b password=two;", "WARN c password=one;")))
	held := strings.TrimPrefix(string(maskPasswords([]byte("password=one;"))), "password=")
	for _, f := range []Filter{{Text: held}, {Text: regexp.QuoteMeta(held), Regex: true}} {
		found := search(t, log, f, Page{Limit: 5})
		equal(t, []int{found.Total, found.First.Line, found.Last.Line}, []int{2, 1, 3})
	}
	equal(t, search(t, log, Filter{Text: "password=on"}, Page{Limit: 5}).Total, 0)
}

func TestOnlyWhatIsShownIsMasked(t *testing.T) {
	var newestFirst strings.Builder
	for i := 5000; i > 0; i-- {
		fmt.Fprintf(&newestFirst, "%d INFO request %d served\n", 1700000000+i, i)
	}
	var calls atomic.Int64
	open(t, Options{Mask: func(line []byte) []byte { calls.Add(1); return line }}, source("app.log", newestFirst.String()))
	if n := calls.Load(); n == 0 || n > 10 {
		t.Errorf("the mask ran %d times for one pattern", n)
	}
}

func TestAColumnsNameMarksItsCellsAsSecrets(t *testing.T) {
	mask := func(line []byte) []byte {
		return regexp.MustCompile(`^(password=").*`).ReplaceAll(line, []byte("${1}[hidden]"))
	}
	table := source("users.csv", "note,password,user\r\n\"a,\nb\",hunter,ann\r\nc,\"hun,\"\"ter\",bob\r\n5\" disk,,eve\r\ne,hunter")
	var lines []string
	equal(t, Lines(t.Context(), table, Options{Mask: mask}, func(_ string, _ int, text []byte) bool {
		lines = append(lines, string(text))
		return true
	}), nil)
	equal(t, lines, []string{"note,password,user", `"a,`, `b",[hidden],ann`, `c,"[hidden]",bob`, `5" disk,,eve`, "e,[hidden]"})
	equal(t, search(t, open(t, Options{Mask: mask}, table), Filter{Text: "hun"}, Page{}).Total, 0)
}
