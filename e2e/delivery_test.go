package e2e

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"nightjar/internal/testkit/modeltest"
	"nightjar/internal/testkit/servertest"
	"nightjar/internal/testkit/telegramtest"
)

// request calls the web server of the last process that was started.
func (w *world) request(method, path string, body io.Reader, header ...string) (status int, text string) {
	w.Helper()
	request, err := http.NewRequest(method, "http://"+w.env["NIGHTJAR_HTTP_ADDR"]+path, body)
	w.must(err)
	for pair := range slices.Chunk(header, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	response, err := http.DefaultClient.Do(request)
	w.must(err)
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	w.must(err)
	return response.StatusCode, string(data)
}

func TestAStalledPollReconnects(t *testing.T) {
	w := embedded(t)
	w.serve()
	var stalled atomic.Bool
	w.telegram.AwaitCall(func(call telegramtest.Call) bool { return call.Method == "getUpdates" })
	hung := make(chan struct{})
	w.telegram.Intercept(func(call telegramtest.Call) *telegramtest.Fault {
		if call.Method != "getUpdates" || stalled.Swap(true) {
			return nil
		}
		close(hung)
		return &telegramtest.Fault{Hang: true}
	})
	w.chat.Say("/status")
	<-hung
	w.chat.Say("/help")
	_, health := w.request(http.MethodGet, "/healthz", nil)
	w.has(health, "last good poll: ")
	w.chat.Await("/forget")
}

func TestARateLimitHoldsOneChatAndNoStop(t *testing.T) {
	const wait = 4
	w := embedded(t)
	w.env["TELEGRAM_ALLOWED_USERS"] = fmt.Sprint(owner, ",2")
	w.telegram.RefuseDrafts()
	var edits atomic.Int32
	w.telegram.Intercept(func(call telegramtest.Call) *telegramtest.Fault {
		if call.Method == "editMessageText" && edits.Add(1)%3 == 0 {
			return &telegramtest.Fault{Code: 429, Description: "Too Many Requests", RetryAfter: wait}
		}
		return nil
	})
	w.serve()
	// limited streams an answer until its third edit is refused.
	limited := func(question string) (chan string, modeltest.Request) {
		pieces := make(chan string, 4)
		w.model.Script(modeltest.Pieces(pieces))
		w.chat.Say(question)
		request := w.model.Next()
		for _, word := range []string{"one", "two", "three"} {
			pieces <- " **" + question + word + "**"
			w.chat.Await(question + word)
		}
		pieces <- " " + question + "four"
		w.telegram.AwaitCall(func(call telegramtest.Call) bool { return strings.Contains(call.Text, question+"four") })
		return pieces, request
	}

	pieces, _ := limited("a")
	pieces <- " end"
	close(pieces)
	other := w.telegram.Chat(2)
	other.Say("/status")
	other.Await("Nothing is running.")
	answer := w.chat.Await(" end")
	equal(w, "the answer", answer.Raw, "<b>aone</b> <b>atwo</b> <b>athree</b> afour end")

	_, request := limited("b")
	w.chat.Say("/stop")
	<-request.Closed
	w.lacks(w.transcript(), "Stopped")
	w.chat.Await("Stopped")

	var until time.Time
	for _, call := range w.telegram.Log() {
		if call.ChatID == owner && call.At.Before(until) {
			w.Errorf("%s came %s too early", call.Method, until.Sub(call.At))
		} else if call.Refused == 429 {
			until = call.At.Add(wait * time.Second)
		}
	}
	equal(w, "answers", strings.Count(w.transcript(), "afour end"), 1)
}

func TestABlockedChatIsGivenUpAndAMigratedGroupFollowed(t *testing.T) {
	w := embedded(t)
	w.env["TELEGRAM_ALLOWED_CHATS"] = "-50"
	w.telegram.AllowRefusals("blocked", "upgraded")
	process, release := w.serve(), make(chan struct{})
	w.model.Script(modeltest.After(release, modeltest.Text("Unheard.")), modeltest.After(release, modeltest.Text("db-7 it is.")))
	w.chat.Say("hello")
	w.model.Next()
	w.chat.Block()
	old := w.telegram.Group(-50, 7)
	old.Say(w.mention("which host?"))
	w.model.Next()
	moved := old.Migrate(-10050)
	close(release)

	moved.Await("db-7 it is.")
	process.Await("a message was dropped")
	w.model.Script(modeltest.Text("Still db-7."))
	moved.Say(w.mention("sure?"))
	moved.Await("Still db-7.")
	w.has(said(w.lastRequest()), "db-7 it is.")
	equal(w, "tries at the blocked chat", len(slices.DeleteFunc(w.telegram.Log(), func(e telegramtest.Entry) bool { return e.Text != "Unheard." })), 1)
}

// socks serves the little of SOCKS5 that a client needs, and joins it to one server whatever it asks for.
func socks(conn net.Conn, server string) {
	in := bufio.NewReader(conn)
	skip := func(fixed, trailing int) {
		_, _ = in.Discard(fixed)
		length, _ := in.ReadByte()
		_, _ = in.Discard(int(length) + trailing)
	}
	skip(1, 0)
	_, _ = conn.Write([]byte{5, 0})
	skip(4, 2)
	_, _ = conn.Write([]byte{5, 0, 0, 1, 0, 0, 0, 0, 0, 0})
	servertest.Relay(conn, server)
}

// Telegram has a name here that only the proxy can reach.
func TestEverythingGoesThroughTheProxy(t *testing.T) {
	t.Parallel()
	for name, proxy := range map[string]func(w *world, telegram *url.URL) string{
		"ALL_PROXY": func(w *world, telegram *url.URL) string {
			return "socks5://" + servertest.Listen(w, func(conn net.Conn) { socks(conn, telegram.Host) })
		},
		"http_proxy": func(w *world, telegram *url.URL) string {
			forward := httputil.NewSingleHostReverseProxy(telegram)
			forward.ErrorHandler = func(http.ResponseWriter, *http.Request, error) {} // The last poll is cut.
			server := httptest.NewServer(forward)
			w.Cleanup(server.Close)
			return server.URL
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := embedded(t)
			telegram, err := url.Parse(w.telegram.URL)
			w.must(err)
			w.must(os.WriteFile(filepath.Join(w.dir, ".env"), []byte(name+"="+proxy(w, telegram)), 0o600))
			w.env["TELEGRAM_API_URL"], w.env["NIGHTJAR_PUBLIC_URL"] = "http://telegram.invalid", ""
			w.serve()
			w.model.Script(modeltest.Tool("edit_file", `{"path":"a.txt","old_string":"down","new_string":"up"}`), modeltest.Text("Edited."))
			w.chat.Upload("a.txt", []byte("download"), "edit")
			w.chat.Await("Edited.")
			equal(w, "the file sent back", string(w.chat.Next().File), "upload")
		})
	}
}

