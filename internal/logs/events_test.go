package logs_test

import (
	"fmt"
	"testing"

	"nightjar/internal/logs"
)

func TestAnEventsSourceIsItsService(t *testing.T) {
	for name, c := range map[string]struct{ line, want string }{
		"compose.log":            {"web-1  | INFO up", "web-1"},
		"kubectl.log":            {"[pod/web-5d9/app] INFO up", "pod/web-5d9/app"},
		"syslog":                 {"Mar  1 10:00:05 web sshd[41]: up", "sshd"},
		"all.jsonl":              {`{"msg":"up","service":"cart","peer":{"service":"db"}}`, "cart"},
		"app.log.2.gz":           {"INFO up", "app.log"},
		"app.log-20250301":       {"INFO up", "app.log"},
		"old/app-2025-03-01.log": {"INFO up", "old/app.log"},
		"app.1.log":              {"INFO up", "app.log"},
		"2025-03-01.log":         {"INFO up", "2025-03-01.log"},
	} {
		equal(t, eventsOf(t, open(t, logs.Options{}, source(name, c.line)))[0].Source, c.want)
	}
}

func TestAnEventHasAMaskedMessageAndFields(t *testing.T) {
	log := open(t, logs.Options{Mask: masker}, source("app.log", joined(
		"2025-03-01 10:00:00 INFO signed in user=ann password=hunter2",
		`{"level":"warn","msg":"slow","http":{"took":"2s"},"password":"hunter2"}`)))
	hidden := masker.Text("password=hunter2")[len("password="):]
	var got []string
	for e, err := range log.Events(t.Context(), logs.Filter{}) {
		must(t, err)
		took, _ := e.Field("http.took").Number()
		got = append(got, fmt.Sprint(e.Message(), "|", e.Field("user").Text(50), "|", e.Field("password").Text(50), "|", took))
	}
	equal(t, got, []string{"signed in user=ann password=" + hidden + "|ann|" + hidden + "|0", "slow||" + hidden + "|2000"})
}

func TestAConsumerMayStopEarly(t *testing.T) {
	seen := 0
	for _, err := range analyze(t, generated(t, "text", 2e6)).Events(t.Context(), logs.Filter{Level: logs.Error}) {
		must(t, err)
		seen++
		if seen == 3 {
			break
		}
	}
	equal(t, seen, 3)
}
