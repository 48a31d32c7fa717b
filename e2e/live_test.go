package e2e

import (
	"fmt"
	"strings"
	"testing"

	"nightjar/internal/testkit/modeltest"
	tg "nightjar/internal/testkit/telegramtest"
)

func TestADraftShowsTheAnswerSoFarAndItsButtonStops(t *testing.T) {
	onBoth(t, func(w *world) {
		w.serve()
		pieces := make(chan string, 2)
		w.model.Script(modeltest.Pieces(pieces), modeltest.Stall("Another"))
		w.chat.Say("stream")
		pieces <- "<thi"
		pieces <- "nk>a private thought</think>The **pool** a < b"
		first := w.chat.AwaitDraft("a < b")
		equal(w, "draft", first.Raw, "The <b>pool</b> a &lt; b")
		pieces <- " shrank."
		equal(w, "id of the next draft", w.chat.AwaitDraft("shrank").ID, first.ID)
		close(pieces)
		equal(w, "answer", w.chat.Next().Text, "The pool a < b shrank.")
		w.lacks(fmt.Sprint(w.chat.Drafts()), "private", "<thi")

		w.chat.Say("again")
		second := w.chat.AwaitDraft("Another")
		w.chat.StopDraft(first)
		w.chat.Say("/status")
		w.has(w.chat.Next().Text, "Working on “again”")
		w.chat.StopDraft(second)
		w.has(w.chat.Next().Text, "Stopped “again”")
	})
}

func TestAUserOnAndroidCanTypeWhileAToolRunsAndOnceARunEnds(t *testing.T) {
	w := embedded(t)
	w.serve()
	calling := make(chan struct{})
	w.model.Script(modeltest.Saying("Let me read it.", modeltest.After(calling, modeltest.Tool("analyze_log", `{"path":"big.gz"}`))))
	w.chat.Upload("big.gz", endless(), "read")
	w.chat.AwaitDraft("Let me read it.")
	equal(w, "can send during a draft", w.chat.CanSend(), false)
	close(calling)
	progress := w.chat.AwaitProgress("")
	equal(w, "can send during a tool", w.chat.CanSend(), true)
	w.chat.Say("stop")
	w.chat.Await("Stopped")
	w.chat.AwaitChange(progress, func(now tg.Message) bool { return now.Deleted })
	w.lacks(fmt.Sprint(w.chat.Drafts()), "Reading", "Running")

	pieces := make(chan string, 1)
	pieces <- "It is [nowhere.log:3]"
	w.model.Script(modeltest.Pieces(pieces), modeltest.Fail(402, "{}", 0))
	w.chat.Upload("nowhere.log", incident(), "where?")
	w.chat.AwaitDraft("It is")
	close(pieces)
	w.chat.Await("out of credit")
	equal(w, "can send after an ending that is not the draft", w.chat.CanSend(), true)
}

func TestWithDraftsOffAnAnswerGrowsInAMessage(t *testing.T) {
	w := embedded(t)
	w.env["NIGHTJAR_DRAFTS"] = "false"
	w.serve()
	pieces := make(chan string, 1)
	pieces <- "The pool"
	w.model.Script(modeltest.Pieces(pieces))
	w.chat.Say("stream")
	preview := w.chat.Await("The pool")
	close(pieces)
	w.chat.AwaitChange(preview, func(now tg.Message) bool { return now.Deleted })
	equal(w, "answer", w.chat.Next().Text, "The pool")
	equal(w, "drafts", len(w.chat.Drafts()), 0)
}

func TestAGroupsPreviewIsQuietAndOutlivesNoRun(t *testing.T) {
	w := embedded(t)
	group := w.group()
	w.env["NIGHTJAR_LEASE"] = "1s"
	process := w.serve()
	pieces := make(chan string, 1)
	w.model.Script(modeltest.Stall("Lost words"), modeltest.Pieces(pieces))
	group.Say(w.mention("stream"))
	preview := group.Await("Lost words")
	group.Say("/status")
	group.Say("/usage")
	group.Await("Today")
	process.Kill()
	w.serve()

	pieces <- "New words"
	equal(w, "the resumed preview", group.Await("New words").ID, preview.ID)
	pieces <- ", ended."
	close(pieces)
	group.AwaitChange(preview, func(now tg.Message) bool { return now.Deleted })
	messages := group.Messages()
	answer := messages[len(messages)-1]
	equal(w, "the last message", answer.Text, "New words, ended.")
	equal(w, "only the answer notifies", preview.Silent && !answer.Silent, true)
}

