package openai_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"nightjar/agent"
	"nightjar/agent/openai"
	"nightjar/internal/testkit/modeltest"
)

func TestACallThatWasWrittenAsTextIsNeitherShownNorAnAnswer(t *testing.T) {
	server, model := connect(t, openai.Config{})
	for text, wantShown := range map[string]string{
		"<tool_call>\n{\"name\": \"a\", \"arguments\": {}}\n</tool_call>":   "",
		`I see [x]. <tool_call>{"name": "a"`:                                "I see [x]. ",
		"<think>hm</think>\n<tool_call>a\n<arg_key>n</arg_key>":             "",
		"先查一下。<｜DSML｜function_calls>\n<｜DSML｜invoke name=\"a\">":            "先查一下。",
		"<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>a":                          "",
		`[TOOL_CALLS]a[ARGS]{}`:                                             "",
		"Looking.\n\n<function=a>\n<parameter=n>1</parameter>\n</function>": "Looking.\n\n",
	} {
		for _, size := range []int{1, 3, 100} {
			server.Script(inChunks(text, size))
			var shown string
			reply, err := model.Stream(t.Context(), withTool(), func(piece string) { shown += piece })
			if err != nil || !reply.StrayCall || reply.Text != "" || shown != wantShown {
				t.Errorf("%q by %d: showed %q and replied %+v (%v)", text, size, shown, reply, err)
			}
		}
	}
}

func TestAnAnswerMaySpeakOfCalls(t *testing.T) {
	server, model := connect(t, openai.Config{})
	for _, text := range []string{
		"The log has a <tool_call> tag [app.log:4], and ends in [TOOL",
		"It wrote `<tool_call>{}`:\n```\n<tool_call>\n{}\n```",
		"> <tool_call>{\"name\": \"a\"}",
		`{"name": "another", "arguments": {}}`,
	} {
		for _, size := range []int{1, 3, 100} {
			server.Script(inChunks(text, size))
			equal(t, advance(t, model, new(withTool())).Text, text)
		}
	}
}

func TestACallThatTheServerCouldNotReadIsStray(t *testing.T) {
	const groq = `{"error":{"message":"Failed to call a function.","type":"invalid_request_error","code":"tool_use_failed","failed_generation":"<function=a"}}`
	for name, reply := range map[string]modeltest.Reply{
		"Gemini":            modeltest.Finish("I will look.", "function_call_filter: MALFORMED_FUNCTION_CALL"),
		"Groq":              modeltest.Fail(400, groq, 0),
		"Groq, in a stream": modeltest.Raw(chunk(`"content":"So"`, "null") + "event: error\ndata: " + groq + "\n\n"),
		"bare JSON":         modeltest.Text(`{"name": "a", "parameters": {}}`),
		"fenced JSON":       modeltest.Text("```json\n[{\"name\": \"a\", \"arguments\": {}}]\n```"),
	} {
		_, model := connect(t, openai.Config{}, reply)
		if got := advance(t, model, new(withTool())); !got.StrayCall || got.Text != "" {
			t.Errorf("%s: replied %+v", name, got)
		}
	}
}

func TestAReplyIsWholeIfItsServerSaysSoInAnyWay(t *testing.T) {
	long := strings.Repeat("word ", 20_000)
	_, model := connect(t, openai.Config{},
		modeltest.Raw(chunk(`"content":"No reason."`, "null")+"data: [DONE]\n\n"),
		modeltest.Raw("{\n"+`"error": null, "choices": [{"message": {"content": "`+long+`",`+"\n"+
			`"tool_calls": [{"id": "x", "function": {"name": "a", "arguments": "{}"}}]}}],`+"\n"+
			`"usage": {"prompt_tokens": 7, "completion_tokens": 2}}`))
	equal(t, advance(t, model, new(hello)).Text, "No reason.")
	equal(t, advance(t, model, new(hello)), agent.Reply{
		Text: long, Calls: []agent.ToolCall{{ID: "x", Name: "a", Arguments: "{}"}},
		Model: "test-model", Finish: "stop", Usage: agent.Usage{Input: 7, Output: 2},
	})
}

func TestThinkingThatShowsOnlyInTheTotalIsCounted(t *testing.T) {
	_, model := connect(t, openai.Config{}, modeltest.Raw(chunk(`"content":"Hi"`, `"stop"`)+
		`data: {"usage":{"prompt_tokens":10,"completion_tokens":2,"total_tokens":512}}`))
	equal(t, advance(t, model, new(hello)).Usage, agent.Usage{Input: 10, Output: 502})
}

func TestAWaitInTheBodyOfAnErrorIsHonoured(t *testing.T) {
	_, model := connect(t, openai.Config{}, modeltest.Fail(429, `[{"error":{"code":429,"message":"You exceeded your current quota.","details":[
		{"@type":"type.googleapis.com/google.rpc.QuotaFailure"},{"@type":"type.googleapis.com/google.rpc.RetryInfo","retryDelay":"21s"}]}}]`, 0))
	_, err := model.Stream(t.Context(), hello, func(string) {})
	failure, _ := errors.AsType[*agent.Failure](err)
	equal(t, failure.Retryable, true)
	equal(t, failure.RetryAfter, 21*time.Second)
}

func TestAModelThatNoEndpointServesIsNotCalledUnknown(t *testing.T) {
	_, model := connect(t, openai.Config{}, modeltest.Fail(404, `{"error":{"message":"No endpoints found that support tool use.","code":404}}`, 0))
	_, err := model.Stream(t.Context(), withTool(), func(string) {})
	equal(t, err.Error(), "the model refused the request: No endpoints found that support tool use.")
}

func TestAnotherModelsCallIDsAreMadeToFit(t *testing.T) {
	server, model := connect(t, openai.Config{}, modeltest.Tool("a", "{}"), modeltest.Tool("a", "{}"), modeltest.Text("ok"))
	server.Offer("strict", modeltest.Traits{ShortIDs: true})
	request, strict := withTool(), restart(server, "strict")
	advance(t, model, &request)
	advance(t, strict, &request)
	equal(t, advance(t, strict, &request).Text, "ok")
	equal(t, server.Refused(), 1)
}
