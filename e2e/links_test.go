package e2e

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"nightjar/internal/testkit/browsertest"
	"nightjar/internal/testkit/modeltest"
	tg "nightjar/internal/testkit/telegramtest"
)

// written has a report titled "Outage" made in a chat, and returns the message with its link.
func (w *world) written(chat *tg.Chat, question, text string) tg.Message {
	w.Helper()
	w.model.Script(modeltest.Tool("create_report", fmt.Sprintf(`{"title":"Outage","markdown":%q}`, text)), modeltest.Text("Written."))
	chat.Say(question)
	return chat.Await("Report:")
}

func TestARevisionSaysThatTheEarlierLinkIsStillOpen(t *testing.T) {
	w := embedded(t)
	w.serve()
	first := w.written(w.chat, "write it up", "The client was 203.0.113.9.")
	w.lacks(first.Text, "earlier")
	second := w.written(w.chat, "hide the address", "It was one client.")
	w.has(second.Text, "The link to an earlier version is still open.")

	w.chat.Say("/files")
	list := w.chat.Await("I made")
	w.inOrder(list.Text, "#2 outage.html", "The newest", "#1 outage.html", "An older one", "Its link is still open")
	equal(w, "buttons", strings.Join(list.Labels(), ","), "#2 outage.html,Revoke link #2,#1 outage.html,Revoke link #1")

	w.chat.Tap(second, "Revoke the earlier link")
	w.chat.Await("No earlier version")
	equal(w, "statuses", [2]int{w.status(first), w.status(second)}, [2]int{http.StatusNotFound, http.StatusOK})
	w.chat.Say("/files")
	w.lacks(w.chat.Await("I made").Text, "still open")
	w.chat.Tap(list, "Revoke link #2")
	w.chat.Await("The link to #2 outage.html no longer opens")
	equal(w, "status", w.status(second), http.StatusNotFound)
}

func TestTheOwnerRevokesTheLinksOfThoseWhoHaveLostAccess(t *testing.T) {
	w := embedded(t)
	w.env["TELEGRAM_ALLOWED_USERS"] += ",8"
	process := w.serve()
	w.chat.Say("/invite 7")
	w.chat.Await("can now use")
	guest, listed := w.telegram.Chat(7), w.telegram.Chat(8)
	links := []tg.Message{w.written(guest, "a", "One."), w.written(guest.Topic(5), "b", "Two."), w.written(listed, "c", "Three."), w.written(w.chat, "d", "Four.")}
	statuses := func() (all string) {
		for _, link := range links {
			all += fmt.Sprint(w.status(link), " ")
		}
		return all
	}

	w.chat.Say("/people")
	people := w.chat.Await("(7)")
	w.lacks(people.Text, "still open")
	w.chat.Tap(people, "Remove 7")
	people = w.chat.Await("7 has no access, but links that are still open: 2.")
	forged := links[2]
	forged.Buttons = people.Buttons
	w.has(listed.Tap(forged, "Revoke the links of 7"), "Only the bot's owner")
	w.chat.Tap(people, "Revoke the links of 7")
	w.lacks(w.chat.Await("The links of 7 no longer open").Text, "still open")
	equal(w, "statuses", statuses(), "404 404 200 200 ")

	w.shutDown(process)
	w.env["TELEGRAM_ALLOWED_USERS"] = fmt.Sprint(owner)
	w.serve()
	w.chat.Say("/people")
	w.chat.Tap(w.chat.Await("8 has no access"), "Revoke the links of 8")
	equal(w, "statuses", statuses(), "404 404 404 200 ")
}

func TestALinksExpiryIsTrueAndTheSameEverywhere(t *testing.T) {
	w := embedded(t)
	w.env["NIGHTJAR_ARTIFACT_RETENTION"] = "5h"
	w.serve()
	w.chat.Say("/timezone Pacific/Auckland")
	zone, err := time.LoadLocation("Pacific/Auckland")
	w.must(err)
	began := time.Now()
	stated := func(message tg.Message, life time.Duration) string {
		w.Helper()
		until := regexp.MustCompile(`\d+ \w+ \d{4}, \d\d:\d\d NZ[DS]T`).FindString(message.Text)
		at, err := time.ParseInLocation("2 Jan 2006, 15:04 MST", until, zone)
		if err != nil || at.After(time.Now().Add(life)) || at.Before(began.Add(life-time.Minute)) {
			w.Errorf("a link of %s says: %s", life, message.Text)
		}
		return until
	}

	until := stated(w.written(w.chat, "write it up", "Text."), 5*time.Hour)
	w.chat.Say("/files")
	list := w.chat.Await("I made")
	w.chat.Tap(list, "outage.html")
	w.has(list.Text, until)
	w.has(w.chat.Await("Report:").Text, until)
	w.withLogs(w.chat)
	for command, life := range map[string]time.Duration{"/explore": time.Hour, "/upload": 30 * time.Minute, "/dashboard": 15 * time.Minute} {
		w.chat.Say(command)
		link := w.chat.Await("http://")
		w.has(w.page(link), stated(link, life))
	}
}

func TestALinkTakesALastSlashAndADeadOneSaysWhatToSend(t *testing.T) {
	w := embedded(t)
	w.serve()
	links := map[string]tg.Message{"/files": w.written(w.chat, "write it up", "Text.")}
	w.withLogs(w.chat)
	for _, command := range []string{"/explore", "/upload", "/dashboard"} {
		w.chat.Say(command)
		links[command] = w.chat.Await("http://")
	}
	for command, link := range links {
		path := strings.TrimSuffix(strings.TrimPrefix(linkPattern.FindString(link.Text), w.env["NIGHTJAR_PUBLIC_URL"]), "/")
		for _, whole := range []string{path, path + "/"} {
			status, _ := w.request(http.MethodGet, whole, nil)
			equal(w, "status of "+whole, status, http.StatusOK)
		}
		for _, cut := range []string{path[:len(path)-1], path[:3], path + "/)"} {
			status, page := w.request(http.MethodGet, cut, nil, "Accept-Language", "fr, zh;q=0.5, en;q=0.8")
			equal(w, "status of "+cut, status, http.StatusNotFound)
			w.has(page, `lang="en"`, "no longer works", ">"+command+"<")
			_, page = w.request(http.MethodGet, cut, nil, "Accept-Language", "zh-CN,zh;q=0.9,en;q=0.8")
			w.has(page, `lang="zh-Hans"`, "已失效", ">"+command+"<")
		}
	}
}

func TestARevokedReportIsNotShownFromTheBrowsersCache(t *testing.T) {
	w := embedded(t)
	w.serve()
	page := browsertest.Open(w, linkPattern.FindString(w.written(w.chat, "write it up", "The client was Initech.").Text))
	w.has(page.Text("body"), "Initech")
	page.Do(chromedp.Navigate(w.env["NIGHTJAR_PUBLIC_URL"] + "/healthz"))
	w.chat.Say("/files")
	w.chat.Tap(w.chat.Await("I made"), "Revoke link")

	browsertest.Eval[bool](page, "history.back(), true")
	page.Do(chromedp.WaitVisible(chromedp.CSS(".refusal")))
	w.has(page.Text("body"), "/files")
	page.Check()
}
