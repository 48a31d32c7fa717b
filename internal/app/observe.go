package app

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"

	"nightjar/agent"
	"nightjar/internal/observe/metrics"
)

// startObserving has trace facts logged, and counted if metrics have an address.
func (a *App) startObserving(version string) (stop func(), _ error) {
	a.observe = logFact
	if a.Config.MetricsAddr == "" {
		return func() {}, nil
	}
	listener, err := net.Listen("tcp", a.Config.MetricsAddr)
	if err != nil {
		return nil, fmt.Errorf("NIGHTJAR_METRICS_ADDR: choose a free address: %w", err)
	}
	counts := metrics.New(metrics.Sources{Version: version, LastPoll: a.lastPoll, OpenRuns: a.traces().OpenRuns})
	a.observe = func(fact agent.TraceFact) {
		counts.Observe(fact)
		logFact(fact)
	}
	server := newServer(counts.Handler())
	go func() {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			slog.Error("the metrics server stopped", "error", err)
		}
	}()
	return func() { _ = server.Close() }, nil
}

// logFact logs the start and end of a run, its failed calls, and at the debug
// level all else. It logs no question, argument, result or answer.
func logFact(fact agent.TraceFact) {
	level, message := slog.LevelDebug, string(fact.Kind)
	switch {
	case fact.Kind == agent.EventRunStart:
		level, message = slog.LevelInfo, "run started"
	case fact.Kind == agent.EventRunEnd:
		level, message = slog.LevelInfo, "run ended"
	case fact.Kind == agent.FactApprovalAsked:
		level, message = slog.LevelInfo, "run waits for approval"
	case fact.Kind == agent.FactRunLeft:
		level, message = slog.LevelInfo, "run handed over"
	case fact.Code != "":
		level = slog.LevelInfo
	}
	attrs := []slog.Attr{slog.String("run", fact.RunID), slog.String("session", fact.SessionID)}
	for _, pair := range [][2]string{{"model", fact.Model}, {"tool", fact.Tool}, {"reason", string(fact.Reason)}, {"code", string(fact.Code)}} {
		if pair[1] != "" {
			attrs = append(attrs, slog.String(pair[0], pair[1]))
		}
	}
	if fact.Duration > 0 {
		attrs = append(attrs, slog.Int64("ms", int64(fact.Duration/time.Millisecond)))
	}
	slog.LogAttrs(context.Background(), level, message, attrs...)
}
