// Package openai is the model port for OpenAI's chat completions API, and for the
// many servers that copy it.
package openai

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"math"
	"net/http"
	"strings"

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
	Temperature     *float32
	MaxOutputTokens int
}

// Model is an agent.Model.
type Model struct {
	config Config
	client *api.Client
}

// New returns a model. It makes no request.
func New(config Config) *Model {
	client := api.DefaultConfig(config.APIKey)
	client.BaseURL = cmp.Or(strings.TrimRight(config.BaseURL, "/"), client.BaseURL)
	client.HTTPClient = newTransport()
	// Keep-alive comments count as empty messages. The loop's timer bounds the wait.
	client.EmptyMessagesLimit = math.MaxUint32
	return &Model{config: config, client: api.NewClientWithConfig(client)}
}

// Stream implements agent.Model.
func (m *Model) Stream(ctx context.Context, request agent.Request, delta func(string)) (agent.Reply, error) {
	header := new(http.Header)
	ctx = context.WithValue(ctx, headerKey{}, header)
	body := m.body(request)
	stream, err := m.client.CreateChatCompletionStream(ctx, body)
	if errors.Is(err, api.ErrReasoningModelMaxTokensDeprecated) { // Refused locally, for a reasoning model.
		body.MaxTokens, body.MaxCompletionTokens = 0, body.MaxTokens
		stream, err = m.client.CreateChatCompletionStream(ctx, body)
	}
	if err != nil {
		return agent.Reply{}, m.failure(err, *header)
	}
	defer stream.Close()
	reply, err := receive(stream, delta)
	if err != nil {
		return agent.Reply{}, m.failure(err, *header)
	}
	return reply, nil
}

func (m *Model) body(request agent.Request) api.ChatCompletionRequest {
	body := api.ChatCompletionRequest{
		Model:         m.config.Model,
		MaxTokens:     m.config.MaxOutputTokens,
		StreamOptions: &api.StreamOptions{IncludeUsage: true},
	}
	if t := m.config.Temperature; t != nil {
		body.Temperature = max(*t, math.SmallestNonzeroFloat32) // The library leaves out a zero.
	}
	for _, tool := range request.Tools {
		body.Tools = append(body.Tools, api.Tool{
			Type:     api.ToolTypeFunction,
			Function: &api.FunctionDefinition{Name: tool.Name, Description: tool.Description, Parameters: tool.Schema},
		})
	}
	for _, message := range request.Messages {
		body.Messages = append(body.Messages, api.ChatCompletionMessage{Role: string(message.Role), Content: message.Content})
	}
	for _, step := range request.Steps {
		if message, ok := transcribe(step); ok {
			body.Messages = append(body.Messages, message)
		}
	}
	return body
}

// transcribe returns the message for a step, if the model is to see that step.
func transcribe(step agent.Step) (api.ChatCompletionMessage, bool) {
	switch step.Kind {
	case agent.StepInstruction, agent.StepObjection:
		return api.ChatCompletionMessage{Role: api.ChatMessageRoleUser, Content: step.Instruction}, true
	case agent.StepTool:
		return api.ChatCompletionMessage{Role: api.ChatMessageRoleTool, ToolCallID: step.Result.CallID, Content: step.Result.Model}, true
	case agent.StepModel:
		reply := step.Reply
		message := api.ChatCompletionMessage{Role: api.ChatMessageRoleAssistant, Content: reply.Text, ReasoningContent: reply.Reasoning}
		for _, call := range reply.Calls {
			if !json.Valid([]byte(call.Arguments)) { // Providers refuse to be sent their own broken JSON.
				call.Arguments = "{}"
			}
			message.ToolCalls = append(message.ToolCalls, api.ToolCall{
				ID: call.ID, Type: api.ToolTypeFunction, Function: api.FunctionCall{Name: call.Name, Arguments: call.Arguments},
			})
		}
		return message, len(reply.Calls) > 0 || strings.TrimSpace(reply.Text) != ""
	}
	return api.ChatCompletionMessage{}, false
}

// transport hands a response's header to the request's caller, since the
// library's errors leave out Retry-After.
type transport struct{ client *http.Client }

type headerKey struct{}

func newTransport() transport {
	pool := http.DefaultTransport.(*http.Transport).Clone()
	pool.MaxIdleConnsPerHost = 32
	return transport{&http.Client{Transport: pool}}
}

func (t transport) Do(request *http.Request) (*http.Response, error) {
	response, err := t.client.Do(request)
	if header, ok := request.Context().Value(headerKey{}).(*http.Header); ok && err == nil {
		*header = response.Header
	}
	return response, err
}
