package format_test

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"nightjar/internal/logs"
	"nightjar/internal/logs/format"
)

// A sample is some lines, "-- events --", and then each event as "line+lines time level message".
func TestEveryFormatReadsItsSample(t *testing.T) {
	for _, f := range format.All() {
		t.Run(f.Name, func(t *testing.T) {
			sample, err := os.ReadFile("testdata/" + strings.ToLower(strings.ReplaceAll(f.Name, " ", "-")) + ".txt")
			if err != nil {
				t.Fatal(err)
			}
			lines, want, _ := strings.Cut(string(sample), "-- events --\n")
			open := func(context.Context) (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(lines)), nil }
			log := logs.Log{Sources: []logs.Source{{Name: "sample", Open: open}}}
			if log.Analysis, err = logs.Analyze(t.Context(), log.Sources, log.Options); err != nil {
				t.Fatal(err)
			}
			var got strings.Builder
			for e, err := range log.Events(t.Context(), logs.Filter{}) {
				if err != nil {
					t.Fatal(err)
				}
				fmt.Fprintf(&got, "%d+%d %s %s %s\n", e.Line, e.Lines, e.Time.Format(time.TimeOnly), e.Level, e.Message())
			}
			if name := log.Analysis.Files[0].Format; name != f.Name || got.String() != want {
				t.Errorf("read as %s:\n%s\nwant:\n%s", name, &got, want)
			}
		})
	}
}
