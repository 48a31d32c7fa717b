package e2e

import (
	"flag"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"nightjar/internal/testkit/modeltest"
	"nightjar/storage/miniostore"
)

var newFixture = flag.String("write-fixture", "", "write this build's data to this folder of testdata, which must be new")

// These scripts turn a Redis database into JSON and back, which unlike a dump any version can read.
const (
	exportRedis = `local commands = {}
		for _, key in ipairs(redis.call('KEYS', '*')) do
			local kind = redis.call('TYPE', key).ok
			if kind == 'hash' then table.insert(commands, {'HSET', key, unpack(redis.call('HGETALL', key))}) end
			if kind == 'list' then table.insert(commands, {'RPUSH', key, unpack(redis.call('LRANGE', key, 0, -1))}) end
			if kind == 'zset' then
				for _, member in ipairs(redis.call('ZRANGE', key, 0, -1)) do table.insert(commands, {'ZADD', key, redis.call('ZSCORE', key, member), member}) end
			end
		end
		return cjson.encode(commands)`
	importRedis = `for _, command in ipairs(cjson.decode(ARGV[1])) do redis.call(unpack(command)) end`
)

var buckets = []string{"nightjar-attachments", "nightjar-artifacts"}

func (w *world) fixture(format string) string {
	w.env["NIGHTJAR_TOOL_POLICY"] = "write_file=ask"
	for _, name := range []string{"ATTACHMENT_RETENTION", "ARTIFACT_RETENTION", "APPROVAL_TIMEOUT"} {
		w.env["NIGHTJAR_"+name] = "30000d"
	}
	if w.redis != nil {
		return filepath.Join("testdata", format, "servers")
	}
	return filepath.Join("testdata", format, "embedded")
}

func (w *world) bucket(name string) *miniostore.Store {
	store, err := miniostore.Open(w.Context(), miniostore.Config{Endpoint: w.minio.URL, AccessKey: w.minio.AccessKey, SecretKey: w.minio.SecretKey}, name, time.Hour)
	w.must(err)
	return store
}

func TestDataOfFormat1OpensWhole(t *testing.T) {
	onBoth(t, func(w *world) {
		if *newFixture != "" {
			w.writeFixture()
			return
		}
		dir := w.fixture("format1")
		read := func(name string) string {
			data, err := os.ReadFile(filepath.Join(dir, name))
			w.must(err)
			return string(data)
		}
		if w.redis == nil {
			w.must(os.CopyFS(w.env["NIGHTJAR_DATA_DIR"], os.DirFS(dir)))
		} else {
			w.redis.CLI("EVAL", importRedis, "0", read("redis.json"))
			for _, name := range buckets {
				keys, _ := fs.Glob(os.DirFS(filepath.Join(dir, name)), "*/*")
				for _, key := range keys {
					w.must(w.bucket(name).Put(w.Context(), key, strings.NewReader(read(path.Join(name, key)))))
				}
			}
		}
		for range 20 { // The fixture remembers the updates that made it.
			w.telegram.Raw(`"poll":{}`)
		}
		w.serve()

		status, page := w.request(http.MethodGet, read("link.txt"), nil)
		equal(w, "status of the old link", status, http.StatusOK)
		w.has(page, "Pool too small")
		for command, want := range map[string]string{
			"/files": "api.log", "/memory": "we use pnpm", "/schedules": "renew the domain", "/people": "(7)", "/timezone": "Europe/Berlin",
			"/status": "Queued: 1 message", "/runs": "what broke?",
		} {
			w.chat.Say(command)
			w.has(w.chat.Next().Text, want)
		}

		w.model.Script(modeltest.Text("Written."), modeltest.Tool("read_file", `{"path":"api.log","start_line":240}`), modeltest.Text("Behind it [api.log:40]."))
		w.chat.Say("still there?")
		w.model.Handle(echo)
		w.chat.Tap(w.chat.Await("May I run write_file?"), "Allow")
		w.has(w.page(w.chat.Await("File: plan.txt")), "raise the pool")
		w.lacks(w.chat.Await("Behind it").Text, "unverified")
		w.has(said(w.model.Requests()[2]), "user: what broke?", "assistant: The pool.", "user: write a plan", "user: behind it", "order 7240 failed")
		w.has(w.model.Next().Body, "we use pnpm", "analyze_log: ")
		w.chat.Await("re: still there?")
	})
}

// writeFixture stores a little of everything, and copies the stores to a folder.
func (w *world) writeFixture() {
	dir := w.fixture(*newFixture)
	write := func(name, content string) {
		w.must(os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
		w.must(os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644))
	}
	if _, err := os.Stat(dir); err == nil {
		w.Fatal(dir, "exists, and a released format's data must stay as it is")
	}
	process := w.serve()
	w.chat.Say("/timezone Europe/Berlin")
	w.chat.Say("/invite 7")
	write("link.txt", "/r/"+path.Base(linkPattern.FindString(w.reported("what broke?").Text)))
	w.model.Script(modeltest.Tool("remember", `{"fact":"we use pnpm"}`), modeltest.Tool("schedule", `{"text":"renew the domain","at":"2099-01-01 09:00"}`))
	w.converse("keep these", "Kept.")
	w.model.Script(modeltest.Tool("write_file", `{"path":"plan.txt","content":"raise the pool"}`))
	w.chat.Say("write a plan")
	w.chat.Await("May I run")
	w.chat.Say("behind it")
	w.chat.Await("May I run")
	process.Signal(syscall.SIGTERM)
	process.Wait()

	if w.redis == nil {
		for _, lock := range []string{"serve.lock", "nightjar.db.setup"} {
			w.must(os.Remove(filepath.Join(w.env["NIGHTJAR_DATA_DIR"], lock)))
		}
		w.must(os.CopyFS(dir, os.DirFS(w.env["NIGHTJAR_DATA_DIR"])))
		return
	}
	write("redis.json", w.redis.CLI("EVAL", exportRedis, "0"))
	for _, name := range buckets {
		for _, key := range w.minio.Keys(name) {
			blob, err := w.bucket(name).Open(w.Context(), key)
			w.must(err)
			data, err := io.ReadAll(blob)
			w.must(err)
			write(path.Join(name, key), string(data))
		}
	}
}
