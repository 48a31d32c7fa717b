// Package e2e drives the built binary between a fake Telegram and a fake model.
package e2e

import (
	"bytes"
	"compress/gzip"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"

	"nightjar/internal/testkit/modeltest"
	"nightjar/internal/testkit/servertest"
	"nightjar/internal/testkit/telegramtest"
)

const owner = 1001

var buildDir string

var built = flag.String("binary", "", "the absolute path of a nightjar to test, such as a release's, in place of building one")

func TestMain(m *testing.M) {
	var err error
	if buildDir, err = os.MkdirTemp("", "nightjar-e2e"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(buildDir)
	// Most tests wait on other processes, so more of them than there are cores can run at once.
	_ = flag.Set("test.parallel", fmt.Sprint(max(6, runtime.NumCPU())))
	m.Run()
}

// binary builds nightjar once, with the race detector if the tests have it.
var binary = sync.OnceValues(func() (string, error) {
	if *built != "" {
		return *built, nil
	}
	// Listing the sources makes go test's cache notice when they change.
	for _, dir := range []string{"agent", "bot", "cmd", "internal", "storage"} {
		_ = filepath.WalkDir(filepath.Join("..", dir), func(string, fs.DirEntry, error) error { return nil })
	}
	path := filepath.Join(buildDir, "nightjar")
	if output, err := exec.Command("go", "build", fmt.Sprint("-race=", hasRaceDetector()), "-o", path, "../cmd/nightjar").CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w: %s", err, output)
	}
	return path, nil
})

