package report_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"nightjar/agent"
	"nightjar/internal/evidence"
	"nightjar/internal/i18n"
	"nightjar/internal/logs"
	"nightjar/internal/report"
	"nightjar/internal/testkit/browsertest"
)

// outage has three services, of which the store is reconfigured at 02:19:50, and fails from 02:20 to 02:25.
func outage() string {
	var log strings.Builder
	for second := range 2400 {
		write := func(service, level, message string) {
			fmt.Fprintf(&log, `{"time":"2026-03-03T02:%02d:%02dZ","level":%q,"service":%q,"msg":%q}`+"\n", second/60, second%60, level, service, message)
		}
		for i, service := range []string{"gate", "shop", "store"} {
			if isDown := second >= 1200+20*(2-i) && second < 1500; isDown {
				write(service, "error", [...]string{"page failed", "no answer: connection refused", "no space left on device"}[i])
			} else {
				write(service, "info", "served")
			}
		}
		if second == 1190 {
			write("store", "info", "quota changed to 1")
		}
	}
	return log.String()
}

func show(t *testing.T, d report.Document) *browsertest.Page {
	html := write(t, d)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, html) }))
	t.Cleanup(server.Close)
	return browsertest.Open(t, server.URL)
}

func mentions(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%s", part, text)
		}
	}
}

func isInView(page *browsertest.Page, selector string) bool {
	return browsertest.Eval[bool](page, fmt.Sprintf(`(box => box.height > 0 && box.top >= 0 && box.bottom <= innerHeight)(document.querySelector(%q).getBoundingClientRect())`, selector))
}

func TestAnOutageAcrossServicesShowsWhichFailedFirst(t *testing.T) {
	_, findings := analyze(t, "all.jsonl", outage())
	page := show(t, report.Document{Findings: findings})
	mentions(t, page.Text(".overview"), "Something failed", "is in store", "no space left on device", "02:20:00", "02:24:59")
	if !isInView(page, ".numbers.key") {
		t.Error("the first screen does not say when it began and ended")
	}
	lanes := browsertest.Eval[string](page, `[...document.querySelectorAll(".lane")].map(l => [l.querySelector("b").innerText, ...[...l.querySelectorAll("i")].map(i => i.className)].join(" ")).join(", ")`)
	if want := "store changed failed, shop failed, gate failed"; lanes != want {
		t.Errorf("the lanes are %q, want %q", lanes, want)
	}
	page.Do(chromedp.Click(chromedp.CSS(".columns div:nth-child(23)")))
	mentions(t, page.Text(".columns :focus"), "02:22:00", "store 60 (60 errors)")
	page.Do(chromedp.Click(chromedp.CSS(".columns :focus a")), chromedp.WaitVisible(chromedp.CSS("li:target")))
	mentions(t, page.Text("li:target"), "Burst of 840 errors", "no space left on device\n\nstore · ", "page failed\n\ngate · ")
	mentions(t, page.Text("footer"), "only some of the lines", "/explore")
	page.Check()
}

func TestSourcesThatEndAlikeAreToldApart(t *testing.T) {
	_, findings := analyze(t, "all.jsonl", strings.NewReplacer(`"store"`, `"prod/eu/app"`, `"shop"`, `"prod/us/app"`, `"gate"`, `"prod/gate"`).Replace(outage()))
	mentions(t, write(t, report.Document{Findings: findings}), "is in eu/app:", "<b>eu/app</b>", "<b>us/app</b>", "<b>gate</b>")
	mentions(t, report.Summary(findings).String(), "02:20:00 eu/app ", "02:20:20 us/app ")
}

func TestABuildShowsItsStepAndLinesInPlaceOfATimeline(t *testing.T) {
	_, findings := analyze(t, "build.log", "$ make scale\nscale.c:9:3: error: 'tare' undeclared\nThe command \"make scale\" exited with 2.\n")
	page := write(t, report.Document{Findings: findings})
	mentions(t, page, "The run failed.", "The failing step, line 1", `<tr class="cited lit"><th>2</th>`)
	if strings.Contains(page, "<h2>Timeline") {
		t.Error("it has a timeline")
	}
}

