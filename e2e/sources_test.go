package e2e

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"nightjar/internal/testkit/modeltest"
	"nightjar/internal/testkit/sourcetest"
	tg "nightjar/internal/testkit/telegramtest"
)

const pullCall = `{"source":"prod","query":"{app=\"api\"}","from":"2026-03-03T02:00:00Z","to":"2026-03-03T03:00:00Z","name":"api.log"}`

// useLoki declares a source named prod, with more keys if any are given. It holds the incident.
func (w *world) useLoki(more string) *sourcetest.Loki {
	loki := sourcetest.NewLoki(w)
	for line := range strings.Lines(string(incident())) {
		written, text, _ := strings.Cut(strings.TrimSpace(line), " ")
		at, err := time.Parse(time.RFC3339, written)
		w.must(err)
		loki.Add(sourcetest.Entry{At: at, Labels: map[string]string{"app": "api"}, Line: text})
	}
	w.env["LOKI_TOKEN"], w.env["NIGHTJAR_SOURCES_FILE"] = loki.Token, w.write("sources.json", fmt.Sprintf(`{"sources": {"prod": {
		"kind": "loki", "url": %q, "description": "The shop", "token": "${LOKI_TOKEN}", "headers": {"X-Scope-OrgID": %q}, %s}}}`, loki.URL, loki.Tenant, more))
	return loki
}

func (w *world) useRunbook() {
	w.env["NIGHTJAR_RUNBOOKS_DIR"] = filepath.Dir(w.write("runbooks/pool.md", "# No free connection\nWhen orders fail.\n\nRaise POOL_SIZE to 20."))
}

// write saves a file in the world's folder, and returns its path.
func (w *world) write(name, text string) string {
	path := filepath.Join(w.dir, name)
	w.must(os.MkdirAll(filepath.Dir(path), 0o700))
	w.must(os.WriteFile(path, []byte(text), 0o600))
	return path
}

func TestAPulledLogIsReadAndCitedLikeAnUpload(t *testing.T) {
	w := embedded(t)
	loki := w.useLoki("")
	loki.Add(sourcetest.Entry{At: time.Date(2026, 3, 3, 2, 30, 0, 0, time.UTC), Labels: map[string]string{"app": "api"}, Line: "ERROR sent " + loki.Token})
	w.useRunbook()
	w.useSearXNG()
	w.env["NIGHTJAR_IMAGE_MODEL"] = "brush" // With every tool on, the schemas must still fit.
	process := w.serve()

	w.model.Script(modeltest.Tool("read_runbook", `{"name":"pool.md"}`), modeltest.Tool("pull_logs", pullCall), modeltest.Tool("analyze_log", analyzeCall),
		modeltest.Text("Orders fail with `no free connection` [api.log:122]."))
	w.chat.Say("what broke?")
	answer := w.chat.Await("Orders fail")
	w.has(answer.Text, "Read 241 of 241 lines")
	w.lacks(answer.Text, "unverified", "only part")
	requests := w.model.Requests()
	w.has(requests[0].Last().Content, "prod (loki): The shop. query is a LogQL", "pool.md: No free connection. When orders fail.")
	w.has(requests[1].Last().Content, "Raise POOL_SIZE")
	w.has(requests[2].Last().Content, `Saved as "api.log": 241 lines`, "2026-03-03 02:00:00 to 2026-03-03 03:00:00 UTC")
	w.lacks(w.lastRequest().Body+process.Output(), loki.Token, loki.URL)
	if size := len(gjson.Get(requests[0].Body, "tools").Raw); size > 14_000 {
		t.Errorf("the tools take %d bytes", size)
	}
	w.chat.Say("/files")
	w.chat.Await("api.log")
}

func TestACutPullIsStatedToTheModelTheUserAndTheReport(t *testing.T) {
	w := embedded(t)
	w.useLoki(`"max_size": "10kB"`)
	w.serve()
	w.chat.Say("/timezone Europe/Berlin")
	const cut = "The pull stopped at its limit of 10 kB. It covers only 2026-03-03 03:00:00 to 2026-03-03 03:01:39 UTC+01:00."

	w.model.Script(modeltest.Tool("pull_logs", pullCall), modeltest.Tool("analyze_log", analyzeCall),
		modeltest.Tool("create_report", `{"title":"Fine","markdown":"No errors.","paths":["api.log"]}`), modeltest.Text("All is well."))
	w.chat.Say("any errors?")
	w.has(w.chat.Await("All is well.").Text, "api.log is only part of what prod has", cut)
	w.has(w.model.Requests()[1].Last().Content, "PARTIAL", cut)
	w.has(w.page(w.chat.Await("Report:")), "It covers only 2026-03-03 03:00:00 to 2026-03-03 03:01:39")

	w.chat.Say("/new")
	w.model.Script(modeltest.Tool("pull_logs", pullCall), modeltest.Fail(401, `{"error":{"message":"bad key"}}`, 0))
	w.chat.Say("and with a model that fails?")
	w.has(w.chat.Await("Run ").Text, cut, "Read all 99 lines")
}

