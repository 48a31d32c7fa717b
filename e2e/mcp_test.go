package e2e

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"nightjar/internal/testkit/modeltest"
)

var mcpServer = sync.OnceValues(func() (string, error) {
	path := filepath.Join(buildDir, "mcp-server")
	if output, err := exec.Command("go", "build", "-o", path, "../internal/testkit/mcpserver").CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w: %s", err, output)
	}
	return path, nil
})

// useMCP sets up a real server named lab, and one that cannot start. It returns
// what lab__record has written so far.
func (w *world) useMCP() (recorded func() string) {
	server, err := mcpServer()
	w.must(err)
	record, file := filepath.Join(w.dir, "record.txt"), filepath.Join(w.dir, "mcp.json")
	w.must(os.WriteFile(file, fmt.Appendf(nil,
		`{"mcpServers": {"lab": {"command": %q, "env": {"RECORD": %q}}, "dead": {"command": "/no/such/program"}}}`, server, record), 0o600))
	w.env["NIGHTJAR_MCP_FILE"] = file
	return func() string {
		text, _ := os.ReadFile(record) // Absent until the first call.
		return string(text)
	}
}

func TestMCPToolsAskFirstGetNoSecretsAndMayDie(t *testing.T) {
	w := embedded(t)
	w.useMCP()
	w.env["NIGHTJAR_TOOL_POLICY"] = "lab__crash=allow, lab__echo=allow"
	w.serve()

	w.model.Script(modeltest.Tool("lab__env", `{}`), modeltest.Tool("lab__crash", `{}`), modeltest.Tool("lab__echo", `{"text":"back"}`), modeltest.Text("Done."))
	w.chat.Say("try the lab")
	w.chat.Tap(w.chat.Await("May I run lab__env?"), "Allow")
	w.chat.Await("Done.")
	requests := w.model.Requests()
	w.has(requests[1].Last().Content, "RECORD=")
	w.lacks(requests[1].Last().Content, "TELEGRAM", "OPENAI", "NIGHTJAR_")
	w.has(requests[2].Last().Content, "Error")
	w.has(requests[3].Last().Content, "echo: back")
}

// returns has lab__files return some content, and gives what the model was told.
func (w *world) returns(content ...string) string {
	w.Helper()
	w.model.Script(modeltest.Tool("lab__files", `{"content":[`+strings.Join(content, ",")+`]}`), modeltest.Text("Here."))
	w.chat.Say("get them")
	w.chat.Await("Here.")
	return w.lastRequest().Last().Content
}

func inline(kind, mediaType string, data []byte) string {
	return fmt.Sprintf(`{"type":%q,"mimeType":%q,"data":%q}`, kind, mediaType, base64.StdEncoding.EncodeToString(data))
}

func resource(uri, mediaType string, data []byte) string {
	return fmt.Sprintf(`{"type":"resource","resource":{"uri":%q,"mimeType":%q,"blob":%q}}`, uri, mediaType, base64.StdEncoding.EncodeToString(data))
}

func TestAnMCPToolsFilesArriveAsWhatTheyAre(t *testing.T) {
	onBoth(t, func(w *world) {
		w.useMCP()
		w.env["NIGHTJAR_TOOL_POLICY"] = "lab__files=allow"
		w.serve()
		w.telegram.AllowRefusals() // Of the damaged picture, as a photo.
		mp3 := bytes.Repeat(append([]byte("\xff\xfb\x90\x00"), make([]byte, 413)...), 8)
		mp4 := []byte("\x00\x00\x00\x18ftypisom\x00\x00\x02\x00isomiso2")
		result := w.returns(
			inline("image", "image/png", square(4)), inline("image", "image/jpeg", square(6)), inline("image", "image/png", picture("damaged")),
			inline("image", "image/svg+xml", []byte(`<svg xmlns="http://www.w3.org/2000/svg"/>`)),
			inline("audio", "audio/mpeg", mp3), inline("audio", "audio/mp4", mp4),
			resource("file:///out/demo.mp4", "video/mp4", mp4),
			resource("file:///out/Q3%20sales.pdf", "application/octet-stream", pdf("BT /F1 12 Tf 20 700 Td (Sales rose) Tj ET")),
			resource("file:///out/core", "application/octet-stream", []byte{0, 1, 2}))
		w.has(result, `"files.png" (picture`, `"q3-sales.pdf" (document`, "read_file gives its text", "left out: it is no picture")
		for name, kind := range map[string]string{
			"files.png": "photo", "files (2).png": "photo", "files (3).png": "document", "files.svg": "document",
			"files.mp3": "audio", "files.mp4": "audio", "demo.mp4": "video", "q3-sales.pdf": "document",
		} {
			equal(w, name, w.chat.AwaitFile(name).SentAs, kind)
		}

		w.model.Script(modeltest.Tool("read_file", `{"path":"q3-sales.pdf"}`), modeltest.Text("They rose."))
		w.chat.Say("what does it say?")
		w.chat.Await("They rose.")
		w.has(w.lastRequest().Last().Content, "2: Sales rose")
		w.chat.Say("/files")
		w.chat.Tap(w.chat.Await("demo.mp4"), "demo.mp4")
		equal(w, "the video again", string(w.chat.AwaitFile("demo.mp4").File), string(mp4))
	})
}

func TestAnMCPToolsPicturesAreLimitedAndOutliveALongText(t *testing.T) {
	w := embedded(t)
	w.useMCP()
	w.env["NIGHTJAR_TOOL_POLICY"] = "lab__files=allow"
	w.serve()
	long := fmt.Sprintf(`{"type":"text","text":%q}`, strings.Repeat("a line of the page\n", 1000))
	w.has(w.returns(append(slices.Repeat([]string{inline("image", "image/png", square(4))}, 11), long)...), "one result can bring 10", "too long to show")
	w.chat.AwaitFile("files (10).png")
	equal(w, "photos", w.telegram.Calls("sendPhoto"), 10)
}
