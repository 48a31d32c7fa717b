package modeltest

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"
)

const (
	hello  = `"messages":[{"role":"user","content":"hello"}]`
	call   = `{"id":"a","type":"function","function":{"name":"f","arguments":"{}"}}`
	result = `{"role":"tool","tool_call_id":"a","content":"ok"}`
)

func calling(calls string) string { return `{"role":"assistant","tool_calls":[` + calls + `]}` }

func history(messages ...string) string { return `"messages":[` + strings.Join(messages, ",") + `]` }

func offering(function string) string {
	return hello + `,"tools":[{"type":"function","function":{` + function + `}}]`
}

// open sends a request; of two fields with one name, the one in fields wins.
func (s *Server) open(key, fields string) *http.Response {
	s.t.Helper()
	body := fmt.Sprintf(`{%s,"model":%q,"stream":true}`, fields, s.Model)
	request, err := http.NewRequestWithContext(s.t.Context(), http.MethodPost, s.URL+"/chat/completions", strings.NewReader(body))
	if err != nil {
		s.t.Fatal(err)
	}
	request.Header.Set("Authorization", "Bearer "+key)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		s.t.Fatal(err)
	}
	return response
}

type answer struct {
	Status           int
	RetryAfter, Body string
}

func (s *Server) ask(key, fields string) answer {
	s.t.Helper()
	response := s.open(key, fields)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		s.t.Fatal(err)
	}
	return answer{response.StatusCode, response.Header.Get("Retry-After"), string(body)}
}

