package tools_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
	"time"

	"nightjar/agent"
	"nightjar/agent/tools"
)

func TestFetchURL(t *testing.T) {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/short":
			fmt.Fprint(w, "<h1>Status</h1><p>All <b>well</b>")
		case "/long":
			for i := range 2000 {
				fmt.Fprintf(w, "<p>Paragraph %d.</p>", i)
			}
		case "/app":
			fmt.Fprint(w, "<script>render()</script>")
		case "/app.log":
			fmt.Fprint(w, "ERROR no free connection\n")
		case "/cut.log":
			w.Header().Set("Content-Length", "99")
			fmt.Fprint(w, "INFO fine\n")
		case "/away":
			http.Redirect(w, r, "http://"+strings.Replace(r.Host, "127.0.0.1", "localhost", 1)+"/short", http.StatusFound)
		}
	}))
	defer site.Close()
	d := newDesk(t)
	fetch := func(allowPrivate bool, path, want string, attachments int) string {
		t.Helper()
		loop := agent.Loop{Limits: agent.Limits{Tool: time.Minute}}
		call := agent.ToolCall{Arguments: fmt.Sprintf(`{"url":%q}`, site.URL+path)}
		result := loop.Use(t.Context(), tools.FetchURL(d.reader, allowPrivate), d.session, agent.Run{}, call).Result
		if !strings.Contains(result.Model, want) || len(result.Attachments) != attachments {
			t.Fatalf("%s: want %q and %d attachments, got %d and %.300q", path, want, attachments, len(result.Attachments), result.Model)
		}
		d.session.Attachments = append(d.session.Attachments, result.Attachments...)
		return result.Model
	}
	fetch(false, "/short", "NIGHTJAR_FETCH_PRIVATE", 0)
	fetch(true, "/short", "# Status\n\nAll **well**", 0)
	fetch(true, "/app", "has no text", 0)
	fetch(true, "/away", "call fetch_url with http://localhost:", 0)
	fetch(true, "/cut.log", "the download failed", 0)
	fetch(true, "/app.log", `Saved as "app.log"`, 1)
	d.expect("read_file", `{"path":"app.log"}`, "ERROR no free connection")

	start := fetch(true, "/long", `saved as "long.md"`, 1)
	line := regexp.MustCompile(`start_line=(\d+)`).FindStringSubmatch(start)[1]
	rest := d.expect("read_file", `{"path":"long.md","start_line":`+line+`}`)
	if got, want := regexp.MustCompile(`Paragraph \d+`).FindString(rest), fmt.Sprint("Paragraph ", strings.Count(start, "Paragraph")); got != want {
		t.Errorf("the rest begins with %q, want %q", got, want)
	}
}
