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
	"nightjar/internal/testkit/modeltest"
)

var hello = agent.Request{Messages: []agent.Message{{Role: agent.RoleUser, Content: "hello"}}}

func connect(t *testing.T, config openai.Config, replies ...modeltest.Reply) (*modeltest.Server, *openai.Model) {
	server := modeltest.New(t)
	server.Script(replies...)
	if config.Model != "" {
		server.Model = config.Model
	}
	config.BaseURL, config.APIKey, config.Model = server.URL+"/", server.Key, server.Model
	return server, openai.New(config)
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func code(err error) agent.Code {
	if failure, ok := errors.AsType[*agent.Failure](err); ok {
		return failure.Code
	}
	return ""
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
		"empty ids":      {`"index":0,"id":"",` + a1, `"index":0,"id":"",` + a2, `"index":0,"id":"",` + b},
		"name repeated":  {`"index":0,` + a1, `"index":0,"function":{"name":"a","arguments":"1}"}`, `"index":1,` + b},
		"whole objects":  {`"function":{"name":"a","arguments":{"n":1}}`, `"function":{"name":"b","arguments":null}`},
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
		chunk(`"content":"lo"`, `"length"`)+`data: {"choices":[],"usage":{"prompt_tokens":7,"completion_tokens":2,"prompt_tokens_details":{"cached_tokens":5}}}`+"\n\ndata: [DONE]\n\n"))
	var deltas []string
	reply, err := model.Stream(t.Context(), hello, func(text string) { deltas = append(deltas, text) })
	want := agent.Reply{Text: "Hello", Reasoning: "hm", Model: "test-model", Finish: "length", Truncated: true, Usage: agent.Usage{Input: 7, Output: 2, Cached: 5}}
	if diff := cmp.Diff(want, reply) + cmp.Diff([]string{"", "Hel", "lo", ""}, deltas); diff != "" || err != nil {
		t.Error(diff, err)
	}
}