// pick lists the values at path in the stream's chunks.
func (a answer) pick(path string) (values []string) {
	for event := range strings.SplitSeq(a.Body, "\n\n") {
		if value := gjson.Get(strings.TrimPrefix(event, "data: "), path).String(); value != "" {
			values = append(values, value)
		}
	}
	return values
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestRefusals(t *testing.T) {
	s := New(t)
	s.AllowRefusals()
	refused := func(a answer, status int, why string) {
		t.Helper()
		if a.Status != status || !strings.Contains(gjson.Get(a.Body, "error.message").Str, why) {
			t.Errorf("got %+v, want %d with %q", a, status, why)
		}
	}
	refused(s.ask("sk-wrong", hello), 401, "Incorrect API key provided: sk-wrong")
	refused(s.ask(s.Key, hello+`,"model":"other"`), 404, "`other` does not exist")
	altered := func(from, to string) string { return history(calling(strings.Replace(call, from, to, 1)), result) }
	for _, c := range []struct{ fields, why string }{
		{hello + `,`, "could not parse the JSON body"},
		{history(), "'messages': empty array"},
		{history(`{"role":"robot","content":"a"}`), "messages[0].role"},
		{history(`{"role":"assistant","content":null}`), "expected a string, got null"},
		{history(calling(call), `{"role":"tool","tool_call_id":"a"}`), "'messages[1].content': expected a string, got null"},
		{history(result), "must be a response to a preceding message"},
		{history(calling(call), result, result), "must be a response to a preceding message"},
		{history(calling(call)), "did not have response messages: a"},
		{history(calling(call), `{"role":"user","content":"a"}`, result), "did not have response messages: a"},
		{history(calling(call), result, calling(call), result), "Duplicate value for 'tool_call_id' of 'a'"},
		{history(calling("")), "tool_calls': empty array"},
		{altered(`"{}"`, `{}`), "arguments': expected a string"},
		{altered(`,"arguments":"{}"`, ``), "Missing required parameter: 'messages[0].tool_calls[0].function.arguments'"},
		{altered(`"id"`, `"index":0,"id"`), "Unknown parameter: 'messages[0].tool_calls[0].index'"},
		{altered(`"function",`, `"",`), "tool_calls[0].type"},
		{hello + `,"tools":[]`, "'tools': empty array"},
		{hello + `,"tool_choice":"none"`, "only allowed when 'tools' are specified"},
		{offering(`"name":"read file"`), "does not match pattern"},
		{offering(`"name":"f","parameters":{"type":"string"}`), `'type: "object"'`},
		{offering(`"name":"f","parameters":{"type":"object"}`), "object schema missing properties"},
		{offering(`"name":"f","parameters":{"type":"object","properties":{"a":{"type":["null","array"]}}}`), "array schema missing items"},
		{offering(`"name":"f","parameters":{"type":"object","properties":{"a":{"type":"array","items":{"type":"int"}}}}`), "'int' is not valid"},
	} {
		refused(s.ask(s.Key, c.fields), 400, c.why)
	}
	equal(t, len(s.Requests()), 0)
}

// spy records failures instead of failing.
type spy struct {
	testing.TB
	failures chan string
}

func (s spy) Errorf(format string, args ...any) { s.failures <- fmt.Sprintf(format, args...) }

func TestRefusedAndUnscriptedRequestsFailTheTest(t *testing.T) {
	failures := make(chan string, 10)
	t.Run("watched", func(t *testing.T) {
		s := New(spy{t, failures})
		s.Script(Fail(500, "injected", 0))
		s.ask(s.Key, hello)
		s.ask(s.Key, hello)
		s.ask("wrong", hello)
	})
	close(failures)
	equal(t, []string{<-failures, <-failures, <-failures}, []string{
		`the model has no reply for request 2, which ends with user: "hello"`,
		"the model refused:\nIncorrect API key provided: wrong.",
		"",
	})
}

func TestRepliesComeFromTheScriptAndThenTheHandler(t *testing.T) {
	s := New(t)
	s.Handle(func(r Request) Reply { return Raw(r.Last().Content) })
	s.Script(Text("héllo, 世界"), Calls(Call{"x", "f", `{"a":1}`}, Call{Name: "g"}), Fail(429, "later", 1500*time.Millisecond))

	text := s.ask(s.Key, hello+`,"stream_options":{"include_usage":true}`)
	equal(t, text.pick("choices.0.delta.content"), []string{"héll", "o, 世", "界"})
	equal(t, text.pick("choices.0.finish_reason"), []string{"stop"})
	equal(t, len(text.pick("usage")), 1)
	equal(t, strings.HasSuffix(text.Body, "data: [DONE]\n\n"), true)

	calls := s.ask(s.Key, hello)
	equal(t, calls.pick("choices.0.delta.tool_calls.0.id"), []string{"x", "call_2_1"})
	equal(t, calls.pick("choices.0.delta.tool_calls.0.function.arguments"), []string{`{"a`, `":1`, `}`})
	equal(t, calls.pick("usage"), nil)

	equal(t, s.ask(s.Key, hello), answer{429, "2", "later"})
	equal(t, s.ask(s.Key, hello), answer{Status: 200, Body: "hello"})
}

func TestARequestIsRecorded(t *testing.T) {
	s := New(t)
	gate := make(chan struct{})
	close(gate)
	s.Script(After(gate, Tool("f", "{}")))
	s.ask(s.Key, history(`{"role":"assistant","reasoning_content":"hm","tool_calls":[`+call+`]}`, result)+
		`,"tools":[{"type":"function","function":{"name":"f","parameters":{"type":"object","properties":{}}}}]`)
	r := s.Next()
	equal(t, r.Tools, []string{"f"})
	equal(t, r.Messages, []Message{
		{Role: "assistant", Reasoning: "hm", Calls: []Call{{"a", "f", "{}"}}},
		{Role: "tool", ToolCallID: "a", Content: "ok"},
	})
	<-r.Closed
}

func TestAStallLastsUntilTheClientLeaves(t *testing.T) {
	s := New(t)
	s.Script(Stall("a"))
	response := s.open(s.Key, hello)
	lines := bufio.NewScanner(response.Body)
	for !strings.Contains(lines.Text(), `"content":"a"`) {
		if !lines.Scan() {
			t.Fatal("the stream ended before its text")
		}
	}
	closed := s.Next().Closed
	select {
	case <-closed:
		t.Error("closed while the client was still there")
	default:
	}
	response.Body.Close()
	<-closed
}