func TestACitationLandsInViewAndLeadsBack(t *testing.T) {
	passage := evidence.Passage{Span: agent.Span{File: "a.log", From: 11, To: 50}}
	for n := 8; n <= 53; n++ {
		passage.Lines = append(passage.Lines, logs.Line{Number: n, Text: "a line"})
	}
	filler := strings.Repeat("More text.\n\n", 40)
	page := show(t, report.Document{Markdown: filler + "It broke [a.log:11-50].\n\n" + filler, Passages: []evidence.Passage{passage}})
	if height := browsertest.Eval[float64](page, `parseFloat(getComputedStyle(document.querySelector(".cite"), "::before").height)`); height < 44 {
		t.Errorf("a citation is %v px high to a thumb", height)
	}
	page.Do(chromedp.Click(chromedp.CSS(".cite")), chromedp.WaitVisible(chromedp.CSS(".passage:target")))
	if cited := browsertest.Eval[int](page, `document.querySelectorAll(".cited").length`); cited != 40 || !isInView(page, ".cited") {
		t.Errorf("%d lines are cited, or the first is out of view", cited)
	}
	page.Do(chromedp.Click(chromedp.CSS(".back")), chromedp.WaitVisible(chromedp.CSS(".cite:target")))
	if !isInView(page, ".cite") {
		t.Error("the way back does not lead to the citation")
	}
}

func TestWhatScrollsSidewaysShowsThatItDoes(t *testing.T) {
	wide := strings.Repeat("wide", 30)
	_, findings := analyze(t, "a.log", "2026-03-03T02:00:00Z ERROR failed\njava.lang.IllegalStateException: "+wide+"\n\tat shop.Till.open(Till.java:7)\n")
	page := show(t, report.Document{Findings: findings, Markdown: "It broke.\n\n| a | b |\n|---|---|\n| " + wide + " | 2 |\n"})
	browsertest.Eval[int](page, `[...document.querySelectorAll("details")].map(d => d.open = true).length`)
	shaded := browsertest.Eval[string](page, `[...document.querySelectorAll("table, pre")].filter(e => e.scrollWidth > e.clientWidth)
		.map(e => e.localName + " " + getComputedStyle(e).backgroundImage.includes("gradient")).join(", ")`)
	if want := "table true, pre true"; shaded != want {
		t.Errorf("got %q, want %q", shaded, want)
	}
	page.Check()
}

func TestAChineseReaderGetsNoEnglishButTheLogs(t *testing.T) {
	_, findings := analyze(t, "all.jsonl", outage())
	page := show(t, report.Document{Findings: findings, Language: i18n.Chinese})
	browsertest.Eval[int](page, `[...document.querySelectorAll("details")].map(d => d.open = true).length`)
	browsertest.Eval[int](page, `[...document.querySelectorAll("code, pre, footer")].map(e => e.remove()).length`)
	for _, text := range []string{page.Text("main"), regexp.MustCompile(`\[all.*`).ReplaceAllString(report.Summary(findings).In(i18n.Chinese), "")} {
		mentions(t, text, "发生了故障", "2026年3月3日")
		known := regexp.MustCompile(`(?i)nightjar|all\.jsonl|json lines|store|shop|gate|UTC`).ReplaceAllString(text, "")
		if english := regexp.MustCompile(`[A-Za-z]{2,}`).FindAllString(known, -1); english != nil {
			t.Errorf("%q in:\n%s", english, text)
		}
	}
	mentions(t, browsertest.Eval[string](page, "document.documentElement.lang"), "zh")
	page.Check()
}

func TestASourcesNameIsWholeInEveryRowOnAPhone(t *testing.T) {
	long := strings.NewReplacer(`"store"`, `"inventory-reservation-worker"`, `"shop"`, `"`+strings.Repeat("checkout", 9)+`"`)
	_, findings := analyze(t, "all.jsonl", long.Replace(outage()))
	page := show(t, report.Document{Findings: findings})
	mentions(t, page.Text(".head:has(svg) .name"), "inventory-reservation-worker")
	if cut := browsertest.Eval[int](page, `[...document.querySelectorAll(".name")].filter(e => e.scrollWidth > e.clientWidth).length`); cut > 0 {
		t.Errorf("%d names are cut", cut)
	}
	page.Check()
}