func TestFailuresArePlainAndKnowWhetherToRetry(t *testing.T) {
	for name, c := range map[string]struct {
		reply modeltest.Reply
		want  agent.Failure
	}{
		"cut stream": {modeltest.Raw(chunk(`"content":"Hel"`, "null")),
			agent.Failure{Code: agent.CodeModelDown, Cause: "the model is unavailable (its reply broke off)", Detail: "its reply broke off", Retryable: true}},
		"error in the stream": {modeltest.Raw(`data: {"id":"1","error":{"message":"boom"}}` + "\n\n"),
			agent.Failure{Code: agent.CodeModelDown, Cause: "the model is unavailable (boom)", Detail: "boom", Retryable: true}},
		"error after a comment": {modeltest.Raw(": wait\n\nevent: error\n" + `data: {"error":{"code":502,"message":"boom"}}`),
			agent.Failure{Code: agent.CodeModelDown, Cause: "the model is unavailable (HTTP 502: boom)", Detail: "HTTP 502: boom", Retryable: true}},
		"a page for a stream": {modeltest.Raw("<html>Sign in</html>"), agent.Failure{
			Code: agent.CodeModelDown, Cause: "the model is unavailable (its reply was not an event stream; the owner checks OPENAI_BASE_URL)", Detail: "its reply was not an event stream; the owner checks OPENAI_BASE_URL", Retryable: true}},
		"the key quoted": {modeltest.Fail(403, `{"error":"sk-made-up-key-for-tests-0123456789 is barred"}`, 0),
			agent.Failure{Code: agent.CodeModelRefused, Cause: "the model refused the request: [key] is barred", Detail: "[key] is barred"}},
		"a proxy's page": {modeltest.Fail(502, "<html>Bad gateway</html>", 0),
			agent.Failure{Code: agent.CodeModelDown, Cause: "the model is unavailable (HTTP 502)", Detail: "HTTP 502", Retryable: true}},
		"rate limit": {modeltest.Fail(429, `{"error":{"message":"slow"}}`, 7*time.Second),
			agent.Failure{Code: agent.CodeModelDown, Cause: "the model is unavailable (HTTP 429: slow)", Detail: "HTTP 429: slow", Retryable: true, RetryAfter: 7 * time.Second}},
		"no credit": {modeltest.Fail(429, `{"error":{"message":"pay","type":"insufficient_quota"}}`, 0),
			agent.Failure{Code: agent.CodeModelCredit, Cause: "the account with the model's provider is out of credit"}},
		"bad request": {modeltest.Fail(400, `{"error":{"message":"too\nlong"}}`, 0),
			agent.Failure{Code: agent.CodeModelRefused, Cause: "the model refused the request: too long", Detail: "too long"}},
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
		{Kind: agent.StepModel, Reply: &agent.Reply{Model: server.Model, Reasoning: "hm", Calls: []agent.ToolCall{{ID: "x", Name: "fn.a", Arguments: `{"cut`}}}},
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
		{Role: "assistant", Reasoning: "hm", Calls: []modeltest.Call{{ID: "x", Name: "fn_a", Arguments: "{}"}}},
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

func TestProvidersWordsAreUnderstood(t *testing.T) {
	saying := func(status int, message string) modeltest.Reply {
		return modeltest.Fail(status, fmt.Sprintf(`{"error":{"message":%q}}`, message), 0)
	}
	request := hello
	request.Images = []agent.Image{{MediaType: "image/png", Data: []byte("png")}}
	for want, replies := range map[agent.Code][]modeltest.Reply{
		agent.CodeOverflow: {
			saying(400, "Your input exceeds the context window of this model."),
			saying(400, "This model's maximum context length is 8 tokens; lower max_completion_tokens."),
			saying(400, "prompt is too long: 213462 tokens > 200000 maximum"),
			saying(500, "the request exceeds the available context size"),
			modeltest.Fail(400, `[{"error":{"message":"The input token count (9) exceeds the maximum number of tokens allowed (8)."}}]`, 0),
			modeltest.Fail(400, `{"error":{"message":"Provider returned error","metadata":{"raw":"prompt is too long"}}}`, 0),
			modeltest.Fail(413, "<html>", 0),
			modeltest.Raw(`data: {"error":"prompt too long"}`),
		},
		agent.CodeNoVision: {
			saying(404, "No endpoints found that support image input"),
			saying(422, "unknown variant `image_url`, expected `text`"),
			saying(500, "image input is not supported"),
		},
		agent.CodeModelKey:     {saying(401, "no"), modeltest.Fail(400, `[{"error":{"message":"API key not valid."}}]`, 0)},
		agent.CodeModelCredit:  {saying(402, "no"), saying(400, "Your credit balance is too low"), modeltest.Raw("{\n" + `"error":{"code":402}}`)},
		agent.CodeModelUnknown: {saying(404, "no"), saying(400, "Model Not Exist")},
		agent.CodeModelRefused: {modeltest.Raw(chunk("", `"content_filter"`)), saying(400, "The image is too large."),
			modeltest.Finish("Four score", "content_filter: RECITATION"), modeltest.Finish("", "SAFETY")},
		agent.CodeModelDown: {
			saying(503, "big-vision is overloaded"),
			modeltest.Raw(`data: {"choices":[{"del`),
			modeltest.Raw(chunk(`"content":"Hel"`, `"error"`)),
			modeltest.Raw(chunk(`"content":"Hel"`, `"insufficient_system_resource"`)),
			modeltest.Raw(`{"choices":[{"message":{"content":"not streamed, and cu`),
		},
	} {
		_, model := connect(t, openai.Config{Model: "big-vision"}, replies...)
		for i := range replies {
			if _, err := model.Stream(t.Context(), request, func(string) {}); code(err) != want {
				t.Errorf("reply %d for %s gave %s: %v", i, want, code(err), err)
			}
		}
	}
}

func TestKeepAlivesAreSignsOfLife(t *testing.T) {
	_, model := connect(t, openai.Config{}, modeltest.Raw(": one\r\n\r\n: two\n\n\n"+
		`data:{"error":null,"choices":[{"delta":{"content":[{"type":"thinking","thinking":[]},{"type":"text","text":"a"}]},"finish_reason":"stop"}],`+
		`"usage":{"prompt_tokens":3,"prompt_cache_hit_tokens":2}}`))
	var deltas []string
	reply, err := model.Stream(t.Context(), hello, func(text string) { deltas = append(deltas, text) })
	equal(t, err, nil)
	equal(t, deltas, []string{"", "", "", "a"})
	equal(t, reply.Usage, agent.Usage{Input: 3, Cached: 2})
}

func TestTextIsPassedOnAsItArrives(t *testing.T) {
	pieces := make(chan string, 1)
	pieces <- "first"
	_, model := connect(t, openai.Config{}, modeltest.Pieces(pieces))
	reply, err := model.Stream(t.Context(), hello, func(text string) {
		if text == "first" {
			pieces <- " second"
			close(pieces)
		}
	})
	equal(t, err, nil)
	equal(t, reply.Text, "first second")
}

func TestImagesGoWithTheQuestion(t *testing.T) {
	server, model := connect(t, openai.Config{}, modeltest.Tool("a", "{}"), modeltest.Text("a graph"))
	request := withTool()
	request.Images = []agent.Image{{MediaType: "image/jpeg", Data: []byte("jpeg")}}
	advance(t, model, &request)
	advance(t, model, &request)
	equal(t, server.Requests()[1].Messages[2],
		modeltest.Message{Role: "user", Content: "look", Images: []modeltest.Image{{MediaType: "image/jpeg", Data: []byte("jpeg")}}})

	for want, traits := range map[agent.Code]modeltest.Traits{agent.CodeNoVision: {TextOnly: true}, agent.CodeOverflow: {Window: 20}} {
		server.Offer(server.Model, traits)
		_, err := model.Stream(t.Context(), request, func(string) {})
		equal(t, code(err), want)
	}
}

func TestAVoiceNoteIsTranscribedAsOgg(t *testing.T) {
	server, model := connect(t, openai.Config{Model: "ears"})
	server.AllowRefusals()
	server.Transcribe(func(r modeltest.Recording) string { return fmt.Sprintf("%s heard %s\n", r.Model, r.Data) })
	text, err := model.Transcribe(t.Context(), "voice/file_1.oga", strings.NewReader("OggS"))
	equal(t, err, nil)
	equal(t, text, "ears heard OggS")
	_, err = model.Transcribe(t.Context(), "a.amr", strings.NewReader("AMR"))
	equal(t, fmt.Sprint(err), "the model refused the request: Unsupported file format amr")
}
