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

// provider is a model, and the start of the names of its settings.
type provider struct {
	config.Provider
	prefix string
}

// providers returns the main model, set or not, and each other one that is offered tools.
func providers(c config.Config) []provider {
	all := []provider{{c.Main, "OPENAI"}}
	for _, name := range c.Models[min(1, len(c.Models)):] {
		all = append(all, provider{config.Provider{Model: name, Key: c.Main.Key, URL: c.Main.URL}, "OPENAI"})
	}
	return append(all, slices.DeleteFunc([]provider{{c.Fallback, "NIGHTJAR_FALLBACK"}, {c.Vision, "NIGHTJAR_VISION"}}, func(p provider) bool { return p.Model == "" })...)
}

// roomyWindow is the least in which a log's digest and a few searches fit uncut.
const roomyWindow = 16384

func (a *App) checkModel(ctx context.Context, p provider) (string, error) {
	if p.Model == "" {
		return "", warning(noModelWarning)
	}
	loop, started := a.newLoop(bot.Tools()), time.Now()
	if err := checkWindow(loop); err != nil {
		return "", err
	}
	tokens, err := loop.Try(ctx, a.model(p.Provider))
	if err != nil {
		return "", fmt.Errorf("%s: %w%s", p.Model, err, p.fix(err))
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

// fix is the sentence that follows a failed trial, unless the failure names its own.
func (p provider) fix(err error) string {
	if errors.Is(err, agent.ErrNoCall) {
		return ". Choose a model that can call tools, or turn tool calling on in its server"
	}
	switch agent.AsFailure(err, agent.CodeModelDown).Code {
	case agent.CodeBadArguments:
		return ". Choose a model that is better at calling tools"
	case agent.CodeContextCut, agent.CodeOverflow, agent.CodeModelSilent:
		return ""
	}
	return fmt.Sprintf(". Check %[1]s_BASE_URL, %[1]s_API_KEY and the model's name", p.prefix)
}
