package logs

import (
	"bytes"
	"testing"

	"nightjar/internal/logs/logtest"
)

func generated(t testing.TB, kind string, size int64) string {
	t.Helper()
	var log bytes.Buffer
	if err := logtest.Write(&log, kind, size); err != nil {
		t.Fatal(err)
	}
	return log.String()
}

func BenchmarkAnalyze(b *testing.B) {
	for _, kind := range logtest.Kinds {
		b.Run(kind, func(b *testing.B) {
			log := generated(b, kind, 50e6)
			b.SetBytes(int64(len(log)))
			b.ReportAllocs()
			for b.Loop() {
				analyze(b, log)
			}
		})
	}
}
