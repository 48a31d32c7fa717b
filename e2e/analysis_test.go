package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"syscall"
	"testing"

	"nightjar/internal/testkit/modeltest"
	"nightjar/internal/testkit/telegramtest"
)

const (
	// reportCall covers no file, so it needs no read before it.
	reportCall = `{"title":"Pool too small","markdown":"The pool shrank."}`
	// logReportCall follows analyzeCall.
	logReportCall = `{"title":"Pool too small","markdown":"The pool shrank [api.log:40].","paths":["api.log"]}`
	analyzeCall   = `{"path":"api.log"}`
)

func TestALogGetsAnAnswerAndAReportLink(t *testing.T) {
	onBoth(t, func(w *world) {
		process := w.serve()
		w.model.Script(
			modeltest.Tool("analyze_log", analyzeCall),
			modeltest.Calls(
				modeltest.Call{ID: "search", Name: "search_log", Arguments: `{"path":"api.log","query":"pool size"}`},
				modeltest.Call{ID: "read", Name: "read_file", Arguments: `{"path":"api.log","start_line":122,"end_line":122}`}),
			modeltest.Tool("create_report", logReportCall),
			modeltest.Text("A deploy **shrank the pool** [api.log:40]."))
		question := w.chat.Upload("api.log", incident(), "what broke?")

		first := w.model.Next()
		w.has(first.Last().Content, "what broke?", `"api.log"`)
		w.lacks(first.Body, "no free connection")
		w.lacks(first.Messages[0].Content, "api.log")
		w.has(strings.Join(first.Tools, " "), "list_files", "read_file", "write_file", "edit_file", "analyze_log", "search_log", "create_report")
		w.has(w.model.Next().Last().Content, "240", "60", "no free connection", "pool size lowered")
		results := w.model.Next().Messages
		search, read := results[len(results)-2], results[len(results)-1]
		equal(w, "order of results", search.ToolCallID+" "+read.ToolCallID, "search read")
		w.has(search.Content, "40", "pool size lowered to 2")
		w.has(read.Content, "122: 2026-03-03T02:02:02Z ERROR order 7122 failed")

		answer, link := w.chat.Await("shrank"), w.chat.Await("/r/")
		equal(w, "answer", answer.Raw, "A deploy <b>shrank the pool</b> [api.log:40].\n\nRead 240 of 240 lines in 1 file.")
		equal(w, "only the answer notifies", !answer.Silent && link.Silent, true)
		equal(w, "reply to", answer.ReplyTo, question)
		w.has(link.Text, "Report", w.env["NIGHTJAR_PUBLIC_URL"]+"/r/", "until")

		w.settle()
		process.Kill()
		w.serve()
		status, header, page := w.open(link)
		equal(w, "status", status, http.StatusOK)
		w.has(header.Get("Content-Security-Policy"), "sandbox", "default-src 'none'")
		w.has(page, "Pool too small", "The pool shrank", "no free connection", "&lt;script&gt;deploy")
		w.lacks(page, "<script")

		status, _, page = w.open(telegramtest.Message{Text: linkPattern.FindString(link.Text) + "X"})
		equal(w, "status of a guessed link", status, http.StatusNotFound)
		w.has(page, "expired")

		w.chat.Tap(answer, "Evidence")
		w.has(w.chat.Await("pool size").Raw, "api.log", "<pre>40: 2026-03-03T02:00:40Z WARN pool size lowered to 2 by &lt;script&gt;")
	})
}

func TestWithoutAPublicURLTheFileIsSentAndTheOwnerToldOnce(t *testing.T) {
	onBoth(t, func(w *world) {
		delete(w.env, "NIGHTJAR_PUBLIC_URL")
		w.has(w.serve().Output(), "NIGHTJAR_PUBLIC_URL is not set")
		for _, text := range []string{"one", "two"} {
			w.model.Script(modeltest.Tool("write_file", fmt.Sprintf(`{"path":"../notes.txt","content":%q}`, text)), modeltest.Text("Here."))
			w.chat.Say("write it down")
			w.chat.Await("Here.")
			file := w.chat.Next()
			equal(w, "file", file.FileName+" "+string(file.File), "notes.txt "+text)
			if text == "one" {
				w.has(w.chat.Next().Text, "NIGHTJAR_PUBLIC_URL")
			}
		}
		w.converse("thanks", "Welcome.")
		equal(w, "hints", strings.Count(w.transcript(), "NIGHTJAR_PUBLIC_URL"), 1)
	})
}

