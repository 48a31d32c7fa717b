package telegramtest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"
)

func do(ctx context.Context, url, kind, body string) (string, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, strings.NewReader(body))
	if err != nil {
		return "", err
	}
	request.Header.Set("Content-Type", kind)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	return string(answer), err
}

func (s *Server) post(path, kind, body string) gjson.Result {
	answer, err := do(s.t.Context(), s.URL+path, kind, body)
	if err != nil {
		s.t.Error(err)
	}
	return gjson.Parse(answer)
}

func (s *Server) call(method, fields string) gjson.Result {
	return s.post("/bot"+s.Token+"/"+method, "application/json", "{"+fields+"}")
}

// poll returns the ids of the updates it got, or the refusal.
func (s *Server) poll(fields string) string {
	answer := s.call("getUpdates", fields)
	return answer.Get("result.#.update_id").Raw + answer.Get("description").Str
}

// park starts a long poll and returns once the server holds it.
func (s *Server) park() <-chan string {
	var before *request
	s.change(func() { before = s.queue.waiting })
	result := make(chan string, 1)
	go func() { result <- s.poll(`"timeout":50`) }()
	s.await(&s.queue.changed, "a long poll", func() bool { return s.queue.waiting != before })
	return result
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestRefusals(t *testing.T) {
	s := New(t)
	s.AllowRefusals()
	s.Chat(1).Upload("big.log", make([]byte, maxDownload+1), "")
	s.Chat(2)
	s.Group(-1, 1).Topic(General)
	const hi, html = `"chat_id":1,"text":"hi",`, `"chat_id":1,"parse_mode":"HTML","text":`
	for _, c := range []struct{ method, fields, want string }{
		{"sendTelegram", ``, "Not Found"},
		{"sendMessage", `"chat_id":3,"text":"hi"`, "Bad Request: chat not found"},
		{"sendMessage", `"chat_id":2,"text":"hi"`, "Forbidden: bot can't initiate conversation with a user"},
		{"sendMessage", `"chat_id":1`, "message text is empty"},
		{"sendMessage", hi + `"message_thread_id":1`, "message thread not found"},
		{"sendMessage", hi + `"reply_parameters":{"message_id":9}`, "message to be replied not found"},
		{"sendMessage", hi + `"reply_markup":null`, "object expected as reply markup"},
		{"sendMessage", hi + `"reply_markup":{"inline_keyboard":null}`, "must be of type Array"},
		{"sendMessage", hi + `"reply_markup":{"inline_keyboard":[[{"text":"a","url":"http://localhost"}]]}`, "Wrong HTTP URL"},
		{"sendMessage", html + `"<b> </b>"`, "text must be non-empty"},
		{"sendMessage", html + quote(strings.Repeat("é", 4097)), "message is too long"},
		{"sendMessage", html + quote(strings.Repeat("<b></b>", 5000)), "text is too long"},
		{"sendMessage", html + quote(strings.Repeat(`<a href="http://a.example/`+strings.Repeat("x", 5000)+`">a</a>`, 2)), "ENTITIES_TOO_LONG"},
		{"sendMessage", html + `"hello<br>"`, `can't parse entities: Unsupported start tag "br" at byte offset 5`},
		{"sendMessage", html + `"1 < 2"`, `Unsupported start tag "" at byte offset 2`},
		{"sendMessage", html + `"<b>a"`, `Can't find end tag corresponding to start tag "b"`},
		{"sendMessage", html + `"<b><i>a</b></i>"`, `Unmatched end tag at byte offset 7, expected "</i>", found "</b>"`},
		{"sendMessage", html + `"a</b>"`, "Unexpected end tag at byte offset 1"},
		{"sendMessage", html + `"<a href='x>a</a>"`, "Unclosed start tag at byte offset 0"},
		{"sendMessage", html + `"<span>a</span>"`, `must have class "tg-spoiler" at byte offset 0`},
		{"sendDocument", `"chat_id":1`, "there is no document in the request"},
		{"sendChatAction", `"chat_id":1,"action":"thinking"`, "wrong parameter action in request"},
		{"setMyCommands", `"commands":[{"command":"Stop","description":"a"}]`, "BOT_COMMAND_INVALID"},
		{"setMyCommands", `"commands":[{"command":"stop"}]`, "BOT_COMMAND_DESCRIPTION_INVALID"},
		{"setWebhook", `"url":"http://example.com"`, "An HTTPS URL must be provided for webhook"},
		{"setWebhook", `"url":"http://127.0.0.1:1","secret_token":"a b"`, "secret token contains unallowed characters"},
		{"setMyCommands", `"language_code":"zh-hans"`, "invalid language code specified"},
		{"sendMessage", hi + keyboard(`"callback_data":"`+strings.Repeat("é", 33)+`"`), "BUTTON_DATA_INVALID"},
		{"sendMessage", hi + keyboard(`"copy_text":{"text":"`+strings.Repeat("a", 257)+`"}`), "BUTTON_COPY_TEXT_INVALID"},
		{"sendMessage", hi + keyboard(`"callback_data":""`), "Text buttons are unallowed in the inline keyboard"},
		{"sendMessageDraft", `"chat_id":1`, "RANDOM_ID_INVALID"},
		{"sendMessageDraft", `"chat_id":-1,"draft_id":1`, "TEXTDRAFT_PEER_INVALID"},
		{"sendMessage", `"chat_id":-1,"text":"hi","message_thread_id":1`, "message thread not found"},
		{"editMessageText", hi + `"message_id":1`, "message can't be edited"},
		{"editMessageText", hi + `"message_id":2`, "message to edit not found"},
		{"deleteMessage", `"chat_id":1,"message_id":2`, "message to delete not found"},
		{"answerCallbackQuery", `"callback_query_id":"1"`, "query ID is invalid"},
		{"getFile", `"file_id":"nope"`, "invalid file_id"},
		{"getFile", `"file_id":"file_0"`, "file is too big"},
	} {
		if got := s.call(c.method, c.fields).Get("description").Str; !strings.HasSuffix(got, c.want) {
			t.Errorf("%s %.80s: got %q, want %q", c.method, c.fields, got, c.want)
		}
	}
	equal(t, s.post("/bot1:wrong/getMe", "", "").Get("error_code").Int(), 401)
	equal(t, len(s.Chat(1).Messages()), 0)
}

// spy records failures instead of failing.
type spy struct {
	testing.TB
	failures []string
}

func (s *spy) Errorf(format string, args ...any) {
	s.failures = append(s.failures, fmt.Sprintf(format, args...))
}

func TestARefusalFailsTheTestUnlessInjected(t *testing.T) {
	var watched spy
	t.Run("watched", func(t *testing.T) {
		watched.TB = t
		s := New(&watched)
		s.call("sendMessage", `"chat_id":1,"text":"hi"`)
		s.Intercept(func(Call) *Fault { return badRequest("injected") })
		s.call("getMe", "")
	})
	equal(t, watched.failures, []string{"Telegram refused:\nsendMessage \"hi\": Bad Request: chat not found"})
}

func TestAnUpdateStaysUntilAnOffsetConfirmsIt(t *testing.T) {
	s := New(t)
	first := s.Chat(1).Say("a")
	s.Raw(`"edited_message":{}`)
	s.Raw(`"unheard_of":{}`)
	equal(t, s.poll(`"limit":2`), "[1,2]")
	equal(t, s.poll(`"allowed_updates":["message"]`), "[1,3]")
	equal(t, s.Confirmed(first), false)
	equal(t, s.post("/bot"+s.Token+"/getUpdates", "application/x-www-form-urlencoded", "offset=4").Get("result").Raw, "[]")
	s.WaitConfirmed(first)

	s.Redeliver(first)
	equal(t, s.poll(`"offset":4`), "[1]")
	equal(t, s.Confirmed(first), false)
	equal(t, s.poll(`"offset":2`), "[]")
}

func TestLongPolls(t *testing.T) {
	s := New(t)
	s.AllowRefusals()
	older, newer := s.park(), s.park()
	equal(t, <-older, "Conflict: terminated by other getUpdates request; make sure that only one bot instance is running")
	s.Batch(func() {
		s.Chat(1).Say("a")
		equal(t, s.poll(""), "[]")
		s.Chat(1).Say("b")
	})
	equal(t, <-newer, "[1,2]")

	s.call("deleteWebhook", `"drop_pending_updates":true`)
	parked := s.park()
	s.call("setWebhook", `"url":"https://example.com"`)
	equal(t, <-parked, "Conflict: terminated by setWebhook request")
	equal(t, s.call("getUpdates", "").Get("error_code").Int(), 409)
	s.call("deleteWebhook", "")
	equal(t, s.poll(""), "[]")
}

func TestCommandsAreMarkedInUTF16(t *testing.T) {
	s := New(t)
	s.Chat(1).Say("😀 /stop@some_bot in /var/log or a/b")
	equal(t, s.call("getUpdates", "").Get("result.0.message.entities").Raw, `[{"type":"bot_command","offset":3,"length":14}]`)
}

func TestMessagesAreReadAsTheUserSeesThem(t *testing.T) {
	s := New(t)
	chat := s.Group(-100, 1)
	asked := chat.Send(`"text":"hi","is_topic_message":true,"message_thread_id":42`)
	const raw = ` <a href="https://a.example/?b&amp;c">&lt;a&#62;</a> &nbsp; <a href="http://localhost">b</a>`
	s.call("sendMessage", `"chat_id":-100,"text":"<first>"`)
	s.call("sendMessage", `"chat_id":-100,"message_thread_id":42,"reply_parameters":{"message_id":1},"parse_mode":"HTML","text":`+quote(raw))
	s.call("sendChatAction", `"chat_id":-100,"action":"typing"`)

	equal(t, chat.Await("<a>"), Message{
		ID: firstSentID + 1, Text: "<a> &nbsp; b", Raw: raw, Links: []string{"https://a.example/?b&c"}, Entities: 2, ReplyTo: asked, ThreadID: 42,
	})
	equal(t, s.Group(-100, 2).Next().Text, "<first>")
	chat.AwaitAction()
	equal(t, chat.Actions(), 1)
}

func TestFilesTravelBothWays(t *testing.T) {
	s := New(t)
	s.Chat(1).Upload("app.log", []byte("12345"), "why?")
	id := s.call("getUpdates", "").Get("result.0.message.document.file_id").Raw
	path := s.call("getFile", `"file_id":`+id).Get("result.file_path").Str
	equal(t, s.post("/file/bot"+s.Token+"/"+path, "", "").Raw, "12345")
	equal(t, s.Calls("download"), 1)

	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	file, _ := form.CreateFormFile("document", "report.html")
	_, err := io.WriteString(file, "<p>")
	if err := errors.Join(err, form.WriteField("chat_id", "1"), form.WriteField("caption", "here"), form.Close()); err != nil {
		t.Fatal(err)
	}
	s.post("/bot"+s.Token+"/sendDocument", form.FormDataContentType(), body.String())
	equal(t, s.Chat(1).Next(), Message{ID: firstSentID, Text: "here", Raw: "here", SentAs: "document", FileName: "report.html", File: []byte("<p>")})
}

func TestInjectedFaults(t *testing.T) {
	s := New(t)
	ctx, leave := context.WithCancel(t.Context())
	s.Intercept(func(c Call) *Fault {
		switch c {
		case Call{"sendMessage", 1, 0, "hi"}:
			return &Fault{Code: 429, Description: "Too Many Requests: retry after 3", RetryAfter: 3}
		case Call{Method: "getFile"}:
			return &Fault{Reset: true}
		}
		leave()
		return &Fault{Hang: true}
	})
	equal(t, s.call("sendMessage", `"chat_id":1,"text":"hi"`).Get("parameters.retry_after").Int(), 3)
	if answer, err := do(ctx, s.URL+"/bot"+s.Token+"/getFile", "", ""); err == nil {
		t.Errorf("a reset call was answered with %q", answer)
	}
	if _, err := do(ctx, s.URL+"/bot"+s.Token+"/getMe", "", ""); !errors.Is(err, context.Canceled) {
		t.Errorf("a hung call ended with %v", err)
	}
}
