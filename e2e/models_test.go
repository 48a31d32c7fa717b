package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"nightjar/internal/testkit/modeltest"
	tg "nightjar/internal/testkit/telegramtest"
)

func TestEachKindOfModelFailureHasItsOwnWords(t *testing.T) {
	w := embedded(t)
	w.serve()
	cut := modeltest.Raw(`data: {"choices":[{"delta":{"content":"Half"}}]}` + "\n\n")
	for want, replies := range map[string][]modeltest.Reply{
		"refused the API key":    {modeltest.Fail(401, `{"error":{"message":"bad key"}}`, 0)},
		"out of credit":          {modeltest.Fail(429, `{"error":{"type":"insufficient_quota","message":"x"}}`, 0)},
		"has no model":           {modeltest.Fail(404, `{"error":{"message":"x"}}`, 0)},
		"broke off":              {cut, cut, cut, cut},
		"Healed.":                {modeltest.Fail(429, "{}", time.Second), modeltest.Text("Healed.")},
		"cut short by the model": {modeltest.Raw(`data: {"choices":[{"delta":{"content":"Half"},"finish_reason":"length"}]}` + "\n\n")},
	} {
		w.model.Script(replies...)
		w.chat.Say("hello")
		w.has(w.chat.Next().Text, want)
	}
}

func TestABlankAnswerIsRetriedOnceAndSaysWhatWasDone(t *testing.T) {
	w := embedded(t)
	w.serve()
	w.model.Script(modeltest.Tool("write_file", `{"path":"a.txt","content":"x"}`), modeltest.Text(" "), modeltest.Text("<think>hmm</think>"))
	w.chat.Say("write")
	w.has(w.chat.Next().Text, "empty answer twice", "write_file: wrote a.txt")
	w.has(w.chat.Next().Text, "File: a.txt")
	equal(w, "history", said(w.converse("and?", "Fine.")), "user: write\nassistant: (This was not finished.)\nuser: and?")
}

func TestReasoningIsSentBackAcrossARestartAndNotToAnotherModel(t *testing.T) {
	w := embedded(t)
	w.env["NIGHTJAR_MODELS"], w.env["NIGHTJAR_LEASE"] = "plain", "1s"
	w.model.Offer(w.model.Model, modeltest.Traits{DemandsReasoning: true})
	w.model.Offer("plain", modeltest.Traits{ForbidsReasoning: true})
	process := w.serve()
	round := func(n int) modeltest.Reply { return modeltest.Tool("list_files", fmt.Sprintf(`{"skip":%d}`, n)) }
	w.model.Script(round(1), round(2), modeltest.Stall(""), round(3), modeltest.Text("Three rounds."))
	w.chat.Say("go")
	for range 3 {
		w.model.Next()
	}
	process.Kill()
	w.serve()
	equal(w, "answer", w.chat.Await("Three").Text, "Three rounds.")

	w.chat.Say("/model")
	w.chat.Tap(w.chat.Await("The model here is "+w.model.Model), "plain")
	w.model.Script(round(4))
	request := w.converse("again", "Switched.")
	equal(w, "model", request.Model, "plain")
	w.has(said(request), "Three rounds.")
}

func TestAFallbackModelTakesOverTheRun(t *testing.T) {
	w := embedded(t)
	spare := modeltest.New(t)
	w.env["NIGHTJAR_FALLBACK_MODEL"], w.env["NIGHTJAR_FALLBACK_BASE_URL"], w.env["NIGHTJAR_FALLBACK_API_KEY"] = spare.Model, spare.URL, spare.Key
	w.serve()
	down := modeltest.Fail(503, "{}", 0)
	w.model.Script(modeltest.Tool("list_files", `{}`), down, down, down, down)
	spare.Script(modeltest.Tool("list_files", `{"skip":1}`), modeltest.Text("From the spare."))
	w.chat.Say("hello")
	equal(w, "answer", w.chat.Next().Text, "From the spare.")
	w.converse("again", "From the main one.")
}

func TestARepeatedCallIsPointedOutAndThenEnded(t *testing.T) {
	w := embedded(t)
	w.model.Handle(func(request modeltest.Request) modeltest.Reply {
		if request.AnswerOnly {
			return modeltest.Text("I am stuck.")
		}
		return modeltest.Tool("list_files", `{}`)
	})
	w.serve()
	w.chat.Say("loop")
	w.has(w.chat.Next().Text, "I am stuck.", "partial")
	equal(w, "requests", len(w.model.Requests()), 6)
	w.has(w.model.Requests()[3].Last().Content, "the same call")
}

func TestAnOverflowShortensOldOutputFirstAndIsRetriedTwice(t *testing.T) {
	w := embedded(t)
	w.model.Offer(w.model.Model, modeltest.Traits{Window: 11_000})
	w.serve()
	w.converse("we use pnpm", "Noted.")
	read := func(from int) modeltest.Reply {
		return modeltest.Tool("read_file", fmt.Sprintf(`{"path":"notes.txt","start_line":%d,"end_line":%d}`, from, from+99))
	}
	w.model.Script(read(1), read(101), read(201), read(301), modeltest.Text("Read it."))
	w.chat.Upload("notes.txt", []byte(strings.Repeat(strings.Repeat("word ", 16)+"\n", 400)), "read")
	w.chat.Await("Read it.")
	last := w.lastRequest()
	w.has(said(last), "we use pnpm", "Shortened")
	w.lacks(last.Last().Content, "Shortened")
	equal(w, "the start of the prompt", last.Messages[0].Content+fmt.Sprint(last.Tools), w.model.Next().Messages[0].Content+fmt.Sprint(w.model.Next().Tools))

	w.model.Offer(w.model.Model, modeltest.Traits{Window: 10})
	before := w.model.Refused()
	w.chat.Say("more")
	w.chat.Await("couldn't finish")
	equal(w, "tries", w.model.Refused()-before, 3)
}

