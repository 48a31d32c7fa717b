package e2e

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"nightjar/internal/testkit/modeltest"
	"nightjar/internal/testkit/servertest"
	"nightjar/internal/testkit/telegramtest"
)

// outage checks that nothing is acknowledged or damaged between begin and end.
func (w *world) outage(process *servertest.Process, logged string, begin, end func()) {
	w.Helper()
	release := make(chan struct{})
	w.model.Script(modeltest.After(release, modeltest.Text("Under way.")))
	w.model.Handle(echo)
	w.chat.Say("before")
	w.model.Next()
	w.settle()
	skip := len(process.Output())
	begin()
	update := w.chat.Say("during")
	process.AwaitAfter(skip, "(?s)"+logged)
	equal(w, "confirmed during the outage", w.telegram.Confirmed(update), false)
	close(release)
	end()
	w.chat.Await("re: during")
	w.has(said(w.lastRequest()), "user: before\nassistant: ", "user: during")
	equal(w, "questions in history", strings.Count(said(w.lastRequest()), "user: "), 2)
	w.lacks(w.transcript(), "couldn't")
}

func TestWithRedisDownNothingIsAcknowledged(t *testing.T) {
	w := servers(t)
	w.outage(w.serve(), "store an update", func() { w.redis.Kill() }, w.redis.Restart)
}

func TestRedisOutOfMemoryIsAClearError(t *testing.T) {
	w := servers(t)
	limit := func(bytes string) func() { return func() { w.redis.CLI("CONFIG", "SET", "maxmemory", bytes) } }
	w.outage(w.serve(), "cannot be taken in.*redis is out of memory", limit("1"), limit("0"))
}

func TestWithMinIODownTheUserIsToldWhichFile(t *testing.T) {
	w := servers(t)
	w.serve()
	w.minio.Kill()
	w.chat.Upload("api.log", incident(), "what broke?")
	failure := w.chat.Await("couldn't finish")
	w.has(failure.Text, `"api.log" was not stored`, "storage is unavailable")
	w.converse("ping", "pong")

	w.minio.Restart()
	w.model.Script(modeltest.Tool("analyze_log", `{"path":"api.log"}`), modeltest.Text("The pool."))
	w.chat.Tap(failure, "Retry")
	w.has(w.chat.Await("The pool.").Text, "240 of 240 lines")
	equal(w, "a second retry", w.chat.Tap(failure, "Retry"), "That button no longer applies.")
	w.telegram.AllowRefusals("not modified")
}

func TestStartUpWarnsOfARedisThatLosesData(t *testing.T) {
	w := embedded(t)
	w.useRedis(servertest.StartRedis(t, "--appendonly", "no", "--maxmemory-policy", "allkeys-lru"))
	w.has(w.serve().Output(), "no append-only file", "evicts keys", "noeviction")
	w.useRedis(servertest.StartRedis(t))
	w.lacks(w.replica().Output(), "append-only", "evicts")
	w.telegram.AllowRefusals("terminated by other getUpdates")
}

func TestTenLargeUploadsDelayNoChatAndNoStop(t *testing.T) {
	w := embedded(t)
	w.env["NIGHTJAR_MAX_LOG_JOBS"], w.env["TELEGRAM_ALLOWED_USERS"] = "1", fmt.Sprint(owner, ",1,2,3,4,5,6,7,8,9,10")
	w.serve()
	var chats []*telegramtest.Chat
	for user := range int64(10) {
		w.model.Script(modeltest.Tool("analyze_log", `{"path":"big.gz"}`))
		chats = append(chats, w.telegram.Chat(user+1))
		chats[user].Upload("big.gz", endless(), "read")
		w.model.Next()
		if user == 0 {
			chats[0].AwaitProgress("Reading big.gz")
		}
	}
	w.model.Script(modeltest.Tool("read_file", `{"path":"small.txt"}`), modeltest.Text("Here."))
	w.chat.Upload("small.txt", []byte("a small text"), "read")
	w.chat.Await("Here.")
	w.has(w.lastRequest().Last().Content, "1: a small text")
	for i := range chats {
		chat := chats[len(chats)-1-i]
		if chat != chats[0] {
			chat.AwaitProgress("Running analyze_log")
			w.lacks(fmt.Sprint(chat.Progress()), "Reading")
		}
		chat.Say("/stop")
		chat.Await("Stopped")
	}
}

func TestOnlyAFixedFewKeysNeverExpire(t *testing.T) {
	w := servers(t)
	w.serve()
	for round := range 2 {
		w.model.Script(modeltest.Tool("analyze_log", `{"path":"api.log"}`), modeltest.Tool("create_report", logReportCall), modeltest.Text("Done."))
		w.chat.Upload("api.log", incident(), "what broke?")
		w.chat.Await("Report:")
		w.telegram.Chat(int64(round + 5)).Say("a stranger")
		w.chat.Say("/upload")
		w.chat.Say("/new")
		w.chat.Await("New conversation")
	}
	lasting := w.redis.CLI("EVAL", `local found = {}
		for _, key in ipairs(redis.call('KEYS', '*')) do
			if redis.call('TTL', key) == -1 and redis.call('TYPE', key).ok ~= 'zset' then table.insert(found, key:match('}:([^:]+)')) end
		end
		table.sort(found)
		return table.concat(found, ' ')`, "0")
	equal(w, "kinds of key with no expiry", lasting, "leader leader mask meta poll")
	keys, _ := strconv.Atoi(w.redis.CLI("DBSIZE"))
	equal(w, "more than 40 keys were checked", keys > 40, true)
}
