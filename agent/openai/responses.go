package openai

import (
	"cmp"
	"context"
	"encoding/json"

	api "github.com/sashabaranov/go-openai"
	"github.com/tidwall/gjson"

	"nightjar/agent"
)

// respond asks through the Responses API. The provider stores nothing: reasoning travels with the run, encrypted.
func (m *Model) respond(ctx context.Context, d dialect, request agent.Request, out *assembly) error {
	var input []item
	for _, t := range m.turns(d, request) {
		input = append(input, t.items()...)
	}
	body := api.CreateResponseRequest{Model: m.config.Model, Input: input, MaxOutputTokens: m.config.MaxOutputTokens, Store: new(false)}
	if !d.NoReasoning {
		body.Include = []api.ResponseInclude{api.ResponseIncludeReasoningEncryptedContent}
	}
	if !d.NoTemperature {
		body.Temperature = m.config.Temperature
	}
	for _, tool := range request.Tools {
		function := api.NewResponseFunctionTool(definition(tool))
		function.Parameters["strict"] = false // This API's default makes every argument required.
		body.Tools = append(body.Tools, function)
	}
	if d.forbidsCalls(request) {
		body.ToolChoice = "none"
	}
	var x exchange
	stream, err := m.client.CreateResponseStream(x.in(ctx), body)
	if err != nil {
		return err
	}
	defer stream.Close()
	return x.read(out, out.takeEvent)
}

// item is one piece of input: a message, a call, its output or reasoning.
type item struct {
	Type    string `json:"type"`
	Role    string `json:"role,omitempty"`
	Phase   string `json:"phase,omitempty"`
	Content []part `json:"content,omitempty"`

	CallID    string `json:"call_id,omitempty"`
	Name      string `json:"name,omitempty"`
	Arguments string `json:"arguments,omitempty"`
	Output    string `json:"output,omitempty"`

	ID        string          `json:"id,omitempty"`
	Summary   json.RawMessage `json:"summary,omitempty"`
	Encrypted string          `json:"encrypted_content,omitempty"`
}

type part struct {
	Type     string `json:"type"`
	Text     string `json:"text,omitempty"`
	ImageURL string `json:"image_url,omitempty"`
}

func (t turn) items() []item {
	if t.role == "tool" {
		return []item{{Type: "function_call_output", CallID: t.callID, Output: t.text}}
	}
	items, message := t.echo.Items, item{Type: "message", Role: t.role, Phase: t.echo.Phase}
	switch {
	case t.text == "":
	case t.role == "assistant":
		message.Content = []part{{Type: "output_text", Text: t.text}}
	default:
		message.Content = []part{{Type: "input_text", Text: t.text}}
	}
	for _, image := range t.images {
		message.Content = append(message.Content, part{Type: "input_image", ImageURL: dataURL(image)})
	}
	if message.Content != nil {
		items = append(items, message)
	}
	for _, c := range t.calls {
		items = append(items, item{Type: "function_call", CallID: c.ID, Name: c.Name, Arguments: c.Arguments})
	}
	return items
}

func (a *assembly) takeEvent(event gjson.Result) error {
	var piece string
	switch response := event.Get("response"); api.ResponseStreamEventType(event.Get("type").Str) {
	case api.ResponseStreamEventOutputTextDelta, api.ResponseStreamEventRefusalDelta:
		piece = event.Get("delta").Str
	case api.ResponseStreamEventOutputItemDone:
		var done item
		if err := json.Unmarshal([]byte(event.Get("item").Raw), &done); err != nil {
			return err
		}
		switch {
		case done.Type == "function_call":
			a.calls = append(a.calls, &partialCall{id: done.CallID, name: done.Name, arguments: []byte(done.Arguments)})
		case done.Encrypted != "":
			a.echo.Items = append(a.echo.Items, done)
		}
		a.echo.Phase = cmp.Or(done.Phase, a.echo.Phase)
	case api.ResponseStreamEventCompleted, api.ResponseStreamEventIncomplete:
		a.usage = agent.Usage{
			Input:  int(response.Get("usage.input_tokens").Int()),
			Output: int(response.Get("usage.output_tokens").Int()),
			Cached: int(response.Get("usage.input_tokens_details.cached_tokens").Int()),
		}
		switch reason := response.Get("incomplete_details.reason").Str; {
		case reason == "content_filter":
			a.finish = reason
		case response.Get("status").Str == "incomplete":
			a.finish = "length"
		case len(a.calls) > 0:
			a.finish = "tool_calls"
		default:
			a.finish = "stop"
		}
	case api.ResponseStreamEventFailed:
		return newRefusal(0, response.Raw)
	case api.ResponseStreamEventError:
		return newRefusal(0, event.Raw)
	}
	a.write(piece)
	return nil
}
