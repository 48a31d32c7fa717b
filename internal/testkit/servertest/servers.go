package servertest

import (
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

// Redis is a redis-server with an append-only file.
type Redis struct {
	*Process
	Port int
	Addr string
	URL  string
	args []string
}

// redisArgs is how many arguments every server gets.
const redisArgs = 12

// StartRedis starts a server, with further arguments that override its own.
func StartRedis(t testing.TB, args ...string) *Redis {
	t.Helper()
	r := &Redis{Port: FreePort(t)}
	r.Addr = fmt.Sprint("127.0.0.1:", r.Port)
	r.URL = "redis://" + r.Addr + "/0"
	r.args = append([]string{"--bind", "127.0.0.1", "--port", strconv.Itoa(r.Port), "--dir", t.TempDir(), "--appendonly", "yes", "--save", "", "--repl-diskless-sync-delay", "0"}, args...)
	r.start(t)
	return r
}

func (r *Redis) start(t testing.TB) {
	t.Helper()
	r.Process = Start(t, exec.Command(Program(t, "redis-server"), r.args...))
	r.Await("Ready to accept connections")
}

// Restart kills the server if it runs, and starts it again on the same port and data.
func (r *Redis) Restart() {
	r.t.Helper()
	r.Kill()
	r.start(r.t)
}

// CLI runs redis-cli against the server, and returns what it prints.
func (r *Redis) CLI(args ...string) string {
	r.t.Helper()
	output, err := exec.Command(Program(r.t, "redis-cli"), append([]string{"-h", "127.0.0.1", "-p", strconv.Itoa(r.Port)}, args...)...).CombinedOutput()
	if err != nil {
		r.t.Fatalf("redis-cli %v: %v: %s", args, err, output)
	}
	return strings.TrimSpace(string(output))
}

// MinIO is a minio server.
type MinIO struct {
	*Process
	URL                  *url.URL
	AccessKey, SecretKey string
	dir                  string
}

// StartMinIO starts a server with made-up credentials.
func StartMinIO(t testing.TB) *MinIO {
	t.Helper()
	return StartMinIOAs(t, "tester", "made-up-minio-secret")
}

// StartMinIOAs starts a server with the given root credentials.
func StartMinIOAs(t testing.TB, accessKey, secretKey string) *MinIO {
	t.Helper()
	m := &MinIO{
		URL:       &url.URL{Scheme: "http", Host: fmt.Sprint("127.0.0.1:", FreePort(t))},
		AccessKey: accessKey, SecretKey: secretKey, dir: t.TempDir(),
	}
	m.start(t)
	return m
}

func (m *MinIO) start(t testing.TB) {
	t.Helper()
	cmd := exec.Command(Program(t, "minio"), "server", "--address", m.URL.Host, m.dir)
	cmd.Env = []string{
		"HOME=" + t.TempDir(), "PATH=" + os.Getenv("PATH"), "MINIO_UPDATE=off", "MINIO_BROWSER=off", "MINIO_CI_CD=on",
		"MINIO_ROOT_USER=" + m.AccessKey, "MINIO_ROOT_PASSWORD=" + m.SecretKey,
	}
	m.Process = Start(t, cmd)
	m.Await(`API: http`)
}

// Restart kills the server if it runs, and starts it again on the same port and data.
func (m *MinIO) Restart() {
	m.t.Helper()
	m.Kill()
	m.start(m.t)
}

// Keys lists a bucket's objects, from the server's own disk.
func (m *MinIO) Keys(bucket string) (keys []string) {
	_ = fs.WalkDir(os.DirFS(filepath.Join(m.dir, bucket)), ".", func(name string, _ fs.DirEntry, _ error) error {
		if key, isObject := strings.CutSuffix(name, "/xl.meta"); isObject {
			keys = append(keys, key)
		}
		return nil // What is deleted meanwhile is not listed.
	})
	return keys
}
