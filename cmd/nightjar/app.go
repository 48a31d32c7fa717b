package main

import (
	"context"
	"errors"
	"log/slog"
	"net/url"
	"os"

	"nightjar/agent"
	"nightjar/internal/config"
	"nightjar/internal/mask"
)

// app is the runtime that the bot and the terminal share.
type app struct {
	config  config.Config
	secrets mask.Secrets
	// observe, if set, sees trace facts.
	observe func(agent.TraceFact)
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

func urlText(u *url.URL) string {
	if u == nil {
		return ""
	}
	return u.String()
}
