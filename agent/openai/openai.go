// Package openai is the model port for OpenAI's chat completions and Responses
// APIs, and for the many servers that copy them.
package openai

import (
	"cmp"
	"context"
	"io"
	"log/slog"
	"path"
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
}

// Model is an agent.Model. It remembers what its provider refuses, so keep one
// for the life of the process.
type Model struct {
	config  Config
	client  *api.Client
	dialect atomic.Pointer[dialect]
}

// New returns a model. It makes no request.
func New(config Config) *Model {
	client := api.DefaultConfig(config.APIKey)
	client.BaseURL = cmp.Or(strings.TrimRight(config.BaseURL, "/"), client.BaseURL)
	client.HTTPClient = newTransport()
	m := &Model{config: config, client: api.NewClientWithConfig(client)}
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

// Transcribe returns the words in a recording. The name's extension tells the
// provider its format. An error is an *agent.Failure.
func (m *Model) Transcribe(ctx context.Context, fileName string, audio io.Reader) (string, error) {
	extension := strings.ToLower(path.Ext(fileName))
	if extension == ".oga" || extension == ".opus" || extension == "" { // Voice notes are Ogg, which providers know only as .ogg.
		extension = ".ogg"
	}
	response, err := m.client.CreateTranscription(ctx, api.AudioRequest{Model: m.config.Model, FilePath: "audio" + extension, Reader: audio})
	if err != nil {
		return "", m.failure(err, false)
	}
	return strings.TrimSpace(response.Text), nil
}
