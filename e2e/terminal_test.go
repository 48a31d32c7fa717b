package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"nightjar/internal/testkit/modeltest"
)

func TestAskStartsContinuesAndForgets(t *testing.T) {
	onBoth(t, func(w *world) {
		w.model.Handle(echo)
		w.has(w.run(1, "ask", "--continue", "hello?"), "no earlier session")
		output := w.run(0, "ask", "--new", "we use pnpm")
		if !regexp.MustCompile(`^run +[0-9a-f-]{36}\ninput +we use pnpm\nstep +model: .*\n\nre: we use pnpm\n\ntime +\S+\nstatus +completed \(finished\)\n$`).MatchString(output) {
			w.Errorf("ask printed:\n%s", output)
		}

		w.run(0, "ask", "--continue", "which package manager?")
		equal(w, "messages", len(w.lastRequest().Messages), 4)
		equal(w, "conversation", said(w.lastRequest()), "user: we use pnpm\nassistant: re: we use pnpm\nuser: which package manager?")
		w.run(0, "ask", "--new", "fresh")
		w.run(0, "ask", "no", "flag")
		equal(w, "conversation", said(w.lastRequest()), "user: fresh\nassistant: re: fresh\nuser: no flag")

		w.has(w.run(0, "ask", "--forget"), "Forgot")
		w.has(w.run(1, "ask", "--continue", "hello?"), "no earlier session")
	})
}

func TestAskReadsFilesSavesArtifactsAndForgetsUploads(t *testing.T) {
	w := embedded(t)
	w.must(os.WriteFile(filepath.Join(w.dir, "api.log"), incident(), 0o600))
	w.has(w.run(1, "ask", "what broke?", "--file", "absent.log"), "absent.log")

	w.model.Script(modeltest.Tool("create_report", reportCall), modeltest.Text("The pool.\x1b[2J"))
	output := w.run(0, "ask", "what broke?", "--file", "api.log")
	w.has(output, "create_report", "The pool.")
	w.lacks(output, "\x1b")
	page, err := os.ReadFile(filepath.Join(w.dir, regexp.MustCompile(`saved +(.*)`).FindStringSubmatch(output)[1]))
	w.must(err)
	w.has(string(page), "Pool too small")

	stored := func(bucket string) bool {
		found, _ := filepath.Glob(filepath.Join(w.dir, "data", bucket, "*", "*"))
		return len(found) > 0
	}
	equal(w, "attachments stored", stored("nightjar-attachments"), true)
	w.run(0, "ask", "--forget")
	equal(w, "attachments stored", stored("nightjar-attachments"), false)
	equal(w, "artifacts stored", stored("nightjar-artifacts"), true)
}

func TestAnInterruptStopsAsk(t *testing.T) {
	w := embedded(t)
	w.model.Script(modeltest.Stall(""), modeltest.Text("Here."))
	process := w.start("ask", "think")
	w.model.Next()
	process.Signal(os.Interrupt)
	equal(w, "exit code", process.Wait(), 130)
	w.has(process.Output(), "stopped (aborted)")
	w.run(0, "ask", "next")
	equal(w, "conversation", said(w.lastRequest()), "user: think\nassistant: (This was not finished.)\nuser: next")
}

func TestAskAndServeShareAStoreButNoRuns(t *testing.T) {
	onBoth(t, func(w *world) {
		w.model.Handle(echo)
		w.serve()
		w.converse("from the phone", "Phone.")
		w.has(w.run(0, "ask", "from the terminal"), "re: from the terminal")
		equal(w, "the terminal's conversation", said(w.lastRequest()), "user: from the terminal")
		w.lacks(said(w.converse("again", "Again."))+w.transcript(), "terminal")
	})
}

func TestAWrongKeyIsExplainedAndNotQuoted(t *testing.T) {
	w := embedded(t)
	w.model.AllowRefusals()
	w.env["OPENAI_API_KEY"] = "sk-made-up-wrong-key"
	output := w.run(1, "ask", "hello")
	w.has(output, "failed (model_key)", "OPENAI_API_KEY")
	w.lacks(output, "sk-made")
}

func TestTheExampleIsAnalysedWithNoSettings(t *testing.T) {
	w := embedded(t)
	example, err := filepath.Abs("../examples/checkout.log")
	w.must(err)
	w.env = map[string]string{"GORACE": w.env["GORACE"]}
	w.must(os.WriteFile(filepath.Join(w.dir, ".env"), []byte("OPENAI_API_KEY=another-project\n"), 0o600))
	w.has(w.run(0, "analyze", example), "checkout.log", "error", "report.html")
	page, err := os.ReadFile(filepath.Join(w.dir, "report.html"))
	w.must(err)
	w.has(string(page), "checkout.log")
}
