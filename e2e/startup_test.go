package e2e

import (
	"encoding/json"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"nightjar/internal/testkit/modeltest"
	"nightjar/internal/testkit/servertest"
	"nightjar/internal/testkit/telegramtest"
)

func TestAWrongSettingStopsStartUpWithItsName(t *testing.T) {
	w := servers(t)
	w.telegram.AllowRefusals()
	for _, c := range []struct{ name, value, fix string }{
		{"TELEGRAM_BOT_TOKEN", "", "@BotFather"},
		{"TELEGRAM_BOT_TOKEN", "123456:made-up-and-unknown", "Telegram refused it"},
		{"NIGHTJAR_RUN_TIMEOUT", "10", "unit"},
		{"NIGHTJAR_HTTP_ADDR", w.redis.Addr, "free address"},
		{"REDIS_URL", w.redis.Addr, "redis://"},
		{"MINIO_SECRET_KEY", "made-up-and-wrong", "check"},
	} {
		right := w.env[c.name]
		w.env[c.name] = c.value
		output := w.run(1, "serve")
		w.has(output, c.name, c.fix)
		w.lacks(output, "made-up")
		w.env[c.name] = right
	}
	w.has(w.serve().Output(), "NIGHTJAR_PUBLIC_URL is a loopback address")
}

type composeFile struct {
	Services map[string]struct {
		Command     []string
		Environment map[string]string
		Restart     string
		Healthcheck struct{ Test []string }
		Ports       []struct{ Target int }
		Volumes     []struct{ Target string }
	}
}

// No container runs here: each service's rendered settings go to the same program
// as a process, with only the addresses and the folder changed.
func TestTheBinaryRunsOnWhatComposeRenders(t *testing.T) {
	w := embedded(t)
	const secret = `made-up p@ss$w#rd/"`
	services := w.renderCompose(map[string]string{
		"TELEGRAM_BOT_TOKEN": w.telegram.Token, "TELEGRAM_ALLOWED_USERS": w.env["TELEGRAM_ALLOWED_USERS"],
		"OPENAI_API_KEY": w.model.Key, "OPENAI_MODEL": w.model.Model, "OPENAI_BASE_URL": w.model.URL,
		"NIGHTJAR_PUBLIC_URL": w.env["NIGHTJAR_PUBLIC_URL"], "MINIO_SECRET_KEY": "'" + secret + "'",
	}).Services
	equal(w, "services", len(services), 3)
	for name, service := range services {
		equal(w, name+" restarts", service.Restart, "unless-stopped")
		equal(w, name+" has a health check and a volume", len(service.Healthcheck.Test) > 0 && len(service.Volumes) > 0, true)
		equal(w, name+" publishes a port", len(service.Ports) > 0, name == "nightjar")
	}

	w.redis = servertest.StartRedis(t, services["redis"].Command[1:]...)
	root := services["minio"].Environment
	w.minio = servertest.StartMinIOAs(t, root["MINIO_ROOT_USER"], root["MINIO_ROOT_PASSWORD"])
	equal(w, "MinIO's password", w.minio.SecretKey, secret)
	w.has(w.redis.CLI("PING"), "NOAUTH")
	w.has(w.redis.CLI("--no-auth-warning", "-a", secret, "CONFIG", "GET", "appendonly", "maxmemory-policy"), "yes", "noeviction")

	local, env := w.env, services["nightjar"].Environment
	for name, addresses := range map[string][2]string{"REDIS_URL": {"redis:6379", w.redis.Addr}, "MINIO_ENDPOINT": {"minio:9000", w.minio.URL.Host}} {
		address, err := url.Parse(env[name])
		w.must(err)
		equal(w, name+"'s host", address.Host, addresses[0])
		address.Host = addresses[1]
		env[name] = address.String()
	}
	host, port, _ := net.SplitHostPort(env["NIGHTJAR_HTTP_ADDR"])
	equal(w, "listens on", host, "0.0.0.0")
	w.has(strings.Join(services["nightjar"].Healthcheck.Test, " "), ":"+port+"/healthz")
	for _, name := range []string{"NIGHTJAR_HTTP_ADDR", "NIGHTJAR_DATA_DIR", "TELEGRAM_API_URL"} {
		env[name] = local[name]
	}
	w.env = env

	w.lacks(w.serve().Output(), "not one of Nightjar's settings")
	w.has(w.page(telegramtest.Message{Text: env["NIGHTJAR_PUBLIC_URL"] + "/healthz"}), "ok")
	w.model.Script(modeltest.Tool("create_report", reportCall), modeltest.Text("The pool."))
	w.chat.Upload("api.log", incident(), "what broke?")
	w.has(w.page(w.chat.Await("/r/")), "Pool too small")
	_, err := os.Stat(env["NIGHTJAR_DATA_DIR"])
	equal(w, "the embedded stores are unused", os.IsNotExist(err), true)
}

// renderCompose fills in .env.example as a user would, in a folder of its own.
func (w *world) renderCompose(values map[string]string) (rendered composeFile) {
	dir := w.TempDir()
	example, err := os.ReadFile("../.env.example")
	w.must(err)
	dotenv := string(example)
	for name, value := range values {
		w.has(dotenv, "\n"+name+"=\n")
		dotenv = strings.Replace(dotenv, "\n"+name+"=\n", "\n"+name+"="+value+"\n", 1)
	}
	w.must(os.WriteFile(filepath.Join(dir, ".env"), []byte(dotenv), 0o600))
	compose, err := filepath.Abs("../docker-compose.yml")
	w.must(err)

	cmd := exec.Command(servertest.Program(w, "docker-compose"), "--file", compose, "--project-directory", dir, "config", "--format", "json")
	cmd.Env, cmd.Stderr = []string{"HOME=" + dir}, os.Stderr
	output, err := cmd.Output()
	w.must(err)
	// What it prints is itself a compose file, in which a dollar sign is doubled.
	w.must(json.Unmarshal([]byte(strings.ReplaceAll(string(output), "$$", "$")), &rendered))
	return rendered
}
