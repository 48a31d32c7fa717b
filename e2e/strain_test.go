package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"nightjar/internal/testkit/modeltest"
	"nightjar/internal/testkit/servertest"
	tg "nightjar/internal/testkit/telegramtest"
)

// neighbour lets a second user in, and returns their chat.
func (w *world) neighbour() *tg.Chat {
	w.env["TELEGRAM_ALLOWED_USERS"] = fmt.Sprint(owner, ",", ann)
	return w.telegram.Chat(ann)
}

func TestARunThatKillsTheProcessUsesUpOnlyItsOwnAttempts(t *testing.T) {
	w := embedded(t)
	other := w.neighbour()
	w.env["NIGHTJAR_LEASE"] = "1s"
	asked := make(chan struct{}, 10)
	w.model.Handle(func(request modeltest.Request) modeltest.Reply {
		if question(request) == "deadly" {
			asked <- struct{}{}
			return modeltest.Stall("")
		}
		slowly := make(chan struct{})
		time.AfterFunc(1500*time.Millisecond, func() { close(slowly) }) // Longer than the other run needs to be taken.
		return modeltest.After(slowly, modeltest.Text("Harmless."))
	})
	other.Say("harmless")
	w.chat.Say("deadly")
	process := w.serve()
	for range 5 {
		<-asked
		process.Kill()
		process = w.serve()
	}
	w.has(w.chat.Await("couldn't finish").Text, "interrupted 5 times")
	other.Await("Harmless.")
}

func TestAStopOvertakesAFloodWhoseNoticesAreDroppedOrSummed(t *testing.T) {
	onBoth(t, func(w *world) {
		process := w.serve()
		w.busy(w.chat, "think")
		// Notices wait until the stop is in, so that how many were sent does not depend on the machine's speed.
		stopped := make(chan struct{})
		w.telegram.Intercept(func(call tg.Call) *tg.Fault {
			if strings.Contains(call.Text, "Queued") {
				select {
				case <-stopped:
				case <-w.Context().Done():
				}
			}
			return nil
		})
		for i := range 120 {
			w.chat.Say(fmt.Sprint("message ", i))
		}
		w.chat.Say("/stop")
		process.Await("reason=aborted")
		close(stopped)
		w.has(w.chat.Await("Stopped").Text, "50 messages")
		w.settle()

		before, after, _ := strings.Cut(w.transcript(), "Stopped")
		equal(w, "few notices came first", strings.Count(before, "Queued") < 25, true)
		w.lacks(after, "Queued")
		w.has(before+after, "nor the 69 before it")
	})
}

// keyOf returns the Redis keys of a kind.
func (w *world) keyOf(kind string) string { return w.redis.CLI("KEYS", "*}:"+kind+":*") }

// pair opens the first pairing link that a process prints after skip bytes, and says hello.
func (w *world) pair(process *servertest.Process, skip int) {
	w.chat.Say("/start " + process.AwaitAfter(skip, `start=(\w+)`)[1])
	w.chat.Await("owner")
	w.converse("hello", "Hi.")
	w.settle()
}

func TestAFlushedRedisIsToldOfWithANewPairingLink(t *testing.T) {
	w := servers(t)
	delete(w.env, "TELEGRAM_ALLOWED_USERS")
	process := w.serve()
	w.pair(process, 0)
	skip := len(process.Output())
	w.redis.CLI("FLUSHALL")
	process.AwaitAfter(skip, "the stored data is gone")
	w.pair(process, skip)
}

func TestLeasesFromBeforeAStepOfTheClockStallNothing(t *testing.T) {
	w := servers(t)
	w.env["NIGHTJAR_LEASE"] = "2s"
	process := w.leader()
	w.model.Script(modeltest.Stall(""), modeltest.Text("Resumed."))
	w.chat.Say("hello")
	w.model.Next()
	process.Kill()

	ahead := time.Now().Add(time.Hour)
	for _, role := range strings.Fields(w.keyOf("leader")) {
		w.redis.CLI("HSET", role, "until", ahead.Format(time.RFC3339))
	}
	prefix, session, _ := strings.Cut(w.keyOf("session"), "session:")
	w.redis.CLI("HSET", w.keyOf("session"), "lease_until", ahead.Format(time.RFC3339))
	w.redis.CLI("ZADD", prefix+"due:telegram", fmt.Sprint(ahead.UnixMilli()), session)
	w.replica()
	w.chat.Await("Resumed.")
	w.converse("still there?", "Still here.")
}

func TestARedisUserWorksWithoutInfoAndIsToldOfAnyOtherMissingRight(t *testing.T) {
	w := servers(t)
	w.model.Handle(pings)
	w.env["REDIS_URL"] = "redis://bot:made-up@" + w.redis.Addr
	grant := func(rights string) {
		w.redis.CLI(strings.Fields("ACL SETUSER bot reset on >made-up " + rights)...)
	}
	var advised string
	for rights, missing := range map[string]string{"~* resetchannels +@all": "channel", "~* &* +@all -publish": "script", "~* &* +@all -lrange": "lrange"} {
		grant(rights)
		refusal := w.run(1, "serve")
		w.has(refusal, "lacks a right", missing)
		w.has(finding(w.run(1, "doctor"), "records"), "FAIL", missing)
		_, advised, _ = strings.Cut(refusal, "Give it these:")
	}

	grant(advised + " -info")
	w.has(w.serve().Output(), "may not run INFO")
	w.converse("hello", "Hi.")
	w.has(finding(w.run(0, "doctor"), "records"), "warn", "+info")

	w.redis.CLI("ACL", "SETUSER", "bot", "-@scripting")
	status, _ := w.request(http.MethodGet, "/readyz", nil)
	equal(w, "readiness with no writes", status, http.StatusServiceUnavailable)
}
