// Package telegramtest is a strict fake of Telegram's Bot API on a loopback port.
//
// It is written against the wire and refuses what Telegram refuses, in Telegram's words.
// A refusal that the test did not inject fails the test when it ends.
package telegramtest

import (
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
	patience = 30 * time.Second
	botID    = 7000000001
)

// Server is Telegram as one bot sees it.
type Server struct {
	URL      string
	Token    string
	Username string

	t      testing.TB
	closed chan struct{}

	mu        sync.Mutex
	changed   chan struct{} // closed and replaced by every change
	queue     queue
	rooms     map[int64]*room
	files     map[string][]byte // by file id
	calls     map[string]int
	intercept func(Call) *Fault
	refusals  []string
	lenient   bool
}

// Call is a request of the bot's. A file download has the method "download".
type Call struct {
	Method string
	ChatID int64
	Text   string // the text or caption, as sent
}

// Fault is a way for a call to fail: an API error, unless Hang or Reset is set.
type Fault struct {
	Code        int
	Description string
	RetryAfter  int // seconds
	MigrateTo   int64

	Hang  bool // say nothing until the client leaves
	Reset bool // drop the connection
}

// New starts a server that lasts as long as the test.
func New(t testing.TB) *Server {
	s := &Server{
		Token:    fmt.Sprintf("%d:AAmade-up_token_for_tests_0123456789", botID),
		Username: "nightjar_test_bot",
		t:        t,
		closed:   make(chan struct{}),
		changed:  make(chan struct{}),
		rooms:    map[int64]*room{},
		files:    map[string][]byte{},
		calls:    map[string]int{},
	}
	web := httptest.NewServer(http.HandlerFunc(s.serve))
	s.URL = web.URL
	t.Cleanup(func() {
		close(s.closed)
		web.Close()
		if len(s.refusals) > 0 && !s.lenient {
			t.Errorf("Telegram refused:\n%s", strings.Join(s.refusals, "\n"))
		}
	})
	return s
}

// AllowRefusals keeps Telegram's own refusals from failing the test.
func (s *Server) AllowRefusals() {
	s.change(func() { s.lenient = true })
}

// Intercept shows f every later call before it takes effect; a nil fault lets the call through.
// f may block, and runs concurrently for concurrent calls. A nil f ends the interception.
func (s *Server) Intercept(f func(Call) *Fault) {
	s.change(func() { s.intercept = f })
}

// Calls counts the requests for a method so far, failed ones included.
func (s *Server) Calls(method string) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.calls[method]
}

func (s *Server) serve(w http.ResponseWriter, hr *http.Request) {
	r, err := readRequest(hr)
	if err != nil {
		return // the client left in mid-request
	}
	call := Call{Method: r.method, ChatID: r.number("chat_id"), Text: r.params["text"] + r.params["caption"]}
	var intercept func(Call) *Fault
	s.change(func() {
		s.calls[call.Method]++
		intercept = s.intercept
	})
	if intercept != nil {
		if fault := intercept(call); fault != nil {
			s.fail(w, r, fault)
			return
		}
	}
	if refusal := s.answer(w, r); refusal != nil && r.ctx.Err() == nil {
		s.change(func() {
			s.refusals = append(s.refusals, fmt.Sprintf("%s %.300q: %s", call.Method, call.Text, refusal.Description))
		})
		s.fail(w, r, refusal)
	}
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
	switch r.method {
	case "getMe":
		return s.me(), nil
	case "setWebhook", "deleteWebhook":
		return s.setWebhook(r)
	case "setMyCommands":
		return setMyCommands(r)
	case "sendMessage":
		return s.sendMessage(r)
	case "sendDocument":
		return s.sendDocument(r)
	case "sendChatAction":
		return s.sendChatAction(r)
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
		case <-s.closed:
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

// change runs f under the lock and wakes everything that waits.
func (s *Server) change(f func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	f()
	close(s.changed)
	s.changed = make(chan struct{})
}

// until tries done under the lock after every change, and reports whether it held before stop closed.
func (s *Server) until(stop <-chan struct{}, done func() bool) bool {
	for {
		s.mu.Lock()
		ok, changed := done(), s.changed
		s.mu.Unlock()
		if ok {
			return true
		}
		select {
		case <-changed:
		case <-stop:
			return false
		case <-s.closed:
			return false
		}
	}
}

// await is until for the test itself, which fails if done does not come to hold.
func (s *Server) await(what string, done func() bool) {
	s.t.Helper()
	stop := make(chan struct{})
	defer time.AfterFunc(patience, func() { close(stop) }).Stop()
	if !s.until(stop, done) {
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
		room := s.rooms[id]
		for i, m := range room.sent {
			lines = append(lines, fmt.Sprintf("chat %d (read: %t): %.500q %s", id, room.read[i], m.Text, m.FileName))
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
