package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"nightjar/agent"
	"nightjar/internal/observe/trace"
	"nightjar/internal/testkit/modeltest"
	"nightjar/internal/testkit/servertest"
	tg "nightjar/internal/testkit/telegramtest"
)

// traced has the model reply to a question, and returns the run's id once its facts are stored.
func (w *world) traced(process *servertest.Process, chat *tg.Chat, question string, replies ...modeltest.Reply) string {
	w.Helper()
	w.model.Script(replies...)
	before := len(process.Output())
	chat.Say(question)
	return process.AwaitAfter(before, `msg="run ended" run=(\S+) `)[1]
}

func printed[T trace.Trace | []trace.Summary | trace.Stats](w *world, args ...string) (value T) {
	w.Helper()
	w.must(json.Unmarshal([]byte(w.run(0, append(args, "--json")...)), &value))
	return value
}

// story is a trace's facts on one line.
func story(t trace.Trace) string {
	var parts []string
	for _, fact := range t.Facts {
		parts = append(parts, strings.Join(strings.Fields(fmt.Sprint(fact.Kind, " ", fact.Model, fact.Tool, " ", fact.Code)), ":"))
	}
	return strings.Join(parts, " ")
}

var (
	readsNothing = modeltest.Tool("read_file", `{"path":"absent.log"}`)
	refusal      = modeltest.Fail(http.StatusBadRequest, `{"error":{"message":"made-up refusal"}}`, 0)
)

func TestTheFiveQuestionsAreAnsweredBesideServe(t *testing.T) {
	onBoth(t, func(w *world) {
		w.model.Offer("spare", modeltest.Traits{})
		w.env["NIGHTJAR_FALLBACK_MODEL"], w.env["NIGHTJAR_PRICES"] = "spare", "spare=1000/1000"
		process := w.serve()
		fine := w.traced(process, w.chat, "first", modeltest.Fail(http.StatusServiceUnavailable, "busy", 0),
			readsNothing, modeltest.Tool("list_files", "{}"), modeltest.Text("Let me check the file."))
		failed := w.traced(process, w.chat, "second", refusal, modeltest.Text(""), modeltest.Text(""))
		w.model.Script(fetches(w.site()))
		w.chat.Say("third")
		w.chat.Await("May I run")
		w.chat.Say("fourth")
		w.chat.Await("Queued")

		// Why did this run fail?
		list := printed[[]trace.Summary](w, "runs", "--status", "failed")
		equal(w, "failed runs", fmt.Sprint(len(list), list[0].ID, list[0].Code), fmt.Sprint(1, failed, agent.CodeEmptyAnswer))
		w.inOrder(w.run(0, "runs", failed[:6]), failed, "empty answer twice", "model test-model", "made-up refusal", "model spare", "empty_answer", "run end")
		found := printed[trace.Trace](w, "runs", fine)
		equal(w, "facts", story(found), "queued run_start session_loaded model_start:test-model model_end:test-model:model_unavailable "+
			"model_start:test-model model_end:test-model tool_start:read_file tool_end:read_file:tool_failed model_start:test-model model_end:test-model "+
			"tool_start:list_files tool_end:list_files model_start:test-model model_end:test-model:early_stop session_saved answer_committed run_end")
		retry, last := found.Facts[6], found.Facts[14]
		equal(w, "turns", fmt.Sprintf("%d %d %s, %d %d %s", retry.Try, retry.Messages, retry.Finish, last.Try, last.Messages, last.Finish), "2 2 tool_calls, 1 6 stop")
		equal(w, "a turn is timed and counted", last.Duration > 0 && last.Usage.Input > retry.Usage.Input && last.Snapshot == "", true)

		// Where is this user's task stuck?
		w.inOrder(w.run(0, "runs", "--user", fmt.Sprint(owner)), "third → waiting for approval of fetch_url", "fourth → waiting for its turn", "second", "first")
		w.has(w.run(0, "runs", "--user", "5"), "no such runs")

		// Which tool fails most, which model is empty most, and where did the tokens go?
		stats := printed[trace.Stats](w, "stats")
		tool, model := stats.Tools[0], stats.Models[0]
		equal(w, "rankings", fmt.Sprintln(tool.Name, tool.Failed, model.Name, model.Empty, stats.Models[1].Failed, stats.Completed, stats.Failures),
			"read_file 1 spare 2 2 1 [{empty_answer 1}]\n")
		equal(w, "cost", model.Cost, float64(model.Tokens())/1000)
		equal(w, "the costliest run", stats.Costliest[0].ID, fine)
		w.inOrder(w.run(0, "stats"), "1 runs completed, 1 failed", "read_file", "list_files", "spare", "test-model", "TOKENS/TURN", fine[:8])

		w.chat.Say("/stop")
		w.chat.Await("Stopped")
		equal(w, "stopped runs", len(printed[[]trace.Summary](w, "runs", "--status", "stopped")), 2)
		process.Await(`(?s)reason=aborted.*reason=aborted`) // One of them no worker ever had.
		w.has(w.run(1, "runs", "--status", "broken"), "waiting_approval")
		w.has(w.run(1, "runs", "no-such-id"), "no such run")
	})
}

