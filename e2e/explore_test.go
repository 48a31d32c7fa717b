package e2e

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"fmt"
	"html"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"nightjar/internal/testkit/browsertest"
	"nightjar/internal/testkit/modeltest"
	tg "nightjar/internal/testkit/telegramtest"
)

// withLogs has api.log analysed and gate.jsonl uploaded, and returns the answer about the first.
func (w *world) withLogs(chat *tg.Chat) tg.Message {
	record := fmt.Sprintf(`{"labels":%q,"time":"2026-03-03T02:02:01Z","level":"info","service":"gate","password":"correcthorse","note":%q,"msg":"let order 7122 in"}`,
		strings.Repeat("W", 700), browsertest.Injection)
	w.model.Script(modeltest.Text("Got it."), modeltest.Tool("analyze_log", analyzeCall), modeltest.Text("The pool shrank."))
	chat.Upload("gate.jsonl", []byte(record+"\n"), "keep this")
	equal(w, "buttons under an answer that read nothing", len(chat.Await("Got it.").Labels()), 0)
	chat.Upload("api.log", incident(), "what broke?")
	return chat.Await("The pool shrank.")
}

func (w *world) explorer(chat *tg.Chat) tg.Message {
	chat.Say("/explore")
	return chat.Await("/x/")
}

func (w *world) view(link tg.Message, query string) string {
	return w.page(tg.Message{Text: linkPattern.FindString(link.Text) + query})
}

func TestTheExplorerFiltersEveryFile(t *testing.T) {
	onBoth(t, func(w *world) {
		w.serve()
		w.chat.Say("/explore")
		w.chat.Await("no log to explore")
		w.chat.Tap(w.withLogs(w.chat), "Explore the logs")
		link := w.chat.Await("/x/")
		for query, want := range map[string]string{
			"":                             "241 events",
			"/?q=7122":                     "2 events",
			"?level=error":                 "60 events",
			"?source=gate":                 "1 event<",
			"?pattern=2":                   "60 events",
			"?from=02:01&to=02:02":         "60 events",
			"?q=correcthorse":              "No event matches",
			"?from=noon":                   "“noon” is not a time",
			"?from=02:02&to=02:01":         "not after the start",
			"?pattern=99":                  "no such level, pattern or time",
			"?file=api.log&line=999":       "no such line",
			"?file=absent.log&line=1":      "no such line",
			"?file=gate.jsonl&line=1":      "[secret:",
			"?file=api.log&line=40&page=x": "pool size lowered",
		} {
			w.has(w.view(link, query), want)
		}
		w.lacks(w.view(link, "?file=gate.jsonl&line=1"), "correcthorse")
		_, header, _ := w.open(link)
		equal(w, "caching", header.Get("Cache-Control"), "no-store")
	})
}

func TestTheExplorerShowsOddFilesAndHidesTheirSecrets(t *testing.T) {
	w := embedded(t)
	w.serve()
	var packed, archive bytes.Buffer
	packer := gzip.NewWriter(&packed)
	_, _ = packer.Write(incident())
	_ = packer.Close()
	archiver := zip.NewWriter(&archive)
	for name, content := range map[string]string{"paper.pdf": "%PDF-1.4\n\x00\x01\xff\xfe\n", "empty.log": "", "old.log": "1970-01-01T00:00:00Z INFO booted\n"} {
		member, _ := archiver.Create(name)
		_, _ = member.Write([]byte(content))
	}
	_ = archiver.Close()
	for _, file := range []struct{ name, content, want string }{
		{"all.zip", archive.String(), "all.zip/paper.pdf"},
		{"notes.txt", "no time here\nnor here\n", "nor here"},
		{"cut.log.gz", packed.String()[:packed.Len()-20], "Not everything was read"},
		{"staff.csv", "name,Password,desk\nann,correcthorse,4\nbob,correcthorse,5\n", "bob"},
		{"pod.log", "2026-03-03T02:00:00Z stdout P login password=corr\n2026-03-03T02:00:00Z stdout F ecthorse done\n", "login"},
		{"huge.log", "2026-03-03T02:00:00Z INFO " + strings.Repeat("wide ", 400_000) + "\n", "wide wide"},
	} {
		w.model.Script(modeltest.Text("Kept " + file.name))
		w.chat.Upload(file.name, []byte(file.content), "keep this")
		w.chat.Await("Kept " + file.name)
		link := w.explorer(w.chat)
		pages := w.view(link, "") + w.view(link, "?source="+file.name) + w.view(link, "?line=2&file="+file.name) + w.view(link, "?line=1&file="+file.name)
		w.has(pages, file.want)
		w.lacks(pages, "ecthorse")
		w.lacks(w.view(link, "?q=ecthorse"), "<mark>")
		equal(w, "the pages are small", len(pages) < 400_000, true)
	}
}

