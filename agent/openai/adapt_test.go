package openai_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"nightjar/agent"
	"nightjar/agent/openai"
	"nightjar/internal/testkit/modeltest"
)

func withTool() agent.Request {
	return agent.Request{
		Messages: []agent.Message{{Role: agent.RoleUser, Content: "hi"}, {Role: agent.RoleAssistant, Content: "yes?"}, {Role: agent.RoleUser, Content: "look"}},
		Tools:    []agent.Tool{{Name: "a", Schema: json.RawMessage(`{"type":"object","properties":{}}`)}},
	}
}

// advance asks once, and adds the reply and its results as a store would give them back.
func advance(t *testing.T, model *openai.Model, request *agent.Request) agent.Reply {
	t.Helper()
	reply, err := model.Stream(t.Context(), *request, func(string) {})
	if err != nil {
		t.Fatal(err)
	}
	step := agent.Step{Kind: agent.StepModel}
	stored, _ := json.Marshal(reply)
	if err := json.Unmarshal(stored, &step.Reply); err != nil {
		t.Fatal(err)
	}
	request.Steps = append(request.Steps, step)
	for _, call := range reply.Calls {
		request.Steps = append(request.Steps, agent.Step{Kind: agent.StepTool, Result: &agent.ToolResult{CallID: call.ID, Model: "ok"}})
	}
	return reply
}

func restart(server *modeltest.Server, model string) *openai.Model {
	return openai.New(openai.Config{BaseURL: server.URL, APIKey: server.Key, Model: model})
}

// sent returns what the newest request has at a gjson path.
func sent(server *modeltest.Server, path string) string {
	requests := server.Requests()
	return gjson.Get(requests[len(requests)-1].Body, path).Raw
}

func TestReasoningIsDemandedAndThenForbidden(t *testing.T) {
	server, model := connect(t, openai.Config{})
	server.Handle(func(modeltest.Request) modeltest.Reply { return modeltest.Tool("a", "{}") })
	server.Offer(server.Model, modeltest.Traits{DemandsReasoning: true})
	server.Offer("other", modeltest.Traits{ForbidsReasoning: true})
	request := withTool()
	advance(t, model, &request)
	advance(t, model, &request)
	equal(t, server.Refused(), 1)
	advance(t, restart(server, server.Model), &request)
	equal(t, sent(server, "messages.#.reasoning_content"), `["","`+modeltest.Thought+`","`+modeltest.Thought+`"]`)

	advance(t, restart(server, "other"), &request)
	equal(t, server.Refused(), 2) // One for each process: the other model was sent no reasoning.
	advance(t, model, &request)

	server.Offer(server.Model, modeltest.Traits{ForbidsReasoning: true})
	advance(t, model, &request)
	advance(t, model, &request)
	equal(t, server.Refused(), 3)
}

func TestWhatAProviderWantsBackGoesToItAlone(t *testing.T) {
	const call, signed = `"id":"x","function":{"name":"a","arguments":"{}"}`, `{"google":{"thought_signature":"c2ln"}}`
	calling := chunk(`"tool_calls":[{`+call+`}]`, `"stop"`)
	for name, c := range map[string]struct{ stream, want string }{
		"vLLM":       {chunk(`"reasoning":"h"`, "null") + chunk(`"reasoning":"m"`, "null") + calling, `{"reasoning":"hm","extra":[]}`},
		"both names": {chunk(`"reasoning":"hm","reasoning_content":"hm"`, "null") + calling, `{"reasoning_content":"hm","extra":[]}`},
		"Gemini": {chunk(`"tool_calls":[{"extra_content":`+signed+`,`+call+`},{"id":"y","function":{"name":"a"}}]`, `"stop"`),
			`{"extra":[` + signed + `]}`},
		"OpenRouter": {chunk(`"reasoning":"h","reasoning_details":[{"type":"reasoning.text","text":"h"}]`, "null") +
			chunk(`"reasoning":"m","reasoning_details":[{"type":"reasoning.text","text":"m","signature":"s"},{"type":"reasoning.encrypted","data":"d"}]`, "null") + calling,
			`{"reasoning_details":[{"type":"reasoning.text","index":0,"text":"hm","signature":"s"},{"type":"reasoning.encrypted","index":0,"data":"d"}],"extra":[]}`},
	} {
		t.Run(name, func(t *testing.T) {
			const fields = `messages.3.{reasoning,reasoning_content,reasoning_details,"extra":tool_calls.#.extra_content}`
			server, model := connect(t, openai.Config{}, modeltest.Raw(c.stream), modeltest.Text("ok"), modeltest.Text("ok"))
			server.Offer("other", modeltest.Traits{})
			request := withTool()
			advance(t, model, &request)
			advance(t, model, &request)
			equal(t, sent(server, fields), c.want)
			advance(t, restart(server, "other"), &request)
			equal(t, sent(server, fields), `{"extra":[]}`)
		})
	}
}

