package logs_test

import (
	"context"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"nightjar/internal/i18n"
	"nightjar/internal/logs"
	"nightjar/internal/logs/diagnose"
	"nightjar/internal/logs/query"
	"nightjar/internal/report"

	"github.com/google/go-cmp/cmp"
	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var uploaded = time.Date(2026, 1, 2, 9, 0, 0, 0, time.UTC)

func source(name, content string) logs.Source {
	return logs.Source{Name: name, Size: int64(len(content)), ModTime: uploaded, Open: func(context.Context) (io.ReadCloser, error) {
		return io.NopCloser(strings.NewReader(content)), nil
	}}
}

// tester is what tests, benchmarks and properties have in common.
type tester interface {
	Helper()
	Context() context.Context
	Fatalf(format string, args ...any)
	Errorf(format string, args ...any)
}

type examined struct {
	logs.Log
	Findings *diagnose.Findings
}

func open(t tester, opts logs.Options, sources ...logs.Source) examined {
	t.Helper()
	findings, err := diagnose.Examine(t.Context(), sources, opts)
	must(t, err)
	return examined{logs.Log{Sources: sources, Options: opts, Analysis: findings.Analysis}, findings}
}

func digest(findings *diagnose.Findings, limit int) string {
	text, _ := report.Digest(findings, limit)
	return text
}

func notes(file logs.Coverage) (words []string) {
	for _, n := range file.Notes {
		words = append(words, i18n.Note(n).String())
	}
	return words
}

func analyze(t tester, content string) examined {
	t.Helper()
	return open(t, logs.Options{}, source("app.log", content))
}

func eventsOf(t tester, log examined) (events []logs.Entry) {
	t.Helper()
	for e, err := range log.Events(t.Context(), logs.Filter{}) {
		must(t, err)
		events = append(events, e.Entry)
	}
	return events
}

// outline gives each event as "line+lines time level template".
func outline(t tester, log examined) (events []string) {
	t.Helper()
	for _, e := range eventsOf(t, log) {
		when := "-"
		if !e.Time.IsZero() {
			when = e.Time.Format("2006-01-02T15:04:05.999999999")
		}
		events = append(events, fmt.Sprintf("%d+%d %s %s %s", e.Line, e.Lines, when, e.Level, log.Findings.Pattern(e.Pattern).Template))
	}
	return events
}

func search(t tester, log examined, f logs.Filter, page query.Page) query.Found {
	t.Helper()
	found, err := query.Search(t.Context(), log.Log, f, page)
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
