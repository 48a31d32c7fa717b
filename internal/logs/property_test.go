package logs

import (
	"encoding/json"
	"flag"
	"fmt"
	"runtime"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"pgregory.net/rapid"

	"nightjar/internal/logs/pattern"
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
	log := Log{Sources: []Source{source("app.log", content)}, Options: Options{MaxUnpacked: 1 << 20}}
	a, err := Analyze(t.Context(), log.Sources, log.Options)
	if err != nil {
		mentions(t, err.Error(), ErrLimit.Error())
		return
	}
	log.Analysis = a
	counts, ends := map[int]int{}, map[string]int{}
	found := search(t, log, Filter{}, Page{Limit: a.Events})
	starts, ownEnds := map[string]int{}, map[[2]string]int{}
	equal(t, log.replay(t.Context(), nil, func(e *event, m Event) error {
		own, end := [2]string{m.File, string(e.stream)}, m.Line+m.Lines-1
		if m.Line <= starts[m.File] || m.Line <= ownEnds[own] || e.stream == nil && m.Line <= ends[m.File] || m.Lines < 1 || m.Level != a.Pattern(m.Pattern).Level {
			t.Fatalf("%+v follows line %d", m, ends[m.File])
		}
		counts[m.Pattern], starts[m.File], ownEnds[own], ends[m.File] = counts[m.Pattern]+1, m.Line, end, max(ends[m.File], end)
		return nil
	}), nil)
	for _, p := range a.Patterns {
		equal(t, counts[p.ID], p.Count)
	}
	for _, file := range a.Files {
		equal(t, ends[file.Name] <= file.Lines, true)
	}
	equal(t, []int{found.Total, a.Levels.Total()}, []int{a.Events, a.Events})
	equal(t, found.Levels, a.Levels)
	for _, by := range []string{"path", "agent"} {
		rows(t, log, Filter{}, Breakdown{By: by})
	}
	if text := a.Describe(3000) + a.Summary() + fmt.Sprint(found.Matches); !utf8.ValidString(text) || strings.ContainsAny(text, "\x1b\r\x00") {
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
		var want []Event
		for i := range rapid.IntRange(1, 20).Draw(t, "lines") {
			zone := time.FixedZone("", rapid.IntRange(-44, 56).Draw(t, "quarters")*900)
			e := Event{File: "app.log", Line: i + 1, Lines: 1, Time: time.UnixMilli(rapid.Int64Range(1e12, 2e12).Draw(t, "time")), Level: Level(rapid.IntRange(1, 6).Draw(t, "level"))}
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
		content += generated(t, kind, chunkSize*3/4) + strings.Repeat(javaTrace+pythonTrace, 100)
	}
	runtime.GOMAXPROCS(1)
	want, err := json.Marshal(analyze(t, content).Analysis)
	must(t, err)
	runtime.GOMAXPROCS(7)
	// Trailing carriage returns move every boundary between chunks.
	for _, same := range []string{content, strings.Replace(content, "\n", strings.Repeat("\r", 6100)+"\n", 1)} {
		got, err := json.Marshal(analyze(t, same).Analysis)
		must(t, err)
		equal(t, string(got), string(want))
	}
}

func TestPatternsAreCappedAndTheOverflowCounted(t *testing.T) {
	a := analyze(t, generated(t, "distinct", 1_600_000)+"2025-03-01T01:00:00Z FATAL the disk is gone\n").Analysis
	total := 0
	for _, p := range a.Patterns {
		total += p.Count
	}
	if len(a.Patterns) > pattern.MaxShapes || a.Overflow < 1000 || total != a.Events {
		t.Errorf("%d events: %d in %d patterns, with an overflow of %d", a.Events, total, len(a.Patterns), a.Overflow)
	}
	mentions(t, a.Describe(9000), "came after the cap on patterns", "the disk is gone")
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

// FuzzParse checks, under every layout, that what a parser remembers of one line does not change the next.
func FuzzParse(f *testing.F) {
	for i, piece := range pieces() {
		f.Add(piece, " x", " | y] z", uint8(i*37))
	}
	f.Add("2025-03-01 10:00:05 INFO db", " up", " | up", uint8(0))
	f.Add("2025-03-01 10:00:05 INFO (db up", " now", " now) again", uint8(0))
	f.Fuzz(func(t *testing.T, start, earlierEnd, end string, bits uint8) {
		parsed := func(texts ...string) string {
			var p parser
			var l line
			p.use(layout{int(bits & 3), int(bits >> 2 & 3), bits&16 != 0, bits&32 != 0, bits&64 != 0, bits&128 != 0, 0})
			for _, text := range texts {
				p.parse(clean([]byte(text)), &l)
			}
			return fmt.Sprint(string(l.message), string(l.stream), l.Measures, l.signature, l.time, l.level, l.format, l.role, l.dated, l.sealed)
		}
		if got, want := parsed(start+earlierEnd, start+end), parsed(start+end); got != want {
			t.Errorf("got %s, but a new parser gives %s", got, want)
		}
	})
}
