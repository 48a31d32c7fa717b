package telegramtest

import (
	"net/http"
	"slices"
	"time"
)

// Call is a request of the bot's. A file download has the method "download".
type Call struct {
	Method   string
	ChatID   int64
	ThreadID int
	Text     string // the text or caption, as sent
}

// Entry is a call in the log.
type Entry struct {
	Call
	At      time.Time // when it arrived
	Failed  bool      // it had no effect
	Refused int       // the error code that it got, if any
}

// Fault is a way for a call to fail: an API error, unless Hang or Reset is set.
type Fault struct {
	Code        int
	Description string
	RetryAfter  int // seconds
	MigrateTo   int64

	Hang  bool // say nothing until the client leaves
	Reset bool // drop the connection

	expected bool // the test set it up, so it does not fail the test
}

func (f *Fault) expect() *Fault {
	f.expected = true
	return f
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

// Log returns every call so far in order of arrival, failed ones included.
func (s *Server) Log() []Entry {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.log)
}

// AwaitCall waits until a call that satisfies match has arrived, and returns the first.
// It may not have taken effect yet. match must not call the server.
func (s *Server) AwaitCall(match func(Call) bool) (found Entry) {
	s.t.Helper()
	next := 0
	s.await(&s.changed, "a certain call", func() bool {
		for ; next < len(s.log); next++ {
			if found = s.log[next]; match(found.Call) {
				return true
			}
		}
		return false
	})
	return found
}

// Limit answers 429 to a send or edit when perSecond of them, in all chats together, were taken
// in the last second. That does not fail the test. Zero is no limit.
func (s *Server) Limit(perSecond int) {
	s.change(func() { s.perSecond = perSecond })
}

var limited = []string{"sendMessage", "sendDocument", "sendPhoto", "sendVideo", "sendAudio", "editMessageText", "editMessageReplyMarkup"}

// throttle counts a call against the limit, or refuses it.
func (s *Server) throttle(method string) *Fault {
	if s.perSecond == 0 || !slices.Contains(limited, method) {
		return nil
	}
	for len(s.recent) > 0 && time.Since(s.recent[0]) >= time.Second {
		s.recent = s.recent[1:]
	}
	if len(s.recent) >= s.perSecond {
		return &Fault{Code: http.StatusTooManyRequests, Description: "Too Many Requests: retry after 1", RetryAfter: 1, expected: true}
	}
	s.recent = append(s.recent, time.Now())
	return nil
}
