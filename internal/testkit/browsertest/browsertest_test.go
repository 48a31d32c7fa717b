package browsertest_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"nightjar/internal/testkit/browsertest"
)

func TestEachFaultOfAPageIsNoticed(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `<!doctype html><p style="width:500px">`+browsertest.Injection)
	}))
	t.Cleanup(server.Close)
	faults := strings.Join(browsertest.Open(t, server.URL).Faults(), "\n")
	for _, want := range []string{"scrolls sideways", "became markup", "requested http://outside.invalid/a", "a script ran"} {
		if !strings.Contains(faults, want) {
			t.Errorf("want %q in:\n%s", want, faults)
		}
	}
}
