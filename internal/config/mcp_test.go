package config

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
)

func lookup(name string) (string, bool) { return "s3cret-from-lookup", name == "TOKEN" }

func loadText(t *testing.T, text string) (MCP, error) {
	path := filepath.Join(t.TempDir(), "mcp.json")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return LoadMCP(path, lookup)
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestAFileAsUsersSaveIt(t *testing.T) {
	const text = `{
	  // for the editor
	  "theme": "dark",
	  "mcpServers": {
	    "web": {"type": "streamableHttp", "serverUrl": "https://mcp.example/a?api_key=in-the-query", "headers": {"Authorization": "Bearer ${env:TOKEN}", "X-Org": "payments"}},
	    "old": {"disabled": true, "type": "sse"},
	    "db": {"command": "npx", "args": ["--port", 80, "${KEPT}"], "autoApprove": [], /* why */ "env": {
	      "DEBUG": true, "STAGE": "${STAGE:-production}", "DB": "pg://app:hunter22@db", "DB_PASS": "letmein", "SITE": "https://grafana.example",
	    }},
	  },
	}`
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	for _, saved := range []string{text, "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n"), utf16, strings.Replace(text, "mcpServers", "servers", 1)} {
		config, err := loadText(t, saved)
		if err != nil {
			t.Fatal(err)
		}
		const address = "https://mcp.example/a?api_key=in-the-query"
		equal(t, config.Servers, []MCPServer{
			{Name: "db", Command: "npx", Args: []Scalar{"--port", "80", "${KEPT}"}, Env: map[string]Scalar{
				"DEBUG": "true", "STAGE": "production", "DB": "pg://app:hunter22@db", "DB_PASS": "letmein", "SITE": "https://grafana.example",
			}},
			{Name: "web", Type: "streamableHttp", URL: address, ServerURL: address, Headers: map[string]Scalar{"Authorization": "Bearer s3cret-from-lookup", "X-Org": "payments"}},
		})
		equal(t, slices.Compact(slices.Sorted(slices.Values(config.Secrets))),
			[]string{"Bearer s3cret-from-lookup", "hunter22", "in-the-query", "letmein", "pg://app:hunter22@db", "s3cret-from-lookup"})
	}
}

func TestAnErrorNamesWhatIsWrong(t *testing.T) {
	t.Setenv("ONLY_IN_THE_PROCESS", "x")
	server := func(fields string) string { return `{"mcpServers":{"a":{` + fields + `}}}` }
	for text, want := range map[string]string{
		"":                                   "line 1: unexpected end",
		"{\n/* a\nb */\n\"a\" 1}":            "line 4: invalid character",
		`{"a":{"command":"x"}}`:              `must have the form {"mcpServers"`,
		`{"mcpServers":[]}`:                  `must have the form {"mcpServers"`,
		server(``):                           `server "a": it needs either "command" or "url"`,
		server(`"command":"x","args":"-y"`):  `server "a": "args" cannot be a JSON string`,
		server(`"command":"x","args":[[1]]`): "must be a string",
		server(`"url":"mcp.example"`):        "must start with http",
		server(`"url":"http://a/${TOKEN}"`):  `not in "url"`,

		server(`"url":"http://a","type":"sse"`):                      `the type "sse" is not supported`,
		server(`"command":"x","env":{"K":"${ONLY_IN_THE_PROCESS}"}`): "K uses ${ONLY_IN_THE_PROCESS}, which is not set",
	} {
		if _, err := loadText(t, text); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "mcp.json: ") {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}
