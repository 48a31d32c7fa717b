package e2e

import (
	"fmt"
	"strings"
	"sync"
	"syscall"
	"testing"

	"nightjar/internal/testkit/modeltest"
)

// echo answers each question with "re: " and the question.
func echo(request modeltest.Request) modeltest.Reply {
	return modeltest.Text("re: " + question(request))
}

func question(request modeltest.Request) string {
	conversation := said(request)
	return conversation[strings.LastIndex(conversation, "user: ")+len("user: "):]
}

func TestMessagesSentWhileDownAreHandledOnceInOrder(t *testing.T) {
	onBoth(t, func(w *world) {
		w.model.Handle(echo)
		for _, text := range []string{"one", "two", "three"} {
			w.chat.Say(text)
		}
		w.serve()
		answers := w.chat.Await("re: ").Text + w.chat.Await("re: ").Text + w.chat.Await("re: ").Text
		equal(w, "answers", answers, "re: onere: twore: three")
		w.converse("four", "Last.")
		equal(w, "requests to the model", len(w.model.Requests()), 4)
	})
}

// A hundred chats stand for a hundred tries.
func TestABatchKeepsItsOrderAndASlowChatDelaysNoOther(t *testing.T) {
	onBoth(t, func(w *world) {
		const chats, letters = 100, "abcdefgh"
		var mu sync.Mutex
		order := map[string]string{}
		w.model.Handle(func(request modeltest.Request) modeltest.Reply {
			chat, letter, _ := strings.Cut(question(request), " ")
			mu.Lock()
			defer mu.Unlock()
			order[chat] += letter
			return modeltest.Text("ok")
		})
		for chat := range chats {
			w.env["TELEGRAM_ALLOWED_USERS"] += fmt.Sprint(",", 2000+chat)
		}
		w.env["NIGHTJAR_MODEL_TIMEOUT"] = "10m" // The slow run must not end by itself.
		w.serve()
		w.model.Script(modeltest.Stall(""))
		w.chat.Say("slow")
		slow := w.model.Next()

		for chat := range chats {
			w.telegram.Batch(func() {
				for _, letter := range letters {
					w.telegram.Chat(int64(2000 + chat)).Say(fmt.Sprintf("%d %c", chat, letter))
				}
			})
		}
		for range chats * len(letters) {
			<-w.model.Next().Closed
		}
		select {
		case <-slow.Closed:
			w.Error("the others were served only after the slow run ended")
		default:
		}
		mu.Lock()
		defer mu.Unlock()
		for chat := range chats {
			equal(w, fmt.Sprint("order in chat ", chat), order[fmt.Sprint(chat)], letters)
		}
	})
}

func TestAnOddUpdateIsLoggedOnceAndPassed(t *testing.T) {
	onBoth(t, func(w *world) {
		w.model.Handle(echo)
		process := w.serve()
		var odd, last int
		w.telegram.Batch(func() {
			w.chat.Say("before")
			odd = w.telegram.Raw(`"message":{"message_id":"seven","chat":[]}`)
			last = w.chat.Say("after")
		})
		w.chat.Await("re: before")
		w.chat.Await("re: after")
		w.telegram.WaitConfirmed(last)
		w.telegram.Redeliver(odd)
		w.converse("again", "Fine.")
		process.Signal(syscall.SIGTERM)
		process.Wait()
		equal(w, "log lines", strings.Count(process.Output(), "unknown shape"), 1)
	})
}

func TestHistorySurvivesARestartAndIsTrimmed(t *testing.T) {
	onBoth(t, func(w *world) {
		w.env["NIGHTJAR_MAX_MESSAGES"] = "5"
		process := w.serve()
		w.model.Script(modeltest.Tool("list_files", `{}`))
		w.converse("we use pnpm", "Noted.")
		process.Signal(syscall.SIGTERM)
		process.Wait()
		w.serve()

		request := w.converse("which package manager?", "pnpm it is.")
		equal(w, "messages", len(request.Messages), 4)
		equal(w, "conversation", said(request), "user: we use pnpm\nassistant: Noted.\nuser: which package manager?")
		equal(w, "system prompt", request.Messages[0].Content, w.model.Requests()[0].Messages[0].Content)
		w.converse("third", "Three.")
		equal(w, "trimmed conversation", said(w.converse("fourth", "Four.")),
			"user: which package manager?\nassistant: pnpm it is.\nuser: third\nassistant: Three.\nuser: fourth")
	})
}

