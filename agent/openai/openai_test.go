package openai_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"nightjar/agent"
	"nightjar/agent/openai"
	"nightjar/internal/modeltest"
)

var hello = agent.Request{Messages: []agent.Message{{Role: agent.RoleUser, Content: "hello"}}}

func connect(t *testing.T, config openai.Config, replies ...modeltest.Reply) (*modeltest.Server, *openai.Model) {
	server := modeltest.New(t)
	server.Script(replies...)
	config.BaseURL, config.APIKey, config.Model = server.URL+"/", server.Key, server.Model
	return server, openai.New(config)
}

func chunk(delta, finish string) string {
	return fmt.Sprintf(`data: {"choices":[{"delta":{%s},"finish_reason":%s}]}`+"\n\n", delta, finish)
}

func TestToolCallsAreAssembledHoweverTheyAreStreamed(t *testing.T) {
	const a1, a2, b = `"function":{"name":"a","arguments":"{\"n\":"}`, `"function":{"arguments":"1}"}`, `"function":{"name":"b","arguments":""}`
	for name, fragments := range map[string][]string{
		"interleaved":    {`"index":0,"id":"x",` + a1, `"index":1,"id":"y",` + b, `"index":0,` + a2},
		"from index 1":   {`"index":1,"id":"x",` + a1, `"index":1,` + a2, `"index":2,"id":"y",` + b},
		"always index 0": {`"index":0,"id":"x",` + a1, `"index":0,` + a2, `"index":0,"id":"y",` + b},
		"one id for all": {`"index":0,"id":"x",` + a1, `"index":0,"id":"x",` + a2, `"index":1,"id":"x",` + b},
		"no id or index": {a1, a2, b},
	} {
		t.Run(name, func(t *testing.T) {
			body := strings.Repeat(": keep-alive\n\n", 1000) + `data: {"choices":[]}` + "\n\n"
			for _, fragment := range fragments {
				body += chunk(`"tool_calls":[{`+fragment+`}]`, "null")
			}
			_, model := connect(t, openai.Config{}, modeltest.Raw(body+chunk("", `"stop"`)))
			reply, err := model.Stream(t.Context(), hello, func(string) {})
			var got []string
			for _, call := range reply.Calls {
				got = append(got, call.Name+call.Arguments)
			}
			if diff := cmp.Diff([]string{`a{"n":1}`, "b{}"}, got); diff != "" || err != nil {
				t.Error(diff, err)
			}
		})
	}
}

func TestTextIsStreamedAndALengthCutIsMarked(t *testing.T) {
	_, model := connect(t, openai.Config{}, modeltest.Raw(chunk(`"reasoning_content":"hm"`, "null")+chunk(`"content":"Hel"`, "null")+
		chunk(`"content":"lo"`, `"length"`)+`data: {"choices":[],"usage":{"prompt_tokens":7,"completion_tokens":2}}`+"\n\ndata: [DONE]\n\n"))
	var deltas []string
	reply, err := model.Stream(t.Context(), hello, func(text string) { deltas = append(deltas, text) })
	want := agent.Reply{Text: "Hello", Reasoning: "hm", Truncated: true, Usage: agent.Usage{Input: 7, Output: 2}}
	if diff := cmp.Diff(want, reply) + cmp.Diff([]string{"", "Hel", "lo"}, deltas); diff != "" || err != nil {
		t.Error(diff, err)
	}
}

func TestFailuresArePlainAndKnowWhetherToRetry(t *testing.T) {
	for name, c := range map[string]struct {
		reply modeltest.Reply
		want  agent.Failure
	}{
		"cut stream": {modeltest.Raw(chunk(`"content":"Hel"`, "null")),
			agent.Failure{Code: agent.CodeModelDown, Cause: "the model is unavailable (its reply broke off)", Retryable: true}},
		"error in the stream": {modeltest.Raw(`data: {"id":"1","error":{"message":"boom"}}` + "\n\n"),
			agent.Failure{Code: agent.CodeModelDown, Cause: "the model is unavailable (boom)", Retryable: true}},
		"a proxy's page": {modeltest.Fail(502, "<html>Bad gateway</html>", 0),
			agent.Failure{Code: agent.CodeModelDown, Cause: "the model is unavailable (HTTP 502)", Retryable: true}},
		"rate limit": {modeltest.Fail(429, `{"error":{"message":"slow"}}`, 7*time.Second),
			agent.Failure{Code: agent.CodeModelDown, Cause: "the model is unavailable (HTTP 429: slow)", Retryable: true, RetryAfter: 7 * time.Second}},
		"no credit": {modeltest.Fail(429, `{"error":{"message":"pay","type":"insufficient_quota"}}`, 0),
			agent.Failure{Code: agent.CodeModelCredit, Cause: "the account with the model's provider is out of credit"}},
		"bad request": {modeltest.Fail(400, `{"error":{"message":"too\nlong"}}`, 0),
			agent.Failure{Code: agent.CodeModelRefused, Cause: "the model refused the request: too long"}},
	} {
		t.Run(name, func(t *testing.T) {
			_, model := connect(t, openai.Config{}, c.reply)
			_, err := model.Stream(t.Context(), hello, func(string) {})
			failure, _ := errors.AsType[*agent.Failure](err)
			if diff := cmp.Diff(&c.want, failure); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestAnAwkwardTranscriptIsStillAccepted(t *testing.T) {
	server, model := connect(t, openai.Config{Temperature: new(float32(0)), MaxOutputTokens: 99}, modeltest.Text("ok"))
	request := hello
	request.Steps = []agent.Step{
		{Kind: agent.StepUpload, Attachment: &agent.Attachment{}},
		{Kind: agent.StepModel, Reply: &agent.Reply{Reasoning: "hm", Calls: []agent.ToolCall{{ID: "x", Name: "a", Arguments: `{"cut`}}}},
		{Kind: agent.StepTool, Result: &agent.ToolResult{CallID: "x", Model: "for the model", User: "for the user"}},
		{Kind: agent.StepModel, Reply: &agent.Reply{}},
		{Kind: agent.StepInstruction, Instruction: "answer now"},
	}
	if _, err := model.Stream(t.Context(), request, func(string) {}); err != nil {
		t.Fatal(err)
	}
	sent := server.Next()
	want := []modeltest.Message{
		{Role: "user", Content: "hello"},
		{Role: "assistant", Reasoning: "hm", Calls: []modeltest.Call{{ID: "x", Name: "a", Arguments: "{}"}}},
		{Role: "tool", ToolCallID: "x", Content: "for the model"},
		{Role: "user", Content: "answer now"},
	}
	if diff := cmp.Diff(want, sent.Messages); diff != "" {
		t.Error(diff)
	}
	if !strings.Contains(sent.Body, `"temperature":1e-45`) || !strings.Contains(sent.Body, `"max_tokens":99`) {
		t.Errorf("the settings are missing from %s", sent.Body)
	}
}