func TestApprovalsMemoryCompactionAndForgettingAreTraced(t *testing.T) {
	w := embedded(t)
	w.env["NIGHTJAR_TOOL_POLICY"] = "remember=ask"
	process := w.serve()
	w.model.Script(modeltest.Tool("remember", `{"fact":"likes owls"}`), modeltest.Text("Noted."))
	w.chat.Say("remember that I like owls")
	w.chat.Tap(w.chat.Await("May I run"), "Allow")
	first := process.Await(`msg="run ended" run=(\S+) `)[1]
	w.has(story(printed[trace.Trace](w, "runs", first)), "approval_asked:remember", "approval:remember", "tool_end:remember memory_saved")
	second := w.traced(process, w.chat, "and?", modeltest.Text("Owls."))
	w.inOrder(w.run(0, "runs", second), "session loaded: 2 messages", "memory recalled", "facts: 1", "session saved: 2 messages", "answer committed", "Owls.")
	third := w.traced(process, w.chat, "/compact", modeltest.Text("About owls."))
	w.has(story(printed[trace.Trace](w, "runs", third)), "compaction:test-model")

	w.chat.Say("/dashboard")
	link := w.chat.Await("opens the dashboard")
	w.has(w.page(link), "I like owls", "test-model")
	w.chat.Say("/forget")
	w.chat.Tap(w.chat.Await("with its history"), "Delete")
	w.chat.Await("Deleted that conversation")
	w.chat.Say("/runs")
	w.chat.Await("no such runs")
	w.chat.Say("/trace " + first)
	w.chat.Await("no run with that id")
	w.has(w.run(1, "runs", first), "no such run")
	everything := w.run(0, "runs", "--json") + w.run(0, "stats") + w.page(link)
	w.lacks(everything, "owls", "remember", first[:8], second[:8])
	w.has(everything, "0 runs completed", "test-model", fmt.Sprintf("chat %d, runs deleted: 3", owner))
}

func TestTracesAndSnapshotsAreMaskedAndStayText(t *testing.T) {
	const password, steering = "Zq8hunter2x", "\x1b[2J\u009b\u202e"
	w := embedded(t)
	w.env["NIGHTJAR_TRACE_REQUESTS"] = "true"
	process := w.serve()
	arguments, _ := json.Marshal(map[string]string{"path": "<b>a\npassword=" + password + "\n{\"token\": \"" + password + "\"} " + steering + w.model.Key})
	id := w.traced(process, w.chat, steering+strings.Repeat("x", 34)+" password="+password+" fails",
		modeltest.Tool("read_file", string(arguments)), modeltest.Text("It has password="+password))
	w.chat.Say("/trace")
	chat := w.chat.Await(id).Text
	w.chat.Say("/dashboard")
	link := w.chat.Await("opens the dashboard")
	text := w.run(0, "runs", id)
	w.inOrder(text, "[system]", "[user]", "password=[secret:", "[assistant]", "read_file", "[tool]")
	w.has(chat, "tool read_file", `{"path":`, "⚠ Error (tool_failed)", "<b>a")
	for _, output := range []string{
		text, chat, w.run(0, "runs"), w.run(0, "runs", id, "--json"), w.run(0, "stats", "--json"), process.Output(),
		w.page(link), w.page(tg.Message{Text: link.Text + "?run=" + id}),
	} {
		w.lacks(output, password[:3], w.model.Key, "\x1b", "\u009b", "\u202e")
	}
}

func TestAPersonSeesOnlyTheRunsOfTheirChatOrTopic(t *testing.T) {
	w := embedded(t)
	w.env["TELEGRAM_ALLOWED_USERS"] += fmt.Sprint(",", bob)
	w.telegram.Introduce(tg.User{ID: bob, Language: "zh-hans"})
	group, private := w.group(), w.telegram.Chat(bob)
	here, there := group.Topic(5), group.Topic(6)
	process := w.serve()
	ids := map[string]string{
		"owner's": w.traced(process, w.chat, "owner's", modeltest.Text("One.")),
		"Bob's":   w.traced(process, private, "Bob's", readsNothing, refusal),
		"here's":  w.traced(process, here, w.mention("here's"), modeltest.Text("Three.")),
		"there's": w.traced(process, there, w.mention("there's"), modeltest.Text("Four.")),
	}
	for _, c := range []struct {
		chat          *tg.Chat
		sees, refusal string
	}{{w.chat, "owner's Bob's here's there's", ""}, {private, "Bob's", "没有这个编号"}, {here, "here's", "no run with that id"}, {there.As(owner), "there's", "no run with that id"}} {
		c.chat.Say("/runs")
		list := c.chat.Await("/trace ").Text
		for title, id := range ids {
			visible := strings.Contains(" "+c.sees, " "+title)
			equal(w, c.sees+" lists "+title, strings.Contains(list, id[:8]), visible)
			if c.chat.Say("/trace " + id[:7]); visible {
				w.has(c.chat.Await(id+" · ").Text, title)
			} else {
				c.chat.Await(c.refusal)
			}
		}
	}
	private.Say("/trace")
	w.inOrder(private.Await(ids["Bob's"]+" · ").Text, "失败", "made-up refusal", "工具 read_file", "absent.log")
	w.chat.Say("/runs failed")
	equal(w, "failed runs", strings.Count(w.chat.Await(ids["Bob's"][:8]+" · failed").Text, "“"), 1)
	for command, answer := range map[string]string{"/runs odd": "waiting_approval", "/trace 1": "more of the run's id", "/help": "/dashboard"} {
		w.chat.Say(command)
		w.chat.Await(answer)
	}
}

