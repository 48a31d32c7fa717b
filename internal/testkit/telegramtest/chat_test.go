package telegramtest

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tidwall/gjson"
)

func keyboard(action string) string {
	return `"reply_markup":{"inline_keyboard":[[{"text":"Go",` + action + `}]]}`
}

// update returns the values at some paths in an update, as a JSON array.
func (s *Server) update(id int, paths string) string {
	return gjson.Get(s.queue.updates[id-1].json, paths).Raw
}

func TestButtonsAndEdits(t *testing.T) {
	s := New(t)
	s.AllowRefusals("not modified")
	chat := s.Group(-1, 1)
	const target = `"chat_id":-1,"message_id":1000000`
	s.call("sendMessage", `"chat_id":-1,"text":"one","disable_notification":true,`+keyboard(`"callback_data":"go"`))
	m := chat.Next()
	equal(t, m, Message{ID: firstSentID, Text: "one", Raw: "one", Silent: true, Buttons: []Button{{Label: "Go", Data: "go"}}})

	tap := chat.As(2).Press(m, "Go")
	equal(t, s.update(tap, "callback_query.[id,from.id,data,message.message_id]"), `["1",2,"go",1000000]`)
	s.call("answerCallbackQuery", `"callback_query_id":"1","text":"Done"`)
	equal(t, chat.AwaitAnswer(tap), "Done")

	s.call("editMessageReplyMarkup", target)
	equal(t, chat.AwaitButtons(m).Labels(), nil)
	equal(t, s.call("editMessageText", target+`,"text":"one "`).Get("error_code").Int(), 400)
	s.call("editMessageText", target+`,"text":"two"`)
	s.call("editMessageText", target+`,"text":"three"`)
	s.call("deleteMessage", target)
	equal(t, chat.Await("two").Edits, 2)
	equal(t, chat.Next(), Message{ID: firstSentID, Text: "three", Raw: "three", Silent: true, Edits: 3, Deleted: true})
}

func TestDrafts(t *testing.T) {
	s := New(t)
	chat := s.Chat(1)
	chat.Say("hi")
	const draft = `"chat_id":1,"draft_id":"7","can_stop":true,"text":"Hel"`
	s.call("sendMessageDraft", draft)
	equal(t, s.update(chat.StopDraft(chat.AwaitDraft("He")), "stopped_message_generation.[chat.id,draft_id]"), `[1,"7"]`)
	s.RefuseDrafts()
	equal(t, s.call("sendMessageDraft", draft).Get("error_code").Int(), 400)
	equal(t, chat.Drafts(), []Draft{{ID: 7, Text: "Hel", Raw: "Hel", CanStop: true}})
}

func TestIncomingShapes(t *testing.T) {
	s := New(t)
	s.Introduce(User{ID: 1, Name: "Mei", Language: "zh-hans"})
	group := s.Group(-1, 1)
	topic, general := group.Topic(42), group.Topic(General)
	photo := general.Say("😀 @some_bot a@b.example", Photo([]byte("jpeg")), Album("a"))
	for _, c := range []struct {
		id          int
		paths, want string
	}{
		{photo, "from.first_name,from.language_code,media_group_id,photo.#.file_size,caption_entities,message_thread_id",
			`"Mei","zh-hans","a",[1,4],[{"type":"mention","offset":3,"length":9}]`},
		{general.Say("this", ReplyTo(photo), Quote("a")), "message_thread_id,is_topic_message,reply_to_message.photo.#,quote.text", `1,2,"a"`},
		{topic.Say("a\nb", Rich()), "text,rich_message.blocks.#.text,is_topic_message,reply_to_message.message_id", `["a","b"],true,42`},
		{group.Say("hi", Anonymous(), Forwarded("Alerts")), "from.id,sender_chat.id,forward_origin.sender_user.first_name", `1087968824,-1,"Alerts"`},
		{group.Upload("a.log", nil, "", Size(35<<20)), "document.file_size,caption", `36700160`},
		{general.Edit(photo, "new"), "message_id,caption,photo.#", `1,"new",2`},
	} {
		equal(t, s.update(c.id, "*message.["+c.paths+"]"), "["+c.want+"]")
	}

	s.call("sendMessage", `"chat_id":-1,"text":"in 42","message_thread_id":42`)
	s.call("sendMessage", `"chat_id":-1,"text":"in General"`)
	equal(t, general.Next().Text, "in General")
	equal(t, s.update(topic.Say("why?", ReplyTo(topic.Next().ID)), "message.reply_to_message.[from.is_bot,text]"), `[true,"in 42"]`)
}

func TestALocalServerGivesPathsOnDisk(t *testing.T) {
	s := New(t)
	s.Local()
	s.Chat(1).Say("", Voice([]byte("OggS")), Size(maxDownload+1))
	path := s.call("getFile", `"file_id":"file_0"`).Get("result.file_path").Str
	if data, err := os.ReadFile(path); string(data) != "OggS" || !strings.HasSuffix(path, ".oga") {
		t.Errorf("%s holds %q: %v", path, data, err)
	}
}

func TestChatsThatCloseAndTheOverallLimit(t *testing.T) {
	s := New(t)
	s.AllowRefusals("not a member")
	send := func(chat string) gjson.Result { return s.call("sendMessage", `"text":"hi","chat_id":`+chat) }
	s.Chat(1).Block()
	send("1")
	group := s.Group(-1, 1).Migrate(-2)
	equal(t, send("-1").Get("parameters.migrate_to_chat_id").Int(), -2)
	s.call("leaveChat", `"chat_id":-2`)
	group.AwaitLeave()
	send("-2")
	group.AddBot()
	s.Limit(1)
	send("-2")
	send("-2")
	var codes []int
	for _, entry := range s.Log() {
		codes = append(codes, entry.Refused)
	}
	equal(t, codes, []int{403, 400, 0, 403, 0, 429})
	equal(t, s.AwaitCall(func(c Call) bool { return c.ChatID == -2 }).Method, "leaveChat")
}

func TestAFailingUpdateHoldsUpOnlyItsOwnChat(t *testing.T) {
	s := New(t)
	var broken atomic.Bool
	broken.Store(true)
	accepted := make(chan string, 3)
	bot := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		text := gjson.GetBytes(body, "message.text").Str
		if text == "a" && broken.Load() {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		accepted <- text + " " + r.Header.Get("X-Telegram-Bot-Api-Secret-Token")
	}))
	defer bot.Close()
	first := s.Chat(1).Say("a")
	s.call("setWebhook", `"secret_token":"s","url":`+quote(bot.URL))
	second := s.Chat(1).Say("b")
	s.WaitConfirmed(s.Chat(2).Say("c"))
	equal(t, s.Confirmed(first), false)
	broken.Store(false)
	s.WaitConfirmed(second)
	equal(t, []string{<-accepted, <-accepted, <-accepted}, []string{"c s", "a s", "b s"})

	broken.Store(true)
	s.Redeliver(first)
	s.call("deleteWebhook", "")
	equal(t, s.poll(""), "[1]")
}
