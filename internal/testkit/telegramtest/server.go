// Package telegramtest is a strict fake of Telegram's Bot API on a loopback port.
//
// It is written against the wire and refuses what Telegram refuses, in Telegram's words.
// A refusal that the test did not inject or set up fails the test when it ends.
package telegramtest

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

const (
	patience = 60 * time.Second
	botID    = 7000000001
)

// Server is Telegram as one bot sees it.
type Server struct {
	URL      string
	Token    string
	Username string

	t         testing.TB
	ctx       context.Context // ends with the test
	transport *http.Transport // to the webhook
	posting   sync.WaitGroup

	mu        sync.Mutex
	changed   signal // by every change; a chat, an update and the queue have their own
	queue     queue
	rooms     map[int64]*room
	users     map[int64]User
	files     map[string]*file // by file id
	taps      map[int]*tap     // by update id
	commands  map[string][]string
	calls     map[string]int
	log       []Entry
	intercept func(Call) *Fault
	refusals  []string
	tolerated []string
	noDrafts  bool
	localDir  string
	perSecond int
	recent    []time.Time // the calls that count against perSecond
}

// New starts a server that lasts as long as the test.
func New(t testing.TB) *Server {
	ctx, cancel := context.WithCancel(context.Background())
	s := &Server{
		Token:     fmt.Sprintf("%d:AAmade-up_token_for_tests_0123456789", botID),
		Username:  "nightjar_test_bot",
		t:         t,
		ctx:       ctx,
		transport: &http.Transport{MaxConnsPerHost: 40, MaxIdleConnsPerHost: 40},
		rooms:     map[int64]*room{},
		users:     map[int64]User{},
		files:     map[string]*file{},
		taps:      map[int]*tap{},
		commands:  map[string][]string{},
		calls:     map[string]int{},
	}
	web := httptest.NewServer(http.HandlerFunc(s.serve))
	s.URL = web.URL
	t.Cleanup(func() {
		cancel()
		web.Close()
		s.posting.Wait()
		s.transport.CloseIdleConnections()
		for _, part := range s.tolerated {
			s.refusals = slices.DeleteFunc(s.refusals, func(refusal string) bool { return strings.Contains(refusal, part) })
		}
		if len(s.refusals) > 0 {
			t.Errorf("Telegram refused:\n%s", strings.Join(s.refusals, "\n"))
		}
	})
	return s
}

// AllowRefusals keeps Telegram's own refusals from failing the test: all, or those that contain one of parts.
func (s *Server) AllowRefusals(parts ...string) {
	if len(parts) == 0 {
		parts = []string{""}
	}
	s.change(func() { s.tolerated = append(s.tolerated, parts...) })
}

func (s *Server) serve(w http.ResponseWriter, hr *http.Request) {
	r, err := readRequest(hr)
	if err != nil {
		return // the client left in mid-request
	}
	call := Call{r.method, r.number("chat_id"), r.threadID(), r.params["text"] + r.params["caption"]}
	var intercept func(Call) *Fault
	var position int
	s.change(func() {
		s.calls[call.Method]++
		intercept, position = s.intercept, len(s.log)
		s.log = append(s.log, Entry{Call: call, At: time.Now()})
	})
	var fault *Fault
	if intercept != nil {
		fault = intercept(call)
	}
	injected := fault != nil
	if !injected {
		if fault = s.answer(w, r); fault == nil || r.ctx.Err() != nil {
			return
		}
	}
	s.change(func() {
		s.log[position].Refused, s.log[position].Failed = fault.Code, true
		if !injected && !fault.expected {
			s.refusals = append(s.refusals, fmt.Sprintf("%s %.300q: %s", call.Method, call.Text, fault.Description))
		}
	})
	s.fail(w, r, fault)
}

// answer writes the response to a call that Telegram accepts, or returns why it does not.
func (s *Server) answer(w http.ResponseWriter, r *request) *Fault {
	if r.token != s.Token {
		return &Fault{Code: http.StatusUnauthorized, Description: "Unauthorized"}
	}
	if r.malformed != nil {
		return badRequest("can't parse the request: " + r.malformed.Error())
	}
	if r.method == "download" {
		return s.download(w, r)
	}
	var result string
	var refusal *Fault
	if r.method == "getUpdates" {
		result, refusal = s.getUpdates(r)
	} else {
		s.change(func() { result, refusal = s.perform(r) })
	}
	if refusal == nil {
		w.Header().Set("Content-Type", "application/json")
		_, _ = fmt.Fprintf(w, `{"ok":true,"result":%s}`, result)
	}
	return refusal
}

