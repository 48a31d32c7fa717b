package source_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"nightjar/agent"
	"nightjar/internal/connect/source"
)

// logFolder writes files, and compresses those that are named so.
func logFolder(t *testing.T, files map[string]string) string {
	folder := t.TempDir()
	for name, text := range files {
		content := bytes.NewBufferString(text)
		if strings.HasSuffix(name, ".gz") {
			content = new(bytes.Buffer)
			packer := gzip.NewWriter(content)
			_, _ = io.WriteString(packer, text)
			must(t, packer.Close())
		}
		path := filepath.Join(folder, name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o700))
		must(t, os.WriteFile(path, content.Bytes(), 0o600))
		must(t, os.Chtimes(path, after(2*time.Hour), after(2*time.Hour)))
	}
	return folder
}

func TestFilesAreCutToTheWindowAcrossRotations(t *testing.T) {
	folder := logFolder(t, map[string]string{
		"shop/app.log":       "2026-03-03 03:40:00 ERROR failed\njava.io.IOException: full\n\tat a.B.c(B.java:1)\n2026-03-03 04:00:00 INFO late\n",
		"shop/app.log.1":     "2026-03-03 03:20:00 WARN nearly full\n",
		"shop/app.log.2.gz":  "2026-03-03 02:59:59 INFO early\n2026-03-03 03:00:00 INFO first\n",
		"shop/app.log.3.gz":  "2026-03-02 03:30:00 INFO yesterday\n",
		"shop/app.log.key":   "2026-03-03 03:30:00 INFO not a rotation\n",
		"db/pg.log-20260303": "2026-03-03T02:19:00Z ERROR no space\n",
	})
	from := declared(t, `"kind": "files", "paths": [%q], "zone": "Europe/Berlin"`, filepath.Join(folder, "*", "*.log"))
	got := pull(t, from, "")
	equal(t, got.Result, source.Result{Lines: 6})
	equal(t, got.events(t), []string{
		"02:19:00 prod/db/pg.log error: no space",
		"03:40:00 prod/shop/app.log error: failed", "03:20:00 prod/shop/app.log warn: nearly full", "03:00:00 prod/shop/app.log info: first",
	})
	equal(t, pull(t, from, "pg").Lines, 1)
	has(t, refusal(t, from, filepath.Join(folder, "shop", "app.log.key")), "picks files")

	contents, err := from.Contents(t.Context(), window(""))
	must(t, err)
	has(t, contents, "5 files", "shop/app.log.2.gz")
	lacks(t, contents, folder)
}

func TestFilesThatALimitOrDamageLeavesOutAreNamed(t *testing.T) {
	var long strings.Builder
	for _, e := range steady(100) {
		long.WriteString(e.At.Format(time.RFC3339) + " INFO tick\n")
	}
	folder := logFolder(t, map[string]string{"a.log": "\x89PNG\r\n\x1a\n" + strings.Repeat("\x00\x01\xfe", 500), "b.log": long.String(), "c.log": long.String()})
	got := pull(t, declared(t, `"kind": "files", "paths": [%q], "max_size": 310`, filepath.Join(folder, "*.log")), "")
	equal(t, len(got.events(t)), 10)
	equal(t, got.Gaps[:2], []agent.Gap{{Kind: agent.GapSize, Count: 310, Part: "b.log", At: after(9 * time.Second)}, {Kind: agent.GapUnreached, Part: "c.log"}})
	equal(t, []string{string(got.Gaps[2].Kind), got.Gaps[2].Part}, []string{"failed", "a.log"})
}

// meddler takes a pull's bytes, and does something each time.
type meddler func()

func (m meddler) Write(p []byte) (int, error) {
	m()
	return len(p), nil
}

func TestAFileThatIsRotatedBeforeItsTurnIsAGap(t *testing.T) {
	const line = "2026-03-03T02:30:00Z INFO tick\n"
	folder := logFolder(t, map[string]string{"a.log": strings.Repeat(line, 5000), "b.log": line, "new": line + line})
	rotate := sync.OnceFunc(func() { must(t, os.Rename(filepath.Join(folder, "new"), filepath.Join(folder, "b.log"))) })
	got, err := declared(t, `"kind": "files", "paths": [%q]`, filepath.Join(folder, "*.log")).Pull(t.Context(), window(""), time.Minute, meddler(rotate))
	must(t, err)
	equal(t, got.Gaps, []agent.Gap{{Kind: agent.GapFailed, Part: "b.log", Detail: "it was rotated during the pull; pull again"}})
}

func TestAnUnreadableFileIsListedAndFailsTheCheck(t *testing.T) {
	folder := logFolder(t, map[string]string{"app.log": "up\n", "auth.log": "in\n"})
	must(t, os.Chmod(filepath.Join(folder, "auth.log"), 0))
	if _, err := os.ReadFile(filepath.Join(folder, "auth.log")); err == nil {
		t.Skip("this user may read any file")
	}
	from := declared(t, `"kind": "files", "paths": [%q]`, filepath.Join(folder, "*.log"))
	contents, err := from.Contents(t.Context(), window(""))
	must(t, err)
	has(t, contents, "app.log", "unreadable: permission denied")
	_, err = from.Check(t.Context())
	has(t, fmt.Sprint(err), "auth.log: permission denied")
}

func script(t *testing.T, text, more string) source.Source {
	return declared(t, `"kind": "command", "command": "sh", "args": ["-c", %q, "sh", "--since={from}", "@{to_unix}", "$HOME; *"], %s`, text, more)
}

func TestACommandGetsTheWindowAndNothingElse(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", "sk-ours")
	from := script(t, `printf '%s\n' "$@"; echo "to stderr $OPENAI_API_KEY$OWN" >&2`, `"env": {"OWN": "own"}`)
	equal(t, pull(t, from, "--follow").lines(), []string{"--since=2026-03-03T02:00:00Z", "@1772506800", "$HOME; *", "to stderr own"})
}

func TestACommandThatFailsOrNeverEndsSaysSo(t *testing.T) {
	has(t, refusal(t, script(t, "echo No such container: web >&2; exit 1", ""), ""), "exit status 1", "No such container")
	has(t, refusal(t, declared(t, `"kind": "command", "command": "journalctl -u web"`), ""), "did not start", "not found")

	const ticks = "yes '2026-03-03T02:07:00Z INFO tick'"
	equal(t, pull(t, script(t, ticks+" | head -n 500; echo Connection reset >&2; exit 255", ""), "").Gaps, []agent.Gap{
		{Kind: agent.GapFailed, At: after(7 * time.Minute), Detail: "the source's command failed (exit status 255): Connection reset"},
	})
	equal(t, pull(t, script(t, "exec "+ticks, `"max_size": "310kB"`), "").Result, source.Result{
		Lines: 10_000, Gaps: []agent.Gap{{Kind: agent.GapSize, Count: 310_000, At: after(7 * time.Minute)}},
	})
}
