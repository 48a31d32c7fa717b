package e2e

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"strings"
	"testing"

	"nightjar/internal/testkit/modeltest"
)

func TestTheModelGetsOneChanceToCorrectACitation(t *testing.T) {
	w := embedded(t)
	process := w.serve()
	w.model.Script(
		modeltest.Tool("analyze_log", analyzeCall),
		modeltest.Text("First `pool size raised to 9` [api.log:40], [api.log:77], [api.log:999], [db.log:1]."),
		modeltest.Text("Second `pool size lowered to 2` [api.log:40]. And [api.log:77]."))
	w.chat.Upload("api.log", incident(), "what broke?")
	w.has(w.chat.Await("Second").Text, "[api.log:40]. And [api.log:77] (unverified).")
	w.has(w.lastRequest().Last().Content, "pool size raised to 9", "no tool has shown you line 77", "ends at line 240", `no file named "db.log"`)
	w.lacks(w.transcript(), "First")

	// What was shown still counts in a later run, and in no other session.
	process.Kill()
	w.serve()
	w.lacks(w.converse("prove it", "It is [api.log:40].").Body, "failed their check")
	w.chat.Say("/new")
	w.model.Script(modeltest.Text("Third [api.log:40]."), modeltest.Text("Fourth [api.log:40]."))
	w.chat.Say("and now?")
	w.has(w.chat.Await("Fourth").Text, "[api.log:40] (unverified)")
}

func TestWhatALineIsSaidToHoldIsCheckedInEitherLanguage(t *testing.T) {
	w := embedded(t)
	w.serve()
	const log = "2026-03-03T09:32:20Z sshd: Accepted password for ann from 192.0.2.14\n2026-03-03T10:54:29Z sshd: Failed password for root from 198.51.100.253\n"
	const invented = "There were 5,200 failed logins from 230 hosts. The attacker 198.51.100.253 logged in as root at 03:15 [ssh.log:1]. " +
		"见 ssh.log 第 99999 行, and line 99998 of ssh.log."
	w.model.Script(modeltest.Tool("read_file", `{"path":"ssh.log"}`), modeltest.Text("First. "+invented), modeltest.Text("Second. "+invented))
	w.chat.Upload("ssh.log", []byte(log), "were we hacked?")
	w.has(w.chat.Await("Second").Text, "5,200 (unverified)", "230 (unverified)", "03:15 (unverified) [ssh.log:1] (unverified)",
		"[ssh.log:99999] (unverified)", "[ssh.log:99998] (unverified)")
	w.has(w.lastRequest().Last().Content, "198.51.100.253 is not on those lines", "no tool has shown this figure")
	w.lacks(w.transcript(), "First")

	const honest = "Ann logged in at 09:32 [ssh.log:1], after `make ci` [ssh.log:1]. See `max_connections` [ssh.log:2] and `libssl1.1` [ssh.log:2]."
	w.model.Script(modeltest.Text(honest))
	w.chat.Say("and really?")
	w.lacks(w.chat.Await("Ann logged in").Text, "unverified")
}

func TestAReportRefusesAnUnreadFileAndMarksWhatStaysFalse(t *testing.T) {
	w := embedded(t)
	w.serve()
	const faulty = `{"title":"Pool","markdown":"It shrank [api.log:40], and \"disk full\" [api.log:122].","paths":["api.log"]}`
	w.model.Script(
		modeltest.Tool("create_report", faulty), modeltest.Tool("analyze_log", analyzeCall),
		modeltest.Tool("create_report", faulty), modeltest.Tool("create_report", faulty), modeltest.Text("Done."))
	w.chat.Upload("api.log", incident(), "report please")
	page := w.page(w.chat.Await("/r/"))
	requests := w.model.Requests()
	w.has(requests[1].Last().Content, "api.log has not been read")
	w.has(requests[3].Last().Content, "[api.log:122]", "disk full", "once more")
	w.lacks(requests[4].Last().Content, "once more")
	w.has(page, `href="#lines-1" id="cite-1">api.log:40</a>`, "[api.log:122] <mark>unverified</mark>")
	w.lacks(page, "#lines-2")
}

func TestCoverageIsStatedWhateverTheModelSays(t *testing.T) {
	w := embedded(t)
	w.serve()
	w.model.Script(modeltest.Tool("read_file", `{"path":"api.log","end_line":30}`), modeltest.Text("No errors."))
	w.chat.Upload("api.log", incident(), "any errors?")
	w.chat.Await("Read 30 of 240 lines in 1 file.")
	w.inOrder(w.transcript(), "only 30 of the 240 lines of api.log", "No errors.", "Read 30 of")

	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	_, _ = packer.Write(incident())
	w.must(packer.Flush()) // With no Close, the file is cut short.
	w.model.Script(
		modeltest.Tool("analyze_log", `{"path":"api.log","with":["cut.gz"]}`),
		modeltest.Tool("create_report", `{"title":"Fine","markdown":"I read it all.","paths":["api.log","cut.gz"]}`),
		modeltest.Text("I read it all."))
	w.chat.Upload("cut.gz", packed.Bytes(), "and with this?")
	page := w.page(w.chat.Await("/r/"))
	w.inOrder(w.transcript(), "cut.gz was read only in part", "I read it all.", "Read 480 lines in 2 files; the rest was not read.")
	w.inOrder(page, "Not everything was read", "cut.gz was read only in part", "I read it all.")

	w.model.Script(modeltest.Tool("count_log", analyzeCall), modeltest.Text("Sixty."))
	w.chat.Say("how many in the first?")
	w.chat.Await("Read 240 of 240 lines in 1 file.")
}

// inOrder checks that text holds each part, after the one before.
func (w *world) inOrder(text string, parts ...string) {
	w.Helper()
	for _, part := range parts {
		w.has(text, part)
		_, text, _ = strings.Cut(text, part)
	}
}

func TestOnlyLinesThatWereSentCountAsShownOrRead(t *testing.T) {
	w := embedded(t)
	w.env["NIGHTJAR_CONTEXT_WINDOW"] = "16000"
	w.serve()
	var log strings.Builder
	for line := 1; line <= 2000; line++ {
		fmt.Fprintf(&log, "2026-03-03T02:00:00Z INFO served order %d;\n", line)
	}
	var reads []modeltest.Call
	for from := 1; from < 2000; from += 100 {
		reads = append(reads, modeltest.Call{Name: "read_file", Arguments: fmt.Sprintf(`{"path":"api.log","start_line":%d,"end_line":%d}`, from, from+99)})
	}
	const answer = "Orders [api.log:2] and [api.log:90] and [api.log:2000] were served."
	w.model.Script(modeltest.Calls(reads...), modeltest.Text(answer), modeltest.Text(answer))
	w.chat.Upload("api.log", []byte(log.String()), "read all of it")
	reply := w.chat.Await("were served").Text

	sent := strings.Count(said(w.model.Requests()[1]), ";\n")
	w.has(reply, "[api.log:2] and [api.log:90] (unverified) and [api.log:2000] were", fmt.Sprintf(" %d of 2,000 lines", sent))
}
