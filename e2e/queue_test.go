package e2e

import (
	"net/http"
	"strings"
	"testing"

	"nightjar/internal/testkit/modeltest"
	tg "nightjar/internal/testkit/telegramtest"
)

func TestAQueuedMessageCanBeEditedCancelledOrSentNow(t *testing.T) {
	onBoth(t, func(w *world) {
		w.telegram.AllowRefusals("not modified")
		w.serve()
		release := w.busy(w.chat, "check all services", modeltest.Tool("list_files", `{}`), modeltest.Text("Payments is fine."), modeltest.Text("Edited, then."))
		typo := w.chat.Say("frist")
		w.chat.Say("never mind")
		w.chat.Upload("hosts.txt", []byte("db-7"), "payments only")
		first, second, third := w.chat.Await("1 ahead"), w.chat.Await("2 ahead"), w.chat.Await("3 ahead")
		w.chat.Edit(typo, "first")
		w.chat.Tap(second, "Cancel")
		equal(w, "buttons left", len(w.chat.Await("Cancelled “never mind”").Buttons), 0)
		w.chat.Tap(third, "Send now")
		release()

		w.chat.Await("Payments is fine.")
		w.chat.Await("Edited, then.")
		requests := w.model.Requests()
		equal(w, "requests", len(requests), 3)
		w.has(requests[1].Last().Content, "just added", "payments only")
		equal(w, "history", said(requests[2]), "user: check all services\n\npayments only\n[Attached: \"hosts.txt\"]\nassistant: Payments is fine.\nuser: first")
		equal(w, "a late tap", w.chat.Tap(first, "Send now"), "That message is no longer queued.")
	})
}

func TestAWrongFileIsWithdrawnWithAllThatCameOfIt(t *testing.T) {
	onBoth(t, func(w *world) {
		w.serve()
		w.converse("we use pnpm", "Noted.")
		for _, late := range []bool{false, true} {
			w.model.Script(modeltest.Tool("analyze_log", analyzeCall), modeltest.Tool("create_report", logReportCall))
			var link tg.Message
			if late {
				w.model.Script(modeltest.Text("The pool shrank."), modeltest.Text("It was the pool."))
				w.chat.Upload("api.log", incident(), "what broke?")
				link = w.chat.Await("Report:")
				w.chat.Say("sure?")
				w.chat.Await("It was the pool.")
				w.chat.Say("/compact")
				w.model.Script(modeltest.Text("They use pnpm, and the pool shrank."))
			} else {
				w.model.Script(modeltest.Stall("Half"))
				w.chat.Upload("api.log", incident(), "what broke?")
				w.chat.AwaitDraft("Half")
			}
			if late {
				w.chat.Await("I now carry a summary")
			}
			w.chat.Say("Stop, wrong file")
			offer := w.chat.Await("If api.log was the wrong file")
			equal(w, "buttons", strings.Join(offer.Labels(), ","), "Wrong file")
			w.chat.Tap(offer, "Wrong file")
			w.has(w.chat.Await("Deleted api.log").Text, "kept your question")

			w.model.Script(modeltest.Text("From the right one."))
			w.chat.Upload("right.txt", []byte("text"), "")
			w.chat.Await("From the right one.")
			request := w.lastRequest()
			w.has(question(request), "what broke?\n[Attached: \"right")
			w.lacks(said(request)+request.Last().Content, "api.log", "pool", "wrong", "sure?", "no free connection")
			if late {
				status, _, _ := w.open(link)
				equal(w, "status of the report's link", status, http.StatusNotFound)
			} else {
				w.has(said(request), "we use pnpm")
			}
		}
	})
}

func TestTheRestOfAStopCanBeAsked(t *testing.T) {
	w := embedded(t)
	w.serve()
	w.busy(w.chat, "check all services")
	w.chat.Say("Stop, payments only")
	w.model.Handle(echo)
	w.chat.Tap(w.chat.Await("Stopped"), "Ask “payments only”")
	w.chat.Await("re: payments only")
	w.lacks(w.lastRequest().Body, "Stop")
}

func TestAFileThatTelegramRefusesIsReportedAndCanBeRetried(t *testing.T) {
	w := embedded(t)
	w.env["NIGHTJAR_PUBLIC_URL"] = ""
	w.failing("sendDocument", &tg.Fault{Code: 400, Description: "Bad Request: no"})
	w.serve()
	w.model.Script(modeltest.Tool("create_report", reportCall))
	w.converse("make a report", "Made.")
	failure := w.chat.Await("couldn't send it")
	w.telegram.Intercept(nil)
	w.chat.Tap(failure, "Retry")
	w.has(string(w.chat.AwaitFile("pool-too-small.html").File), "The pool shrank")
	w.lacks(w.transcript(), w.dir)
}

func TestAWithdrawalReachesBackToTheRunThatStoredTheFile(t *testing.T) {
	w := embedded(t)
	w.serve()
	w.converse("we use pnpm", "Noted.")
	w.model.Script(modeltest.Tool("analyze_log", analyzeCall), modeltest.Tool("create_report", logReportCall), modeltest.Fail(400, "{}", 0), modeltest.Text("The pool."))
	w.chat.Upload("api.log", incident(), "what broke?")
	failure, link := w.chat.Await("couldn't finish"), w.chat.Await("Report:")
	w.chat.Tap(failure, "Retry")
	w.chat.Await("The pool.")

	release := w.busy(w.chat, "and the pool?")
	w.chat.Edit(w.chat.Say("queued"), "Stop, wrong file")
	w.chat.Tap(w.chat.Await("If api.log"), "Wrong file")
	release()
	request := w.converse("what do we use?", "That.")
	equal(w, "conversation", said(request), "user: we use pnpm\nassistant: Noted.\nuser: what do we use?")
	w.lacks(request.Last().Content, "api.log")
	equal(w, "status of the link", w.status(link), http.StatusNotFound)
}
