package logs_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"nightjar/internal/logs"
	"nightjar/internal/logs/diagnose"
	"nightjar/internal/logs/query"
)

var start = time.Date(2025, 3, 1, 10, 0, 0, 0, time.UTC)

func minute(n int) time.Time { return start.Add(time.Duration(n) * time.Minute) }

// incident serves a request a second for an hour, is silent from 10:10 to 10:15,
// is reconfigured at 10:39:50, and fails from 10:40 to 10:45.
func incident() string {
	var log strings.Builder
	for second := range 3600 {
		text := fmt.Sprintf("INFO served status=200 duration=%dms region=%s", second%100+1, [...]string{"north", "north", "south"}[second%3])
		switch {
		case second/60 >= 10 && second/60 < 15:
			continue
		case second == 40*60-10:
			text = "INFO pool resized"
		case second/60 >= 40 && second/60 < 45:
			text = "ERROR no connection status=503 duration=3s"
		}
		fmt.Fprintln(&log, start.Add(time.Duration(second)*time.Second).Format(time.RFC3339), text)
	}
	return log.String()
}

func TestAnIncidentIsFound(t *testing.T) {
	a := analyze(t, incident()).Findings
	const served, failed, resized = 1, 2, 3
	equal(t, a.Onset, &diagnose.Onset{Pattern: failed, Before: []int{resized}, Time: minute(40), Until: minute(45).Add(-time.Second)})
	equal(t, a.Bursts[0].Lines, []diagnose.BurstLine{{Example: a.Pattern(failed).Examples[0], Source: a.Services[0].Name}})
	a.Bursts[0].Lines = nil
	equal(t, a.Bursts, []diagnose.Burst{{Of: "errors", Start: minute(40), End: minute(45), Count: 300, Patterns: []int{failed}, Before: []int{resized}}})
	equal(t, a.Silences, []diagnose.Silence{{Start: minute(10).Add(-time.Second), End: minute(15)}})
	equal(t, []bool{a.Pattern(served).Late, a.Pattern(served).Rare, a.Pattern(failed).Late, a.Pattern(resized).Rare}, []bool{false, false, true, true})
	equal(t, []logs.Sighting{a.Pattern(failed).First, a.Pattern(failed).Last}, []logs.Sighting{{"app.log", 2101, minute(40)}, {"app.log", 2400, minute(45).Add(-time.Second)}})
	equal(t, a.Statuses, map[int]int{200: 2999, 503: 300})
	if p := a.Latency; p.Count != 3299 || p.Max != 3000 || p.P50 < 55*0.99 || p.P50 > 56*1.01 || p.P95 < 2970 {
		t.Errorf("latency: %+v", p)
	}
}

func TestASteadyLogHasNoFindings(t *testing.T) {
	a := analyze(t, generated(t, "text", 1e6)).Findings
	equal(t, []int{len(a.Bursts), len(a.Silences)}, []int{0, 0})
	equal(t, a.Onset, nil)
}

func TestFilesMergeIntoOneTimeline(t *testing.T) {
	whole := incident()
	middle := strings.Index(whole, "2025-03-01T10:42:00Z")
	want, got := analyze(t, whole).Findings, open(t, logs.Options{}, source("app.log", whole[middle:]), source("app.log.1", whole[:middle])).Findings
	equal(t, got.Timeline, want.Timeline)
	want.Bursts[0].Lines[0].File = "app.log.1"
	equal(t, got.Bursts, want.Bursts)
	equal(t, got.Pattern(2).First, logs.Sighting{"app.log.1", 2101, minute(40)})
}

func TestAStrayTimeDoesNotFlattenTheTimeline(t *testing.T) {
	got := analyze(t, "1970-01-01T00:00:07Z INFO booting\n"+incident()).Findings.Timeline
	equal(t, []int64{got.Seconds, int64(got.Outside)}, []int64{30, 1})
}

func TestAnAnalysisSurvivesJSON(t *testing.T) {
	want := analyze(t, incident()+javaTrace).Findings
	encoded, err := json.Marshal(want)
	got := new(diagnose.Findings)
	must(t, err, json.Unmarshal(encoded, got))
	equal(t, got, want)
}

