package format_test

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"nightjar/internal/logs"
	"nightjar/internal/logs/format"
)

// sample is a file of testdata: some lines, "--- their format ---", and then their events as describe words them.
type sample struct{ file, lines, format, events string }

func samples(t testing.TB) (all []sample) {
	files, _ := filepath.Glob("testdata/*.txt")
	for _, file := range files {
		content, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		lines, rest, _ := strings.Cut(string(content), "\n--- ")
		name, events, _ := strings.Cut(rest, " ---\n")
		all = append(all, sample{filepath.Base(file), lines + "\n", name, events})
	}
	return all
}

// event is where one stands, and what was read of it.
type event struct {
	line, lines int
	reading     string
}

func read(t testing.TB, content string) (events []event, file logs.Coverage) {
	t.Helper()
	open := func(context.Context) (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(content)), nil }
	log := logs.Log{Sources: []logs.Source{{Name: "sample", ModTime: time.Date(2025, 6, 1, 0, 0, 0, 0, time.UTC), Open: open}}}
	var err error
	if log.Analysis, err = logs.Analyze(t.Context(), log.Sources, log.Options); err != nil {
		t.Fatal(err)
	}
	for e, err := range log.Events(t.Context(), logs.Filter{}) {
		if err != nil {
			t.Fatal(err)
		}
		events = append(events, event{e.Line, e.Lines, describe(e)})
	}
	return events, log.Analysis.Files[0]
}

// describe gives an event's time, level and message, and in brackets any duration and common fields.
func describe(e *logs.Event) string {
	when := "-"
	if !e.Time.IsZero() {
		when = e.Time.Format("2006-01-02T15:04:05")
	}
	var fields []string
	if millis, stated := e.Millis(); stated {
		fields = append(fields, fmt.Sprintf("%.6gms", millis))
	}
	for _, name := range []string{"status", "method", "path", "client", "user"} {
		if field := e.Field(name); field.Present() {
			fields = append(fields, field.Text(100))
		}
	}
	return strings.TrimSuffix(fmt.Sprint(when, " ", e.Level, " ", e.Message(), " ", fields), " []")
}

func TestEachSampleIsRead(t *testing.T) {
	for _, s := range samples(t) {
		t.Run(s.file, func(t *testing.T) {
			events, file := read(t, s.lines)
			var got strings.Builder
			for _, e := range events {
				fmt.Fprintf(&got, "%d+%d %s\n", e.line, e.lines, e.reading)
			}
			if file.Format != s.format || got.String() != s.events {
				t.Errorf("got:\n--- %s ---\n%swant:\n--- %s ---\n%s", file.Format, &got, s.format, s.events)
			}
		})
	}
}

func TestEveryFormatHasASample(t *testing.T) {
	sampled := map[string]bool{}
	for _, s := range samples(t) {
		name, _, _ := strings.Cut(s.format, " in ")
		sampled[name] = true
	}
	for _, f := range format.All() {
		if !sampled[f.Name] {
			t.Errorf("%s has none", f.Name)
		}
	}
}
