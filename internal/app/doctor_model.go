package app

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"nightjar/agent"
	"nightjar/bot"
	"nightjar/internal/config"
)

// providers returns the main model, set or not, and each other one that is offered tools.
func providers(c config.Config) []config.Provider {
	all := []config.Provider{c.Main}
	for _, name := range c.Models[min(1, len(c.Models)):] {
		all = append(all, config.Provider{Model: name, Key: c.Main.Key, URL: c.Main.URL})
	}
	return append(all, slices.DeleteFunc([]config.Provider{c.Fallback, c.Vision}, func(p config.Provider) bool { return p.Model == "" })...)
}

// roomyWindow is the least in which a log's digest and a few searches fit uncut.
const roomyWindow = 16384

func (a *App) checkModel(ctx context.Context, p config.Provider) (string, error) {
	if p.Model == "" {
		return "", warning(noModelWarning)
	}
	loop, started := a.newLoop(bot.Tools()), time.Now()
	if err := checkWindow(loop); err != nil {
		return "", err
	}
	tokens, err := loop.Try(ctx, a.model(p))
	if err != nil {
		return "", fmt.Errorf("%s: %w%s", p.Model, err, modelFix(err, p.Settings.OrMain()))
	}
	found := fmt.Sprintf("%s called a tool and took its result, in %s", p.Model, time.Since(started).Round(time.Millisecond))
	if tokens == 0 {
		return found, warning("its server does not count tokens, so a prompt that it cuts goes unseen. See that its context is NIGHTJAR_CONTEXT_WINDOW or more")
	}
	found += fmt.Sprintf(", and read all of %d tokens", tokens)
	if loop.Limits.Window < roomyWindow {
		return found, warning(fmt.Sprintf("in so small a window most of a tool's result is cut. Give the model and NIGHTJAR_CONTEXT_WINDOW %d or more", roomyWindow))
	}
	return found, nil
}

// modelFix is the sentence that follows a failed trial, unless the failure names its own.
func modelFix(err error, names agent.ModelSettings) string {
	if errors.Is(err, agent.ErrNoCall) {
		return ". Choose a model that can call tools, or turn tool calling on in its server"
	}
	switch agent.AsFailure(err, agent.CodeModelDown).Code {
	case agent.CodeBadArguments:
		return ". Choose a model that is better at calling tools"
	case agent.CodeContextCut, agent.CodeOverflow, agent.CodeModelSilent:
		return ""
	}
	return fmt.Sprintf(". Check %s, %s and the model's name", names.URL, names.Key)
}