func rows(t tester, log examined, f logs.Filter, b query.Breakdown) (out []string) {
	t.Helper()
	counts, err := query.Count(t.Context(), log.Log, f, b)
	must(t, err)
	for _, row := range counts.Rows {
		out = append(out, fmt.Sprint(row.Value, " ", row.Levels.Total()))
	}
	return out
}

func TestCounts(t *testing.T) {
	log := analyze(t, incident())
	equal(t, rows(t, log, logs.Filter{}, query.Breakdown{By: "level"}), []string{"info 3000", "error 300"})
	equal(t, rows(t, log, logs.Filter{Text: "STATUS"}, query.Breakdown{By: "pattern"}), []string{"1 2999", "2 300"})
	equal(t, rows(t, log, logs.Filter{To: minute(1)}, query.Breakdown{By: "region"}), []string{"north 40", "south 20"})
	equal(t, rows(t, log, logs.Filter{From: minute(5), To: minute(20)}, query.Breakdown{By: "time", Bucket: 5 * time.Minute}),
		[]string{"2025-03-01 10:05:00 300", "2025-03-01 10:10:00 0", "2025-03-01 10:15:00 300"})
	equal(t, rows(t, analyze(t, `{"msg":"a","user":{"id":7}}`), logs.Filter{}, query.Breakdown{By: "user.id"}), []string{"7 1"})
	requests := analyze(t, `10.0.0.1 - - [01/Mar/2025:10:00:05 +0000] "GET /cart?a=b HTTP/1.1" 502 12 "-" "curl/8" 0.250`)
	for field, want := range map[string]string{"client": "10.0.0.1", "method": "GET", "path": "/cart", "status": "502", "bytes": "12", "agent": "curl/8"} {
		equal(t, rows(t, requests, logs.Filter{}, query.Breakdown{By: field}), []string{want + " 1"})
	}
	equal(t, requests.Findings.Latency.Max, 250)
}

func TestSearchPagesWithContext(t *testing.T) {
	found := search(t, analyze(t, hundred()), logs.Filter{Text: `ОТКЛОНЁН`}, query.Page{Offset: 1, Limit: 2, Context: 1})
	var lines []int
	for _, m := range found.Matches {
		lines = append(lines, m.Before[0].Number, m.Text[0].Number, m.After[0].Number)
	}
	equal(t, lines, []int{18, 19, 20, 33, 34, 35})
	equal(t, []int{found.Total, found.First.Line, found.Last.Line}, []int{7, 4, 94})
}

func TestAFilterThatCannotMatchIsRefused(t *testing.T) {
	log := analyze(t, "no time and no level\n")
	for want, f := range map[string]logs.Filter{
		"no pattern 2": {Pattern: 2}, `no file "b"`: {File: "b"}, "has a time": {From: start}, "states a level": {Level: logs.Error}, "missing closing": {Text: "(", Regex: true},
	} {
		_, err := query.Search(t.Context(), log.Log, f, query.Page{})
		mentions(t, fmt.Sprint(err), want)
	}
}

func TestComparisonIsByRate(t *testing.T) {
	log := analyze(t, incident())
	changes := func(before, after logs.Filter) (out []string) {
		c, err := query.Compare(t.Context(), log.Log, before, after)
		must(t, err)
		for i, list := range [][]query.Change{c.New, c.Gone, c.Changed} {
			for _, change := range list {
				out = append(out, fmt.Sprint([...]string{"new #", "gone #", "changed #"}[i], change.Pattern, " ", change.Before, change.After))
			}
		}
		return out
	}
	equal(t, changes(logs.Filter{From: minute(15), To: minute(35)}, logs.Filter{From: minute(55)}), nil)
	equal(t, changes(logs.Filter{From: minute(30), To: minute(40)}, logs.Filter{From: minute(40), To: minute(46)}), []string{"new #2 0 300", "gone #3 1 0", "changed #1 599 60"})
}
