package logs_test

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"runtime"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"pgregory.net/rapid"

	"nightjar/internal/logs"
	"nightjar/internal/logs/diagnose"
	"nightjar/internal/logs/note"
	"nightjar/internal/logs/pattern"
	"nightjar/internal/logs/query"
	"nightjar/internal/logs/unpack"
	"nightjar/internal/report"
	"nightjar/internal/testkit/logtest"
)

// The flag -rapid.seed=0 tries other inputs.
func init() { _ = flag.Set("rapid.seed", "1") }

func pieces() []string {
	all := []string{"", " ", "[", "]", "{", `"`, "\x1b[", "\xff", "time,level,message", "2025-03-01T10:00:05Z stdout P ", "1700000000,info,a"}
	for _, c := range oneLiners {
		all = append(all, c.line)
	}
	for _, trace := range traces {
		all = append(all, strings.Split(trace.text, "\n")...)
	}
	return all
}

// checkAccounts holds for any input: every count agrees with every other, events are
// in order, one program's never overlap, and all that is quoted is printable.
func checkAccounts(t tester, content string) {
	t.Helper()
	sources, opts := []logs.Source{source("app.log", content)}, logs.Options{MaxUnpacked: 1 << 20}
	a, err := diagnose.Examine(t.Context(), sources, opts)
	if err != nil {
		equal(t, errors.Is(err, note.ErrLimit), true)
		return
	}
	log := examined{logs.Log{Sources: sources, Options: opts, Analysis: a.Analysis}, a}
	counts, ends := map[int]int{}, map[string]int{}
	found := search(t, log, logs.Filter{}, query.Page{Limit: a.Events})
	starts, ownEnds := map[string]int{}, map[[2]string]int{}
	for e, err := range log.Events(t.Context(), logs.Filter{}) {
		must(t, err)
		own, end := [2]string{e.File, e.Source}, e.Span().To
		overlaps := e.Line <= ownEnds[own] || e.Source == e.File && e.Line <= ends[e.File]
		if e.Line <= starts[e.File] || overlaps || e.Lines < 1 || e.Level != a.Pattern(e.Pattern).Level {
			t.Fatalf("%+v follows line %d", e.Entry, ends[e.File])
		}
		counts[e.Pattern]++
		starts[e.File], ownEnds[own], ends[e.File] = e.Line, end, max(ends[e.File], end)
	}
	for _, p := range a.Patterns {
		equal(t, counts[p.ID], p.Count)
	}
	for _, file := range a.Files {
		equal(t, ends[file.Name] <= file.Lines, true)
	}
	equal(t, []int{found.Total, a.Levels.Total()}, []int{a.Events, a.Events})
	equal(t, found.Levels, a.Levels)
	for _, by := range []string{"path", "agent"} {
		rows(t, log, logs.Filter{}, query.Breakdown{By: by})
	}
	if text := digest(a, 3000) + report.Summary(a).String() + fmt.Sprint(found.Matches); !utf8.ValidString(text) || strings.ContainsAny(text, "\x1b\r\x00") {
		t.Errorf("not printable: %q", text)
	}
}

func TestAnyMixOfLinesIsAccountedFor(t *testing.T) {
	line := rapid.Custom(func(t *rapid.T) string {
		text := rapid.SampledFrom(pieces()).Draw(t, "piece")
		if rapid.Bool().Draw(t, "cut") {
			text = text[:rapid.IntRange(0, len(text)).Draw(t, "at")]
		}
		return wrappers[rapid.SampledFrom([]string{"bare", "bare", "docker", "CRI", "compose"}).Draw(t, "wrapper")](text)
	})
	rapid.Check(t, func(t *rapid.T) { checkAccounts(t, joined(rapid.SliceOfN(line, 1, 40).Draw(t, "lines")...)) })
}