// A last run outlasts the time for which any typing could still be due.
func TestTypingIsRefreshedDuringAToolAndFollowsNoEnding(t *testing.T) {
	w := embedded(t)
	w.env["TELEGRAM_ALLOWED_USERS"], w.env["NIGHTJAR_MODEL_TIMEOUT"] = fmt.Sprint(owner, ",1,2,3,4,5"), "6s"
	w.serve()
	gates := map[string]chan struct{}{"answer": make(chan struct{}), "error": make(chan struct{}), "blank": make(chan struct{}), "stop": nil, "timeout": nil}
	replies := map[string]modeltest.Reply{"answer": modeltest.Text("Fine."), "error": modeltest.Fail(400, "{}", 0), "blank": modeltest.Text(" ")}
	w.model.Handle(func(request modeltest.Request) modeltest.Reply {
		ending, _, _ := strings.Cut(strings.TrimPrefix(said(request), "user: "), "\n")
		if gates[ending] == nil {
			return modeltest.Stall("")
		}
		return modeltest.After(gates[ending], replies[ending])
	})
	chats, user := map[string]*tg.Chat{}, int64(0)
	for ending, gate := range gates {
		user++
		chats[ending] = w.telegram.Chat(user)
		chats[ending].Say(ending)
		if chats[ending].AwaitAction(); gate != nil {
			close(gate)
		} else if ending == "stop" {
			chats[ending].Say("/stop")
		}
	}
	actions := map[string]int{}
	for ending, want := range map[string]string{"answer": "Fine.", "error": "refused", "blank": "empty answer", "stop": "Stopped", "timeout": "sent nothing"} {
		chats[ending].Await(want)
		actions[ending] = chats[ending].Actions()
	}

	w.model.Script(modeltest.Tool("analyze_log", `{"path":"big.gz"}`))
	w.chat.Upload("big.gz", endless(), "read")
	w.has(w.chat.AwaitProgress("Reading big.gz, ").Text, "%")
	w.chat.AwaitAction()
	w.chat.AwaitAction()
	for ending, chat := range chats {
		equal(w, "actions after "+ending, chat.Actions(), actions[ending])
	}
}

func TestLongAnswersSplitOrComeAsAFileAndRefusedMarkupArrivesPlain(t *testing.T) {
	w := embedded(t)
	w.serve()
	code := func(lines int) string {
		return "```sh\n" + strings.Repeat("kubectl get pods -o wide && echo <a_b>\n", lines) + "```\nThe end."
	}
	w.model.Script(modeltest.Text(code(150)), modeltest.Text(code(1500)), modeltest.Text("**Bold** <b> & plain"))
	w.chat.Say("long")
	first, second := w.chat.Next(), w.chat.Next()
	equal(w, "whole lines", strings.Count(first.Text+"\n"+second.Text, "kubectl get pods -o wide && echo <a_b>\n"), 150)
	equal(w, "the block reopens, quietly", strings.HasPrefix(second.Raw, "<pre>") && second.Silent && !first.Silent, true)

	w.chat.Say("very long")
	equal(w, "the file", string(w.chat.AwaitFile("answer.md").File), code(1500))
	w.chat.Await("The whole answer is in the file")

	w.telegram.Intercept(func(call tg.Call) *tg.Fault {
		if strings.Contains(call.Text, "<b>Bold") {
			return &tg.Fault{Code: 400, Description: "Bad Request: can't parse entities"}
		}
		return nil
	})
	w.chat.Say("short")
	equal(w, "plain text", w.chat.Await("Bold").Raw, "Bold <b> & plain")
}

func TestNoticesAreInTheUsersLanguage(t *testing.T) {
	w := embedded(t)
	w.telegram.Introduce(tg.User{ID: owner, Language: "zh-hans"})
	w.serve()
	equal(w, "length of the menu", len(w.telegram.AwaitCommands("")), 6)
	w.has(w.telegram.AwaitCommands("zh")[0], "stop: 停止")
	w.model.Script(modeltest.Fail(402, "{}", 0))
	w.chat.Say("在吗")
	failure := w.chat.Next()
	w.has(failure.Text, "没能完成：模型账户余额不足")
	w.model.Script(modeltest.Stall(""))
	w.chat.Tap(failure, "重试")
	w.model.Next()
	w.model.Next()
	w.chat.Say("停")
	w.chat.Await("已停止“在吗”")

	w.model.Handle(func(request modeltest.Request) modeltest.Reply { return modeltest.Text("没有错误。") })
	w.chat.Upload("api.log", incident(), "有错误吗")
	w.chat.Await("api.log 没有读取。\n\n没有错误。")
	w.model.Script(modeltest.Tool("read_file", `{"path":"api.log","end_line":30}`))
	w.chat.Say("再看看")
	w.has(w.chat.Await("模型只读了 api.log 的 240 行中的 30 行。").Text, "已读取 1 个文件，共 240 行中的 30 行。")
}
