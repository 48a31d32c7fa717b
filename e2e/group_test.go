package e2e

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"nightjar/internal/testkit/modeltest"
	tg "nightjar/internal/testkit/telegramtest"
)

const groupID, ann, bob = -100200, 7, 8

// group allows a group, and returns Ann's view of it.
func (w *world) group() *tg.Chat {
	w.env["TELEGRAM_ALLOWED_CHATS"] = "-100200"
	w.telegram.Introduce(tg.User{ID: ann, Name: "Ann"})
	return w.telegram.Group(groupID, ann)
}

func TestEachTopicHasItsOwnSessionAndItsOwnAnswers(t *testing.T) {
	w := embedded(t)
	group := w.group()
	general, a, b := group.Topic(tg.General), group.Topic(42), group.Topic(43)
	w.env["NIGHTJAR_PUBLIC_URL"] = ""
	w.serve()

	w.model.Script(modeltest.Text("In General."))
	general.Say(w.mention("hello"), tg.ReplyTo(general.As(bob).Say("chatter")))
	equal(w, "thread of General", general.Await("In General.").ThreadID, 0)

	release := w.busy(a, w.mention("db-7 is slow"), modeltest.Tool("write_file", `{"path":"plan.txt","content":"x"}`))
	w.model.Script(modeltest.Text("No idea."), modeltest.Text("Plan made."))
	b.Say(w.mention("which host?"))
	b.Await("No idea.")
	equal(w, "conversation in B", said(w.lastRequest()), "user: [From \"Ann\"]\nwhich host?")
	b.Say("/stop")
	b.Say("/new")
	b.Await("New conversation")
	release()
	equal(w, "thread of the answer", a.Await("Plan made.").ThreadID, 42)
	equal(w, "thread of the file", a.AwaitFile("plan.txt").ThreadID, 42)

	w.telegram.Intercept(func(call tg.Call) *tg.Fault {
		if call.ThreadID == 42 {
			return &tg.Fault{Code: 400, Description: "Bad Request: message thread not found"}
		}
		return nil
	})
	a.Say("/help")
	b.Say("/status")
	b.Await("Nothing is running.")
	equal(w, "a failed send went elsewhere", slices.ContainsFunc(group.Messages(), func(m tg.Message) bool { return strings.Contains(m.Text, "/forget") }), false)
}

func TestInAGroupOnlyWhatIsAddressedIsAnswered(t *testing.T) {
	w := embedded(t)
	group := w.group()
	w.model.Handle(echo)
	w.serve()
	chatter := group.As(bob).Say("lunch?")
	group.Say("", tg.Photo(picture("cat")))
	group.Say("yes", tg.ReplyTo(chatter))
	group.Say("/status@otherbot")
	group.Say("/frobnicate")
	group.Say("mail ops@" + w.telegram.Username + " or @" + w.telegram.Username + "2")
	group.Say("/status@" + w.telegram.Username)
	status := group.Next()
	equal(w, "the first thing said", status.Text, "Nothing is running.")
	equal(w, "requests and downloads", len(w.model.Requests())+w.telegram.Calls("getFile"), 0)

	group.Say("/status@otherbot", tg.ReplyTo(status.ID))
	group.Say("really?", tg.ReplyTo(status.ID), tg.Quote("Nothing"))
	w.has(group.Await("re: ").Text, "Ann", "really?", "Nothing")
	w.telegram.Batch(func() { // Clients caption the last document of an album.
		group.Upload("a.txt", []byte("a"), "", tg.Album("x"))
		group.Upload("b.txt", []byte("b"), "😀 look, "+w.mention("please"), tg.Album("x"))
	})
	w.has(group.Await("b.txt").Text, "😀 look, please", `"a.txt"`)
	equal(w, "requests", len(w.model.Requests()), 2)
}

func TestInAGroupOnlyTheAskerOrTheOwnerSteersAndOnlyTheOwnerForgets(t *testing.T) {
	w := embedded(t)
	group := w.group()
	bobs, owners := group.As(bob), group.As(owner)
	w.serve()
	w.busy(group, w.mention("think hard"))
	group.Say(w.mention("second"))
	bobs.Say(w.mention("mine"))
	second, mine := group.Await("1 ahead"), group.Await("2 ahead")
	for _, refusal := range []string{bobs.Tap(second, "Cancel"), bobs.Tap(second, "Send now"), bobs.Tap(mine, "Send now")} {
		w.has(refusal, "Only whoever asked")
	}
	bobs.Say("/new")
	bobs.Await("working for someone else")
	bobs.Say("/stop")
	w.has(bobs.Await("Stopped").Text, "“mine”", "Other people's messages go on")
	group.Say("/stop", tg.Anonymous())
	group.Await("Only whoever asked")
	owners.Say("/stop")
	w.has(owners.Await("Stopped").Text, "“think hard”", "“second”")

	group.Say("/forget")
	group.Await("Only the bot's owner")
	owners.Say("/forget")
	confirmation := owners.Await("Delete “think hard”")
	w.has(group.Tap(confirmation, "Delete"), "Only the bot's owner")
	owners.Tap(confirmation, "Delete")
	owners.Await("Deleted that conversation.")
}

