package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"runtime/debug"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"nightjar/agent"
	"nightjar/bot"
	"nightjar/internal/config"
	"nightjar/storage/miniostore"
)

var errToken = errors.New("TELEGRAM_BOT_TOKEN: Telegram refused it. Copy it again from @BotFather")

type serveCmd struct{}

func (serveCmd) Run(ctx context.Context) error {
	return withApp(ctx, func(a *app) error {
		a.serving = true
		return needToken(a.config)
	}, func(a *app) error { return a.serve(ctx) })
}

func needToken(c config.Config) error {
	if c.TelegramToken == "" {
		return errors.New("TELEGRAM_BOT_TOKEN: serve needs it. Get one from @BotFather in Telegram, and put it in .env")
	}
	return nil
}

func (a *app) serve(ctx context.Context) error {
	if os.Getenv("GOGC") == "" { // A tenth less memory in a crowd, for a few percent more CPU.
		debug.SetGCPercent(50)
	}
	holder := rand.Text()
	if a.config.RedisURL == "" {
		lock := flock.New(filepath.Join(a.config.DataDir, lockFile))
		if locked, err := lock.TryLock(); err != nil {
			return fmt.Errorf("NIGHTJAR_DATA_DIR: %w", err)
		} else if !locked {
			return fmt.Errorf("another nightjar serve is using %s. The embedded store serves one process: "+
				"stop the other, or use Redis and MinIO for replicas", a.config.DataDir)
		}
		defer lock.Close()
		holder = "embedded" // The lock proves that any earlier holder is dead.
	}
	listener, err := net.Listen("tcp", a.config.HTTPAddr)
	if err != nil {
		return fmt.Errorf("NIGHTJAR_HTTP_ADDR: choose a free address: %w", err)
	}
	defer listener.Close()
	stopObserving, err := a.startObserving()
	if err != nil {
		return err
	}
	defer stopObserving()

	runs, stopAgent, err := a.startAgent(ctx, bot.Live(a.records), bot.Tools()...)
	if err != nil {
		return err
	}
	defer stopAgent()
	c := a.config
	telegram, err := bot.New(ctx, bot.Config{
		Token: c.TelegramToken, APIURL: urlText(c.TelegramAPIURL), WebhookURL: c.WebhookURL, WebhookSecret: c.WebhookSecret, Allowed: c.Allowed,
		Runner: runs, Holder: holder, Models: c.Models, Meter: c.Meter, Traces: a.traces(),
		Files: a.files, MaxUpload: c.MaxUpload, PublicURL: c.PublicURL, Presign: a.presign,
	})
	if errors.Is(err, bot.ErrToken) {
		return errToken
	}
	if err != nil {
		return err
	}
	pairing, err := telegram.PairingLink(ctx)
	if err != nil {
		return err
	}

	var background sync.WaitGroup
	defer background.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", a.health)
	mux.HandleFunc("GET /readyz", a.readiness(ctx))
	telegram.Mount(ctx, mux)
	server := newServer(mux)
	defer server.Close()
	background.Go(func() { _ = server.Serve(listener) })
	background.Go(func() { every(ctx, time.Hour, a.sweep) })

	a.warn(ctx)
	slog.Info("serving", "bot", "@"+telegram.Username(), "http", listener.Addr().String(), "version", version())
	if pairing != "" {
		fmt.Printf("\nNobody may use this bot yet. Open this link within a day to become its owner; it works once:\n\n  %s\n\n", pairing)
	}
	context.AfterFunc(ctx, func() { slog.Info("shutting down", "grace", a.config.ShutdownGrace) })
	return telegram.Serve(ctx)
}

func newServer(handler http.Handler) *http.Server {
	return &http.Server{Handler: handler, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: time.Minute}
}

// presign returns a link to an artifact in MinIO, if that has a public address.
func (a *app) presign(artifact agent.Artifact) (address string, expires time.Time) {
	if a.config.MinIOPublicEndpoint == nil {
		return "", time.Time{}
	}
	life := min(time.Until(artifact.Expires), miniostore.MaxPresigned)
	address, err := a.artifactBucket.Presign(context.Background(), artifact.Ref, artifact.Name, life)
	if err != nil {
		slog.Warn("a link could not be signed, so the file is sent", "error", err)
	}
	return address, time.Now().Add(life)
}

// every runs job now and at each interval, until ctx ends.
func every(ctx context.Context, interval time.Duration, job func()) {
	for ctx.Err() == nil {
		job()
		select {
		case <-time.After(interval):
		case <-ctx.Done():
		}
	}
}
