package e2e

import (
	"strings"
	"testing"

	"nightjar/internal/testkit/modeltest"
	tg "nightjar/internal/testkit/telegramtest"
)

func TestSayingWrongFileStopsAndOffersTheWithdrawal(t *testing.T) {
	w := embedded(t)
	w.serve()
	w.has(w.converse("wrong file", "Which file?").Last().Content, "\n\nwrong file")
	w.model.Next()
	for words, buttons := range map[string]string{
		"wrong file": "Wrong file", "oops, wrong file, stop": "Wrong file", "哎呀，发错文件了": "Wrong file", "Wrong log, use db.log": "Ask “use db.log”,Wrong file",
	} {
		w.model.Script(modeltest.Stall(""))
		w.chat.Upload("api.log", incident(), "what broke?")
		request := w.model.Next()
		w.chat.Say(words)
		offer := w.chat.Await("If api.log was the wrong file")
		<-request.Closed
		equal(w, "buttons after "+words, strings.Join(offer.Labels(), ","), buttons)
		w.chat.Tap(offer, "Wrong file")
		w.chat.Await("Deleted api.log")
	}
	w.lacks(w.converse("still there?", "Yes.").Last().Content, "api.log", "oops", "发错", "db.log")
}

func TestTheHeldQuestionSurvivesARestartOfTheReplacementsRun(t *testing.T) {
	w := embedded(t)
	w.env["NIGHTJAR_LEASE"] = "1s"
	process := w.serve()
	w.model.Script(modeltest.Text("From the wrong one."), modeltest.Text("From the right ones."))
	w.chat.Upload("api.log", incident(), "what broke?")
	w.chat.Await("From the wrong one.")
	w.chat.Say("wrong file")
	w.chat.Tap(w.chat.Await("If api.log"), "Wrong file")

	downloads := make(chan struct{}, 10)
	w.telegram.Intercept(func(call tg.Call) *tg.Fault {
		if call.Method != "download" {
			return nil
		}
		downloads <- struct{}{}
		return &tg.Fault{Hang: true}
	})
	w.chat.Upload("first.txt", []byte("one"), "", tg.Album("right"))
	<-downloads
	w.chat.Upload("second.txt", []byte("two"), "", tg.Album("right")) // The run starts again for it,
	<-downloads
	process.Kill() // and once more after a crash.
	w.telegram.Intercept(nil)
	w.serve()
	w.chat.Await("From the right ones.")
	equal(w, "question", question(w.lastRequest()), "what broke?\n[Attached: \"first.txt\"]\n[Attached: \"second.txt\"]")
}

func TestAQueuedMessageLosesItsButtonsOnceItStarts(t *testing.T) {
	onBoth(t, func(w *world) {
		w.serve()
		release := w.busy(w.chat, "first", modeltest.Text("First."), modeltest.Stall(""))
		w.chat.Say("second")
		w.chat.Say("third")
		second, third := w.chat.Await("1 ahead"), w.chat.Await("2 ahead")
		release()
		started := w.chat.AwaitButtons(second)
		equal(w, "text", started.Text, second.Text)
		equal(w, "buttons", len(started.Buttons), 0)
		waiting := w.chat.AwaitChange(third, func(tg.Message) bool { return true })
		equal(w, "buttons of the one that still waits", strings.Join(waiting.Labels(), ","), "Send now,Cancel")
	})
}

func TestAQueuedMessageLosesItsButtonsWhenAStopDropsIt(t *testing.T) {
	w := embedded(t)
	w.serve()
	w.busy(w.chat, "first", modeltest.Text("First."))
	w.chat.Say("second")
	queued := w.chat.Await("1 ahead")
	w.lacks(queued.Text, "ms so far")
	w.chat.Say("/stop")
	equal(w, "buttons", len(w.chat.AwaitButtons(queued).Buttons), 0)
}

func TestWithdrawingAFileBringsBackTheFactThatItCorrected(t *testing.T) {
	w := embedded(t)
	w.serve()
	w.model.Script(modeltest.Tool("remember", `{"fact":"the DBA is Sam"}`))
	w.converse("remember that", "Kept.")
	w.model.Script(
		modeltest.Tool("remember", `{"fact":"the DBA is Kim","replaces":"Sam"}`),
		modeltest.Tool("remember", `{"fact":"the DBA is Lee","replaces":"Kim"}`),
		modeltest.Text("Corrected."))
	w.chat.Upload("rota.txt", []byte("DBA: Lee"), "correct the DBA from this")
	w.chat.Await("Corrected.")
	w.chat.Say("wrong file")
	w.chat.Tap(w.chat.Await("If rota.txt"), "Wrong file")
	w.has(w.converse("who is it?", "Sam.").Last().Content, `"remembered":["the DBA is Sam"]`)
}
