package openai

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"nightjar/agent"
)

// echo is an agent.Reply's Echo: what its provider wants back, beyond reasoning_content.
type echo struct {
	// ShortName says that the reasoning came as "reasoning", as from vLLM and OpenRouter.
	ShortName bool     `json:"short_name,omitempty"`
	Details   []detail `json:"details,omitempty"`
	// Extras holds extra_content, where Gemini puts its thought signature, by the call's position.
	Extras map[int]json.RawMessage `json:"extras,omitempty"`
	// Items are the Responses API's reasoning items, and Phase is its label for the text.
	Items []item `json:"items,omitempty"`
	Phase string `json:"phase,omitempty"`
}

// assembly is a reply that is still arriving.
type assembly struct {
	delta     func(string)
	text      thinkFilter
	reasoning strings.Builder
	calls     callAssembler
	echo      echo
	finish    string
	usage     agent.Usage
	broken    bool // the server could not read the model's call
}

// write adds to the text. It counts as a sign of life even if nothing can be shown.
func (a *assembly) write(piece string) { a.delta(a.text.write(piece, false)) }

// ended is whole for a reply that its server has declared complete, with or without a reason.
func (a *assembly) ended() error {
	a.finish = cmp.Or(a.finish, "stop")
	return a.whole()
}

// Gemini adds its own reason, as in "content_filter: RECITATION", and gateways pass that on bare.
var (
	filtered  = regexp.MustCompile(`(?i)^content_filter|recitation|safety|prohibited_content|blocklist`)
	malformed = regexp.MustCompile(`(?i)^function_call_filter|malformed_function_call|unexpected_tool_call`)
)

// whole says why the reply cannot be used, if its finish reason shows that.
func (a *assembly) whole() error {
	switch {
	case slices.Contains([]string{"", "error", "aborted", "insufficient_system_resource"}, a.finish):
		return errCut
	case filtered.MatchString(a.finish):
		return agent.FailWith(agent.CodeModelRefused, "the provider's content filter blocked the answer (%s)", agent.Clip(a.finish, 60))
	}
	return nil
}

func (a *assembly) reply(model string, tools []agent.Tool) (agent.Reply, error) {
	if rest := a.text.write("", true); rest != "" {
		a.delta(rest)
	}
	reply := agent.Reply{
		Text: a.text.shown.String(), Reasoning: a.reasoning.String(),
		Model: model, Finish: a.finish, Truncated: a.finish == "length", Usage: a.usage,
	}
	reply.Calls, a.echo.Extras = a.calls.done()
	isBroken := a.broken || malformed.MatchString(a.finish)
	isWritten := len(reply.Calls) == 0 && (a.text.calling || isBareCall(reply.Text, tools))
	if isBroken || isWritten {
		reply.Text, reply.Calls, reply.StrayCall = "", nil, true
	}
	encoded, err := json.Marshal(a.echo)
	if string(encoded) != "{}" {
		reply.Echo = encoded
	}
	return reply, err
}

// turn is one message for the model, in the form of neither API.
type turn struct {
	role, text string
	images     []agent.Image
	callID     string // of a tool's result
	calls      []agent.ToolCall
	reasoning  string
	echo       echo
}

// turns lists what the model is to see. Reasoning goes back only to the model that wrote it.
func (m *Model) turns(d dialect, request agent.Request) (turns []turn) {
	for _, message := range request.Messages {
		turns = append(turns, turn{role: string(message.Role), text: message.Content})
	}
	if len(turns) > 0 {
		turns[len(turns)-1].images = request.Images
	}
	for _, step := range request.Steps {
		switch reply := step.Reply; {
		case step.Instruction != "":
			turns = append(turns, turn{role: "user", text: step.Instruction})
		case step.Kind == agent.StepTool:
			turns = append(turns, turn{role: "tool", callID: d.callID(step.Result.CallID), text: cmp.Or(step.Result.Model, "Done.")})
		case reply != nil && (len(reply.Calls) > 0 || strings.TrimSpace(reply.Text) != ""):
			t := turn{role: "assistant", text: reply.Text}
			for _, call := range reply.Calls {
				call.ID = d.callID(call.ID)
				t.calls = append(t.calls, presentable(call))
			}
			if reply.Model == m.config.Model && !d.NoReasoning {
				t.reasoning = reply.Reasoning
				_ = json.Unmarshal(reply.Echo, &t.echo) // Most replies have none.
			}
			turns = append(turns, t)
		}
	}
	return turns
}

var notInName = regexp.MustCompile(`[^\w-]`)

// presentable mends a call, since providers refuse to be sent their own broken JSON or invented name.
func presentable(call agent.ToolCall) agent.ToolCall {
	if !json.Valid([]byte(call.Arguments)) {
		call.Arguments = "{}"
	}
	name := notInName.ReplaceAllString(cmp.Or(call.Name, "unnamed"), "_")
	call.Name = name[:min(len(name), 64)]
	return call
}
