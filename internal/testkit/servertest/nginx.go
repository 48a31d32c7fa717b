package servertest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// nginxConfig runs as one process, so that killing it leaves no worker, and keeps its files in its own folder.
const nginxConfig = `daemon off; master_process off; pid nginx.pid; error_log stderr notice;
events {}
http {
	access_log off; error_log stderr;
	client_body_temp_path body; proxy_temp_path proxy; fastcgi_temp_path fastcgi; uwsgi_temp_path uwsgi; scgi_temp_path scgi;
	server { listen %s; %s }
}`

// StartNginx starts an nginx whose one server has these directives, and returns its URL.
func StartNginx(t testing.TB, directives string) string {
	t.Helper()
	dir, address := t.TempDir(), fmt.Sprint("127.0.0.1:", FreePort(t))
	config := filepath.Join(dir, "nginx.conf")
	if err := os.WriteFile(config, fmt.Appendf(nil, nginxConfig, address, directives), 0o600); err != nil {
		t.Fatal(err)
	}
	Start(t, exec.Command(Program(t, "nginx"), "-e", "stderr", "-p", dir, "-c", config)).Await(`nginx/\d`) // It listens by then.
	return "http://" + address
}