func TestRedisHoldsHistoryQueueAndActiveRunAsNativeTypes(t *testing.T) {
	w := servers(t)
	w.serve()
	w.converse("hello", "Hi.")
	w.model.Script(modeltest.Stall(""))
	w.chat.Say("active")
	w.chat.Say("waiting")
	w.chat.Await("Queued")
	w.chat.Say("/status")
	_, active, _ := strings.Cut(w.chat.Next().Text, "\nRun ")

	botID, _, _ := strings.Cut(w.telegram.Token, ":")
	prefix := "nightjar:{" + botID + "}:"
	session := w.redis.CLI("HGET", prefix+fmt.Sprint("conversation:telegram:", owner), "session")
	equal(w, "active run", w.redis.CLI("HGET", prefix+"session:"+session, "active_run"), active)
	equal(w, "queue length", w.redis.CLI("LLEN", prefix+"queue:"+session), "1")
	first := w.redis.CLI("LINDEX", prefix+"runs:"+session, "0")
	equal(w, "history", w.redis.CLI("LRANGE", prefix+"history:"+session, "0", "-1"),
		`{"role":"user","content":"hello","run":`+first+"}\n"+`{"role":"assistant","content":"Hi.","run":`+first+"}")
}

func TestOnlyAllowedUsersGetIn(t *testing.T) {
	onBoth(t, func(w *world) {
		w.serve()
		stranger := w.telegram.Chat(666)
		stranger.Upload("api.log", incident(), "what broke?")
		stranger.Say("/status")
		w.telegram.Group(-100, 666).Say("/status")
		w.has(stranger.Next().Text, "private", "666")
		w.converse("mine", "Yours.")
		equal(w, "messages to the stranger", len(stranger.Messages()), 1)
		equal(w, "requests to the model", len(w.model.Requests()), 1)
		equal(w, "file look-ups", w.telegram.Calls("getFile"), 0)
	})
}

func TestWhoeverOpensThePairingLinkFirstIsTheOwner(t *testing.T) {
	onBoth(t, func(w *world) {
		delete(w.env, "TELEGRAM_ALLOWED_USERS")
		process := w.serve()
		code := process.Await(`https://t\.me/` + w.telegram.Username + `\?start=([\w-]{20,64})\n`)[1]
		guesser, late := w.telegram.Chat(2), w.telegram.Chat(3)
		guesser.Say("/start " + code + "X")
		w.chat.Say("/start " + code)
		late.Say("/start " + code)
		w.has(guesser.Next().Text, "private")
		w.has(w.chat.Next().Text, "owner")
		w.has(late.Next().Text, "private")

		process.Signal(syscall.SIGTERM)
		process.Wait()
		process = w.serve()
		w.converse("still mine?", "Yes.")
		w.lacks(process.Output(), "t.me")
	})
}

func TestWhatCannotBeActedOnIsSaidSo(t *testing.T) {
	w := embedded(t)
	w.env["NIGHTJAR_MAX_QUEUED"] = "1"
	w.serve()
	w.chat.Send(`"dice":{"emoji":"🎲","value":6}`)
	w.has(w.chat.Next().Text, "haven't read")
	w.chat.Say("/frobnicate")
	w.has(w.chat.Next().Text, "/help")
	w.has(w.converse("/tmp is full", "Clean it.").Last().Content, "/tmp is full", "could not be read")

	w.model.Script(modeltest.Stall(""))
	w.chat.Say("one")
	w.chat.Say("two")
	refused := w.chat.Say("three")
	equal(w, "the refusal replies to", w.chat.Await("the queue is full").ReplyTo, refused)
}

func TestAtTheStepLimitTheAnswerIsSaidToBePartial(t *testing.T) {
	w := embedded(t)
	w.env["NIGHTJAR_MAX_STEPS"] = "2"
	w.serve()
	w.model.Script(modeltest.Tool("list_files", `{}`), modeltest.Tool("list_files", `{}`))
	last := w.converse("go on for ever", "So far, nothing.")
	equal(w, "calls are forbidden on the last turn", last.AnswerOnly, true)
	w.has(w.transcript(), "So far, nothing.\n\nThis answer is partial")
	w.lacks(said(w.converse("and now?", "Still nothing.")), "step limit", "partial")
}
