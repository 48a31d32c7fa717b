package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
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
