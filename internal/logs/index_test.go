package logs_test

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"nightjar/internal/logs"
	"nightjar/internal/logs/query"
	"nightjar/internal/mask"
)

var firstPlace = logs.Place{Nanos: math.MinInt64}

func indexBytes(t tester, log examined) []byte {
	var data bytes.Buffer
	must(t, log.WriteIndex(t.Context(), &data))
	return data.Bytes()
}

func openIndex(t tester, log examined, data []byte) *logs.Index {
	index, err := log.OpenIndex(bytes.NewReader(data), int64(len(data)))
	must(t, err)
	return index
}

// browse returns all pages of what a filter selects, and how many it counted.
func browse(t tester, index *logs.Index, f logs.Filter, length int) (all []query.Listed, total int) {
	overview, err := query.Survey(t.Context(), index, f, 16)
	must(t, err)
	for from := firstPlace; ; {
		page, err := overview.Page(t.Context(), index, f, from, length+1, 300)
		must(t, err)
		if len(page) <= length {
			return append(all, page...), overview.Levels.Total()
		}
		all, from = append(all, page[:length]...), page[length].Place
	}
}

func TestAnIndexListsWhatAPassSelectsInOrderOfTime(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var forwards, backwards, shuffled strings.Builder
	for i := range 4000 {
		at := func(second int) string { return start.Add(time.Duration(second) * time.Second).Format(time.RFC3339) }
		level := [...]string{"INFO", "INFO", "WARN", "ERROR"}[random.IntN(4)]
		fmt.Fprintf(&forwards, "%s %s sorted parcel p%d into its bin at the depot\n", at(i), level, random.IntN(300))
		fmt.Fprintf(&backwards, `{"time":%q,"level":%q,"service":"s%d","msg":"weighed \"p%d\""}`+"\n", at(4000-i), level, i%2, random.IntN(300))
		fmt.Fprintf(&shuffled, "%s %s lost a parcel\n\tat depot.Bin.p%d(Bin.java:1)\n", at(random.IntN(4000)), level, random.IntN(300))
	}
	log := open(t, logs.Options{}, source("a.log", forwards.String()), source("b.jsonl", backwards.String()), source("c.log", shuffled.String()))
	index := openIndex(t, log, indexBytes(t, log))
	for _, f := range []logs.Filter{
		{}, {Text: "P17"}, {Level: logs.Error, Source: "s1"}, {Pattern: 2}, {Text: "no such text"},
		{From: minute(30), To: minute(31)}, {Text: "p2", From: minute(60), Level: logs.Warn},
	} {
		var want, got []logs.Entry
		for e, err := range log.Events(t.Context(), f) {
			must(t, err)
			want = append(want, e.Entry)
		}
		slices.SortStableFunc(want, func(x, y logs.Entry) int { return x.Time.Compare(y.Time) })
		listed, total := browse(t, index, f, 700)
		for _, l := range listed {
			got = append(got, l.Entry)
		}
		if total != len(want) || !slices.Equal(got, want) {
			t.Errorf("%+v counts %d and lists %d, where a pass selects %d, or their order differs", f, total, len(got), len(want))
		}
	}
}

func TestAnIndexNeitherShowsNorFindsASecret(t *testing.T) {
	log := open(t, logs.Options{Mask: mask.New().Masker([]byte("key"))}, source("app.log", joined(
		"2025-03-01T10:00:00Z ERROR no entry with password=correcthorse", "\tat gate.Door.open(Door.java:7) password=correcthorse")))
	index := openIndex(t, log, indexBytes(t, log))
	_, total := browse(t, index, logs.Filter{Text: "correcth"}, 10)
	equal(t, total, 0)
	listed, _ := browse(t, index, logs.Filter{Text: "door.java"}, 10)
	mentions(t, listed[0].Message, "password=[secret:")
	mentions(t, listed[0].Match, "Door.java:7) password=[secret:")
}

func indexOf(t *testing.T, opts logs.Options, sources ...logs.Source) *logs.Index {
	log := open(t, opts, sources...)
	return openIndex(t, log, indexBytes(t, log))
}

func TestLinesBeforeAFilesFirstTimeAreListedFirst(t *testing.T) {
	index := indexOf(t, logs.Options{}, source("app.log", joined(
		"Depot, version 4", "2025-03-01T10:00:00Z INFO opened", "2025-03-01T10:00:09Z INFO closed")))
	listed, _ := browse(t, index, logs.Filter{}, 10)
	mentions(t, listed[0].Message, "Depot, version 4")
}

func TestAnIndexTakesAWindowOfAnyCentury(t *testing.T) {
	index := indexOf(t, logs.Options{}, source("app.log", "2025-03-01T10:00:00Z INFO opened\n"))
	for _, years := range []int{300, 500, 900} {
		_, total := browse(t, index, logs.Filter{From: start.AddDate(-years, 0, 0), To: start.AddDate(years, 0, 0)}, 10)
		equal(t, total, 1)
	}
}

func TestAnIndexGathersTheSourcesPastTheCapAsItsAnalysisDoes(t *testing.T) {
	var log strings.Builder
	for i := range 1200 {
		fmt.Fprintf(&log, `{"time":"2025-03-01T10:00:00Z","level":"info","service":"s%d","msg":"opened"}`+"\n", i)
	}
	index := indexOf(t, logs.Options{}, source("all.jsonl", log.String()))
	for name, want := range map[string]int{"s7": 1, "s1100": 200} {
		_, total := browse(t, index, logs.Filter{Source: index.Log().Analysis.ServiceOf(name)}, 500)
		equal(t, total, want)
	}
}

func TestWhatARecordShowsCanBeFoundThoughItIsEscapedOrLong(t *testing.T) {
	const token = "ghp_0123456789abcdefghijklmnopqrstuvwxyz"
	index := indexOf(t, logs.Options{Mask: mask.New().Masker([]byte("key"))}, source("a.jsonl",
		`{"time":"2025-03-01T10:00:00Z","msg":"\u8ba2\u5355 lost","page":"\/a\/b","password":"correct\"horse","`+token+`":"seen",`+
			`"stack":"one\ntwo","sql":"`+strings.Repeat("select it, ", 100)+`"}`+"\n"))
	opened, err := query.Open(t.Context(), index.Log(), "a.jsonl", 1, 1)
	must(t, err)
	wants := map[string]int{"订单": 1, `correct"`: 0, "horse": 0}
	for _, field := range opened.Fields {
		wants[field.Search] = 1
		equal(t, strings.Contains(field.Name, token), false)
	}
	equal(t, wants["/a/b"], 1)
	for text, want := range wants {
		if _, total := browse(t, index, logs.Filter{Text: text}, 10); total != want {
			t.Errorf("%q finds %d, want %d", text, total, want)
		}
	}
}

func TestAnIndexThatWasCutShortIsRefused(t *testing.T) {
	log := analyze(t, incident())
	data := indexBytes(t, log)
	for _, size := range []int{0, 7, len(data) / 2, len(data) - 1} {
		if _, err := log.OpenIndex(bytes.NewReader(data[:size]), int64(size)); !errors.Is(err, logs.ErrIndex) {
			t.Errorf("at %d bytes: %v", size, err)
		}
	}
}
