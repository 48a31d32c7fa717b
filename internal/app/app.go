// Package app assembles Nightjar from its settings: stores, the agent, routes and
// background duties. Nothing else knows a concrete adapter.
package app

import (
	"context"
	"errors"
	"log/slog"
	"net/url"
	"os"

	"nightjar/agent"
	"nightjar/internal/analysis"
	"nightjar/internal/config"
	"nightjar/internal/files"
	"nightjar/internal/mask"
	"nightjar/storage"
)

// App is the runtime that the bot and the terminal share.
type App struct {
	Config config.Config
	// Records and the buckets of Files are set once they are opened.
	Records storage.Records
	Files   *files.Store

	secrets mask.Secrets
	reader  *analysis.Reader
	// observe, if set, sees trace facts.
	observe func(agent.TraceFact)
	// owner returns the id of the bot's, while serving. At the terminal, whoever asks is the owner.
	owner func(*storage.Tx) int64
	stores
}

// Run loads the settings, calls run and closes whichever stores that opened. No
// credential survives in its error, or in a log line.
func Run(run func(*App) error) error {
	settings, err := config.Load()
	if err != nil {
		return err
	}
	jobs := analysis.NewJobs(settings.MaxLogJobs)
	a := &App{Config: settings, Files: &files.Store{AwaitTurn: jobs.Await}, secrets: mask.New(settings.Secrets()...)}
	a.reader = &analysis.Reader{Files: a.Files, MaxUnpacked: settings.MaxUnpacked, Jobs: jobs}
	defer a.close()
	a.startLogging()

	err = run(a)
	if err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	return errors.New(a.secrets.Text(err.Error()))
}

func (a *App) startLogging() {
	options := &slog.HandlerOptions{Level: a.Config.LogLevel, ReplaceAttr: a.secrets.Attr}
	if a.Config.LogJSON {
		slog.SetDefault(slog.New(slog.NewJSONHandler(os.Stderr, options)))
	} else {
		slog.SetDefault(slog.New(slog.NewTextHandler(os.Stderr, options)))
	}
	for _, name := range a.Config.Unknown {
		slog.Warn("this is not one of Nightjar's settings, and has no effect; .env.example lists them", "name", name)
	}
}

// startMasking sets up the masking of what is read from files. It needs the records.
func (a *App) startMasking(ctx context.Context) error {
	key, err := mask.Key(ctx, a.Records)
	if err != nil {
		return err
	}
	a.reader.Mask = a.secrets.Masker(key)
	if a.Config.MaskAddresses {
		a.reader.Mask = a.reader.Mask.WithAddresses()
	}
	return nil
}

func urlText(u *url.URL) string {
	if u == nil {
		return ""
	}
	return u.String()
}
