package main

import (
	"context"
	"errors"
	"log/slog"
	"net/url"
	"os"
	"time"

	"nightjar/agent"
	"nightjar/agent/openai"
	"nightjar/agent/runner"
	"nightjar/agent/tools"
	"nightjar/internal/config"
	"nightjar/internal/mask"
	"nightjar/internal/trace"
	"nightjar/internal/web"
	"nightjar/storage"
	"nightjar/storage/miniostore"
)

// app is the runtime that the bot and the terminal share.
type app struct {
	config  config.Config
	secrets mask.Secrets
	*stores
}

// withApp loads the settings, opens the stores and calls run. No credential
// survives in its error, or in a log line.
func withApp(ctx context.Context, check func(config.Config) error, run func(*app) error) error {
	settings, err := config.Load()
	if err == nil {
		err = check(settings)
	}
	if err != nil {
		return err
	}
	a := &app{config: settings, secrets: mask.New(settings.Secrets()...)}
	slog.SetDefault(slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: settings.LogLevel, ReplaceAttr: a.secrets.Attr})))
	for _, name := range settings.Unknown {
		slog.Warn("this is not one of Nightjar's settings, and has no effect; .env.example lists them", "name", name)
	}

	a.stores, err = openStores(ctx, settings)
	defer a.close()
	if err == nil {
		err = a.maskFiles(ctx)
	}
	if err == nil {
		err = run(a)
	}
	if err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	return errors.New(a.secrets.Text(err.Error()))
}

// runnerConfig assembles the agent. The caller closes its Loop.Events.
func (a *app) runnerConfig(listener func(agent.Event)) runner.Config {
	c := a.config
	loop := &agent.Loop{
		Tools: tools.All(a.files), Hooks: a.evidenceHooks(), Limits: c.Limits, SystemPrompt: c.SystemPrompt,
		Events: agent.Listen(listener, trace.Recorder(a.records, a.secrets, c.SessionRetention)),
	}
	if c.Model != "" {
		loop.Model = openai.New(openai.Config{
			BaseURL: urlText(c.ModelURL), APIKey: c.ModelKey, Model: c.Model,
			Temperature: c.Temperature, MaxOutputTokens: c.MaxOutputTokens,
		})
	}
	return runner.Config{
		Records: a.records, Files: a.files, Loop: loop, Triage: tools.Triage(a.files),
		MaxMessages: c.MaxMessages, MaxQueued: c.MaxQueued, MaxConcurrent: c.MaxConcurrentRuns,
		Retention: c.SessionRetention, Lease: c.Lease, Grace: c.ShutdownGrace,
	}
}

// link returns Nightjar's own link to an artifact, else a presigned one, else none.
func (a *app) link(tx *storage.Tx, artifact agent.Artifact) (address string, expires time.Time) {
	if a.config.PublicURL != nil {
		return web.Link(tx, a.config.PublicURL, artifact), artifact.Expires
	}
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

func urlText(u *url.URL) string {
	if u == nil {
		return ""
	}
	return u.String()
}
