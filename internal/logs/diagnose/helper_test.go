package diagnose_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"nightjar/internal/logs"
	"nightjar/internal/logs/diagnose"
	"nightjar/internal/report"
)

// file is a log that a test writes. Its entries may be added in any order.
type file struct {
	name    string
	entries []entry
}

type entry struct {
	at   time.Time
	text string
}

func named(name string) *file { return &file{name: name} }

// verbatim is a file with these lines and no times but their own.
func verbatim(name string, lines ...string) *file {
	return &file{name, []entry{{text: strings.Join(lines, "\n")}}}
}

func clock(text string) time.Time {
	at, err := time.Parse(time.DateTime, "2025-06-03 "+text)
	if err != nil {
		panic(err)
	}
	return at
}

func (f *file) at(when, text string) *file {
	return f.every(time.Second, when, when, text)
}

// every logs text at each step, both ends included. A %d in it counts up.
func (f *file) every(step time.Duration, from, to, text string) *file {
	for at := clock(from); !at.After(clock(to)); at = at.Add(step) {
		numbered := strings.ReplaceAll(text, "%d", fmt.Sprint(1000+len(f.entries)))
		f.entries = append(f.entries, entry{at, at.Format(time.RFC3339) + " " + numbered})
	}
	return f
}

// busy is a service that is well from 09:00 to 10:00.
func busy(name string) *file {
	return named(name).every(2*time.Second, "09:00:00", "10:00:00", "INFO handled parcel %d")
}

func (f *file) source() logs.Source {
	slices.SortStableFunc(f.entries, func(x, y entry) int { return x.at.Compare(y.at) })
	var content []byte
	for _, e := range f.entries {
		content = append(content, e.text+"\n"...)
	}
	return logs.Source{Name: f.name, ModTime: clock("23:00:00"), Open: func(context.Context) (io.ReadCloser, error) {
		return io.NopCloser(bytes.NewReader(content)), nil
	}}
}

func examine(t *testing.T, files ...*file) *diagnose.Findings {
	t.Helper()
	return examineWith(t, logs.Options{}, files...)
}

func examineWith(t *testing.T, opts logs.Options, files ...*file) *diagnose.Findings {
	t.Helper()
	var sources []logs.Source
	for _, f := range files {
		sources = append(sources, f.source())
	}
	findings, err := diagnose.Examine(t.Context(), sources, opts)
	if err != nil {
		t.Fatal(err)
	}
	return findings
}

func digest(f *diagnose.Findings) string {
	text, _ := report.ModelDigest(f)
	return text
}

func page(t *testing.T, f *diagnose.Findings) string {
	t.Helper()
	var html strings.Builder
	if err := report.Write(&html, report.Document{Findings: f}); err != nil {
		t.Fatal(err)
	}
	return html.String()
}

// leads checks the verdict, and that the likeliest suspect says these words. It returns that suspect.
func leads(t *testing.T, f *diagnose.Findings, words string) diagnose.Suspect {
	t.Helper()
	if f.Verdict != diagnose.Failure || len(f.Suspects) == 0 || !strings.Contains(f.Suspects[0].Message, words) {
		t.Fatalf("want a failure led by %q:\n%s", words, digest(f))
	}
	return f.Suspects[0]
}

// story gives each link of the chain as "time source turn".
func story(f *diagnose.Findings) (links []string) {
	for _, link := range f.Chain {
		links = append(links, fmt.Sprint(link.Time.Format(time.TimeOnly), " ", link.Source, " ", link.Turn))
	}
	return links
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

// inOrder checks that text holds the parts, one after another.
func inOrder(t *testing.T, text string, parts ...string) {
	t.Helper()
	rest := text
	for _, part := range parts {
		var found bool
		if _, rest, found = strings.Cut(rest, part); !found {
			t.Fatalf("no %q, or not in its place, in:\n%s", part, text)
		}
	}
}

func lacks(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("%q is in:\n%s", part, text)
		}
	}
}
