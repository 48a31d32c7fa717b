package main

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"time"

	"nightjar/internal/testkit/modeltest"
	"nightjar/internal/testkit/servertest"
	"nightjar/internal/testkit/telegramtest"
)

// firstUser is the owner. Every message comes from a user who has not written before.
const firstUser = 1000

// bot is one installation, and the fakes around it.
type bot struct {
	*scope
	setup, program, dir string
	env                 []string
	telegram            *telegramtest.Server
	model               *modeltest.Server
	redis               *servertest.Redis

	// These are of the row that is being measured.
	process  *servertest.Process
	users    int64
	profiler string
	row      string
}

func install(s *scope, setup, program string) *bot {
	b := &bot{scope: s, setup: setup, program: program, dir: s.TempDir(), telegram: telegramtest.New(s), model: modeltest.New(s), users: firstUser}
	b.env = []string{
		"TELEGRAM_BOT_TOKEN=" + b.telegram.Token, "TELEGRAM_API_URL=" + b.telegram.URL,
		"OPENAI_API_KEY=" + b.model.Key, "OPENAI_BASE_URL=" + b.model.URL, "OPENAI_MODEL=" + b.model.Model,
		"NIGHTJAR_HTTP_ADDR=127.0.0.1:0", "NIGHTJAR_DATA_DIR=" + b.dir,
	}
	for _, name := range []string{"GOGC", "GOMEMLIMIT", "GODEBUG"} {
		b.env = append(b.env, name+"="+os.Getenv(name))
	}
	switch setup {
	case "servers":
		b.redis = servertest.StartRedis(s)
		minio := servertest.StartMinIO(s)
		b.env = append(b.env, "REDIS_URL="+b.redis.URL, "MINIO_ENDPOINT="+minio.URL.Host, "MINIO_ACCESS_KEY="+minio.AccessKey, "MINIO_SECRET_KEY="+minio.SecretKey)
	case "bare", "embedded":
	default:
		s.Fatalf("there is no set-up %q", setup)
	}
	if setup != "bare" && *stored > 0 {
		b.seed(*stored)
	}
	return b
}

// measure runs a row, which starts a process of its own.
func (b *bot) measure(row string) []result {
	b.row = row
	return rows[row](b)
}

// start is launch, and a first answer.
func (b *bot) start(users int) (stop func()) {
	stop = b.launch(users)
	b.telegram.Limit(0)
	b.model.Handle(func(modeltest.Request) modeltest.Reply { return modeltest.Text(answer) })
	first := b.newChat()
	first.Say(question)
	first.Await(answer)
	return stop
}

// launch starts the bot, for so many new users, and returns what stops it.
func (b *bot) launch(users int) (stop func()) {
	allowed := make([]string, users+1)
	for i := range allowed {
		allowed[i] = fmt.Sprint(b.users + int64(i))
	}
	cmd := exec.Command(b.program, "serve")
	cmd.Dir, cmd.Env = b.dir, append([]string{"TELEGRAM_ALLOWED_USERS=" + strings.Join(allowed, ",")}, b.env...)
	if *profile != "" && b.setup != "bare" {
		b.profiler = fmt.Sprint("127.0.0.1:", servertest.FreePort(b))
		cmd.Env = append(cmd.Env, "NIGHTJAR_METRICS_ADDR="+b.profiler)
	}
	process := servertest.Start(b, cmd)
	process.Await("msg=serving")
	b.process = process
	return func() {
		b.save("heap")
		process.Signal(syscall.SIGTERM)
		process.Wait()
	}
}

func (b *bot) newChat() *telegramtest.Chat {
	b.users++
	return b.telegram.Chat(b.users - 1)
}

// profileCPU profiles the next seconds, if profiles are wanted, and returns what waits for that.
func (b *bot) profileCPU(seconds int) (wait func()) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		b.save(fmt.Sprint("profile?seconds=", seconds))
	}()
	return func() { <-done }
}

func (b *bot) save(what string) {
	if b.profiler == "" {
		return
	}
	response, err := http.Get("http://" + b.profiler + "/debug/pprof/" + what)
	b.must(err)
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	b.must(err)
	kind, _, _ := strings.Cut(what, "?")
	b.must(os.MkdirAll(*profile, 0o750))
	b.must(os.WriteFile(filepath.Join(*profile, fmt.Sprintf("%s-%s.%s", b.setup, b.row, kind)), data, 0o600))
}

// memory returns a field of the process's status, such as VmRSS.
func (b *bot) memory(field string) string {
	return fmt.Sprintf("%.1f MiB", b.number(b.proc("status"), field+`:\s*(\d+) kB`)/1024)
}

// cpu returns the time that the process has used so far, and that of its Redis.
func (b *bot) cpu() (own, redis time.Duration) {
	const tick = 10 * time.Millisecond
	stat := b.proc("stat") // User and system time are the 12th and 13th fields after the name.
	own = time.Duration(b.number(stat, `\) (?:\S+ ){11}(\d+)`)+b.number(stat, `\) (?:\S+ ){12}(\d+)`)) * tick
	if b.redis != nil {
		info := b.redis.CLI("INFO", "cpu")
		redis = time.Duration((b.number(info, `used_cpu_sys:(\S+)`) + b.number(info, `used_cpu_user:(\S+)`)) * float64(time.Second))
	}
	return own, redis
}

func (b *bot) proc(file string) string {
	data, err := os.ReadFile(fmt.Sprintf("/proc/%d/%s", b.process.PID(), file))
	b.must(err)
	return string(data)
}

func (b *bot) number(text, pattern string) float64 {
	match := regexp.MustCompile(pattern).FindStringSubmatch(text)
	if match == nil {
		b.Fatalf("no %s in %s", pattern, text)
	}
	n, err := strconv.ParseFloat(match[1], 64)
	b.must(err)
	return n
}
