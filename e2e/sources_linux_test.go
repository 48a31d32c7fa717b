package e2e

import (
	"os"
	"strings"
	"testing"
	"time"

	"nightjar/internal/testkit/modeltest"
	"nightjar/internal/testkit/sourcetest"
)

func TestAGigabyteIsPulledInFlatMemory(t *testing.T) {
	if os.Getenv("NIGHTJAR_TEST_LARGE") == "" {
		t.Skip("set NIGHTJAR_TEST_LARGE to run this test, without the race detector")
	}
	onBoth(t, func(w *world) {
		entries := make([]sourcetest.Entry, 2_000_000)
		start, labels, line := time.Date(2026, 3, 3, 2, 10, 0, 0, time.UTC), map[string]string{"app": "api"}, "INFO "+strings.Repeat("tick ", 90)
		for i := range entries {
			entries[i] = sourcetest.Entry{At: start.Add(time.Duration(i) * time.Millisecond), Labels: labels, Line: line}
		}
		w.useLoki(`"max_size": "2GB"`).Add(entries...)
		w.env["NIGHTJAR_TOOL_TIMEOUT"] = "9m"
		process := w.serve()
		before := w.peakMiB(process)

		pulled := make(chan string)
		w.model.Script(modeltest.Tool("pull_logs", pullCall))
		w.model.Handle(func(r modeltest.Request) modeltest.Reply { pulled <- r.Last().Content; return modeltest.Stall("") })
		w.chat.Say("pull it all")
		w.has(<-pulled, "2,000,240 lines (1.1 GB)")
		w.Logf("peak memory: %d MiB before the pull, %d MiB after it", before, w.peakMiB(process))
		if grown := w.peakMiB(process) - before; grown > 100 {
			w.Errorf("the pull took %d MiB", grown)
		}
	})
}
