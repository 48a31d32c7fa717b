package e2e

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"nightjar/internal/logs"
)

const leakyLog = `2025-03-01T10:00:00.250Z INFO dialling postgres://app:correcthorse@db/shop
2025-03-01T10:00:01Z ERROR login failed
java.sql.SQLException: refused password=correcthorse
	at shop.Db.open(Db.java:7)
`

// withLog returns a world with no settings at all, and leakyLog in logs/app.log.
func withLog(t *testing.T) *world {
	w := embedded(t)
	w.env = map[string]string{"GORACE": w.env["GORACE"]}
	w.must(os.Mkdir(filepath.Join(w.dir, "logs"), 0o700))
	w.must(os.WriteFile(filepath.Join(w.dir, "logs", "app.log"), []byte(leakyLog), 0o600))
	return w
}

func TestAnalyzePrintsAndWritesNoSecret(t *testing.T) {
	w := withLog(t)
	summary, findings := w.run(0, "analyze", "logs"), w.run(0, "analyze", "logs/app.log", "--json")
	w.has(summary, "Read all 4 lines of app.log", "[app.log:3]", "Report: report.html")
	page, err := os.ReadFile(filepath.Join(w.dir, "report.html"))
	w.must(err)
	for _, text := range []string{summary, findings, string(page)} {
		w.has(text, "java.sql.SQLException", "[secret:")
		w.lacks(text, "correcthorse")
	}
	w.has(findings, `"lines":4,"events":2,"levels":{"trace":0,"debug":0,"info":1,"warn":0,"error":1,"fatal":0,"unknown":0}`,
		`"first":"2025-03-01T10:00:00.25Z","last":"2025-03-01T10:00:01Z"`, `{"id":2,"template":"login failed","count":1,"level":"error"`)
}

func TestAnalyzeGivesAVerdictAndADigest(t *testing.T) {
	w := withLog(t)
	w.has(w.run(0, "analyze", "logs", "--json"), `"verdict":"failure"`, `"suspects":[{"file":"app.log","line":3,`, `"reasons":["ends its log"`, `"sources":[{"name":"app.log"`)
	digest := w.run(0, "analyze", "logs", "--digest")
	w.has(digest, "Likeliest cause (a guess):\n1. [app.log:3]")
	w.lacks(digest, "Report:")
}

func TestAnalyzeGivesAFileItsOwnZone(t *testing.T) {
	w := withLog(t)
	w.must(os.WriteFile(filepath.Join(w.dir, "logs", "db.log"), []byte("2025-03-01 19:00:00 INFO up\n"), 0o600))
	w.has(w.run(0, "analyze", "logs", "--digest"), "db.log names no zone, and seems to be 9 h ahead")
	w.has(w.run(0, "analyze", "logs", "--events", "--zone", "logs/db.log=Asia/Tokyo"), `{"file":"db.log","line":1,"lines":1,"time":"2025-03-01T10:00:00Z"`)
	w.has(w.run(1, "analyze", "logs", "--zone", "bd.log=Asia/Tokyo"), `no file is named "bd.log"`)
}

func TestAnalyzeListsEvents(t *testing.T) {
	w := withLog(t)
	equal(w, "events", w.run(0, "analyze", "logs/app.log", "--events", "--zone", "Asia/Tokyo"),
		`{"file":"app.log","line":1,"lines":1,"time":"2025-03-01T19:00:00.25+09:00","level":"info","pattern":1,"source":"app.log"}`+"\n"+
			`{"file":"app.log","line":2,"lines":3,"time":"2025-03-01T19:00:01+09:00","level":"error","pattern":2,"source":"app.log"}`+"\n")
}

func TestAnalyzeReadsStandardInput(t *testing.T) {
	w := withLog(t)
	path, err := binary()
	w.must(err)
	cmd := exec.Command(path, "analyze", "-", "logs/app.log", "--json")
	cmd.Dir, cmd.Stdin = w.dir, strings.NewReader(leakyLog)
	output, err := cmd.Output()
	w.must(err)
	var a logs.Analysis
	w.must(json.Unmarshal(output, &a))
	equal(w, "first file", a.Files[0].Name, "stdin")
	equal(w, "levels", a.Levels, logs.Levels{Info: 2, Error: 2})
}

func TestAnalyzeRefusesBadInput(t *testing.T) {
	w := withLog(t)
	w.must(os.WriteFile(filepath.Join(w.dir, "blob"), []byte(strings.Repeat("\x01a\x02b", 100)), 0o600))
	w.has(w.run(1, "analyze", "absent.log"), "absent.log: no such file")
	w.has(w.run(1, "analyze", "blob"), "blob: not read: binary")
	w.has(w.run(1, "analyze", "logs", "--zone", "Mars"), "--zone")
	w.has(w.run(1, "analyze", "logs/app.log", "--out", "logs/app.log"), "would overwrite")
	w.env["NIGHTJAR_MAX_UNPACKED"] = "100B"
	w.has(w.run(1, "analyze", "logs"), "NIGHTJAR_MAX_UNPACKED")
}