func TestTheOwnerInvitesAndRemovesPeopleAndGroups(t *testing.T) {
	onBoth(t, func(w *world) {
		w.telegram.Introduce(tg.User{ID: ann, Name: "Ann <b>"})
		guest, late, group := w.telegram.Chat(ann), w.telegram.Chat(bob), w.telegram.Group(groupID, bob)
		w.model.Handle(echo)
		w.serve()
		w.chat.Say("/invite")
		code := regexp.MustCompile(`start=(\w+)`).FindStringSubmatch(w.chat.Await("t.me").Text)[1]
		guest.Say("/start " + code)
		guest.Await("I'm Nightjar")
		w.chat.Await("Ann <b> (id 7) can now use")
		late.Say("/start " + code)
		late.Await("your Telegram id: 8")
		guest.Say("/invite")
		guest.Await("Only the bot's owner")

		group.Say(w.mention("hello"))
		group.Say("/allow")
		group.As(owner).Say("/allow")
		w.has(group.Next().Text, "I don't answer in this group yet", "-100200")
		w.has(group.Next().Text, "Everyone in this group")
		group.Say(w.mention("now?"))
		group.Await("now?")

		w.model.Script(modeltest.Tool("schedule", `{"text":"ping","in":"1h"}`), modeltest.Text("Set."))
		guest.Say("remind me")
		undo := guest.Await("Scheduled")
		guest.Await("Set.")
		w.chat.Say("/people")
		people := w.chat.Await("Ann <b> (7)")
		forged := undo
		forged.Buttons = people.Buttons
		w.has(guest.Tap(forged, "Remove Ann <b>"), "Only the bot's owner")
		w.chat.Tap(people, "Remove Ann <b>")
		w.lacks(w.chat.Await("Removed 7").Text, "Ann")
		w.has(guest.Tap(undo, "Undo"), "no access")
		guest.Upload("a.log", incident(), "still me")
		guest.Await("private bot")

		w.chat.Say("/invite 7")
		w.chat.Await("can now use")
		guest.Say("/schedules")
		guest.Await("Nothing is scheduled")
		equal(w, "requests, and no download", len(w.model.Requests())+w.telegram.Calls("getFile"), 3)
	})
}

func TestAMemberCannotWithdrawWhatOthersHaveBuiltOn(t *testing.T) {
	w := embedded(t)
	group := w.group()
	w.serve()
	w.model.Script(modeltest.Text("Seen."))
	group.Upload("a.txt", []byte("text"), w.mention("look"))
	group.Await("Seen.")
	group.Say(w.mention("stop"))
	offer := group.Await("wrong file")
	release := w.busy(group.As(bob), w.mention("and this?"))
	w.has(group.Tap(offer, "Wrong file"), "only the bot's owner")
	release()
	group.Await("Done with that.")
}

func TestRemovingAGroupEndsItsTopicsWorkAndBlockingEndsSchedules(t *testing.T) {
	w := embedded(t)
	topic := w.telegram.Group(groupID, owner).Topic(42)
	process := w.serve()
	topic.Say("/allow")
	release := w.busy(topic, w.mention("first"))
	topic.Say(w.mention("second"))
	topic.Await("Queued")
	w.chat.Say("/people")
	people := w.chat.Await("besides you")
	w.chat.Tap(people, people.Labels()[0])
	release()
	process.Await("no_access")
	equal(w, "requests", len(w.model.Requests()), 1)

	w.model.Script(modeltest.Tool("schedule", `{"text":"standup","cron":"0 9 * * *"}`))
	w.converse("every day", "Set.")
	w.telegram.Raw(`"my_chat_member":{"chat":{"id":1001,"type":"private"},"from":{"id":1001},"new_chat_member":{"status":"kicked","user":{"id":1}}}`)
	w.chat.Say("/schedules")
	w.chat.Await("Nothing is scheduled")
	equal(w, "answered in the topic", slices.ContainsFunc(topic.Messages(), func(m tg.Message) bool { return strings.Contains(m.Text, "Done") }), false)
}

func TestAFileSentWithAStopIsReadThoughItsAlbumWasStopped(t *testing.T) {
	onBoth(t, func(w *world) {
		group := w.group()
		bobs := group.As(bob)
		w.serve()
		release := w.busy(group, w.mention("think hard"))
		bobs.Upload("a.txt", []byte("a"), w.mention("look"), tg.Album("x"))
		bobs.Await("1 ahead")
		bobs.Upload("b.txt", []byte("b"), w.mention("stop"), tg.Album("x"))
		bobs.Await("Stopped “look”")
		w.model.Script(modeltest.Text("Got the second."))
		release()
		bobs.Await("Got the second.")
		w.has(said(w.lastRequest()), `[Attached: "b.txt"]`)
		w.has(w.run(0, "runs", "--status", "queued"), "There are no such runs.")
	})
}
