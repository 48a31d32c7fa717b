// Package openai is the model port for OpenAI's chat completions and Responses
// APIs, and for the many servers that copy them.
package openai

import (
	"cmp"
	"context"
	"log/slog"
	"strings"
	"sync/atomic"

	api "github.com/sashabaranov/go-openai"

	"nightjar/agent"
)

// Config names a model and how to reach it.
type Config struct {
	// BaseURL is OpenAI's if empty.
	BaseURL string
	APIKey  string
	Model   string
	// Temperature is the provider's if nil, and so is MaxOutputTokens if zero.
	// A model that refuses a temperature is asked without.
	Temperature     *float32
	MaxOutputTokens int
	// Settings are named in failures. They are the main model's if zero.
	Settings agent.ModelSettings
}

// Model is an agent.Model and an agent.ImageModel. It remembers what its provider refuses, so keep one
// for the life of the process.
type Model struct {
	config    Config
	client    *api.Client
	transport transport
	dialect   atomic.Pointer[dialect]
	// noImageFormat says that the model refuses response_format for a picture.
	noImageFormat atomic.Bool
}

// New returns a model. It makes no request.
func New(config Config) *Model {
	client := api.DefaultConfig(config.APIKey)
	config.BaseURL = cmp.Or(strings.TrimRight(config.BaseURL, "/"), client.BaseURL)
	m := &Model{config: config, transport: newTransport()}
	client.BaseURL, client.HTTPClient = config.BaseURL, m.transport
	m.client = api.NewClientWithConfig(client)
	m.dialect.Store(&dialect{})
	return m
}

// Name implements agent.Model.
func (m *Model) Name() string { return m.config.Model }

// Stream implements agent.Model. A request that is refused for its form is put
// again in another, and the form that worked is kept.
func (m *Model) Stream(ctx context.Context, request agent.Request, delta func(string)) (agent.Reply, error) {
	known := m.dialect.Load()
	tried := map[dialect]bool{}
	for d := *known; ; {
		ask := m.chat
		if d.Responses {
			ask = m.respond
		}
		out := &assembly{delta: delta}
		err := ask(ctx, d, request, out)
		if brokenCall(err) {
			out.broken, err = true, nil
		}
		if err == nil {
			if d != *known && m.dialect.CompareAndSwap(known, new(d)) {
				slog.Info("adapted to the model", "model", m.config.Model, "dialect", d)
			}
			return out.reply(m.config.Model, request.Tools)
		}
		tried[d] = true
		if d = d.after(err); tried[d] || out.text.shown.Len() > 0 {
			return agent.Reply{}, m.failure(err, len(request.Images) > 0)
		}
	}
}
