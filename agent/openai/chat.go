package openai

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"math"

	api "github.com/sashabaranov/go-openai"
	"github.com/tidwall/gjson"

	"nightjar/agent"
)

// chat asks through chat completions.
func (m *Model) chat(ctx context.Context, d dialect, request agent.Request, out *assembly) error {
	body := api.ChatCompletionRequest{Model: m.config.Model, MaxTokens: m.config.MaxOutputTokens} // Many servers know no other.
	if d.CompletionTokens {
		body = api.ChatCompletionRequest{Model: m.config.Model, MaxCompletionTokens: m.config.MaxOutputTokens}
	}
	if t := m.config.Temperature; t != nil && !d.NoTemperature {
		body.Temperature = max(*t, math.SmallestNonzeroFloat32) // The library leaves out a zero.
	}
	if !d.NoUsage {
		body.StreamOptions = &api.StreamOptions{IncludeUsage: true}
	}
	for _, tool := range request.Tools {
		body.Tools = append(body.Tools, api.Tool{Type: api.ToolTypeFunction, Function: new(definition(tool))})
	}
	if d.forbidsCalls(request) {
		body.ToolChoice = "none"
	}
	var x exchange
	for _, t := range m.turns(d, request) {
		x.messages = append(x.messages, t.message(d))
	}
	stream, err := m.client.CreateChatCompletionStream(x.in(ctx), body)
	if err != nil {
		return err
	}
	defer stream.Close()
	return x.read(out, out.takeChunk)
}

func definition(tool agent.Tool) api.FunctionDefinition {
	return api.FunctionDefinition{Name: tool.Name, Description: tool.Description, Parameters: tool.Schema}
}

type message struct {
	Role             string   `json:"role"`
	Content          *content `json:"content,omitempty"`
	ToolCallID       string   `json:"tool_call_id,omitempty"`
	ToolCalls        []call   `json:"tool_calls,omitempty"`
	ReasoningContent *string  `json:"reasoning_content,omitempty"`
	Reasoning        string   `json:"reasoning,omitempty"`
	Details          []detail `json:"reasoning_details,omitempty"`
}

type call struct {
	api.ToolCall
	Extra json.RawMessage `json:"extra_content,omitempty"`
}

// foreignSignature is Google's stand-in for a call that Gemini did not write.
const foreignSignature = `{"google":{"thought_signature":"skip_thought_signature_validator"}}`

func (t turn) message(d dialect) message {
	m := message{Role: t.role, ToolCallID: t.callID, Details: t.echo.Details}
	if t.text != "" || t.calls == nil {
		m.Content = &content{t.text, t.images}
	}
	switch {
	case t.role == "assistant" && d.AlwaysReasoning, t.reasoning != "" && !t.echo.ShortName:
		m.ReasoningContent = &t.reasoning
	case m.Details == nil:
		m.Reasoning = t.reasoning
	}
	for i, c := range t.calls {
		extra := t.echo.Extras[i]
		if i == 0 && extra == nil && d.AlwaysSigned {
			extra = json.RawMessage(foreignSignature)
		}
		function := api.FunctionCall{Name: c.Name, Arguments: c.Arguments}
		m.ToolCalls = append(m.ToolCalls, call{api.ToolCall{ID: c.ID, Type: api.ToolTypeFunction, Function: function}, extra})
	}
	return m
}

// content is a plain string unless it has images, since text-only servers take nothing else.
type content struct {
	text   string
	images []agent.Image
}

func (c content) MarshalJSON() ([]byte, error) {
	if len(c.images) == 0 {
		return json.Marshal(c.text)
	}
	var parts []api.ChatMessagePart
	if c.text != "" {
		parts = append(parts, api.ChatMessagePart{Type: api.ChatMessagePartTypeText, Text: c.text})
	}
	for _, image := range c.images {
		parts = append(parts, api.ChatMessagePart{Type: api.ChatMessagePartTypeImageURL, ImageURL: &api.ChatMessageImageURL{URL: dataURL(image)}})
	}
	return json.Marshal(parts)
}

func dataURL(image agent.Image) string {
	return "data:" + image.MediaType + ";base64," + base64.StdEncoding.EncodeToString(image.Data)
}

func (a *assembly) takeChunk(chunk gjson.Result) error {
	choice := chunk.Get("choices.0")
	if choice.Get("error").IsObject() {
		return newRefusal(0, choice.Raw)
	}
	if usage := chunk.Get("usage"); usage.IsObject() {
		a.usage = chatUsage(usage)
	}
	delta := choice.Get("delta")
	if !delta.Exists() {
		delta = choice.Get("message") // The whole reply, from a server that does not stream.
	}
	if long, short := delta.Get("reasoning_content").Str, delta.Get("reasoning").Str; long+short != "" {
		a.reasoning.WriteString(cmp.Or(long, short))
		a.echo.ShortName = long == ""
	}
	for _, fragment := range delta.Get("reasoning_details").Array() {
		a.echo.addDetail(fragment.Raw)
	}
	for _, fragment := range delta.Get("tool_calls").Array() {
		a.calls.add(fragment)
	}
	a.finish = cmp.Or(choice.Get("finish_reason").Str, a.finish)
	piece := delta.Get("content").Str + delta.Get("refusal").Str
	for _, part := range delta.Get("content.#.text").Array() { // Mistral sends parts, its thinking among them.
		piece += part.Str
	}
	a.write(piece)
	return nil
}

// chatUsage counts thinking as output, though Gemini shows it only in the total.
func chatUsage(usage gjson.Result) agent.Usage {
	count := func(path string) int { return int(usage.Get(path).Int()) }
	input := count("prompt_tokens")
	return agent.Usage{
		Input:  input,
		Output: max(count("completion_tokens"), count("total_tokens")-input),
		Cached: cmp.Or(count("prompt_tokens_details.cached_tokens"), count("prompt_cache_hit_tokens")),
	}
}

// detail is one of OpenRouter's reasoning_details.
type detail struct {
	Type      string `json:"type"`
	Index     int    `json:"index"`
	ID        string `json:"id,omitempty"`
	Format    string `json:"format,omitempty"`
	Text      string `json:"text,omitempty"`
	Summary   string `json:"summary,omitempty"`
	Data      string `json:"data,omitempty"`
	Signature string `json:"signature,omitempty"`
}

// addDetail joins the fragments of a text, because its signature holds only for the whole.
func (e *echo) addDetail(raw string) {
	var next detail
	if json.Unmarshal([]byte(raw), &next) != nil {
		return
	}
	if n := len(e.Details); n > 0 && next.Data == "" {
		if last := &e.Details[n-1]; last.Type == next.Type && last.Index == next.Index && last.Signature == "" {
			last.Text, last.Summary, last.Signature = last.Text+next.Text, last.Summary+next.Summary, next.Signature
			return
		}
	}
	e.Details = append(e.Details, next)
}
