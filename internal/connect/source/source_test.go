package source_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"nightjar/agent"
	"nightjar/internal/config"
	"nightjar/internal/connect/source"
	"nightjar/internal/logs"
)

// start is where each test's window begins. It lasts an hour.
var start = time.Date(2026, 3, 3, 2, 0, 0, 0, time.UTC)

func after(d time.Duration) time.Time { return start.Add(d) }

func window(query string) source.Request {
	return source.Request{Query: query, From: start, To: after(time.Hour)}
}

// declared returns the source that an entry of the owner's file describes.
func declared(t *testing.T, format string, args ...any) source.Source {
	t.Helper()
	path := filepath.Join(t.TempDir(), "sources.json")
	must(t, os.WriteFile(path, fmt.Appendf(nil, `{"sources": {"prod": {`+format+`}}}`, args...), 0o600))
	file, err := config.LoadSources(path, func(string) (string, bool) { return "", false })
	must(t, err)
	return source.New(file.All[0])
}

// pulled is a pull, and what it wrote.
type pulled struct {
	source.Result
	content []byte
}

func pull(t *testing.T, from source.Source, query string) pulled {
	t.Helper()
	var content bytes.Buffer
	result, err := from.Pull(t.Context(), window(query), time.Minute, &content)
	must(t, err)
	return pulled{result, content.Bytes()}
}

func refusal(t *testing.T, from source.Source, query string) string {
	t.Helper()
	_, err := from.Pull(t.Context(), window(query), time.Minute, io.Discard)
	if err == nil {
		t.Fatalf("the query %q was not refused", query)
	}
	return err.Error()
}

func (p pulled) lines() []string { return strings.Split(strings.TrimSpace(string(p.content)), "\n") }

// events returns what the log engine makes of a pull, as in "02:00:05 shop error: boom".
func (p pulled) events(t *testing.T) (all []string) {
	t.Helper()
	open := func(context.Context) (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(p.content)), nil }
	log := logs.Log{Sources: []logs.Source{{Name: "prod", Size: int64(len(p.content)), Open: open}}}
	var err error
	log.Analysis, err = logs.Analyze(t.Context(), log.Sources, log.Options)
	must(t, err)
	for e, err := range log.Events(t.Context(), logs.Filter{}) {
		must(t, err)
		all = append(all, fmt.Sprintf("%s %s %s: %s", e.Time.Format(time.TimeOnly), e.Source, e.Level, e.Message()))
	}
	return all
}

// eachOnce checks that a pull has each of so many lines "n=1." exactly once.
func (p pulled) eachOnce(t *testing.T, want int) {
	t.Helper()
	seen := map[string]bool{}
	for _, line := range p.lines() {
		_, rest, _ := strings.Cut(line, "n=")
		number, _, _ := strings.Cut(rest, ".")
		seen[number] = true
	}
	equal(t, []int{p.Lines, len(p.lines()), len(seen)}, []int{want, want, want})
	equal(t, p.Gaps, []agent.Gap(nil))
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

func has(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("want %q in:\n%.2000s", part, text)
		}
	}
}

func lacks(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("do not want %q in:\n%.2000s", part, text)
		}
	}
}
