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

// withSettings loads the settings, calls run and closes whichever stores that
// opened. No credential survives in its error, or in a log line.
func withSettings(run func(*app) error) error {
	settings, err := config.Load()
	if err != nil {
		return err
	}
	a := &app{config: settings, secrets: mask.New(settings.Secrets()...), stores: newStores(settings)}
	defer a.close()
	options := &slog.HandlerOptions{Level: settings.LogLevel, ReplaceAttr: a.secrets.Attr}
	if settings.LogJSON {
		slog.SetDefault(slog.New(slog.NewJSONHandler(os.Stderr, options)))
	} else {
		slog.SetDefault(slog.New(slog.NewTextHandler(os.Stderr, options)))
	}
	for _, name := range settings.Unknown {
		slog.Warn("this is not one of Nightjar's settings, and has no effect; .env.example lists them", "name", name)
	}
	if err = run(a); err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	return errors.New(a.secrets.Text(err.Error()))
}

// withApp is withSettings with all the stores open.
func withApp(ctx context.Context, prepare func(*app) error, run func(*app) error) error {
	return withSettings(func(a *app) error {
		err := prepare(a)
		if err == nil {
			err = a.open(ctx, a.config)
		}
		if err == nil {
			err = a.maskFiles(ctx)
		}
		if err == nil {
			err = run(a)
		}
		return err
	})
}

func urlText(u *url.URL) string {
	if u == nil {
		return ""
	}
	return u.String()
}
