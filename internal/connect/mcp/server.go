package mcp

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"nightjar/agent"
	"nightjar/internal/config"
	"nightjar/internal/files"
	"nightjar/internal/mask"
)

const (
	connectTimeout = 2 * time.Minute // npx and uvx may have to download the server first.
	exitTimeout    = time.Second
)

type server struct {
	config.MCPServer
	life  context.Context
	work  *sync.WaitGroup
	mask  mask.Secrets
	files *files.Store

	mu      sync.Mutex
	current *link
	tools   []agent.Tool
}

// link is one attempt to connect, and the connection that came of it.
type link struct {
	ctx     context.Context // ends when the link is of no more use
	drop    context.CancelFunc
	ready   chan struct{} // closed once session or err is set
	session *sdk.ClientSession
	err     error
}

// link returns the link in use, or begins a new one.
func (s *server) link() *link {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.current == nil || s.current.ctx.Err() != nil && s.life.Err() == nil {
		l := &link{ready: make(chan struct{})}
		l.ctx, l.drop = context.WithCancel(s.life)
		s.current = l
		s.work.Go(func() { s.hold(l) })
	}
	return s.current
}

// hold connects, and closes the connection when either side is done with it.
func (s *server) hold(l *link) {
	stderr := new(tail)
	l.err = s.connect(l, stderr)
	if l.err != nil {
		l.drop()
	}
	close(l.ready)
	if l.session != nil {
		s.work.Go(func() {
			_ = l.session.Wait() // The reason is in stderr, or in a call's error.
			l.drop()
		})
		<-l.ctx.Done()
		_ = l.session.Close()
	}
	if s.life.Err() == nil {
		slog.Warn("an MCP server is down", "server", s.Name,
			"error", s.describe(cmp.Or(l.err, sdk.ErrConnectionClosed)), "stderr", s.mask.Text(stderr.String()))
	}
}

func (s *server) connect(l *link, stderr *tail) (err error) {
	ctx, cancel := context.WithTimeout(l.ctx, connectTimeout)
	defer cancel()
	client := sdk.NewClient(&sdk.Implementation{Name: "nightjar", Version: "1"}, &sdk.ClientOptions{Capabilities: &sdk.ClientCapabilities{}})
	if l.session, err = client.Connect(ctx, s.transport(stderr), nil); err != nil {
		return err
	}
	var listed []*sdk.Tool
	for tool, err := range l.session.Tools(ctx, nil) {
		if err != nil {
			return err
		}
		listed = append(listed, tool)
	}
	tools, names := s.adapt(listed)
	s.mu.Lock()
	s.tools = tools
	s.mu.Unlock()
	slog.Info("an MCP server is up", "server", s.Name, "tools", strings.Join(names, " "))
	return nil
}

func (s *server) transport(stderr *tail) sdk.Transport {
	if s.URL != "" {
		return &sdk.StreamableClientTransport{Endpoint: s.URL, HTTPClient: &http.Client{Transport: headers(s.Headers)}, DisableStandaloneSSE: true}
	}
	cmd := exec.CommandContext(s.life, s.Command)
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	// Not Nightjar's own folder: many servers load the .env that they find in theirs.
	cmd.Dir, cmd.Env, cmd.Stderr, cmd.WaitDelay = cmp.Or(s.Cwd, "/"), config.Environment(s.Env), stderr, exitTimeout
	for _, arg := range s.Args {
		cmd.Args = append(cmd.Args, string(arg))
	}
	return &sdk.CommandTransport{Command: cmd, TerminateDuration: exitTimeout}
}

// call calls a tool, reconnecting if need be. It repeats a call only if the server cannot have run it.
func (s *server) call(ctx context.Context, params *sdk.CallToolParams) (*sdk.CallToolResult, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(s.life, cancel)()
	for again := true; ; again = false {
		l := s.link()
		select {
		case <-l.ready:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
		if l.err != nil {
			return nil, fmt.Errorf("the server %q is down, so nothing was run: %s", s.Name, s.describe(l.err))
		}
		result, err := l.session.CallTool(ctx, params)
		if err == nil || errors.Is(ctx.Err(), context.Canceled) {
			return result, err
		}
		refusal, refused := errors.AsType[*jsonrpc.Error](err)
		refused = refused && !lost(refusal)
		if !refused || lost(err) {
			l.drop() // A server that hangs is replaced too.
		}
		// Servers say in two ways that they have forgotten the session, as after a restart.
		forgotten := errors.Is(err, sdk.ErrSessionMissing) || refused && lost(err) && strings.Contains(strings.ToLower(refusal.Message), "session")
		switch {
		case forgotten && again:
		case refused:
			return nil, fmt.Errorf("the server %q refused the call: %s", s.Name, s.describe(refusal))
		default:
			return nil, agent.Failf(agent.CodeUnknownOutcome,
				"the server %q gave no result, so the outcome is unknown; check before you repeat the call: %s", s.Name, s.describe(err))
		}
	}
}

// lost reports whether err holds one of the SDK's own codes: for a closing connection, or a failed HTTP request.
func lost(err error) bool {
	return slices.ContainsFunc([]int64{-32003, -32004, -32005}, func(code int64) bool { return errors.Is(err, &jsonrpc.Error{Code: code}) })
}

var anyURL = regexp.MustCompile(`https?://[^\s"]+`)

// describe returns an error's text without secrets, which any part of a server's URL may be.
func (s *server) describe(err error) string {
	return agent.Clip(anyURL.ReplaceAllString(s.mask.Text(err.Error()), "[url]"), 500)
}

// headers adds itself to each request. The SDK follows no redirect to another origin.
type headers map[string]config.Scalar

func (h headers) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	for name, value := range h {
		request.Header.Set(name, string(value))
	}
	return http.DefaultTransport.RoundTrip(request)
}

// tail keeps the last lines written to it. They are whole, so that a secret in one can be masked.
type tail struct {
	mu   sync.Mutex
	text []byte
	cut  bool
}

func (t *tail) Write(data []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.text = append(t.text, data...)
	if extra := len(t.text) - 2000; extra > 0 {
		t.text, t.cut = t.text[extra:], true
	}
	return len(data), nil
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	text := t.text
	if t.cut {
		_, text, _ = bytes.Cut(text, []byte("\n"))
	}
	return strings.TrimSpace(string(text))
}
