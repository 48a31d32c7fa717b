package e2e

import (
	"strings"
	"testing"

	"nightjar/internal/testkit/modeltest"
	tg "nightjar/internal/testkit/telegramtest"
)

func TestTheStepLimitEndsInAnAnswerOrAFailureAndNeverInACall(t *testing.T) {
	w := embedded(t)
	w.env["NIGHTJAR_MAX_STEPS"] = "1"
	w.serve()
	call := modeltest.Tool("list_files", `{}`)
	w.model.Script(call, call, modeltest.Text("Nothing found."))
	w.chat.Say("look")
	w.has(w.chat.Next().Text, "Nothing found.", "partial")

	w.model.Script(call, call, call, call)
	w.chat.Say("look again")
	w.has(w.chat.Next().Text, "past the step limit")

	w.model.Offer(w.model.Model, modeltest.Traits{Bedrock: true})
	w.model.Script(call, call, modeltest.Text("Through a gateway."))
	w.chat.Say("once more")
	w.has(w.chat.Next().Text, "Through a gateway.")
	w.lacks(w.transcript(), "tool_call")
}

func TestEachInstructionSuitsAStrictTemplate(t *testing.T) {
	w := embedded(t)
	w.env["NIGHTJAR_MAX_STEPS"] = "5"
	w.model.Offer(w.model.Model, modeltest.Traits{Alternates: true, ShortIDs: true, TextOnly: true})
	w.serve()
	nameless := modeltest.Raw(`data: {"choices":[{"delta":{"tool_calls":[{"function":{"name":"list_files"}}]},"finish_reason":"stop"}]}`)
	malformed := modeltest.Finish("", "function_call_filter: MALFORMED_FUNCTION_CALL")
	w.model.Script(modeltest.Text(""), nameless, nameless, nameless, malformed, modeltest.Text("All done."))
	w.chat.Say("what is this?", tg.Photo(picture("1")))
	w.chat.Await("All done.")
	equal(w, "refusals, of the picture alone", w.model.Refused(), 1)
	request := w.lastRequest()
	w.has(request.Messages[1].Content, "pictures could not be shown", "reply was empty")
	w.has(request.Last().Content, "the same call", "malformed", "step limit is reached")
	w.lacks(said(w.converse("and now?", "Fine.")), "system_notice")
}

func TestACauseThatIsStatedWhileRememberingReachesTheChat(t *testing.T) {
	w := embedded(t)
	w.serve()
	w.model.Script(
		modeltest.Saying("Let me check the files.", modeltest.Tool("list_files", `{"skip":"0"}`)),
		modeltest.Saying("The pool was too small.", modeltest.Tool("remember", `{"fact":"Keep 20 connections."}`)),
		modeltest.Text("Saved."))
	w.chat.Say("what broke? remember the fix")
	equal(w, "answer", w.chat.Await("Saved.").Text, "The pool was too small.\n\nSaved.")
	equal(w, "failed calls", strings.Count(said(w.lastRequest()), "Error ("), 0)
}

func TestAServerThatCutsThePromptIsFoundOut(t *testing.T) {
	w := embedded(t)
	w.model.Offer(w.model.Model, modeltest.Traits{Context: 4096})
	w.model.Handle(pings)
	w.has(finding(w.run(1, "doctor"), "model"), "FAIL", "only 4096 tokens", "OLLAMA_CONTEXT_LENGTH")
	w.has(w.lastRequest().Body, "You are Nightjar", `"analyze_log"`, `"remember"`)

	w.model.Handle(func(request modeltest.Request) modeltest.Reply {
		if request.Last().Role == "tool" {
			return modeltest.Text("An answer to no question.")
		}
		return modeltest.Tool("read_file", `{"path":"api.log"}`)
	})
	w.serve()
	w.chat.Upload("api.log", incident(), "what broke?")
	w.chat.Await("OLLAMA_CONTEXT_LENGTH")
	w.lacks(w.transcript(), "no question")
}

func TestDoctorHoldsTheWindowThatIsSetAgainstTheServers(t *testing.T) {
	w := embedded(t)
	delete(w.env, "NIGHTJAR_PUBLIC_URL")
	w.model.Handle(pings)
	for _, traits := range []modeltest.Traits{{Context: 32768}, {Window: 32768}} {
		w.model.Offer(w.model.Model, traits)
		delete(w.env, "NIGHTJAR_CONTEXT_WINDOW")
		w.has(finding(w.run(1, "doctor"), "model"), "FAIL", "NIGHTJAR_CONTEXT_WINDOW")
		w.env["NIGHTJAR_CONTEXT_WINDOW"] = "32768"
		w.has(finding(w.run(0, "doctor"), "model"), "ok", "read all")
	}
	w.env["NIGHTJAR_CONTEXT_WINDOW"] = "12000"
	w.has(finding(w.run(0, "doctor"), "model"), "warn", "16384 or more")
	w.env["NIGHTJAR_CONTEXT_WINDOW"] = "4096"
	w.has(finding(w.run(1, "doctor"), "model"), "FAIL", "alone need")
	w.has(w.run(1, "serve"), "NIGHTJAR_CONTEXT_WINDOW", "alone need")
}
