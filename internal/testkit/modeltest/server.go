// Package modeltest is a strict fake of an OpenAI-compatible streaming chat API on a loopback port.
//
// It is written against the wire and refuses what OpenAI refuses. A refusal, or a request for
// which the test gave no reply, fails the test when it ends.
package modeltest

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

const patience = 60 * time.Second

// Server is a model provider with one key, and one model until the test offers more.
type Server struct {
	URL   string // the base URL
	Key   string
	Model string

	t testing.TB

	mu       sync.Mutex
	arrived  chan struct{} // closed and replaced by every accepted request
	script   []Reply
	handle   func(Request) Reply
	requests []Request
	read     int
	refusals []string
	lenient  bool

	models     map[string]Traits
	refused    int
	transcribe func(Recording) string
	draw       func(Sketch) Reply
}

// New starts a server that lasts as long as the test.
func New(t testing.TB) *Server {
	s := &Server{Key: "sk-made-up-key-for-tests-0123456789", Model: "test-model", t: t, arrived: make(chan struct{}), models: map[string]Traits{}}
	ctx, cancel := context.WithCancel(context.Background())
	web := httptest.NewUnstartedServer(http.HandlerFunc(s.serve))
	web.Config.BaseContext = func(net.Listener) context.Context { return ctx }
	web.Start()
	s.URL = web.URL + "/v1"
	t.Cleanup(func() {
		cancel()
		web.Close()
		if len(s.refusals) > 0 && !s.lenient {
			t.Errorf("the model refused:\n%s", strings.Join(s.refusals, "\n"))
		}
	})
	return s
}

// AllowRefusals keeps the server's own refusals from failing the test.
func (s *Server) AllowRefusals() {
	s.set(func() { s.lenient = true })
}

func (s *Server) set(f func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	f()
}

// Script queues replies, each for one request.
func (s *Server) Script(replies ...Reply) {
	s.set(func() { s.script = append(s.script, replies...) })
}

// Handle has f answer while the script is empty. f may block, and runs concurrently for concurrent requests.
func (s *Server) Handle(f func(Request) Reply) {
	s.set(func() { s.handle = f })
}

// Requests returns the well-formed requests so far, read or not.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Next waits for the first unread request, and marks it read.
func (s *Server) Next() Request {
	s.t.Helper()
	deadline := time.After(patience)
	for {
		s.mu.Lock()
		if s.read < len(s.requests) {
			defer s.mu.Unlock()
			s.read++
			return s.requests[s.read-1]
		}
		arrived := s.arrived
		s.mu.Unlock()
		select {
		case <-arrived:
		case <-deadline:
			s.t.Fatalf("waited %s for a request to the model\n%s", patience, s.dump())
		}
	}
}

func (s *Server) dump() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	lines := []string{fmt.Sprintf("replies left in the script: %d", len(s.script))}
	for i, r := range s.requests {
		lines = append(lines, fmt.Sprintf("request %d ended with %s: %.500q", i+1, r.Last().Role, r.Last().Content))
	}
	for _, refusal := range s.refusals {
		lines = append(lines, "refused: "+refusal)
	}
	return strings.Join(lines, "\n")
}

func (s *Server) serve(w http.ResponseWriter, hr *http.Request) {
	body, err := io.ReadAll(hr.Body)
	if err != nil {
		return // the client left in mid-request
	}
	closed := make(chan struct{})
	defer close(closed)
	out := &stream{ctx: hr.Context(), w: w}
	var transcribe func(Recording) string
	var draw func(Sketch) Reply
	s.set(func() { transcribe, draw = s.transcribe, s.draw })
	var reply Reply
	switch key, route := strings.TrimPrefix(hr.Header.Get("Authorization"), "Bearer "), hr.Method+" "+hr.URL.Path; {
	case key != s.Key:
		reply = s.refuse(http.StatusUnauthorized, "invalid_api_key", "Incorrect API key provided: "+key+".")
	case route == "POST /v1/chat/completions":
		reply = s.choose(parseRequest, string(body), closed, out)
	case route == "POST /v1/responses":
		reply = s.choose(parseResponses, string(body), closed, out)
	case route == "POST /v1/audio/transcriptions" && transcribe != nil:
		reply = s.transcription(hr, body, transcribe)
	case route == "POST /v1/images/generations" && draw != nil:
		reply = s.drawing(parseGeneration, hr, body, draw)
	case route == "POST /v1/images/edits" && draw != nil:
		reply = s.drawing(parseEdit, hr, body, draw)
	case route == "GET /v1/models":
		reply = s.listModels()
	default:
		reply = s.refuse(http.StatusNotFound, "unknown_url", "Unknown request URL: "+route+".")
	}
	reply.play(out)
}

// choose checks and records a request, and finds its reply.
func (s *Server) choose(parse func(string) (Request, string), body string, closed <-chan struct{}, out *stream) Reply {
	r, why := parse(body)
	r.Closed = closed
	traits, known := s.traits(r.Model)
	switch {
	case why != "":
		return s.refuse(http.StatusBadRequest, "invalid_value", why)
	case !known:
		return s.unknownModel(r.Model)
	}
	if code, why := traits.check(r); why != "" {
		s.set(func() { s.refused++ })
		return failure(http.StatusBadRequest, code, why)
	}
	out.request, out.read, out.thinks = r, traits.read(r), traits.DemandsReasoning

	s.mu.Lock()
	s.requests = append(s.requests, r)
	out.serial = len(s.requests)
	close(s.arrived)
	s.arrived = make(chan struct{})
	handle := s.handle
	if len(s.script) > 0 {
		next := s.script[0]
		s.script, handle = s.script[1:], func(Request) Reply { return next }
	}
	s.mu.Unlock()

	if handle == nil {
		s.t.Errorf("the model has no reply for request %d, which ends with %s: %.500q", out.serial, r.Last().Role, r.Last().Content)
		return failure(http.StatusBadRequest, "unscripted", "The test has no reply for this request.")
	}
	return handle(r)
}

func (s *Server) refuse(status int, code, why string) Reply {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.refusals = append(s.refusals, why)
	return failure(status, code, why)
}

func failure(status int, code, why string) Reply {
	return Fail(status, fmt.Sprintf(`{"error":{"message":%s,"type":"invalid_request_error","param":null,"code":%q}}`, quote(why), code), 0)
}
