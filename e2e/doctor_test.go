package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"nightjar/internal/testkit/modeltest"
	"nightjar/internal/testkit/servertest"
)

// pings is a model that makes doctor's tool call.
func pings(request modeltest.Request) modeltest.Reply {
	if request.Last().Role == "tool" {
		return modeltest.Text("Yes.")
	}
	return modeltest.Tool(request.Tools[0], `{"text":"hello"}`)
}

// finding returns doctor's line about one thing.
func finding(output, check string) string {
	for line := range strings.Lines(output) {
		if len(line) > 6 && strings.HasPrefix(line[6:], check) {
			return line
		}
	}
	return ""
}

func TestDoctorPassesBesideServe(t *testing.T) {
	onBoth(t, func(w *world) {
		w.model.Handle(pings)
		w.serve() // A second poller would be refused by the fake, which fails the test.
		w.converse("hello", "Hi.")
		output := w.run(0, "doctor")
		for check, want := range map[string]string{
			"telegram": "@" + w.telegram.Username, "model": "called a tool", "records": "takes writes", "attachments": "7 days", "artifacts": "90 days",
		} {
			w.has(finding(output, check), "ok  ", want)
		}
		w.has(finding(output, "public URL"), "warn", "/healthz answers", "loopback")
		equal(w, "the tool's result went back", w.lastRequest().Last().Role, "tool")
		equal(w, "webhook calls", w.telegram.Calls("deleteWebhook"), 1)
		w.converse("still there?", "Still here.")
	})
}

func TestDoctorGivesTheFixForEachFailure(t *testing.T) {
	w := servers(t)
	w.telegram.AllowRefusals()
	w.model.AllowRefusals()
	w.model.Handle(pings)
	delete(w.env, "NIGHTJAR_PUBLIC_URL")
	w.has(finding(w.run(0, "doctor"), "public URL"), "warn", "NIGHTJAR_PUBLIC_URL is not set")
	equal(w, "calls other than getMe", len(w.telegram.Log()), w.telegram.Calls("getMe"))
	fails := func(fixes map[string]string) {
		w.Helper()
		output := w.run(1, "doctor")
		for check, fix := range fixes {
			w.has(finding(output, check), "FAIL", fix)
		}
		equal(w, "failures", strings.Count(output, "FAIL"), len(fixes))
		w.lacks(output, "made-up")
	}

	w.model.Script(modeltest.Text("I have no tools."))
	w.redis.CLI("CONFIG", "SET", "appendonly", "no")
	w.env["NIGHTJAR_ATTACHMENT_RETENTION"], w.env["NIGHTJAR_PUBLIC_URL"] = "3d", w.site()
	fails(map[string]string{"model": "can call tools", "records": "appendonly yes", "attachments": "after 3 days", "public URL": "is not Nightjar"})

	closed := fmt.Sprint("127.0.0.1:", servertest.FreePort(t))
	w.redis.CLI("CONFIG", "SET", "appendonly", "yes", "maxmemory-policy", "allkeys-lru")
	w.env["TELEGRAM_BOT_TOKEN"], w.env["OPENAI_API_KEY"], w.env["NIGHTJAR_PUBLIC_URL"] = "123456:made-up-and-unknown", "made-up-key", "http://"+closed
	fails(map[string]string{
		"telegram": "@BotFather", "model": "OPENAI_API_KEY", "records": "noeviction", "public URL": "Start nightjar serve",
		"attachments": "after 3 days", "artifacts": "after 90 days", // The rules are another bot's, and doctor adds none.
	})

	w.env["TELEGRAM_API_URL"], w.env["REDIS_URL"], w.env["MINIO_SECRET_KEY"] = "http://"+closed, "redis://:made-up-password@"+closed, "made-up-and-wrong"
	w.env["OPENAI_API_KEY"], w.env["OPENAI_MODEL"], w.env["NIGHTJAR_PUBLIC_URL"] = w.model.Key, "absent", ""
	fails(map[string]string{
		"telegram": "HTTPS_PROXY", "model": "OPENAI_MODEL", "records": "REDIS_URL", "attachments": "MINIO_SECRET_KEY", "artifacts": "MINIO_SECRET_KEY",
	})
}

func TestDoctorFindsAFolderThatCannotBeWritten(t *testing.T) {
	w := embedded(t)
	w.model.Handle(pings)
	w.must(os.WriteFile(filepath.Join(w.dir, "data"), nil, 0o600))
	output := w.run(1, "doctor")
	for _, check := range []string{"records", "attachments", "artifacts"} {
		w.has(finding(output, check), "FAIL", "Set NIGHTJAR_DATA_DIR")
	}
}