func TestARefusedFormIsChangedOnce(t *testing.T) {
	for _, c := range []struct{ refusal, path, want string }{
		{`{"error":{"message":"Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."}}`, "{max_tokens,max_completion_tokens}", `{"max_completion_tokens":99}`},
		{`{"error":{"message":"Only the default (1) value is supported.","param":"temperature"}}`, "temperature", ""},
		{`{"message":{"detail":[{"loc":["body","stream_options"],"msg":"Extra inputs are not permitted"}]}}`, "stream_options", ""},
		{`[{"error":{"code":400,"message":"Function call is missing a thought_signature in functionCall parts."}}]`,
			"messages.3.tool_calls.0.extra_content.google.thought_signature", `"skip_thought_signature_validator"`},
	} {
		server, model := connect(t, openai.Config{Temperature: new(float32(0.5)), MaxOutputTokens: 99},
			modeltest.Tool("a", "{}"), modeltest.Fail(400, c.refusal, 0), modeltest.Text("ok"), modeltest.Text("ok"))
		request := withTool()
		for range 3 {
			advance(t, model, &request)
		}
		equal(t, sent(server, c.path), c.want)
	}
}

func TestAChangeThatDoesNotHelpIsNotKept(t *testing.T) {
	refusal := modeltest.Fail(400, `{"error":{"message":"bad tool get_temperature"}}`, 0)
	server, model := connect(t, openai.Config{Temperature: new(float32(0.5))}, refusal, refusal, modeltest.Text("ok"))
	_, err := model.Stream(t.Context(), hello, func(string) {})
	equal(t, code(err), agent.CodeModelRefused)
	advance(t, model, new(hello))
	equal(t, sent(server, "temperature"), "0.5")
}

func TestReasoningModelsKnownByNameCostNoRefusal(t *testing.T) {
	for _, name := range []string{"o3", "gpt-5", "gpt-6-astra"} {
		server, model := connect(t, openai.Config{Model: name, Temperature: new(float32(0.5)), MaxOutputTokens: 99}, modeltest.Text("ok"))
		advance(t, model, new(hello))
		equal(t, sent(server, "{temperature,max_tokens,max_completion_tokens}"), `{"max_completion_tokens":99}`)
	}
}

func events(events ...string) modeltest.Reply {
	var body strings.Builder
	for _, event := range events {
		body.WriteString("event: " + gjson.Get(event, "type").Str + "\ndata: " + event + "\n\n")
	}
	return modeltest.Raw(body.String())
}

func TestToolRoundsThroughTheResponsesAPI(t *testing.T) {
	const reasoning = `{"type":"reasoning","id":"rs_1","summary":[],"encrypted_content":"e"}`
	for name, first := range map[string][]modeltest.Reply{
		"gpt-6.1-sol": nil,
		"gpt-6-luna":  nil,
		"deployed":    {modeltest.Fail(404, `{"error":{"message":"This model is only supported in v1/responses and not in v1/chat/completions."}}`, 0)},
	} {
		server, model := connect(t, openai.Config{Model: name, MaxOutputTokens: 99}, append(first, events(
			`{"type":"response.created","response":{"error":null}}`,
			`{"type":"response.reasoning_summary_text.delta","delta":"hm"}`,
			`{"type":"response.output_item.done","item":`+reasoning+`}`,
			`{"type":"response.output_text.delta","delta":"Looking."}`,
			`{"type":"response.output_item.done","item":{"type":"message","phase":"commentary"}}`,
			`{"type":"response.output_item.done","item":{"type":"function_call","id":"fc_1","call_id":"x","name":"a","arguments":"{}"}}`,
			`{"type":"response.completed","response":{"usage":{"input_tokens":9,"output_tokens":2,"input_tokens_details":{"cached_tokens":4}}}}`,
		), events(
			`{"type":"response.output_text.delta","delta":"It is"}`,
			`{"type":"response.incomplete","response":{"status":"incomplete","incomplete_details":{"reason":"max_output_tokens"}}}`,
		))...)
		request := withTool()
		request.Images = []agent.Image{{MediaType: "image/png", Data: []byte("png")}}
		reply := advance(t, model, &request)
		reply.Echo = nil
		equal(t, reply, agent.Reply{
			Text: "Looking.", Calls: []agent.ToolCall{{ID: "x", Name: "a", Arguments: "{}"}},
			Model: name, Finish: "tool_calls", Usage: agent.Usage{Input: 9, Output: 2, Cached: 4},
		})
		equal(t, advance(t, model, &request), agent.Reply{Text: "It is", Model: name, Finish: "length", Truncated: true})
		equal(t, sent(server, "[store,include,max_output_tokens,tools.0.strict,input.3,input.4.phase]"),
			`[false,["reasoning.encrypted_content"],99,false,`+reasoning+`,"commentary"]`)
		equal(t, server.Requests()[len(first)+1].Messages[2:], []modeltest.Message{
			{Role: "user", Content: "look", Images: []modeltest.Image{{MediaType: "image/png", Data: []byte("png")}}},
			{Role: "assistant", Content: "Looking.", Calls: []modeltest.Call{{ID: "x", Name: "a", Arguments: "{}"}}},
			{Role: "tool", ToolCallID: "x", Content: "ok"},
		})
	}
}

func TestFailuresInTheResponsesAPI(t *testing.T) {
	for event, want := range map[string]agent.Code{
		`{"type":"response.output_text.delta","delta":"cut"}`:                                          agent.CodeModelDown,
		`{"type":"response.failed","response":{"error":{"code":"context_length_exceeded"}}}`:           agent.CodeOverflow,
		`{"type":"error","code":"insufficient_quota","message":"pay"}`:                                 agent.CodeModelCredit,
		`{"type":"response.incomplete","response":{"incomplete_details":{"reason":"content_filter"}}}`: agent.CodeModelRefused,
	} {
		_, model := connect(t, openai.Config{Model: "gpt-6-astra"}, events(event))
		_, err := model.Stream(t.Context(), withTool(), func(string) {})
		equal(t, code(err), want)
	}
}
