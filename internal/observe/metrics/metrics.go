// Package metrics counts trace facts for Prometheus. No label holds a user, a chat or a run.
package metrics

import (
	"context"
	"math"
	"net/http"
	"net/http/pprof"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"nightjar/agent"
	"nightjar/internal/observe/trace"
)

const readTimeout = 2 * time.Second

// Sources are what a scrape reads from the store. One that fails gives NaN.
type Sources struct {
	Version  string
	LastPoll func(context.Context) (time.Time, error)
	OpenRuns func(context.Context) (int, error)
}

// Metrics are those of one process, so make only one.
type Metrics struct {
	runs, modelCalls, toolCalls, tokens   *prometheus.CounterVec
	runSeconds, modelSeconds, toolSeconds *prometheus.HistogramVec
}

// New registers the metrics, beside those of the Go runtime and the process.
func New(sources Sources) *Metrics {
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return promauto.NewCounterVec(prometheus.CounterOpts{Namespace: "nightjar", Name: name, Help: help}, labels)
	}
	seconds := func(name, help string, labels ...string) *prometheus.HistogramVec {
		buckets := []float64{.01, .05, .25, 1, 2.5, 5, 10, 30, 60, 120, 300, 600}
		return promauto.NewHistogramVec(prometheus.HistogramOpts{Namespace: "nightjar", Name: name, Help: help, Buckets: buckets}, labels)
	}
	gauge := func(name, help string, read func(context.Context) (float64, error)) {
		promauto.NewGaugeFunc(prometheus.GaugeOpts{Namespace: "nightjar", Name: name, Help: help}, func() float64 {
			ctx, cancel := context.WithTimeout(context.Background(), readTimeout)
			defer cancel()
			if value, err := read(ctx); err == nil {
				return value
			}
			return math.NaN()
		})
	}
	gauge("last_poll_timestamp_seconds", "When any replica last had a poll of Telegram answered.", func(ctx context.Context) (float64, error) {
		last, err := sources.LastPoll(ctx)
		return float64(max(0, last.Unix())), err
	})
	gauge("open_runs", "Runs that are queued, running or waiting for approval, on all replicas.", func(ctx context.Context) (float64, error) {
		n, err := sources.OpenRuns(ctx)
		return float64(n), err
	})
	promauto.NewGauge(prometheus.GaugeOpts{Name: "nightjar_build_info", Help: "Always 1.", ConstLabels: prometheus.Labels{"version": sources.Version}}).Set(1)
	return &Metrics{
		runs:         counter("runs_total", "Runs that have ended.", "reason", "code"),
		modelCalls:   counter("model_calls_total", "Calls of a model, retries included.", "model", "code"),
		toolCalls:    counter("tool_calls_total", "Calls of a tool.", "tool", "code"),
		tokens:       counter("tokens_total", "Tokens by kind: input, output, or the cached part of input.", "model", "kind"),
		runSeconds:   seconds("run_duration_seconds", "From a run's submission to its end."),
		modelSeconds: seconds("model_call_duration_seconds", "How long a call of a model took.", "model"),
		toolSeconds:  seconds("tool_call_duration_seconds", "How long a call of a tool took.", "tool"),
	}
}

// Observe counts a fact.
func (m *Metrics) Observe(fact agent.TraceFact) {
	code, seconds := string(fact.Code), fact.Duration.Seconds()
	switch model, tool, call := trace.Call(fact); {
	case model != "":
		m.modelCalls.WithLabelValues(model, code).Inc()
		m.modelSeconds.WithLabelValues(model).Observe(seconds)
		for kind, tokens := range map[string]int{"input": call.Input, "output": call.Output, "cached": call.Cached} {
			m.tokens.WithLabelValues(model, kind).Add(float64(max(0, tokens)))
		}
	case tool != "":
		m.toolCalls.WithLabelValues(tool, code).Inc()
		m.toolSeconds.WithLabelValues(tool).Observe(seconds)
	case fact.Kind == agent.EventRunEnd:
		m.runs.WithLabelValues(string(fact.Reason), code).Inc()
		m.runSeconds.WithLabelValues().Observe(seconds)
	}
}

// Handler serves /metrics, and Go's profiles under /debug/pprof/.
func (*Metrics) Handler() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.Handler())
	mux.HandleFunc("GET /debug/pprof/", pprof.Index)
	mux.HandleFunc("GET /debug/pprof/profile", pprof.Profile)
	mux.HandleFunc("GET /debug/pprof/trace", pprof.Trace)
	return mux
}
