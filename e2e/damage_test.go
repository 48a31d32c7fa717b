package e2e

import (
	"bytes"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"nightjar/internal/testkit/modeltest"
)

// damage overwrites the SQLite pages that are chosen, but for the first, which has the schema.
func (w *world) damage(chosen func(page []byte) bool) {
	const pageSize = 4096
	path := filepath.Join(w.env["NIGHTJAR_DATA_DIR"], "nightjar.db")
	data, err := os.ReadFile(path)
	w.must(err)
	damaged := 0
	for page := range slices.Chunk(data[pageSize:], pageSize) {
		if chosen(page) {
			copy(page, bytes.Repeat([]byte{0xff}, pageSize))
			damaged++
		}
	}
	equal(w, "pages were damaged", damaged > 0, true)
	w.must(os.WriteFile(path, data, 0o600))
}

func TestDamagedDataFailsOneChatAndDoctorFindsIt(t *testing.T) {
	w := embedded(t)
	other := w.neighbour()
	process := w.serve()
	w.model.Script(modeltest.Text(strings.Repeat("long ", 3000) + "The end."))
	w.chat.Say("hello")
	w.chat.Await("The end.")
	w.settle()
	process.Signal(syscall.SIGTERM)
	process.Wait()
	w.damage(func(page []byte) bool { return bytes.Count(page, []byte("long "))*len("long ") > len(page)*99/100 })

	w.model.Handle(echo)
	w.serve()
	w.chat.Say("again")
	w.has(w.chat.Await("couldn't finish").Text, "damaged", "/new")
	w.chat.Say("stop")
	w.has(w.chat.Await("couldn't take that").Text, "damaged")
	other.Say("and me?")
	other.Await("re: and me?")
	w.chat.Say("/new afresh")
	w.chat.Await("re: afresh")

	w.model.Handle(pings)
	w.has(finding(w.run(1, "doctor"), "records"), "FAIL", "damaged", "backup")
}

func TestADamagedPageThatAllChatsNeedStopsNone(t *testing.T) {
	t.Parallel()
	for _, held := range []string{"commit:", "once:update:", "session:"} {
		t.Run(held, func(t *testing.T) {
			w := embedded(t)
			other := w.neighbour()
			process := w.serve()
			w.converse("hello", "Hi.")
			w.settle()
			process.Signal(syscall.SIGTERM)
			process.Wait()
			const leafOfTable = 13
			w.damage(func(page []byte) bool { return page[0] == leafOfTable && bytes.Contains(page, []byte(held)) })

			w.model.Handle(echo)
			process = w.serve()
			other.Say("and me?")
			other.Await("re: and me?")
			w.chat.Say("/new afresh")
			w.chat.Await("re: afresh")
			process.Await("has been rebuilt")

			w.model.Handle(pings)
			w.has(finding(w.run(1, "doctor"), "records"), "FAIL", "rebuilt", "nightjar.db.damaged")
			w.must(os.Remove(filepath.Join(w.env["NIGHTJAR_DATA_DIR"], "nightjar.db.damaged")))
			w.run(0, "doctor")
		})
	}
}

// spoil puts something of the wrong type in the place of a bot's Redis keys.
func (w *world) spoil(keys ...string) {
	prefix := strings.TrimSuffix(w.keyOf("meta"), "meta:format")
	for _, key := range keys {
		w.redis.CLI("SET", prefix+strings.TrimPrefix(key, prefix), "damaged")
	}
}

func TestDamageToSharedRecordsCostsNoChatItsHistory(t *testing.T) {
	w := servers(t)
	w.env["NIGHTJAR_LEASE"] = "2s"
	process := w.serve()
	w.converse("my name is Ann", "Hi.")
	w.settle()
	w.spoil(strings.Fields(w.keyOf("leader"))...)
	w.spoil("access:roster", "mask:key", "poll:last", "due:telegram", "due:outbox", "due:discard", "trace-unsettled", "meta:format")
	w.has(w.converse("who am I?", "Ann.").Body, "my name is Ann")
	process.Await("a record is damaged")
	w.lacks(process.Output(), "the stored data is gone")

	process.Kill()
	w.serve()
	w.has(w.converse("and now?", "Ann still.").Body, "my name is Ann")
	status, _ := w.request(http.MethodGet, "/readyz", nil)
	equal(w, "readiness", status, http.StatusOK)
}

func TestADamagedListOfPeopleLetsNobodyInAndOffersANewPairing(t *testing.T) {
	w := servers(t)
	delete(w.env, "TELEGRAM_ALLOWED_USERS")
	process := w.serve()
	w.pair(process, 0)
	skip := len(process.Output())
	w.redis.CLI("HSET", w.keyOf("access"), "members", "[7]")
	stranger := w.telegram.Chat(ann)
	stranger.Say("let me in")
	stranger.Await(fmt.Sprint(ann))
	equal(w, "requests", len(w.model.Requests()), 1)
	w.pair(process, skip)
}

func TestAChatWhoseEveryRecordIsDamagedCanBeginAfresh(t *testing.T) {
	w := servers(t)
	w.serve()
	w.chat.Say("/timezone Europe/Berlin")
	w.chat.Await("Berlin")
	w.converse("hello", "Hi.")
	w.settle()
	conversation := w.keyOf("conversation")
	w.spoil(slices.DeleteFunc(strings.Fields(w.redis.CLI("KEYS", "*")), func(key string) bool {
		return key == conversation || strings.Contains(key, ":leader:")
	})...)
	w.spoil(fmt.Sprint("outbox:", owner), fmt.Sprint("outbox-state:", owner), fmt.Sprint("memory:", owner))

	w.chat.Say("again")
	w.has(w.chat.Await("couldn't take that").Text, "damaged", "/new")
	w.model.Handle(echo)
	w.chat.Say("/new afresh")
	w.chat.Await("re: afresh")
}

func TestADamagedMessageHoldsUpNoneBehindIt(t *testing.T) {
	w := servers(t)
	w.serve()
	w.redis.CLI("RPUSH", strings.Replace(w.keyOf("meta"), "meta:format", fmt.Sprint("outbox:", owner), 1), "{cut")
	w.converse("hello", "Hi.")
}

func TestARunWhoseDueTimeWasLostGoesOnWithItsChatsNextMessage(t *testing.T) {
	w := servers(t)
	w.env["NIGHTJAR_SHUTDOWN_GRACE"] = "1s"
	process := w.serve()
	w.busy(w.chat, "think")
	process.Signal(syscall.SIGTERM)
	process.Wait()
	w.spoil("due:telegram")

	w.model.Handle(echo)
	w.serve().Await("due times are damaged")
	w.chat.Say("and this")
	w.chat.Await("re: think")
	w.chat.Await("re: and this")
}
