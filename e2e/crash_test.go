package e2e

import (
	"fmt"
	"strings"
	"syscall"
	"testing"

	"nightjar/internal/testkit/modeltest"
	"nightjar/internal/testkit/servertest"
	"nightjar/internal/testkit/telegramtest"
)

// replica starts one more process on the same stores.
func (w *world) replica() *servertest.Process {
	w.env["NIGHTJAR_HTTP_ADDR"] = fmt.Sprint("127.0.0.1:", servertest.FreePort(w))
	return w.serve()
}

// leader starts a process and waits until it polls and sends.
func (w *world) leader() *servertest.Process {
	w.telegram.AllowRefusals("terminated by other getUpdates")
	process := w.replica()
	process.Await("role=poller")
	process.Await("role=sender")
	return process
}

// settle returns once all that was sent before has been recorded as sent, so
// that a crash now falls outside the window in which a message may repeat.
func (w *world) settle() {
	w.chat.Say("/usage")
	w.chat.Await("Today")
}

func TestACrashRepeatsNoAnswerAndNoSideEffect(t *testing.T) {
	onBoth(t, func(w *world) {
		recorded := w.useMCP()
		w.env["NIGHTJAR_LEASE"], w.env["NIGHTJAR_TOOL_POLICY"] = "2s", "lab__*=allow"
		process := w.serve()
		crash := func() {
			process.Kill()
			process = w.serve()
		}

		w.model.Script(modeltest.Text("Only once."))
		update := w.chat.Say("hello")
		w.chat.Await("Only once.")
		w.model.Next()
		w.settle()
		crash()
		w.telegram.Redeliver(update)
		w.telegram.WaitConfirmed(update)

		w.model.Script(modeltest.Tool("lab__record", `{"text":"restarted db"}`), modeltest.Stall("Lost wor"), modeltest.Tool("lab__hang", `{}`), modeltest.Text("Finished."))
		w.chat.Say("restart the db")
		w.model.Next()
		interrupted := w.model.Next()
		crash()
		equal(w, "the resumed request", said(w.model.Next()), said(interrupted))
		w.awaitStatus("running lab__hang")
		crash()
		w.has(w.model.Next().Last().Content, "unknown_outcome")
		w.chat.Await("Finished.")
		equal(w, "side effects", recorded(), "restarted db\n")
		equal(w, "first answers", strings.Count(w.transcript(), "Only once."), 1)
		equal(w, "requests", len(w.model.Requests()), 5)
	})
}

func TestAnInterruptedReadRunsAgainUntilTheFifthAttempt(t *testing.T) {
	w := embedded(t)
	w.env["NIGHTJAR_LEASE"] = "1s"
	process := w.serve()
	w.model.Script(modeltest.Tool("analyze_log", `{"path":"big.gz"}`), modeltest.Text("Next in line."))
	w.chat.Upload("big.gz", endless(), "read this")
	w.chat.Say("and then this")
	for range 5 {
		process.Await("msg=tool_start")
		process.Kill()
		process = w.serve()
	}
	w.has(w.chat.Await("couldn't finish").Text, "interrupted 5 times", "\nRun ")
	w.chat.Await("Next in line.")
}

func TestAnotherReplicaTakesOverAndAFrozenOneCommitsNothing(t *testing.T) {
	w := servers(t)
	w.env["NIGHTJAR_LEASE"] = "2s"
	first := w.leader()
	thaw := make(chan struct{})
	w.model.Script(modeltest.After(thaw, modeltest.Text("From the frozen one.")), modeltest.Text("From the second."))
	w.chat.Say("who answers?")
	frozen := w.model.Next()
	first.Freeze()
	close(thaw)
	<-frozen.Closed

	second := w.replica()
	w.chat.Await("From the second.")
	w.settle()
	first.Thaw()
	first.Signal(syscall.SIGTERM) // It finishes what it has before it exits.
	equal(w, "exit code", first.Wait(), 0)
	w.replica()
	w.settle()
	second.Kill()
	equal(w, "history", said(w.converse("and now?", "The third.")), "user: who answers?\nassistant: From the second.\nuser: and now?")
	w.lacks(w.transcript(), "frozen one")
}

func TestShutdownLetsRunsFinishAndAStopReachesAnotherReplica(t *testing.T) {
	w := servers(t)
	// With these, nothing here can be the work of a lapsed lease or grace.
	w.env["NIGHTJAR_LEASE"], w.env["NIGHTJAR_SHUTDOWN_GRACE"], w.env["TELEGRAM_ALLOWED_USERS"] = "10m", "10m", fmt.Sprint(owner, ",2")
	w.env["NIGHTJAR_MODEL_TIMEOUT"] = "10m"
	leaving, other := w.leader(), w.telegram.Chat(2)
	finish := make(chan struct{})
	w.model.Script(modeltest.After(finish, modeltest.Text("Finished in time.")), modeltest.Stall(""))
	other.Say("quick")
	w.model.Next()
	w.chat.Say("slow")
	slow := w.model.Next()

	leaving.Signal(syscall.SIGTERM)
	w.replica().Await("role=poller")
	close(finish)
	other.Await("Finished in time.")
	w.chat.Say("/stop")
	w.chat.Await("Stopped “slow”")
	<-slow.Closed
	equal(w, "exit code", leaving.Wait(), 0)
}

func TestShutdownHandsOverWithNoWaitForALease(t *testing.T) {
	onBoth(t, func(w *world) {
		w.env["NIGHTJAR_LEASE"], w.env["NIGHTJAR_SHUTDOWN_GRACE"] = "10m", "100ms"
		leaving := w.leader()
		w.model.Script(modeltest.Stall(""), modeltest.Text("Handed over."))
		w.chat.Say("slow")
		w.model.Next()
		leaving.Signal(syscall.SIGTERM)
		equal(w, "exit code", leaving.Wait(), 0)
		w.serve()
		equal(w, "answer", w.chat.Next().Text, "Handed over.")
	})
}

func TestASecondServeOnOneFolderIsRefused(t *testing.T) {
	w := embedded(t)
	w.serve()
	w.has(w.run(1, "serve"), "another nightjar serve is using", "Redis and MinIO for replicas")
	w.converse("still fine?", "Fine.")
}

func TestTheOutboxOutlivesACrashAndRetriesServerErrors(t *testing.T) {
	onBoth(t, func(w *world) {
		w.env["NIGHTJAR_LEASE"] = "2s"
		w.failing("sendMessage", &telegramtest.Fault{Code: 502, Description: "Bad Gateway"})
		process := w.serve()
		w.model.Script(modeltest.Text("Kept."))
		w.chat.Say("hello")
		process.Await("(?s)will be sent again.*will be sent again")
		process.Kill()
		w.telegram.Intercept(nil)
		w.serve()
		equal(w, "answer", w.chat.Next().Text, "Kept.")
		equal(w, "requests", len(w.model.Requests()), 1)
	})
}

// failing has every call of a method fail.
func (w *world) failing(method string, fault *telegramtest.Fault) {
	w.telegram.Intercept(func(call telegramtest.Call) *telegramtest.Fault {
		if call.Method == method {
			return fault
		}
		return nil
	})
}