// History is text alone, so no cut can part a call from its
// result; the strict model checks every request all the same.
func TestOldTurnsAreCompactedOffTheReplysPath(t *testing.T) {
	onBoth(t, func(w *world) {
		w.env["NIGHTJAR_CONTEXT_WINDOW"] = "8192"
		asked, summaries := make(chan string, 9), make(chan string)
		w.model.Handle(func(request modeltest.Request) modeltest.Reply {
			switch {
			case len(request.Tools) == 0:
				asked <- request.Last().Content
				select {
				case summary := <-summaries:
					return modeltest.Text(summary)
				case <-request.Closed:
					return modeltest.Stall("")
				}
			case request.Last().Role == "user":
				return modeltest.Calls(modeltest.Call{Name: "list_files", Arguments: `{}`}, modeltest.Call{Name: "list_files", Arguments: `{"skip":1}`})
			}
			return modeltest.Text("Fine " + question(request)[:6])
		})
		process := w.serve()
		turn := func(name string, words int) modeltest.Request {
			w.chat.Say(name + strings.Repeat(" word", words))
			w.chat.Await("Fine " + name)
			requests := w.model.Requests()
			for len(requests[len(requests)-1].Tools) == 0 {
				requests = requests[:len(requests)-1]
			}
			return requests[len(requests)-1]
		}
		for n := range 5 {
			turn(fmt.Sprint("turn-", n), 400)
		}
		w.has(<-asked, "turn-0", "turn-2") // The last answer came while this waits.
		summaries <- "They said many words."
		process.Await("history was compacted")
		w.settle()
		process.Kill()
		w.serve()
		request := turn("turn-5", 0)
		w.has(request.Body, "They said many words.", "turn-4")
		w.lacks(request.Body, "turn-0", "turn-2")

		w.chat.Say("/compact")
		summaries <- <-asked
		summaries <- <-asked
		w.chat.Await("could not write a short enough summary")
		w.has(turn("turn-6", 0).Body, "turn-4")
		w.chat.Say("/compact")
		w.has(<-asked, "They said many words.", "turn-6")
		summaries <- "Shorter still."
		w.chat.Await("I now carry a summary")
		equal(w, "the first message after it", turn("turn-7", 0).Messages[2].Role, "assistant")
		w.has(w.lastRequest().Messages[1].Content, "Shorter still.", "turn-7")
	})
}

func TestUsageIsPricedAndCapped(t *testing.T) {
	onBoth(t, func(w *world) {
		w.env["NIGHTJAR_PRICES"], w.env["NIGHTJAR_DAILY_TOKENS"] = w.model.Model+"=2/10", "1500000"
		w.env["TELEGRAM_ALLOWED_USERS"] += ",2"
		w.serve()
		costly := func(delta string) modeltest.Reply {
			return modeltest.Raw(`data: {"choices":[{"delta":` + delta + `,"finish_reason":"stop"}],"usage":{"prompt_tokens":1000000,"completion_tokens":50000}}` + "\n\n")
		}
		w.model.Script(costly(`{"content":"Dear."}`), costly(`{"tool_calls":[{"id":"a","function":{"name":"list_files","arguments":"{}"}}]}`), modeltest.Text("Mine."))
		w.chat.Say("one")
		w.chat.Await("Dear.")
		w.chat.Say("two")
		w.chat.Await("you have used your 1500000 tokens for today")
		w.chat.Say("three")
		w.chat.Await("you have used")
		w.chat.Say("/usage")
		w.has(w.chat.Await("Today").Text, "2,000,000 tokens in, 100,000 out, costing 5.00 USD", "cap is 1,500,000")
		w.telegram.Chat(2).Say("and me?")
		w.telegram.Chat(2).Await("Mine.")
	})
}

func TestARefusedKeyNamesItsOwnSetting(t *testing.T) {
	for language, world := range map[string]func(*testing.T) *world{"English": embedded, "Chinese": chinese} {
		t.Run(language, func(t *testing.T) {
			w := world(t)
			w.model.AllowRefusals()
			w.env["NIGHTJAR_TRANSCRIBE_MODEL"], w.env["NIGHTJAR_TRANSCRIBE_API_KEY"] = w.model.Model, "sk-made-up-wrong-key"
			w.env["NIGHTJAR_VISION_MODEL"] = "absent"
			w.serve()
			w.chat.Say("", tg.Voice([]byte("OggS")))
			w.lacks(w.chat.Await("NIGHTJAR_TRANSCRIBE_API_KEY").Text, "OPENAI", "made-up")
			w.chat.Upload("graph.png", square(5), "what is this?")
			w.lacks(w.chat.Await("NIGHTJAR_VISION_MODEL").Text, "OPENAI")
		})
	}
}
