package openai

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"

	api "github.com/sashabaranov/go-openai"

	"nightjar/agent"
)

var errCut = errors.New("its reply broke off")

// chunk is a stream's message, with the error that the library can overlook.
type chunk struct {
	api.ChatCompletionStreamResponse
	Error *api.APIError `json:"error"`
}

// receive assembles a reply. Only a finish reason shows that it is whole: the
// library reports a cut stream, or a page of HTML, as a clean end.
func receive(stream *api.ChatCompletionStream, delta func(string)) (agent.Reply, error) {
	var (
		reply           agent.Reply
		text, reasoning strings.Builder
		calls           callAssembler
		finish          api.FinishReason
	)
	for {
		var next chunk
		raw, err := stream.RecvRaw()
		if errors.Is(err, io.EOF) {
			break
		}
		if err == nil {
			err = json.Unmarshal(raw, &next)
		}
		if err != nil {
			return reply, err
		}
		if next.Error != nil {
			return reply, next.Error
		}
		if next.Usage != nil {
			reply.Usage = agent.Usage{Input: next.Usage.PromptTokens, Output: next.Usage.CompletionTokens}
		}
		for _, choice := range next.Choices {
			piece := choice.Delta.Content + choice.Delta.Refusal
			text.WriteString(piece)
			reasoning.WriteString(choice.Delta.ReasoningContent)
			for _, fragment := range choice.Delta.ToolCalls {
				calls.add(fragment)
			}
			finish = cmp.Or(choice.FinishReason, finish)
			delta(piece)
		}
	}
	switch finish {
	case "", "error", "aborted", "insufficient_system_resource":
		return reply, errCut
	case api.FinishReasonContentFilter:
		return reply, agent.Failf(agent.CodeModelRefused, "the provider's content filter blocked the answer")
	}
	reply.Text, reply.Reasoning, reply.Calls = text.String(), reasoning.String(), calls.done()
	reply.Truncated = finish == api.FinishReasonLength
	return reply, nil
}

// callAssembler joins the fragments of tool calls. Providers leave out, repeat
// or misnumber both ids and indexes, so neither is trusted alone.
type callAssembler struct{ calls []*partialCall }

type partialCall struct {
	id, name  string
	index     *int
	arguments []byte
}

func (a *callAssembler) add(fragment api.ToolCall) {
	call := a.continued(fragment)
	if call == nil {
		call = &partialCall{id: fragment.ID, index: fragment.Index}
		a.calls = append(a.calls, call)
	}
	call.name = cmp.Or(call.name, fragment.Function.Name)
	call.arguments = append(call.arguments, fragment.Function.Arguments...)
}

// continued returns the call that a fragment continues, or nil if it opens one.
func (a *callAssembler) continued(fragment api.ToolCall) *partialCall {
	for _, call := range slices.Backward(a.calls) {
		otherID := fragment.ID != "" && fragment.ID != call.id
		otherIndex := fragment.Index != nil && call.index != nil && *fragment.Index != *call.index
		if otherID || otherIndex {
			continue
		}
		if fragment.Function.Name != "" && json.Valid(call.arguments) {
			return nil // A name after complete arguments.
		}
		return call
	}
	return nil
}

func (a *callAssembler) done() []agent.ToolCall {
	var calls []agent.ToolCall
	for _, call := range a.calls {
		calls = append(calls, agent.ToolCall{ID: call.id, Name: call.name, Arguments: cmp.Or(strings.TrimSpace(string(call.arguments)), "{}")})
	}
	return calls
}
