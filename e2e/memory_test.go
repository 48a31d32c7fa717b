package e2e

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"nightjar/internal/testkit/modeltest"
	tg "nightjar/internal/testkit/telegramtest"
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

var scheduleID = regexp.MustCompile(`Schedule (\w+), for`)

// reschedule has the model change the first schedule that it is told of, and returns the tool's result.
func (w *world) reschedule(chat *tg.Chat, words, arguments string) string {
	w.model.Handle(func(request modeltest.Request) modeltest.Reply {
		if request.Last().Role == "tool" {
			return modeltest.Text("Did: " + words)
		}
		if listed := scheduleID.FindStringSubmatch(request.Last().Content); listed != nil {
			return modeltest.Tool("schedule", fmt.Sprintf(`{"id":%q,%s}`, listed[1], arguments))
		}
		return modeltest.Text("Did: " + question(request))
	})
	chat.Say(w.mention(words))
	chat.Await("Did: " + words)
	return w.lastRequest().Last().Content
}

func TestAReminderIsMovedAndCancelledInWordsWithUndo(t *testing.T) {
	onBoth(t, func(w *world) {
		w.serve()
		w.chat.Say("/timezone Europe/Berlin")
		w.model.Script(modeltest.Tool("schedule", `{"text":"call Kim","at":"2099-03-04 09:00"}`))
		w.converse("remind me at 9", "Set.")
		set := w.chat.Await("Scheduled: call Kim")
		w.chat.Say("/new")

		w.reschedule(w.chat, "move that reminder to 10", `"at":"2099-03-04 10:00"`)
		moved := w.chat.Await("Changed to")
		equal(w, "notice", moved.Text, "Changed to: call Kim\nOn Wed 4 Mar 2099, 10:00 (Europe/Berlin)\n\nIt was: call Kim\nOn Wed 4 Mar 2099, 09:00 (Europe/Berlin)")
		w.has(w.chat.Tap(set, "Undo"), "no longer applies")
		w.has(w.reschedule(w.chat, "yesterday", `"at":"2001-01-01 10:00"`), "has passed")

		w.reschedule(w.chat, "cancel it", `"cancel":true`)
		cancelled := w.chat.Await("Cancelled: call Kim")
		w.chat.Say("/schedules")
		w.chat.Await("Nothing is scheduled")
		w.has(w.chat.Tap(moved, "Undo"), "no longer applies")

		w.chat.Tap(cancelled, "Undo")
		w.has(w.chat.Await("Undone").Text, "10:00")
		w.has(w.chat.Tap(cancelled, "Undo"), "no longer applies")
		w.chat.Tap(moved, "Undo")
		w.chat.Say("/schedules")
		equal(w, "schedules", w.chat.Await("1. call Kim").Text, "1. call Kim\nOn Wed 4 Mar 2099, 09:00 (Europe/Berlin)")

		w.reschedule(w.chat, "in a moment", `"in":"2s"`)
		w.chat.Await("Did: call Kim")
	})
}

func TestAFactIsCorrectedAndForgottenInWordsWithUndo(t *testing.T) {
	w := chinese(t)
	w.serve()
	w.model.Script(modeltest.Tool("remember", `{"fact":"DBA：Sam"}`), modeltest.Tool("remember", `{"fact":"Sam 周一值班"}`))
	w.converse("记住", "记住了。")
	w.chat.Say("/new")
	w.model.Script(modeltest.Tool("remember", `{"fact":"DBA：Kim","replaces":"Sam"}`), modeltest.Tool("remember", `{"fact":"DBA：Kim","replaces":"dba：sam"}`))
	w.has(said(w.converse("DBA 现在是 Kim，不是 Sam", "改好了。")), `2 remembered facts contain "Sam", so nothing was changed`)
	corrected := w.chat.Await("我会记住：DBA：Kim\n原来是：DBA：Sam")
	w.model.Script(modeltest.Tool("remember", `{"replaces":"Sam 周一值班"}`))
	w.converse("忘掉值班的事", "忘了。")
	forgotten := w.chat.Await("已忘记：Sam 周一值班")
	w.has(w.converse("谁？", "是他。").Last().Content, `"remembered":["DBA：Kim"]`)

	w.chat.Tap(corrected, "撤销")
	w.chat.Await("已撤销。我记得：DBA：Sam")
	w.has(w.converse("现在呢？", "还是他。").Last().Content, `"remembered":["DBA：Sam"]`)
	w.chat.Say("/forget")
	w.chat.Tap(w.chat.Await("删除对话"), "删除")
	equal(w, "an undo from a deleted conversation", w.chat.Tap(forgotten, "撤销"), "这个按钮已失效。")
}

func TestInAGroupOnlyItsCreatorOrTheOwnerChangesWhatIsKept(t *testing.T) {
	w := embedded(t)
	group := w.group()
	owners, creators, others := group.As(owner), group.As(2), group.As(3)
	w.serve()
	w.model.Script(modeltest.Tool("schedule", `{"text":"standup","cron":"0 9 * * *"}`), modeltest.Tool("remember", `{"fact":"the DBA is Sam"}`), modeltest.Text("Set."))
	creators.Say(w.mention("keep these"))
	creators.Await("Set.")

	w.model.Script(modeltest.Tool("remember", `{"fact":"the DBA is Kim","replaces":"the DBA is Sam"}`))
	w.has(w.reschedule(others, "Kim now", ""), "only they or the bot's owner")
	w.has(w.reschedule(others, "drop the standup", `"cancel":true`), "only they or the bot's owner")
	w.reschedule(owners, "make it 10", `"cron":"0 10 * * *"`)
	moved := owners.Await("Changed to: standup")
	w.has(others.Tap(moved, "Undo"), "Only whoever asked")
	creators.Tap(moved, "Undo")
	w.has(creators.Await("Undone").Text, "09:00")
}