// perform runs a method that never waits, and returns its result as JSON.
func (s *Server) perform(r *request) (string, *Fault) {
	if refusal := s.throttle(r.method); refusal != nil {
		return "", refusal
	}
	if room := s.rooms[r.number("chat_id")]; room != nil {
		defer room.changed.fire()
	}
	switch r.method {
	case "getMe":
		return s.me(), nil
	case "setWebhook", "deleteWebhook":
		return s.setWebhook(r)
	case "setMyCommands":
		return s.setMyCommands(r)
	case "sendMessage":
		return s.sendMessage(r)
	case "sendDocument":
		return s.sendFile(r, "document")
	case "sendPhoto":
		return s.sendFile(r, "photo")
	case "sendVideo":
		return s.sendFile(r, "video")
	case "sendAudio":
		return s.sendFile(r, "audio")
	case "sendChatAction":
		return s.sendChatAction(r)
	case "sendMessageDraft":
		return s.sendMessageDraft(r)
	case "editMessageText", "editMessageReplyMarkup":
		return s.edit(r)
	case "deleteMessage":
		return s.deleteMessage(r)
	case "answerCallbackQuery":
		return s.answerCallbackQuery(r)
	case "leaveChat":
		return s.leaveChat(r)
	case "getFile":
		return s.getFile(r)
	}
	return "", notFound
}

func (s *Server) me() string {
	return fmt.Sprintf(`{"id":%d,"is_bot":true,"first_name":"Nightjar","username":%s}`, botID, quote(s.Username))
}

func (s *Server) fail(w http.ResponseWriter, r *request, f *Fault) {
	if f.Hang {
		select {
		case <-r.ctx.Done():
		case <-s.ctx.Done():
		}
	}
	if f.Hang || f.Reset {
		panic(http.ErrAbortHandler)
	}
	var parameters string
	switch {
	case f.RetryAfter > 0:
		parameters = fmt.Sprintf(`,"parameters":{"retry_after":%d}`, f.RetryAfter)
	case f.MigrateTo != 0:
		parameters = fmt.Sprintf(`,"parameters":{"migrate_to_chat_id":%d}`, f.MigrateTo)
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(f.Code)
	_, _ = fmt.Fprintf(w, `{"ok":false,"error_code":%d,"description":%s%s}`, f.Code, quote(f.Description), parameters)
}

var notFound = &Fault{Code: http.StatusNotFound, Description: "Not Found"}

func badRequest(why string) *Fault {
	return &Fault{Code: http.StatusBadRequest, Description: "Bad Request: " + why}
}

// signal wakes those who wait for one thing, so that a call costs the same however many chats are watched.
// It is used under the server's lock.
type signal struct{ c chan struct{} }

func (g *signal) next() <-chan struct{} {
	if g.c == nil {
		g.c = make(chan struct{})
	}
	return g.c
}

func (g *signal) fire() {
	if g.c != nil {
		close(g.c)
		g.c = nil
	}
}

// change runs f under the lock.
func (s *Server) change(f func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	f()
	s.changed.fire()
}

// until tries done under the lock each time on fires, and reports whether it held before stop closed.
func (s *Server) until(on *signal, stop <-chan struct{}, done func() bool) bool {
	for {
		s.mu.Lock()
		ok, changed := done(), on.next()
		s.mu.Unlock()
		if ok {
			return true
		}
		select {
		case <-changed:
		case <-stop:
			return false
		case <-s.ctx.Done():
			return false
		}
	}
}

// await is until for the test itself, which fails if done does not come to hold.
func (s *Server) await(on *signal, what string, done func() bool) {
	s.t.Helper()
	stop := make(chan struct{})
	defer time.AfterFunc(patience, func() { close(stop) }).Stop()
	if !s.until(on, stop, done) {
		s.t.Fatalf("waited %s for %s\n%s", patience, what, s.dump())
	}
}

func (s *Server) dump() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	lines := []string{fmt.Sprintf("calls: %v", s.calls)}
	for _, u := range s.queue.updates {
		if !u.confirmed {
			lines = append(lines, fmt.Sprintf("unconfirmed: %.300s", u.json))
		}
	}
	for _, id := range slices.Sorted(maps.Keys(s.rooms)) {
		for _, p := range s.rooms[id].posts {
			m := p.now()
			lines = append(lines, fmt.Sprintf("chat %d, thread %d (read: %t, deleted: %t): %.500q %s %q",
				id, m.ThreadID, p.read == len(p.versions), m.Deleted, m.Text, m.FileName, m.Labels()))
		}
		for _, d := range s.rooms[id].drafts {
			lines = append(lines, fmt.Sprintf("chat %d, draft: %.200q", id, d.Text))
		}
	}
	for _, refusal := range s.refusals {
		lines = append(lines, "refused: "+refusal)
	}
	return strings.Join(lines, "\n")
}

func quote(s string) string {
	quoted, _ := json.Marshal(s) // a string always marshals
	return string(quoted)
}