func TestAMaskedAddressCanBeFollowed(t *testing.T) {
	w := embedded(t)
	w.env["NIGHTJAR_MASK_ADDRESSES"] = "true"
	w.serve()
	w.model.Script(modeltest.Text("Got it."))
	w.chat.Upload("a.log", []byte(strings.Repeat("2026-03-03T02:00:00Z INFO login by ann@example.com from 192.0.2.7\n", 2)), "keep this")
	w.chat.Await("Got it.")
	link := w.explorer(w.chat)
	addresses := regexp.MustCompile(`href="(\?q=[^"]+)">\[(?:email|ip):`).FindAllStringSubmatch(w.view(link, "?file=a.log&line=1"), -1)
	equal(w, "links of the two addresses, in the message and in the line", len(addresses), 4)
	for _, address := range addresses {
		w.has(w.view(link, html.UnescapeString(address[1])), "2 events")
	}
}

func TestABarZoomsToItsOwnEventsAfterTheClocksChange(t *testing.T) {
	w := embedded(t)
	w.serve()
	w.chat.Say("/timezone Europe/Berlin")
	w.model.Script(modeltest.Text("Got it."))
	w.chat.Upload("a.log", []byte("2026-03-29T00:30:00Z INFO in winter\n2026-03-29T02:30:00Z INFO in summer\n"), "keep this")
	w.chat.Await("Got it.")
	link := w.explorer(w.chat)
	w.view(link, "?level=error") // The analysis is a stored one from here on.
	bars := regexp.MustCompile(`href="(\?from=[^"]+)"`).FindAllStringSubmatch(w.view(link, ""), -1)
	w.has(w.view(link, html.UnescapeString(bars[len(bars)-1][1])), "1 event<", "04:30:00")
}

func TestAThumbCanZoomPageAndFollowAnID(t *testing.T) {
	w := embedded(t)
	w.serve()
	w.withLogs(w.chat)
	address := linkPattern.FindString(w.explorer(w.chat).Text)
	page := browsertest.Open(t, address)
	tap := func(selector string) {
		page.Do(chromedp.Navigate(browsertest.Eval[string](page, fmt.Sprintf("document.querySelector(%q).href", selector))))
		page.Check()
	}
	w.has(page.Text("header"), "Something failed", "no free connection")
	equal(w, "a bar is wide enough to tap", browsertest.Eval[bool](page, `document.querySelector(".bars a").offsetWidth >= 16`), true)
	tap("[rel=next]")
	w.has(page.Text("#events .rows a"), "served order 7051")
	tap(".bars a:nth-child(9)")
	w.has(page.Text("#events"), "16 events", "02:02:00")
	tap(`#events .rows a[href*="line=122"]`)
	w.has(page.Text(".context"), "served order 7121", "ERROR order 7122 failed", "served order 7123")
	tap(`.lead a[href="?q=7122"]`)
	w.has(page.Text("#events .rows a"), "gate", "let order 7122 in")
	w.lacks(page.Text("#events"), "WWW")
	tap("#events .rows a")
	w.has(page.Text("main"), browsertest.Injection, "password")

	page.Do(chromedp.Navigate(address + "?q=" + url.QueryEscape(browsertest.Injection)))
	page.Check()
	page.Do(chromedp.Navigate(address), chromedp.SendKeys(chromedp.CSS("[name=q]"), "pool size\n"), chromedp.WaitVisible(chromedp.CSS("mark")))
	w.has(page.Text("#events"), "1 event", "<script>deploy")
}

func TestAnExplorerLinkDiesWithWhatItShows(t *testing.T) {
	for name, end := range map[string]func(w *world, guest *tg.Chat){
		"forget": func(_ *world, guest *tg.Chat) {
			guest.Say("/forget")
			guest.Tap(guest.Await("Delete “"), "Delete")
		},
		"wrong file": func(_ *world, guest *tg.Chat) {
			guest.Say("Stop, wrong file")
			guest.Tap(guest.Await("was the wrong file"), "Wrong file")
			guest.Await("Deleted api.log")
		},
		"loss of access": func(w *world, _ *tg.Chat) {
			w.chat.Say("/people")
			people := w.chat.Await("besides you")
			w.chat.Tap(people, people.Labels()[0])
			w.chat.Await("Removed")
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := embedded(t)
			process := w.serve()
			guest := w.telegram.Chat(7)
			w.chat.Say("/invite 7")
			w.chat.Next()
			w.withLogs(guest)
			link := w.explorer(guest)
			w.has(w.page(link), "241 events")
			end(w, guest)
			w.settle()
			status, _, page := w.open(link)
			equal(w, "status", status, http.StatusNotFound)
			w.has(page, "/explore")
			process.Await(`deleted from storage.*(/|analysis-|index-)\n`)
		})
	}
}

func TestALinkIsIndexedOnceBeforeItIsOpened(t *testing.T) {
	onBoth(t, func(w *world) {
		process := w.serve()
		w.withLogs(w.chat)
		link := w.explorer(w.chat)
		process.Await(`indexed.*events=241`)
		w.has(w.page(link)+w.view(link, "?q=7122"), "241 events", "2 events")
		equal(w, "indexes written", strings.Count(process.Output(), "indexed"), 1)
	})
}
