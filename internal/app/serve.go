package app

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	"golang.org/x/sync/errgroup"

	"nightjar/agent"
	"nightjar/agent/runner"
	"nightjar/bot"
	"nightjar/internal/config"
	"nightjar/internal/feature/alert"
	"nightjar/internal/feature/schedule"
	"nightjar/internal/observe/dashboard"
	"nightjar/internal/web"
	"nightjar/internal/web/explore"
	"nightjar/storage/miniostore"
)

// lossCheck is how soon it is noticed that the records are gone.
const lossCheck = 2 * time.Second

var errToken = errors.New("TELEGRAM_BOT_TOKEN: Telegram refused it. Copy it again from @BotFather")

func needToken(c config.Config) error {
	if c.TelegramToken == "" {
		return errors.New("TELEGRAM_BOT_TOKEN: serve needs it. Get one from @BotFather in Telegram, and put it in .env")
	}
	return nil
}

// Serve runs the bot, its web server and the background duties until ctx ends. If
// the bot has no owner, pair is given the link that makes one.
func (a *App) Serve(ctx context.Context, version string, pair func(link string)) error {
	if err := needToken(a.Config); err != nil {
		return err
	}
	a.serving = true
	if err := a.Open(ctx); err != nil {
		return err
	}
	holder, err := a.holder()
	if err != nil {
		return err
	}
	if err := errors.Join(a.checkRights(ctx), a.useTempFolder()); err != nil {
		return err
	}
	listener, err := net.Listen("tcp", a.Config.HTTPAddr)
	if err != nil {
		return fmt.Errorf("NIGHTJAR_HTTP_ADDR: choose a free address: %w", err)
	}
	defer listener.Close()
	stopObserving, err := a.startObserving(version)
	if err != nil {
		return err
	}
	defer stopObserving()
	runs, stopAgent, err := a.StartAgent(ctx, bot.Live(a.Records), bot.ToolsFor(a.Config.Allowed)...)
	if err != nil {
		return err
	}
	defer stopAgent()
	telegram, err := a.newBot(ctx, runs, holder)
	if err != nil {
		return err
	}
	a.owner = telegram.Owner
	pairing, err := telegram.PairingLink(ctx)
	if err != nil {
		return err
	}

	duties, ctx := errgroup.WithContext(ctx)
	alerts := alert.NewDesk(a.Records, telegram, a.reader.Mask.Document, a.Config.Main.Model != "")
	explorer := explore.New(a.Records, a.reader, telegram)
	server := newServer(a.routes(ctx, telegram, alerts, explorer))
	defer server.Close()
	broken := make(chan error, 1)
	go func() { broken <- server.Serve(listener) }()
	duties.Go(func() error { return awaitBreak(ctx, broken) })
	a.warn(ctx)
	slog.Info("serving", "bot", "@"+telegram.Username(), "http", listener.Addr().String(), "version", version)
	if pairing != "" {
		pair(pairing)
	}
	context.AfterFunc(ctx, func() { slog.Info("shutting down", "grace", a.Config.ShutdownGrace) })
	loss := &lossWatch{records: a.Records, telegram: telegram, pair: pair, link: pairing}
	for _, duty := range append(a.duties(telegram, loss), alerts.Serve, explorer.Serve) {
		duties.Go(func() error { return duty(ctx) })
	}
	return duties.Wait()
}

// awaitBreak returns the web server's error, if that comes before ctx ends. The server
// itself outlives ctx, so that links work while runs finish.
func awaitBreak(ctx context.Context, broken <-chan error) error {
	select {
	case err := <-broken:
		return fmt.Errorf("the web server stopped: %w", err)
	case <-ctx.Done():
		return nil
	}
}

// routes returns all that the web server offers.
func (a *App) routes(serving context.Context, telegram *bot.Bot, alerts *alert.Desk, explorer *explore.Explorer) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", a.health)
	mux.HandleFunc("GET /readyz", a.readiness(serving))
	web.MountArtifacts(mux, a.Records, a.Files)
	if c := a.Config; c.PublicURL != nil {
		explorer.Mount(mux)
		web.Uploads{Records: a.Records, Files: a.Files, PublicURL: c.PublicURL, Limit: c.MaxUpload, Inbox: telegram, Mask: a.reader.Mask.Document}.Mount(mux)
		dashboard.Mount(mux, a.traces(), telegram.Owner)
	}
	alerts.Mount(mux)
	telegram.Mount(serving, mux)
	return mux
}

// duties returns all that runs in the background. Each goes on until its context ends.
func (a *App) duties(telegram *bot.Bot, loss *lossWatch) []func(context.Context) error {
	return []func(context.Context) error{
		telegram.Serve,
		func(ctx context.Context) error { return schedule.Serve(ctx, a.Records, telegram) },
		func(ctx context.Context) error { return a.Files.ServeDiscards(ctx, a.Records) },
		every(time.Hour, a.keepRetention),
		every(time.Minute, a.scrubRedis),
		every(lossCheck, loss.check),
	}
}

// holder names this process among those that share the records. It keeps the embedded store to one.
func (a *App) holder() (string, error) {
	if a.Config.RedisURL != "" {
		return rand.Text(), nil
	}
	lock := flock.New(filepath.Join(a.Config.DataDir, lockFile))
	locked, err := lock.TryLock()
	if err != nil {
		return "", fmt.Errorf("NIGHTJAR_DATA_DIR: %w", err)
	}
	if !locked {
		return "", fmt.Errorf("another nightjar serve is using %s. The embedded store serves one process: "+
			"stop the other, or use Redis and MinIO for replicas", a.Config.DataDir)
	}
	a.closers = append(a.closers, lock)
	return "embedded", nil // The lock proves that any earlier holder is dead.
}

func (a *App) newBot(ctx context.Context, runs runner.Config, holder string) (*bot.Bot, error) {
	c := a.Config
	telegram, err := bot.New(ctx, bot.Config{
		Token: c.TelegramToken, APIURL: urlText(c.TelegramAPIURL), WebhookURL: c.WebhookURL, WebhookSecret: c.WebhookSecret, Allowed: c.Allowed,
		NoDrafts: !c.Drafts, Runner: runs, Holder: holder, Models: c.Models, Meter: a.meter(), Traces: a.traces(),
		Files: a.Files, MaxUpload: c.MaxUpload, PublicURL: c.PublicURL, Presign: a.presign, HTTPAddr: c.HTTPAddr,
	})
	if errors.Is(err, bot.ErrToken) {
		return nil, errToken
	}
	return telegram, err
}

func newServer(handler http.Handler) *http.Server {
	return &http.Server{Handler: handler, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: time.Minute}
}

// presign returns a link to an artifact in MinIO, if that has a public address.
func (a *App) presign(artifact agent.Artifact) (address string, expires time.Time) {
	if a.Config.MinIOPublicEndpoint == nil {
		return "", time.Time{}
	}
	life := min(time.Until(artifact.Expires), miniostore.MaxPresigned)
	address, err := a.artifactBucket.Presign(context.Background(), artifact.Ref, artifact.Name, life)
	if err != nil {
		slog.Warn("a link could not be signed, so the file is sent", "error", err)
	}
	return address, time.Now().Add(life)
}

// every returns a duty that runs job at once and then at each interval.
func every(interval time.Duration, job func(context.Context)) func(context.Context) error {
	return func(ctx context.Context) error {
		for ctx.Err() == nil {
			job(ctx)
			select {
			case <-time.After(interval):
			case <-ctx.Done():
			}
		}
		return nil
	}
}
