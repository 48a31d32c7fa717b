package config

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func loadSources(t *testing.T, text string, variables map[string]string) (Sources, error) {
	path := filepath.Join(t.TempDir(), "sources.json")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return LoadSources(path, func(name string) (string, bool) { value, set := variables[name]; return value, set })
}

func TestSourcesTakeTheirCredentialsFromVariablesOrTheCluster(t *testing.T) {
	file, err := loadSources(t, "\ufeff"+`{"sources": { // As Notepad saves it.
		"cloud": {"kind": "Loki", "url": "https://${HOST}/x", "username": 42, "password": "${PASS}", "users": [7, "8"], "chats": [-100]},
		"k8s": {"kind": "kubernetes", "max_size": "1 GB"},
	}}`, map[string]string{"HOST": "loki", "PASS": "opensesame", "KUBERNETES_SERVICE_HOST": "fd00::1", "KUBERNETES_SERVICE_PORT": "6443"})
	if err != nil {
		t.Fatal(err)
	}
	cloud, cluster := file.All[0], file.All[1]
	const basic = "NDI6b3BlbnNlc2FtZQ=="
	if cloud.URL != "https://loki/x" || cloud.Headers["Authorization"] != "Basic "+basic || len(cloud.Users) != 2 || cloud.Chats[0] != "-100" {
		t.Errorf("got %+v", cloud)
	}
	if !slices.Contains(file.Secrets, "opensesame") || !slices.Contains(file.Secrets, basic) || slices.Contains(file.Secrets, "loki") {
		t.Errorf("the secrets are %q", file.Secrets)
	}
	if cluster.URL != "https://[fd00::1]:6443" || !strings.HasSuffix(cluster.TokenFile, "serviceaccount/token") || cluster.MaxSize != 1e9 {
		t.Errorf("got %+v", cluster)
	}
}

func TestAMistakeInASourceIsNamed(t *testing.T) {
	for entry, want := range map[string]string{
		`"kind": "splunk"`:                                         `"kind" must be`,
		`"kind": "loki", "url": "loki:3100"`:                       "http://",
		`"kind": "loki", "url": "http://l", "user": [7]`:           `no key "user"`,
		`"kind": "loki", "url": "http://l", "users": ["@ann"]`:     `"users"`,
		`"kind": "loki", "url": "http://l", "token": "${MISSING}"`: "${MISSING}, which is not set",
		`"kind": "loki", "url": "http://l", "max_size": "1,5GB"`:   "max_size",
		`"kind": "elasticsearch", "url": "http://e"`:               `needs "index"`,
		`"kind": "kubernetes"`:                                     "outside a cluster",
		`"kind": "files", "paths": "/var/log/*.log"`:               `"paths" cannot be a JSON string`,
		`"kind": "files", "paths": ["/var/log/**/*.log"]`:          "one folder",
		`"kind": "files", "paths": ["a"], "zone": "Berlin"`:        "Europe/Berlin",
		`"kind": "command", "command": "ssh", "args": ["{query}"]`: "never goes into a command",
		"\n\"kind\" \"loki\"":                                      "line 2",
	} {
		if _, err := loadSources(t, `{"sources": {"prod": {`+entry+`}}}`, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %q", entry, err, want)
		}
	}
}
