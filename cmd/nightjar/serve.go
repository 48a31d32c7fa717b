package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"nightjar/bot"
	"nightjar/internal/config"
	"nightjar/internal/web"
)

type serveCmd struct{}

func (serveCmd) Run(ctx context.Context) error {
	needToken := func(c config.Config) error {
		if c.TelegramToken == "" {
			return errors.New("TELEGRAM_BOT_TOKEN: serve needs it. Get one from @BotFather in Telegram, and put it in .env")
		}
		return nil
	}
	return withApp(ctx, needToken, func(a *app) error { return a.serve(ctx) })
}

func (a *app) serve(ctx context.Context) error {
	holder := rand.Text()
	if a.config.RedisURL == "" {
		lock := flock.New(filepath.Join(a.config.DataDir, "serve.lock"))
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

	runs := a.runnerConfig(bot.Typing(a.records))
	defer runs.Loop.Events.Close()
	telegram, err := bot.New(ctx, bot.Config{
		Token: a.config.TelegramToken, APIURL: urlText(a.config.TelegramAPIURL), AllowedUsers: a.config.AllowedUsers,
		Runner: runs, Holder: holder, Link: a.link, Open: a.files.OpenArtifact,
	})
	if errors.Is(err, bot.ErrToken) {
		return errors.New("TELEGRAM_BOT_TOKEN: Telegram refused it. Copy it again from @BotFather")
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
	server := &http.Server{Handler: web.Handler(a.records, a.files), ReadHeaderTimeout: 10 * time.Second, IdleTimeout: time.Minute}
	defer server.Close()
	background.Go(func() { _ = server.Serve(listener) })
	background.Go(func() { every(ctx, time.Hour, a.sweep) })

	a.warn()
	slog.Info("serving", "bot", "@"+telegram.Username(), "http", listener.Addr().String())
	if pairing != "" {
		fmt.Printf("\nNobody may use this bot yet. Open this link within a day to become its owner; it works once:\n\n  %s\n\n", pairing)
	}
	context.AfterFunc(ctx, func() { slog.Info("shutting down", "grace", a.config.ShutdownGrace) })
	return telegram.Serve(ctx)
}

// warn names the settings that work, but not as users will expect.
func (a *app) warn() {
	c := a.config
	switch {
	case c.PublicURL == nil && c.MinIOPublicEndpoint == nil:
		slog.Warn("NIGHTJAR_PUBLIC_URL is not set, so reports are sent as files. For links, set it to an address of this server that a phone can reach")
	case c.PublicURL == nil:
		slog.Warn("NIGHTJAR_PUBLIC_URL is not set, so links are downloads from MINIO_PUBLIC_ENDPOINT, good for 7 days at most")
	case isLoopback(c.PublicURL):
		slog.Warn("NIGHTJAR_PUBLIC_URL is a loopback address, so its links will not open on a phone")
	}
	if c.Model == "" {
		slog.Warn("no model is set up, so uploads get the log engine's summary and report, and nothing else is answered. Set OPENAI_API_KEY and OPENAI_MODEL")
	}
}

func isLoopback(u *url.URL) bool {
	address, _ := netip.ParseAddr(u.Hostname())
	return address.IsLoopback() || address.IsUnspecified() || strings.HasSuffix("."+strings.ToLower(u.Hostname()), ".localhost")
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