func TestAPublicMinIOGivesPresignedLinks(t *testing.T) {
	w := servers(t)
	delete(w.env, "NIGHTJAR_PUBLIC_URL")
	w.env["MINIO_PUBLIC_ENDPOINT"] = "http://localhost:" + w.minio.URL.Port()
	w.serve()
	w.model.Script(modeltest.Tool("analyze_log", analyzeCall), modeltest.Tool("create_report", logReportCall), modeltest.Text("Done."))
	w.chat.Upload("api.log", incident(), "report please")
	link := w.chat.Await("http://localhost:")
	w.has(link.Text, "/nightjar-artifacts/")
	w.has(w.page(link), "Pool too small")
}

func TestAnUploadIsTriagedWithNoModel(t *testing.T) {
	onBoth(t, func(w *world) {
		for _, name := range []string{"OPENAI_API_KEY", "OPENAI_MODEL", "OPENAI_BASE_URL"} {
			delete(w.env, name)
		}
		w.serve()
		w.chat.Upload("api.log", incident(), "")
		w.has(w.chat.Next().Text, "240", "no free connection", "no model is set up")
		w.has(w.page(w.chat.Next()), "no free connection")
		timeline := w.chat.Next()
		equal(w, "the timeline", timeline.SentAs == "photo" && timeline.Text == "api.log", true)
		w.chat.Say("hello")
		w.has(w.chat.Next().Text, "no model is set up")
	})
}

func TestAnUploadIsTriagedWhileTheModelIsDown(t *testing.T) {
	onBoth(t, func(w *world) {
		w.model.Handle(func(modeltest.Request) modeltest.Reply {
			return modeltest.Fail(503, `{"error":{"message":"overloaded"}}`, 0)
		})
		w.serve()
		w.chat.Upload("api.log", incident(), "what broke?")
		w.has(w.chat.Next().Text, "240", "no free connection", "the model is unavailable", "overloaded", "\nRun ")
		w.has(w.page(w.chat.Next()), "no free connection")
	})
}

func TestALongPasteCanBeExaminedLikeAFile(t *testing.T) {
	w := embedded(t)
	w.serve()
	w.model.Script(modeltest.Tool("search_log", `{"path":"paste.txt","query":"pool size"}`), modeltest.Text("Line 40."))
	w.chat.Say(string(incident()[:3000]))
	w.has(w.model.Next().Last().Content, "served order 7001", `"paste.txt"`)
	w.has(w.model.Next().Last().Content, "40", "pool size lowered")
	w.chat.Await("Line 40.")
}

func TestOrdinaryWorkGetsNoTriageAndReportsHaveVersions(t *testing.T) {
	onBoth(t, func(w *world) {
		w.serve()
		w.converse("Translate: good morning", "Bonjour.")
		w.converse("Draft an e-mail to say I am late", "Dear team, I am late.")
		w.model.Script(modeltest.Tool("read_file", `{"path":"README.md"}`), modeltest.Text("It is a kettle."))
		w.chat.Upload("README.md", []byte("# Kettle\n\nIt boils water, and reports no error.\n"), "summarise")
		w.chat.Await("It is a kettle.")
		w.has(w.lastRequest().Last().Content, "3: It boils water")

		w.model.Script(modeltest.Tool("create_report", `{"title":"Kettle","markdown":"It boils water, at length."}`), modeltest.Text("Made."))
		w.chat.Say("Make that a report")
		long := w.chat.Await("/r/")
		w.model.Script(
			modeltest.Tool("read_file", `{"path":"kettle.html"}`),
			modeltest.Tool("create_report", `{"title":"Kettle","markdown":"It boils."}`), modeltest.Text("Shorter."))
		w.chat.Say("shorten it")
		short := w.chat.Await("/r/")

		w.has(said(w.lastRequest()), "1: It boils water, at length.")
		w.has(w.page(long), "at length")
		w.has(w.page(short), "It boils.")
		w.lacks(w.page(short), "at length", " lines")
		equal(w, "transcript", w.transcript(), strings.Join(
			[]string{"Bonjour.", "Dear team, I am late.", "It is a kettle.", "Made.", long.Text, "Shorter.", short.Text}, "\n--\n"))
	})
}

func TestTheNextRunKnowsWhyAReadFailed(t *testing.T) {
	onBoth(t, func(w *world) {
		process := w.serve()
		w.model.Script(modeltest.Tool("read_file", `{"path":"dump.bin"}`), modeltest.Text("That did not work."))
		w.chat.Upload("dump.bin", []byte("\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR\x00\x00\x00\x01"), "read it")
		w.chat.Await("That did not work.")
		process.Signal(syscall.SIGTERM)
		equal(w, "exit code", process.Wait(), 0)
		w.serve()

		request := w.converse("why?", "It is a picture.")
		w.has(request.Last().Content, "read_file: failed", "dump.bin", "not text but a picture")
		equal(w, "history", said(request), "user: read it\n[Attached: \"dump.bin\"]\nassistant: That did not work.\nuser: why?")
	})
}
