package mcp

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/google/go-cmp/cmp"

	"nightjar/agent"
	"nightjar/internal/config"
	"nightjar/internal/testkit/servertest"
)

var program string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "nightjar-mcp")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	program = filepath.Join(dir, "testserver")
	if output, err := exec.Command("go", "build", "-o", program, "nightjar/internal/testkit/mcpserver").CombinedOutput(); err != nil {
		panic(string(output))
	}
	m.Run()
}

// start starts the given servers. PROGRAM stands for the test server.
func start(ctx context.Context, t *testing.T, servers string) *Servers {
	path := filepath.Join(t.TempDir(), "mcp.json")
	if err := os.WriteFile(path, []byte(`{"mcpServers":{`+strings.ReplaceAll(servers, "PROGRAM", program)+`}}`), 0o600); err != nil {
		t.Fatal(err)
	}
	settings, err := config.LoadMCP(path, func(name string) (string, bool) { return "s3cret-from-lookup", name == "TOKEN" })
	if err != nil {
		t.Fatal(err)
	}
	all := Start(ctx, settings, nil)
	t.Cleanup(func() {
		all.Close()
		goleak.VerifyNone(t, goleak.IgnoreAnyFunction("net/http.(*persistConn).readLoop"), goleak.IgnoreAnyFunction("net/http.(*persistConn).writeLoop"),
			goleak.IgnoreAnyFunction("nightjar/internal/testkit/servertest.Start.func1"), goleak.IgnoreAnyFunction("os/exec.(*Cmd).Start.func2"))
	})
	return all
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

// use calls a tool as the loop does, and checks what the model is shown.
func use(t *testing.T, all *Servers, name, arguments, want string) string {
	t.Helper()
	tools := all.Tools()
	at := slices.IndexFunc(tools, func(tool agent.Tool) bool { return tool.Name == name })
	if at < 0 {
		t.Fatalf("no tool %s", name)
	}
	loop := agent.Loop{Limits: agent.Limits{Tool: time.Minute}}
	got := loop.Use(t.Context(), tools[at], agent.Session{}, agent.Run{}, agent.ToolCall{Name: name, Arguments: arguments}).Result.Model
	if !strings.Contains(got, want) {
		t.Errorf("%s %s: want %q in %q", name, arguments, want, got)
	}
	return got
}

func TestToolsOverStdio(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", "nightjars-own")
	all := start(t.Context(), t, `"k8s":{"command":"PROGRAM","env":{"MODE":"quiet","API_TOKEN":"${TOKEN}"}},"gone":{"command":"./missing"}`)
	var names []string
	for _, tool := range all.Tools() {
		names = append(names, tool.Name)
		equal(t, []bool{tool.ReadOnly, tool.Outside}, []bool{false, true})
	}
	chart := toolName("k8s", "chart.draw")
	equal(t, names, []string{chart, "k8s__crash", "k8s__echo", "k8s__env", "k8s__fail", "k8s__files", "k8s__hang", "k8s__record", "k8s__recorded"})
	equal(t, string(all.Tools()[0].Schema), `{"properties":{"points":{"type":"array","items":{}}},"type":"object"}`)

	use(t, all, "k8s__echo", `{"text":"hi"}`, "echo: hi")
	use(t, all, "k8s__echo", `["hi"]`, "bad_arguments")
	use(t, all, "k8s__fail", `{}`, "(tool_failed): no such pod")
	use(t, all, chart, `{}`, "was left out: it is no picture")
	env := strings.Split(use(t, all, "k8s__env", `{}`, "API_TOKEN=[secret]"), "\n")
	equal(t, slices.DeleteFunc(slices.Sorted(slices.Values(env)), func(line string) bool {
		name, _, _ := strings.Cut(line, "=")
		return slices.Contains([]string{"PATH", "HOME", "USER", "LOGNAME", "SHELL", "LANG", "TZ", "TMPDIR"}, name)
	}), []string{"/", "API_TOKEN=[secret]", "MODE=quiet"})
}

func TestAServerThatDiesIsStartedAgainByTheNextCall(t *testing.T) {
	needed := filepath.Join(t.TempDir(), "needed")
	equal(t, os.WriteFile(needed, nil, 0o600), nil)
	all := start(t.Context(), t, fmt.Sprintf(`"a":{"command":"PROGRAM","args":["-needs",%q]}`, needed))
	use(t, all, "a__crash", `{}`, "the outcome is unknown")
	use(t, all, "a__echo", `{}`, "echo: ")

	equal(t, os.Remove(needed), nil)
	use(t, all, "a__crash", `{}`, "the outcome is unknown")
	use(t, all, "a__echo", `{}`, "is down, so nothing was run")
}

func TestOnlyACallThatTimesOutCostsTheConnection(t *testing.T) {
	s := start(t.Context(), t, `"a":{"command":"PROGRAM"}`).servers[0]
	first := s.link()
	stopped, stop := context.WithCancel(t.Context())
	time.AfterFunc(50*time.Millisecond, stop)
	_, err := s.run(stopped, agent.Scope{}, "hang", "{}")
	equal(t, err != nil && s.link() == first, true)
	_, err = s.run(t.Context(), agent.Scope{}, "unlisted", "{}")
	equal(t, strings.Contains(fmt.Sprint(err), "refused the call") && s.link() == first, true)

	late, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	_, err = s.run(late, agent.Scope{}, "hang", "{}")
	equal(t, err != nil && s.link() != first, true)
}

// logLines hands over each line that is logged.
type logLines chan string

func (l logLines) Write(line []byte) (int, error) {
	l <- string(line)
	return len(line), nil
}

func TestAServerThatIsDeadAtStartJoinsLater(t *testing.T) {
	logged := make(logLines, 100)
	defer slog.SetDefault(slog.Default())
	slog.SetDefault(slog.New(slog.NewTextHandler(logged, nil)))
	needed := filepath.Join(t.TempDir(), "needed")
	all := start(t.Context(), t, fmt.Sprintf(`"a":{"command":"PROGRAM","args":["-needs",%q]}`, needed))
	equal(t, len(all.Tools()), 0)
	if line := <-logged; !strings.Contains(line, "needed: no such file") {
		t.Errorf("the server's last words are not in %s", line)
	}
	equal(t, os.WriteFile(needed, nil, 0o600), nil)
	for !strings.Contains(<-logged, "a__echo") {
	}
	use(t, all, "a__echo", `{}`, "echo: ")
}

func TestAServerThatNeverAnswersHoldsUpNeitherStartNorClose(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	// Over HTTP the test server never reads its input.
	equal(t, len(start(ctx, t, `"mute":{"command":"sh","args":["-c","exec PROGRAM -http 127.0.0.1:0 >&2"]}`).Tools()), 0)
}

func TestToolsOverHTTP(t *testing.T) {
	address := fmt.Sprint("127.0.0.1:", servertest.FreePort(t))
	serve := func() *servertest.Process {
		process := servertest.Start(t, exec.Command(program, "-http", address, "-token", "s3cret-from-lookup"))
		process.Await("listening")
		return process
	}
	process := serve()
	all := start(t.Context(), t, fmt.Sprintf(`"a":{"url":"http://%s/private-path","headers":{"Authorization":"Bearer ${TOKEN}"}},"keyless":{"url":"http://%[1]s"}`, address))
	equal(t, len(all.Tools()), 9)
	use(t, all, "a__echo", `{"text":"one"}`, "echo: one")

	process.Kill()
	process = serve()
	http.DefaultClient.CloseIdleConnections() // Or the call might be written to one that is about to fail.
	use(t, all, "a__echo", `{"text":"two"}`, "echo: two")

	process.Kill()
	for range 2 {
		equal(t, strings.Contains(use(t, all, "a__echo", `{}`, `the server "a"`), "private-path"), false)
	}
}

func TestASessionForgottenWithAJSONErrorIsRenewed(t *testing.T) {
	process := servertest.Start(t, exec.Command(program, "-http", "127.0.0.1:0"))
	target, _ := url.Parse(process.Await(`http://[\d.:]+/`)[0])
	var forget atomic.Bool
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if forget.Swap(false) {
			http.Error(w, `{"jsonrpc":"2.0","id":1,"error":{"code":-32001,"message":"Session not found"}}`, http.StatusNotFound)
			return
		}
		httputil.NewSingleHostReverseProxy(target).ServeHTTP(w, r)
	}))
	defer front.Close()
	all := start(t.Context(), t, fmt.Sprintf(`"a":{"url":%q}`, front.URL))
	forget.Store(true)
	use(t, all, "a__echo", `{"text":"again"}`, "echo: again")
}

func TestNamesAreValidAndDistinct(t *testing.T) {
	valid, seen := regexp.MustCompile(`^[A-Za-z_][\w-]{0,63}$`), map[string]bool{}
	for _, server := range []string{"a", "a_", "a__b", "a b", "a.b", "1password", "监控", "日志", ""} {
		for _, tool := range []string{"c", "_c", "b__c", "b.c", "b_c", strings.Repeat("x", 80), strings.Repeat("x", 81)} {
			name := toolName(server, tool)
			if !valid.MatchString(name) || seen[name] {
				t.Errorf("%q of %q is named %q", tool, server, name)
			}
			seen[name] = true
		}
	}
}

func TestSchemasAreMended(t *testing.T) {
	for schema, want := range map[string]string{
		`null`: `{"properties":{},"type":"object"}`,
		`{"$schema":"x","type":"object","properties":null,"oneOf":[]}`:                `{"properties":{},"type":"object"}`,
		`{"properties":{"type":{"anyOf":[{"type":["array","null"]}]}},"required":[]}`: `{"properties":{"type":{"anyOf":[{"type":["array","null"],"items":{}}]}},"required":[],"type":"object"}`,
	} {
		equal(t, string(parameters([]byte(schema))), want)
	}
}