// Every process's output is checked when it ends.
func TestNoFailureShowsTheToken(t *testing.T) {
	w := embedded(t)
	var sends, polls, downloads atomic.Int32
	w.telegram.Intercept(func(call telegramtest.Call) *telegramtest.Fault {
		switch {
		case call.Method == "sendChatAction":
			return &telegramtest.Fault{Hang: true}
		case call.Method == "download" && downloads.Add(1) == 2:
			return &telegramtest.Fault{Code: 500, Description: "no"}
		case call.Method == "download", call.Method == "sendMessage" && sends.Add(1) == 1, call.Method == "getUpdates" && polls.Add(1) == 1:
			return &telegramtest.Fault{Reset: true}
		}
		return nil
	})
	process := w.serve()
	w.chat.Upload("api.log", incident(), "what broke?")
	w.has(w.chat.Await("couldn't finish").Text, "api.log", "download from Telegram failed")
	w.model.Script(modeltest.Tool("create_report", reportCall))
	request := w.converse("report on that", "Reported.")
	w.has(process.Output(), "a download failed", "will be sent again", "cannot be taken in")
	w.lacks(request.Body+w.page(w.chat.Await("Report:"))+w.transcript()+w.stored(), w.secrets()...)
}

// stored is every byte in the embedded data folder.
func (w *world) stored() string {
	var all strings.Builder
	w.must(filepath.WalkDir(w.env["NIGHTJAR_DATA_DIR"], func(path string, _ os.DirEntry, err error) error {
		data, _ := os.ReadFile(path) // A folder has none.
		all.Write(data)
		return err
	}))
	return all.String()
}

func TestAWebhookChecksItsSecretAndStoresBeforeItAnswers(t *testing.T) {
	const secret, header = "made-up-hook-secret", "X-Telegram-Bot-Api-Secret-Token"
	w := servers(t)
	w.env["TELEGRAM_WEBHOOK_URL"] = w.env["NIGHTJAR_PUBLIC_URL"] + "/telegram"
	w.has(w.run(1, "serve"), "TELEGRAM_WEBHOOK_SECRET")
	w.env["TELEGRAM_WEBHOOK_SECRET"] = secret
	process := w.serve()
	w.telegram.AwaitWebhook()
	w.converse("hello", "By webhook.")

	forged := fmt.Sprintf(`{"update_id":900,"message":{"message_id":900,"date":1,"from":{"id":%d},"chat":{"id":%[1]d,"type":"private"},"text":"forged"}}`, owner)
	for _, c := range []struct {
		secret, body string
		want         int
	}{{"", forged, 401}, {"wrong", forged, 401}, {secret, "{", 400}, {secret, strings.Repeat(" ", 2<<20) + forged, 413}} {
		status, _ := w.request(http.MethodPost, "/telegram", strings.NewReader(c.body), header, c.secret)
		equal(w, "status", status, c.want)
	}

	w.settle()
	w.redis.Kill()
	w.model.Script(modeltest.Text("After the outage."))
	update := w.chat.Say("anyone?")
	process.Await("Telegram will send it again")
	equal(w, "confirmed during the outage", w.telegram.Confirmed(update), false)
	w.redis.Restart()
	w.chat.Await("After the outage.")
	w.lacks(w.lastRequest().Body+process.Output(), "forged", secret)
	equal(w, "polls", w.telegram.Calls("getUpdates"), 0)
}
