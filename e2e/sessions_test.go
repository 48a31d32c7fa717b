package e2e

import (
	"net/http"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"nightjar/internal/testkit/browsertest"
	"nightjar/internal/testkit/modeltest"
	tg "nightjar/internal/testkit/telegramtest"
)

// storedFiles lists the files of an embedded bucket, or of both.
func (w *world) storedFiles(bucket string) []string {
	found, err := filepath.Glob(filepath.Join(w.env["NIGHTJAR_DATA_DIR"], "nightjar-"+bucket+"*", "*", "*"))
	w.must(err)
	for i, path := range found {
		found[i] = strings.TrimPrefix(path, w.dir)
	}
	return found
}

// reported has a log analysed, and returns the message with the report's link.
func (w *world) reported(question string) tg.Message {
	w.model.Script(modeltest.Tool("analyze_log", analyzeCall), modeltest.Tool("create_report", logReportCall), modeltest.Text("The pool."))
	w.chat.Upload("api.log", incident(), question)
	return w.chat.Await("Report:")
}

func (w *world) status(link tg.Message) int {
	status, _, _ := w.open(link)
	return status
}

func TestSessionsAreListedAndContinued(t *testing.T) {
	onBoth(t, func(w *world) {
		w.env["TELEGRAM_ALLOWED_USERS"] += ",2"
		w.serve()
		w.converse("about pnpm", "One.")
		w.chat.Say("/new")
		w.chat.Say("/new")
		w.busy(w.chat, "about db-7")
		w.chat.Say("/sessions")
		list := w.chat.Await("Tap a conversation")
		equal(w, "titles", strings.Join(list.Labels(), ","), "▸ about db-7,about pnpm")

		other := w.telegram.Chat(2)
		other.Say("/status")
		forged := other.Next()
		forged.Buttons = list.Buttons
		equal(w, "a tap from another chat", other.Tap(forged, "about pnpm"), "That button no longer applies.")

		w.chat.Tap(list, "about pnpm")
		w.chat.Await("Stopped “about db-7”")
		equal(w, "conversation", said(w.converse("go on", "Two.")), "user: about pnpm\nassistant: One.\nuser: go on")
	})
}

func TestForgetAsksFirstAndTakesReportsOnlyIfTold(t *testing.T) {
	w := embedded(t)
	process := w.serve()
	forget := func(choice, want string) {
		w.chat.Say("/forget")
		w.chat.Tap(w.chat.Await("Delete “"), choice)
		w.chat.Await(want)
	}
	kept := w.reported("first")
	forget("Keep", "Nothing was deleted")
	w.model.Script(modeltest.Tool("remember", `{"fact":"we use pnpm"}`))
	w.has(said(w.converse("remember pnpm", "Kept.")), "first")
	forget("Delete", "Its reports stay")
	erased := w.reported("second")
	for _, request := range w.model.Requests()[5:] {
		w.lacks(said(request)+request.Messages[1].Content, "first", "pnpm", "also seen")
	}
	forget("Delete, with its reports", "and its reports")
	equal(w, "statuses of the links", [2]int{w.status(kept), w.status(erased)}, [2]int{http.StatusOK, http.StatusNotFound})

	process.Await("(?s)(deleted from storage.*){5}")
	equal(w, "attachments on disk", len(w.storedFiles("attachments")), 0)
	equal(w, "the first report and its text", len(w.storedFiles("artifacts")), 2)
}

func TestFilesListsSendsAgainAndRevokes(t *testing.T) {
	w := servers(t)
	w.serve()
	link := w.reported("what broke?")
	w.chat.Say("/new")
	w.chat.Say("/files")
	list := w.chat.Await("You sent")
	day := func(days int) string {
		return time.Now().UTC().AddDate(0, 0, days).Format("2 Jan 2006") + `, \d\d:\d\d UTC`
	}
	if !regexp.MustCompile(`^You sent\n• api.log, 13 kB, until ` + day(7) + `\n\nI made\n• pool-too-small.html, \d+ kB, until ` + day(90) + `$`).MatchString(list.Text) {
		w.Errorf("/files said:\n%s", list.Text)
	}
	w.chat.Tap(list, "pool-too-small.html")
	equal(w, "the link again", w.chat.Await("Report:").Text, link.Text)

	w.replica()
	path := "/r/" + filepath.Base(linkPattern.FindString(link.Text))
	status, _ := w.request(http.MethodGet, path, nil)
	equal(w, "status on another replica", status, http.StatusOK)
	_, header, _ := w.open(link)
	equal(w, "headers", header.Get("X-Content-Type-Options")+header.Get("Referrer-Policy")+header.Get("X-Robots-Tag"), "nosniffno-referrernoindex, nofollow")

	w.chat.Tap(list, "Revoke link")
	w.chat.Await("no longer opens")
	w.chat.Tap(list, "pool-too-small.html")
	equal(w, "statuses of the new link and the old", [2]int{w.status(w.chat.Await("Report:")), w.status(link)}, [2]int{http.StatusOK, http.StatusNotFound})
}

func TestAPageThatTheModelWroteRunsNothing(t *testing.T) {
	w := embedded(t)
	w.serve()
	w.model.Script(modeltest.Tool("write_file", `{"path":"page.html","content":"<p>hi<script>document.title='ran'</script>"}`))
	w.converse("write a page", "Written.")
	page := browsertest.Open(t, linkPattern.FindString(w.chat.Await("File: page.html").Text))
	w.has(page.Text("body"), "<script>")
	w.lacks(browsertest.Eval[string](page, "document.title"), "ran")
}

func TestTimezoneSetsTheZoneOfAnswersAndFindings(t *testing.T) {
	w := embedded(t)
	w.serve()
	for typed, want := range map[string]string{"Mars/Olympus": "don't know", "Local": "don't know", "new york": "America/New_York", "UTC+8": "Etc/GMT-8"} {
		w.chat.Say("/timezone " + typed)
		w.has(w.chat.Next().Text, want)
	}
	w.chat.Say("/timezone europe/berlin")
	w.reported("when?")
	w.has(w.model.Next().Last().Content, ":00 Europe/Berlin")
	w.has(w.model.Next().Last().Content, "2026-03-03 03:00:01")
	equal(w, "the upload and its one analysis", len(w.storedFiles("attachments")), 2)
}

func TestAskLeavesAloneWhatServeHasPromisedToKeep(t *testing.T) {
	w := embedded(t)
	w.serve()
	link := w.reported("what broke?")
	w.env["NIGHTJAR_ARTIFACT_RETENTION"] = "1ms"
	w.model.Script(modeltest.Text("Hello."))
	w.run(0, "ask", "hello")
	equal(w, "status of the link", w.status(link), http.StatusOK)
}
