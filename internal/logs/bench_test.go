package logs_test

import (
	"bytes"
	"context"
	"testing"
	"time"

	"nightjar/internal/logs"
	"nightjar/internal/logs/diagnose"
	"nightjar/internal/logs/query"
	"nightjar/internal/mask"
	"nightjar/internal/testkit/logtest"
)

func generated(t testing.TB, kind string, size int64) string {
	t.Helper()
	var log bytes.Buffer
	if err := logtest.Write(&log, kind, size); err != nil {
		t.Fatal(err)
	}
	return log.String()
}

// BenchmarkAnalyze also makes the profile that guides the compiler: see docs/logs.md.
func BenchmarkAnalyze(b *testing.B) {
	for _, kind := range logtest.Kinds {
		b.Run(kind, func(b *testing.B) {
			text := generated(b, kind, 50e6)
			log := analyze(b, text)
			log.Options.Mask = mask.New().Masker([]byte("key"))
			b.SetBytes(int64(len(text)))
			b.ReportAllocs()
			for b.Loop() {
				if _, err := diagnose.Examine(b.Context(), log.Sources, log.Options); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

// BenchmarkSearch reports what a search costs, in analyses of the same log. With -cpu 1, that is CPU time.
func BenchmarkSearch(b *testing.B) {
	for _, kind := range []string{"text", "json"} {
		log := analyze(b, generated(b, kind, 20e6))
		log.Options.Mask = mask.New().Masker([]byte("key"))
		for _, text := range []string{"(?i)timeout|refused|failed", `(?i)\b\w+ed\b.*\d{3} (rows|minutes)`, `\d+\.\d+\.\d+\.\d+`, `\w+\d\d$`, "."} {
			b.Run(kind+"/"+text, func(b *testing.B) {
				var analysing, searching time.Duration
				for b.Loop() {
					began := time.Now()
					_, _ = logs.Analyze(b.Context(), log.Sources, log.Options)
					analysed := time.Now()
					_, _ = query.Search(b.Context(), log.Log, logs.Filter{Text: text, Regex: true}, query.Page{Limit: 10})
					analysing, searching = analysing+analysed.Sub(began), searching+time.Since(analysed)
				}
				b.ReportMetric(searching.Seconds()/analysing.Seconds(), "analyses")
			})
		}
	}
}

// BenchmarkCancel reports the longest wait after a cancel, over cancels spread through a whole run.
func BenchmarkCancel(b *testing.B) {
	for _, kind := range []string{"text", "distinct"} {
		log := analyze(b, generated(b, kind, 20e6))
		for name, run := range map[string]func(context.Context){
			"analyze": func(ctx context.Context) { _, _ = logs.Analyze(ctx, log.Sources, log.Options) },
			"search": func(ctx context.Context) {
				_, _ = query.Search(ctx, log.Log, logs.Filter{Text: `\w+\d\d$`, Regex: true}, query.Page{Limit: 10})
			},
			"count": func(ctx context.Context) {
				_, _ = query.Count(ctx, log.Log, logs.Filter{}, query.Breakdown{By: "client"})
			},
			"compare": func(ctx context.Context) {
				_, _ = query.Compare(ctx, log.Log, logs.Filter{Level: logs.Warn}, logs.Filter{})
			},
		} {
			b.Run(kind+"/"+name, func(b *testing.B) {
				began := time.Now()
				run(b.Context())
				whole, longest, step := time.Since(began), time.Duration(0), 0
				for b.Loop() {
					step = step%20 + 1
					deadline := time.Now().Add(whole * time.Duration(step) / 21)
					ctx, cancel := context.WithDeadline(b.Context(), deadline)
					run(ctx)
					longest = max(longest, time.Since(deadline))
					cancel()
				}
				b.ReportMetric(longest.Seconds()*1000, "worst-ms")
			})
		}
	}
}
