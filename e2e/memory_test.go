package e2e

import (
	"bytes"
	"strings"
	"testing"

	"nightjar/internal/testkit/modeltest"
)

func TestFactsLastAcrossSessionsOfOneChat(t *testing.T) {
	onBoth(t, func(w *world) {
		group := w.group().As(owner)
		w.serve()
		w.model.Script(modeltest.Tool("remember", `{"fact":"we use pnpm"}`), modeltest.Tool("remember", `{"fact":"db-7 is the primary"}`))
		w.converse("remember these", "Kept.")
		w.chat.Say("/new")
		w.has(w.converse("which?", "That one.").Last().Content, `"remembered":["we use pnpm","db-7 is the primary"]`)
		w.model.Script(modeltest.Text("No idea."))
		group.Say(w.mention("which?"))
		group.Await("No idea.")
		w.lacks(w.lastRequest().Body, "pnpm")

		w.chat.Tap(w.chat.Await("I'll remember: we use pnpm"), "Undo")
		w.chat.Say("/memory")
		list := w.chat.Await("What I remember")
		w.has(list.Text, "1. db-7 is the primary")
		w.chat.Tap(list, "Delete 1")
		w.lacks(w.converse("and now?", "Nothing.").Last().Content, "remembered")
	})
}

func TestAnErrorIsRecognizedInALaterLogOfTheSameChat(t *testing.T) {
	w := embedded(t)
	w.env["TELEGRAM_ALLOWED_USERS"] += ",2"
	w.serve()
	w.reported("what broke?")
	w.chat.Say("/new")
	for user, want := range map[int64]bool{owner: true, 2: false} {
		w.model.Script(modeltest.Tool("analyze_log", analyzeCall), modeltest.Text("Again."))
		w.telegram.Chat(user).Upload("api.log", bytes.ReplaceAll(incident(), []byte("2026-03"), []byte("2026-05")), "")
		w.telegram.Chat(user).Await("Again.")
		equal(w, "recognized", strings.Contains(w.lastRequest().Last().Content,
			`no free connection" was also seen on 3 March 2026, in "api.log" (report "pool-too-small.html"`), want)
	}
}

// The schedule package tests the clock changes.
func TestAReminderFiresOnceAcrossReplicasAndARestart(t *testing.T) {
	w := servers(t)
	w.env["NIGHTJAR_LEASE"] = "1s"
	process := w.leader()
	w.chat.Say("/timezone Europe/Berlin")
	w.model.Script(
		modeltest.Tool("schedule", `{"text":"standup","cron":"0 9 * * *","zone":"Mars/Olympus"}`),
		modeltest.Tool("schedule", `{"text":"standup","cron":"0 9 * * *"}`),
		modeltest.Tool("schedule", `{"text":"check the error rate","in":"5s"}`))
	w.has(said(w.converse("remind me", "Set.")), `"Mars/Olympus" is not a time zone`)
	w.has(w.chat.Await("Scheduled: standup").Text, "09:00 (Europe/Berlin), then every day")
	w.model.Handle(echo)
	w.settle()
	process.Kill()
	w.replica()
	w.replica()
	w.chat.Await("check the error rate\n[This was scheduled")

	w.chat.Say("/schedules")
	list := w.chat.Await("1. standup")
	w.lacks(list.Text, "error rate")
	w.chat.Tap(list, "Cancel 1")
	w.chat.Say("/schedules")
	w.chat.Await("Nothing is scheduled")
	w.chat.Say("last")
	w.chat.Await("re: last")
	equal(w, "times it fired", strings.Count(w.transcript(), "re: check"), 1)
}