func TestReadinessCoversTheStoresAndPolling(t *testing.T) {
	w := servers(t)
	w.leader()
	check := func(want int, parts ...string) {
		w.Helper()
		status, text := w.request(http.MethodGet, "/readyz", nil)
		equal(w, "/readyz", status, want)
		w.has(text, parts...)
		status, _ = w.request(http.MethodGet, "/healthz", nil)
		equal(w, "/healthz", status, http.StatusOK)
	}
	w.converse("hello", "Hi.")
	w.settle() // The poll before this one has been noted.
	check(http.StatusOK, "ready\nrecords: ok\nattachments: ok\nartifacts: ok\n", "s ago")

	patient := w.env["NIGHTJAR_HTTP_ADDR"]
	w.env["NIGHTJAR_MAX_POLL_AGE"] = "1ms"
	w.replica()
	w.settle()
	check(http.StatusServiceUnavailable, "not ready\nrecords: ok\nattachments: ok\nartifacts: ok\nlast good poll")

	w.env["NIGHTJAR_HTTP_ADDR"] = patient
	w.minio.Kill()
	check(http.StatusServiceUnavailable, "records: ok", "attachments: unavailable", "artifacts: unavailable")
	w.has(w.run(0, "runs"), "hello")
	w.redis.Kill()
	check(http.StatusServiceUnavailable, "records: unavailable")
}

func TestMetricsHaveTheirOwnAddressAndLogsCarryTheRunID(t *testing.T) {
	w := embedded(t)
	address := fmt.Sprint("127.0.0.1:", servertest.FreePort(t))
	w.env["NIGHTJAR_METRICS_ADDR"], w.env["NIGHTJAR_LOG_FORMAT"], w.env["NIGHTJAR_LOG_LEVEL"] = address, "json", "info"
	process := w.start("serve")
	process.Await(`"msg":"serving"`)
	w.model.Script(readsNothing, modeltest.Tool("made_up_by_the_model", "{}"), refusal)
	w.chat.Say("a private question")
	id := regexp.MustCompile(`Run (\S+)`).FindStringSubmatch(w.chat.Await("couldn't finish").Text)[1]
	process.Await(`"msg":"run ended".*\n`)

	var events []string
	for line := range strings.Lines(process.Output()) {
		var entry struct{ Msg, Run, Code string }
		if w.must(json.Unmarshal([]byte(line), &entry)); entry.Run == id {
			events = append(events, strings.TrimSpace(entry.Msg+" "+entry.Code))
		}
	}
	equal(w, "log", strings.Join(events, ", "), "run started, tool_end tool_failed, tool_end unknown_tool, model_end model_refused, run ended model_refused")
	w.lacks(process.Output(), "private question", "absent.log")

	metrics := w.page(tg.Message{Text: "http://" + address + "/metrics"})
	w.has(metrics, `nightjar_runs_total{code="model_refused",reason="failed"} 1`, `nightjar_tool_calls_total{code="tool_failed",tool="read_file"} 1`,
		`nightjar_model_calls_total{code="",model="test-model"} 2`, `nightjar_tokens_total{kind="input",model="test-model"}`,
		"nightjar_run_duration_seconds_count 1", "nightjar_open_runs 0", "nightjar_last_poll_timestamp_seconds", "go_goroutines")
	w.lacks(metrics, "made_up_by_the_model")
	for _, path := range []string{"/metrics", "/debug/pprof/"} {
		status, _ := w.request(http.MethodGet, path, nil)
		equal(w, path+" on the public address", status, http.StatusNotFound)
	}
}

func TestTheTerminalsRunsAreTracedAndVersionNeedsNoSettings(t *testing.T) {
	w := embedded(t)
	w.model.Script(modeltest.Text("Hi."))
	w.lacks(w.run(0, "ask", "hello"), "run started")
	equal(w, "calls", printed[trace.Stats](w, "stats").Models[0].Calls, 1)
	w.run(0, "ask", "--forget")
	equal(w, "runs", printed[trace.Stats](w, "stats").Completed, 0)

	w.must(os.WriteFile(filepath.Join(w.dir, ".env"), []byte("not a setting"), 0o600))
	w.inOrder(w.run(0, "version"), "nightjar ", runtime.Version(), runtime.GOOS+"/"+runtime.GOARCH)
}