func hasRaceDetector() bool {
	info, _ := debug.ReadBuildInfo()
	return slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

// world is one installation, and the fakes around it.
type world struct {
	*testing.T
	telegram *telegramtest.Server
	model    *modeltest.Server
	// chat is the owner's.
	chat *telegramtest.Chat
	// redis and minio are nil on the embedded stores.
	redis *servertest.Redis
	minio *servertest.MinIO
	dir   string
	// env is the next process's whole environment.
	env   map[string]string
	stdin string
}

// embedded returns a world on the embedded stores, and runs the test in parallel.
func embedded(t *testing.T) *world {
	t.Parallel()
	w := &world{T: t, telegram: telegramtest.New(t), model: modeltest.New(t), dir: t.TempDir()}
	w.chat = w.telegram.Chat(owner)
	address := fmt.Sprint("127.0.0.1:", servertest.FreePort(t))
	w.env = map[string]string{
		"TELEGRAM_BOT_TOKEN": w.telegram.Token, "TELEGRAM_API_URL": w.telegram.URL, "TELEGRAM_ALLOWED_USERS": fmt.Sprint(owner),
		"OPENAI_API_KEY": w.model.Key, "OPENAI_BASE_URL": w.model.URL, "OPENAI_MODEL": w.model.Model,
		"NIGHTJAR_HTTP_ADDR": address, "NIGHTJAR_PUBLIC_URL": "http://" + address,
		"NIGHTJAR_DATA_DIR": filepath.Join(w.dir, "data"), "NIGHTJAR_LOG_LEVEL": "debug",
		"GORACE": "atexit_sleep_ms=0",
	}
	return w
}

// servers returns a world on real Redis and MinIO processes.
func servers(t *testing.T) *world {
	w := embedded(t)
	w.useRedis(servertest.StartRedis(t))
	w.minio = servertest.StartMinIO(t)
	w.env["MINIO_ENDPOINT"], w.env["MINIO_ACCESS_KEY"], w.env["MINIO_SECRET_KEY"] = w.minio.URL.Host, w.minio.AccessKey, w.minio.SecretKey
	return w
}

func (w *world) useRedis(redis *servertest.Redis) { w.redis, w.env["REDIS_URL"] = redis, redis.URL }

// onBoth runs a test on each storage set-up.
func onBoth(t *testing.T, test func(*world)) {
	t.Parallel()
	t.Run("embedded", func(t *testing.T) { test(embedded(t)) })
	t.Run("servers", func(t *testing.T) { test(servers(t)) })
}

// start runs nightjar. Whatever the test, it must print no credential and have no race.
func (w *world) start(args ...string) *servertest.Process {
	w.Helper()
	path, err := binary()
	w.must(err)
	cmd := exec.Command(path, args...)
	cmd.Dir, cmd.Env, cmd.Stdin = w.dir, []string{}, strings.NewReader(w.stdin)
	for name, value := range w.env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	process := servertest.Start(w, cmd)
	w.Cleanup(func() { w.lacks(process.Output(), append(w.secrets(), "DATA RACE", "panic:")...) })
	return process
}

func (w *world) secrets() []string {
	_, token, _ := strings.Cut(w.telegram.Token, ":")
	secrets := []string{token, w.model.Key}
	if w.minio != nil {
		secrets = append(secrets, w.minio.SecretKey)
	}
	return secrets
}

func (w *world) serve() *servertest.Process {
	w.Helper()
	process := w.start("serve")
	process.Await("msg=serving")
	return process
}

// run runs a command to its end, checks its exit code and returns what it printed.
func (w *world) run(wantCode int, args ...string) string {
	w.Helper()
	process := w.start(args...)
	if code := process.Wait(); code != wantCode {
		w.Fatalf("nightjar %q exited with %d, want %d", args, code, wantCode)
	}
	return process.Output()
}

// command runs another program, and returns what it printed.
func (w *world) command(path string, args ...string) string {
	w.Helper()
	cmd := exec.Command(path, args...)
	cmd.Dir, cmd.Env = w.dir, []string{}
	output, err := cmd.CombinedOutput()
	w.must(err)
	return string(output)
}

// converse has the owner ask and the model answer, and returns the model's request.
func (w *world) converse(question, answer string) modeltest.Request {
	w.Helper()
	w.model.Script(modeltest.Text(answer))
	w.chat.Say(question)
	w.chat.Await(answer)
	return w.lastRequest()
}

// mention addresses a text to the bot.
func (w *world) mention(text string) string { return "@" + w.telegram.Username + " " + text }

func (w *world) lastRequest() modeltest.Request {
	requests := w.model.Requests()
	return requests[len(requests)-1]
}

// awaitStatus asks for /status until it says something.
func (w *world) awaitStatus(text string) {
	w.Helper()
	for range 20 {
		w.chat.Say("/status")
		if strings.Contains(w.chat.Await("\nRun ").Text, text) {
			return
		}
	}
	w.Fatalf("/status never said %q", text)
}

var linkPattern = regexp.MustCompile(`http://\S+`)

// open follows the link in a message.
func (w *world) open(message telegramtest.Message) (status int, header http.Header, body string) {
	w.Helper()
	response, err := http.Get(linkPattern.FindString(message.Text))
	w.must(err)
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	w.must(err)
	return response.StatusCode, response.Header, string(data)
}

func (w *world) page(message telegramtest.Message) string {
	w.Helper()
	status, _, body := w.open(message)
	equal(w, "status of the link", status, http.StatusOK)
	return body
}

// transcript is all that the bot has said to the owner.
func (w *world) transcript() string {
	var texts []string
	for _, message := range w.chat.Messages() {
		texts = append(texts, message.Text)
	}
	return strings.Join(texts, "\n--\n")
}

// said is a request's conversation, without the system prompt and the context block.
func said(request modeltest.Request) string {
	var lines []string
	for _, message := range request.Messages[1:] {
		_, text, found := strings.Cut(message.Content, "</context_data>\n\n")
		if !found {
			text = message.Content
		}
		lines = append(lines, message.Role+": "+text)
	}
	return strings.Join(lines, "\n")
}

func (w *world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *world) has(text string, parts ...string) {
	w.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			w.Errorf("want %q in:\n%.3000s", part, text)
		}
	}
}

func (w *world) lacks(text string, parts ...string) {
	w.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			w.Errorf("do not want %q in:\n%.3000s", part, text)
		}
	}
}

func equal[T comparable](w *world, what string, got, want T) {
	w.Helper()
	if got != want {
		w.Errorf("%s:\n got %v\nwant %v", what, got, want)
	}
}

// incident has 240 lines: the cause on line 40, and 60 errors after it.
func incident() []byte {
	var log bytes.Buffer
	for line := 1; line <= 240; line++ {
		text := fmt.Sprintf("INFO served order %d in %dms", 7000+line, 20+line%9)
		if line == 40 {
			text = "WARN pool size lowered to 2 by <script>deploy</script>"
		} else if line > 120 && line%2 == 0 {
			text = fmt.Sprintf("ERROR order %d failed: no free connection", 7000+line)
		}
		fmt.Fprintf(&log, "2026-03-03T02:%02d:%02dZ %s\n", line/60, line%60, text)
	}
	return log.Bytes()
}

// endless is a small gzip file that keeps a tool busy for far longer than a test lasts.
var endless = sync.OnceValue(func() []byte {
	var member bytes.Buffer
	packer := gzip.NewWriter(&member)
	_, _ = packer.Write(bytes.Repeat([]byte("2026-03-03T02:00:00Z INFO tick\n"), 100_000))
	_ = packer.Close()
	return bytes.Repeat(member.Bytes(), 1200)
})
