package e2e

import (
	"strings"
	"testing"
	"time"

	"nightjar/internal/testkit/modeltest"
)

// The gap between two tools is too brief to hit from outside, so the
// runner's own tests cover it.
func TestStopEndsWhateverTheRunIsDoing(t *testing.T) {
	onBoth(t, func(w *world) {
		w.env["NIGHTJAR_MAX_CONCURRENT_RUNS"] = "1" // So the last answer proves that each worker left.
		w.serve()
		stop := func(want ...string) {
			w.chat.Say("/stop")
			w.has(w.chat.Await("Stopped").Text, want...)
		}

		w.model.Script(modeltest.Stall("Half an ans"))
		w.chat.Say("stream")
		streaming := w.model.Next()
		w.chat.Say("behind it")
		w.chat.Await("Queued")
		stop("“stream”", "dropped 1 message from the queue", "“behind it”")
		<-streaming.Closed

		w.model.Script(modeltest.Fail(429, `{"error":{"message":"slow down"}}`, 55*time.Second))
		w.chat.Say("retry")
		<-w.model.Next().Closed
		stop("“retry”", "Nothing was queued")

		w.model.Script(modeltest.Calls(
			modeltest.Call{Name: "analyze_log", Arguments: `{"path":"big.gz"}`},
			modeltest.Call{Name: "write_file", Arguments: `{"path":"never.txt","content":"x"}`}))
		w.chat.Upload("big.gz", endless(), "tool")
		w.model.Next()
		w.awaitStatus("running analyze_log")
		stop("“tool”")

		w.chat.Say("/stop")
		w.chat.Await("Nothing is running.")
		request := w.converse("still there?", "Yes.")
		equal(w, "requests to the model", len(w.model.Requests()), 4)
		w.lacks(request.Body, "never.txt", "behind it", "Half an ans")
		w.lacks(w.transcript(), "Half an ans", "couldn't")
	})
}

func TestAStopLeavesTheQuestionAndTheFileButNoInstruction(t *testing.T) {
	onBoth(t, func(w *world) {
		w.serve()
		for _, words := range []string{"/stop", "Stop, wrong file", "先停一下，我发现上传错文件了"} {
			w.model.Script(modeltest.Tool("analyze_log", `{"path":"api.log"}`), modeltest.Stall(""))
			w.chat.Upload("api.log", incident(), "what broke?")
			w.model.Next()
			afterTool := w.model.Next()
			w.chat.Say(words)
			w.chat.Await("Stopped")
			<-afterTool.Closed

			request := w.converse("which file was that?", "It was api.log.")
			w.model.Next()
			equal(w, "conversation", said(request),
				"user: what broke?\n[Attached: \"api.log\"]\nassistant: (This was not finished.)\nuser: which file was that?")
			w.has(request.Last().Content, `"attachments":[{"name":"api.log"`)
			w.lacks(strings.ToLower(request.Last().Content), "stop", "wrong file", "停")
			w.chat.Say("/new")
			w.chat.Await("New conversation")
		}
		equal(w, "requests to the model", len(w.model.Requests()), 9)
	})
}

func TestStopWordsAreAQuestionUnlessTheyStopSomething(t *testing.T) {
	w := embedded(t)
	w.serve()
	w.has(w.converse("stop", "Stop what?").Last().Content, "\n\nstop")

	release := make(chan struct{})
	w.model.Script(modeltest.After(release, modeltest.Text("First.")), modeltest.Text("Second."))
	w.chat.Say("think")
	w.chat.Say("stop words in nginx?")
	w.chat.Await("Queued, 1 ahead")
	close(release)
	equal(w, "answers", w.chat.Next().Text+w.chat.Next().Text, "First.Second.")
}

func TestASilentModelEndsItsRunAndTheQueueMovesOn(t *testing.T) {
	onBoth(t, func(w *world) {
		w.env["NIGHTJAR_MODEL_TIMEOUT"] = "4s"
		w.serve()
		w.model.Script(modeltest.Stall(""), modeltest.Text("Second answer."))
		w.chat.Say("first")
		w.model.Next()
		w.telegram.Batch(func() {
			w.chat.Say("second")
			w.chat.Say("/status")
			w.chat.Say("/help")
		})
		w.has(w.chat.Next().Text, "Queued, 1 ahead", "“first”", "waiting for the model")
		status := w.chat.Next().Text
		w.has(status, "“first”", "Queued: 1 message")
		w.has(w.chat.Next().Text, "/stop", "/new", "/status")
		_, id, _ := strings.Cut(status, "\nRun ")
		w.has(w.chat.Next().Text, "the model sent nothing for 4s", "Run "+id)
		equal(w, "second answer", w.chat.Next().Text, "Second answer.")
		w.model.Next()

		w.model.Script(modeltest.Stall(""))
		w.chat.Say("third")
		w.model.Next()
		w.chat.Say("/new")
		w.has(w.chat.Next().Text, "Stopped “third”")
		w.has(w.chat.Next().Text, "New conversation")
		equal(w, "conversation after /new", said(w.converse("fourth", "Fresh.")), "user: fourth")
	})
}

func TestTypingShowsWhileARunWorks(t *testing.T) {
	w := embedded(t)
	w.serve()
	release := make(chan struct{})
	w.model.Script(modeltest.After(release, modeltest.Text("Done.")))
	w.chat.Say("think")
	w.chat.AwaitAction()
	close(release)
	equal(w, "answer", w.chat.Next().Text, "Done.")
}
