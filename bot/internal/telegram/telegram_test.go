package telegram

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// fetching is a local Bot API server, in memory, that takes a while to get a file from Telegram.
type fetching struct {
	path  string
	takes time.Duration
}

func (f fetching) RoundTrip(request *http.Request) (*http.Response, error) {
	_, _ = io.Copy(io.Discard, request.Body)
	select {
	case <-time.After(f.takes):
	case <-request.Context().Done():
		return nil, request.Context().Err()
	}
	path, _ := json.Marshal(f.path)
	body := fmt.Sprintf(`{"ok":true,"result":{"file_path":%s}}`, path)
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(strings.NewReader(body))}, nil
}

func TestALocalServerMayTakeMinutesToFetchAFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file_0")
	if err := os.WriteFile(path, []byte("a large log"), 0o600); err != nil {
		t.Fatal(err)
	}
	synctest.Test(t, func(t *testing.T) {
		client, err := New("1:token", "http://127.0.0.1:8081")
		if err != nil {
			t.Fatal(err)
		}
		client.http.Transport = fetching{path, 3 * time.Minute}
		file, err := client.Download(t.Context(), "id")
		if err != nil {
			t.Fatal(err)
		}
		defer file.Close()
		if content, _ := io.ReadAll(file); string(content) != "a large log" {
			t.Errorf("read %q", content)
		}
	})
}
