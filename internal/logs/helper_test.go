package logs

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var uploaded = time.Date(2026, 1, 2, 9, 0, 0, 0, time.UTC)

type memoryFile struct{ *strings.Reader }

func (memoryFile) Close() error { return nil }

func source(name, content string) Source {
	return Source{Name: name, Size: int64(len(content)), ModTime: uploaded, Open: func(context.Context) (File, error) {
		return memoryFile{strings.NewReader(content)}, nil
	}}
}

// tester is what tests, benchmarks and properties have in common.
type tester interface {
	Helper()
	Context() context.Context
	Fatalf(format string, args ...any)
	Errorf(format string, args ...any)
}

func open(t tester, opts Options, sources ...Source) Log {
	t.Helper()
	a, err := Analyze(t.Context(), sources, opts)
	if err != nil {
		t.Fatalf("Analyze: %v", err)
	}
	return Log{sources, opts, a}
}

func analyze(t tester, content string) Log {
	t.Helper()
	return open(t, Options{}, source("app.log", content))
}

func eventsOf(t tester, log Log) (events []Event) {
	t.Helper()
	if err := log.Each(t.Context(), func(e Event) error { events = append(events, e); return nil }); err != nil {
		t.Fatalf("Each: %v", err)
	}
	return events
}

// outline gives each event as "line+lines time level template".
func outline(t tester, log Log) (events []string) {
	t.Helper()
	for _, e := range eventsOf(t, log) {
		when := "-"
		if !e.Time.IsZero() {
			when = e.Time.Format("2006-01-02T15:04:05.999999999")
		}
		events = append(events, fmt.Sprintf("%d+%d %s %s %s", e.Line, e.Lines, when, e.Level, log.Analysis.Pattern(e.Pattern).Template))
	}
	return events
}

func search(t tester, log Log, f Filter, page Page) Found {
	t.Helper()
	found, err := log.Search(t.Context(), f, page)
	if err != nil {
		t.Fatalf("Search: %v", err)
	}
	return found
}

func equal[T any](t tester, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

func mentions(t tester, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%s", part, text)
		}
	}
}

func joined(lines ...string) string { return strings.Join(lines, "\n") + "\n" }