func TestALongComplaintOfASourceKeepsNoPartOfItsSecret(t *testing.T) {
	w := embedded(t)
	w.env["PATH"] = os.Getenv("PATH")
	const secret = "quince-marmalade-on-a-rainy-tuesday"
	padding := strings.Repeat("x", 230) // The complaint is cut within the secret.
	script := "yes '2026-03-03T02:07:00Z INFO tick' | head -n 500; echo " + padding + " $SECRET; exit 1"
	w.env["NIGHTJAR_SOURCES_FILE"] = w.write("sources.json", fmt.Sprintf(
		`{"sources": {"prod": {"kind": "command", "command": "sh", "args": ["-c", %q], "env": {"SECRET": %q}}}}`, script, secret))
	w.model.Script(modeltest.Tool("pull_logs", pullCall), modeltest.Text("Pulled."))
	shown := w.run(0, "ask", "pull prod")
	w.has(shown, "Reading failed", padding)
	w.lacks(shown+w.lastRequest().Body, "quince")
}

func TestASourceIsTheOwnersUnlessItListsOthers(t *testing.T) {
	w := embedded(t)
	group := w.group()
	w.env["TELEGRAM_ALLOWED_USERS"] += ",2,3"
	loki := w.useLoki(fmt.Sprintf(`"users": [2], "chats": [%d]`, groupID))
	w.serve()
	try := func(chat *tg.Chat) string {
		w.model.Script(modeltest.Tool("describe_source", `{"source":"prod"}`), modeltest.Tool("pull_logs", pullCall), modeltest.Text("Tried."))
		chat.Say(w.mention("pull prod"))
		chat.Await("Tried.")
		return w.lastRequest().Body
	}
	unlisted := try(w.telegram.Chat(3))
	w.has(unlisted, "this user has no source")
	w.lacks(unlisted, "The shop")
	equal(w, "requests for someone who is not listed", loki.Requests(), 0)
	w.has(try(w.telegram.Chat(2)), "Saved as")
	w.has(try(group), "Saved as")
}

func TestDoctorTriesEachSourceAndTheTerminalMayPull(t *testing.T) {
	w := embedded(t)
	w.useLoki("")
	w.useRunbook()
	w.model.Script(modeltest.Tool("pull_logs", pullCall), modeltest.Text("Pulled."))
	w.has(w.run(0, "ask", "pull prod"), "240 lines", "api.log was not read")

	w.env["OPENAI_MODEL"], w.env["OPENAI_API_KEY"], w.env["OPENAI_BASE_URL"], w.env["NIGHTJAR_PUBLIC_URL"] = "", "", "", ""
	doctor := func() string { process := w.start("doctor"); process.Wait(); return process.Output() }
	w.has(doctor(), "prod (loki) answers", "1 runbook in")
	w.env["LOKI_TOKEN"] = "an-old-token-1"
	refused := doctor()
	w.has(refused, "FAIL", "prod (loki): the source answered 401")
	w.lacks(refused, "an-old-token-1")
}

func TestALongMCPResultIsSavedAndItsErrorsReachTheModel(t *testing.T) {
	w := embedded(t)
	w.useMCP()
	w.env["NIGHTJAR_TOOL_POLICY"] = "lab__recorded=allow"
	w.serve()
	call := func(result string) (shown, answer string) {
		w.write("record.txt", result)
		w.model.Script(modeltest.Tool("lab__recorded", `{}`), modeltest.Text("Looked."))
		w.chat.Say("look")
		answer = w.chat.Await("Looked.").Text
		return w.lastRequest().Last().Content, answer
	}
	shown, answer := call(string(bytes.Repeat([]byte("2026-03-03T01:00:00Z INFO tick\n"), 20_000)) + string(incident()))
	w.has(shown, "no free connection", `saved whole as "lab__recorded.txt"`)
	w.has(answer, "Read 20,240 of 20,240 lines")

	shown, answer = call(strings.Repeat("A page of the wiki, which goes on and on.\n", 1000))
	w.has(shown, "A page of the wiki", `"lab__recorded (2).txt"`)
	w.has(answer, "The model read only", "of the 1,000 lines")
}
