package report_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"nightjar/agent"
	"nightjar/internal/evidence"
	"nightjar/internal/logs"
	"nightjar/internal/logs/diagnose"
	"nightjar/internal/logs/query"
	"nightjar/internal/logs/unpack"
	"nightjar/internal/report"
	"nightjar/internal/testkit/browsertest"
)

func analyze(t *testing.T, name, content string) (logs.Log, *diagnose.Findings) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "log")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	source, err := unpack.FromPath(path)
	if err != nil {
		t.Fatal(err)
	}
	source.Name = name
	sources := []logs.Source{source}
	findings, err := diagnose.Examine(t.Context(), sources, logs.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return logs.Log{Sources: sources, Analysis: findings.Analysis}, findings
}

func write(t *testing.T, d report.Document) string {
	t.Helper()
	var page strings.Builder
	if err := report.Write(&page, d); err != nil {
		t.Fatal(err)
	}
	return page.String()
}

func TestTheEngineConcludesWithoutAModel(t *testing.T) {
	for content, want := range map[string]string{
		"":                                     "there is no event to judge by",
		"one\ntwo\n":                           "No line names a level",
		"2026-03-03T02:00:00Z INFO up\n":       "No failure found.",
		"2026-03-03T02:00:00Z WARN slow\n":     "No failure found.",
		"2026-03-03T02:00:00Z ERROR no disk\n": "The likeliest cause, which is a guess",
		"1990-01-01T00:00:00Z INFO up\n2026-03-03T02:00:00Z INFO up\n": "Feb 2010</span>",
		"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR\x00\x00\x00\x01":          "Not everything was read",
	} {
		_, findings := analyze(t, "app.log", content)
		page := write(t, report.Document{Findings: findings})
		if !strings.Contains(page, want) || strings.Contains(page, "by the model") {
			t.Errorf("the report of %q lacks %q, or credits a model", content, want)
		}
	}
}

func TestTheConclusionKeepsWhatIntroducesIt(t *testing.T) {
	_, findings := analyze(t, "app.log", "INFO up\n")
	for _, markdown := range []string{"first\n\nsecond", "# T\n\n## Summary\n\nfirst\n\nsecond", "**Summary**\n\nfirst\n\nsecond", "Causes:\n\n- first\n\nsecond"} {
		_, body, _ := strings.Cut(write(t, report.Document{Title: "T", Markdown: markdown, Findings: findings}), "<main>")
		lead, rest, _ := strings.Cut(body, "</article>")
		if !strings.Contains(lead, "first") || strings.Contains(lead, "second") || !strings.Contains(rest, "second") || strings.Count(lead, ">T<") != 1 {
			t.Errorf("%q opens with %s", markdown, lead)
		}
	}
}

func TestAHostileAndHugeIncidentStaysTextAndSmall(t *testing.T) {
	hostile := browsertest.Injection + strings.Repeat("W", 400)
	var content strings.Builder
	for i := range 600 {
		level, word := [...]string{"INFO", "WARN", "ERROR"}[i%3], strings.Repeat(string(rune('g'+i%20)), 3+i%7)
		fmt.Fprintf(&content, "2026-03-03T02:%02d:%02dZ %s %s %s\n", i/60, i%60, level, word, hostile)
	}
	fmt.Fprintf(&content, "2026-03-03T02:10:00Z ERROR failed\njava.lang.IllegalStateException: %s\n\tat a.B.c(B.java:1)\n", hostile)
	log, findings := analyze(t, hostile, content.String())
	split := log.Analysis.Timeline.Buckets[5].Start
	comparison, err := query.Compare(t.Context(), log, logs.Filter{File: hostile, To: split}, logs.Filter{From: split})
	if err != nil {
		t.Fatal(err)
	}
	d := report.Document{
		Title: hostile, Warning: hostile, Findings: findings, Comparison: &comparison,
		Markdown: fmt.Sprintf("%s\n\n![x](http://outside.invalid/b) [x](javascript:alert(3))\n\n|a|\n|-|\n|%[1]s|\n\n```\n%[1]s\n```\n", hostile),
	}
	for i := range 30 {
		passage := evidence.Passage{Span: agent.Span{File: browsertest.Injection, From: i + 1, To: i + 100}}
		for n := passage.From; n <= passage.To; n++ {
			passage.Lines = append(passage.Lines, logs.Line{Number: n, Text: hostile})
		}
		d.Passages, d.Markdown = append(d.Passages, passage), d.Markdown+logs.Span(passage.Span).Citation()
	}
	html := write(t, d)
	if len(html) > 300_000 {
		t.Errorf("the page has %d bytes", len(html))
	}

	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, html) }))
	t.Cleanup(server.Close)
	page := browsertest.Open(t, server.URL)
	opened := browsertest.Eval[int](page, `[...document.querySelectorAll("details")].map(d => d.open = true).length`)
	links := browsertest.Eval[int](page, `[...document.querySelectorAll("a.cite")].filter(a => document.querySelector(a.hash)).length`)
	active := browsertest.Eval[int](page, `document.querySelectorAll("script, img, [href^=javascript]").length`)
	if opened == 0 || links != len(d.Passages) || active > 0 {
		t.Errorf("%d rows opened, %d citations lead to their lines, and %d elements can act", opened, links, active)
	}
	page.Check()
}