func TestWhatIsWrittenIsReadInEveryFormat(t *testing.T) {
	formats := []string{
		"%s %s %s", "[%s] [%s] %s", "%s [pool-1] %s app.Main - %s", "%s\t%s\t%s", "time=%s level=%s msg=%q",
		`{"time":%q,"level":%q,"msg":%q}`, `{"meta":{"ts":%q,"severity":%q},"message":%q}`,
	}
	words := rapid.SampledFrom([]string{"error", "FATAL", "info", "took", "7", "2020-01-01 00:00:00", "level=debug", "[WARN]", "ошибка"})
	rapid.Check(t, func(t *rapid.T) {
		format := rapid.SampledFrom(formats).Draw(t, "format")
		var content string
		var want []logs.Entry
		for i := range rapid.IntRange(1, 20).Draw(t, "lines") {
			zone := time.FixedZone("", rapid.IntRange(-44, 56).Draw(t, "quarters")*900)
			e := logs.Entry{Source: "app.log", File: "app.log", Line: i + 1, Lines: 1, Time: time.UnixMilli(rapid.Int64Range(1e12, 2e12).Draw(t, "time")), Level: logs.Level(rapid.IntRange(1, 6).Draw(t, "level"))}
			message := "saw " + strings.Join(rapid.SliceOfN(words, 0, 5).Draw(t, "words"), " ")
			content += fmt.Sprintf(format+"\n", e.Time.In(zone).Format(time.RFC3339Nano), strings.ToUpper(e.Level.String()), message)
			want = append(want, e)
		}
		got := eventsOf(t, analyze(t, content))
		for i := range got {
			got[i].Pattern = 0
		}
		equal(t, got, want)
	})
}

func TestResultsDependOnNeitherCoresNorChunks(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	var content string
	for _, kind := range logtest.Kinds {
		content += generated(t, kind, unpack.ChunkSize*3/4) + strings.Repeat(javaTrace+pythonTrace, 100)
	}
	runtime.GOMAXPROCS(1)
	want, err := json.Marshal(analyze(t, content).Findings)
	must(t, err)
	runtime.GOMAXPROCS(7)
	// Trailing carriage returns move every boundary between chunks.
	for _, same := range []string{content, strings.Replace(content, "\n", strings.Repeat("\r", 6100)+"\n", 1)} {
		got, err := json.Marshal(analyze(t, same).Findings)
		must(t, err)
		equal(t, string(got), string(want))
	}
}

func TestPatternsAreCappedAndTheOverflowCounted(t *testing.T) {
	a := analyze(t, generated(t, "distinct", 1_600_000)+"2025-03-01T01:00:00Z FATAL the disk is gone\n").Findings
	total := 0
	for _, p := range a.Patterns {
		total += p.Count
	}
	if len(a.Patterns) > pattern.MaxShapes || a.Overflow < 1000 || total != a.Events {
		t.Errorf("%d events: %d in %d patterns, with an overflow of %d", a.Events, total, len(a.Patterns), a.Overflow)
	}
	mentions(t, digest(a, 9000), "came after the cap on patterns", "the disk is gone")
}

func FuzzAnalyze(f *testing.F) {
	for _, c := range oneLiners {
		f.Add(strings.Repeat(c.line+"\n", 3))
	}
	for _, trace := range traces {
		f.Add(trace.text)
		f.Add(wrapped(trace.text, wrappers["docker"]))
	}
	f.Add("a-1 | ERROR a\nb-1 | ERROR b\nc-1 | x\na-1 | \tat a.B(B.java:1)\n\nb-1 | \tat a.B(B.java:1)\n")
	f.Add("time,level,message\n1700000000,info,\"a\nb\"\n")
	f.Add("[{\"time\":1700000000,\n\"msg\":\"a\"},{\"time\":1700000001,\"msg\":\"b\"}]")
	f.Add(zipped(f, member{"a.tgz", gzipped(f, tarred(f, member{"a", "INFO a\n"}))}))
	f.Fuzz(func(t *testing.T, content string) { checkAccounts(t, content) })
}
