package modeltest

import (
	"encoding/base64"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// Request is what the model was asked.
type Request struct {
	Model    string
	Messages []Message
	Tools    []string // the names of those offered
	// AnswerOnly says that tool_choice forbids calling them.
	AnswerOnly bool
	Body       string          // the JSON as sent
	Closed     <-chan struct{} // closed once the client has left or the reply is complete

	usage bool
}

// Message is one message of a request.
type Message struct {
	Role       string
	Content    string
	ToolCallID string
	Calls      []Call
	Reasoning  string
	Images     []Image
}

// Image is a picture in a message.
type Image struct {
	MediaType string
	Data      []byte
}

// Call is a tool call. Arguments is JSON, or what a careless model might take for it.
type Call struct {
	ID        string
	Name      string
	Arguments string
}

// Last returns the newest message.
func (r Request) Last() Message {
	return r.Messages[len(r.Messages)-1]
}

func (r Request) tokens() int {
	count := len(r.Body) / 4
	if count%1024 == 0 { // A client takes that for a cut prompt, and would spend a scripted reply on asking again.
		count++
	}
	return count
}

// parseRequest reads a body, or says why OpenAI would not.
func parseRequest(raw string) (r Request, why string) {
	body := gjson.Parse(raw)
	r = Request{Body: raw, Model: body.Get("model").Str, usage: body.Get("stream_options.include_usage").Bool()}
	r.AnswerOnly = body.Get("tool_choice").Str == "none"
	messages, tools := body.Get("messages"), body.Get("tools")
	switch {
	case !gjson.Valid(raw):
		return r, "We could not parse the JSON body of your request."
	case !body.Get("stream").Bool():
		return r, "This server only streams: set 'stream' to true."
	case len(messages.Array()) == 0:
		return r, emptyArray("messages")
	case tools.IsArray() && len(tools.Array()) == 0:
		return r, emptyArray("tools")
	}
	for _, option := range []string{"tool_choice", "parallel_tool_calls"} {
		if body.Get(option).Type != gjson.Null && !tools.IsArray() {
			return r, fmt.Sprintf("Invalid value for '%s': '%[1]s' is only allowed when 'tools' are specified.", option)
		}
	}
	for i, tool := range tools.Array() {
		name := tool.Get("function.name").Str
		if why := checkFunction(fmt.Sprintf("tools[%d]", i), tool); why != "" {
			return r, why
		}
		if why := checkParameters(tool.Get("function.parameters")); why != "" {
			return r, fmt.Sprintf("Invalid schema for function '%s': %s.", name, why)
		}
		if slices.Contains(r.Tools, name) {
			return r, "Tool names must be unique."
		}
		r.Tools = append(r.Tools, name)
	}
	for i, message := range messages.Array() {
		m, why := parseMessage(fmt.Sprintf("messages[%d]", i), message)
		if why != "" {
			return r, why
		}
		r.Messages = append(r.Messages, m)
	}
	return r, checkPairs(r.Messages)
}

var imageURL = regexp.MustCompile(`^data:image/(png|jpeg|gif|webp)$`)

func (m *Message) addImages(urls gjson.Result) (why string) {
	for _, url := range urls.Array() {
		head, encoded, _ := strings.Cut(url.Str, ";base64,")
		data, err := base64.StdEncoding.DecodeString(encoded)
		switch {
		case m.Role != "user":
			return "Image URLs are only allowed for messages with role 'user'."
		case err != nil || len(data) == 0 || !imageURL.MatchString(head):
			return "You uploaded an unsupported image. Please make sure your image has one of the following formats: png, jpeg, gif, webp."
		}
		m.Images = append(m.Images, Image{strings.TrimPrefix(head, "data:"), data})
	}
	return ""
}

func parseMessage(path string, message gjson.Result) (m Message, why string) {
	content, calls := message.Get("content"), message.Get("tool_calls")
	m = Message{
		Role:       message.Get("role").Str,
		Content:    content.Str,
		ToolCallID: message.Get("tool_call_id").Str,
		Reasoning:  message.Get("reasoning_content").Str,
	}
	for _, text := range content.Get("#.text").Array() {
		m.Content += text.Str
	}
	if why := m.addImages(content.Get("#.image_url.url")); why != "" {
		return m, why
	}
	switch {
	case !slices.Contains([]string{"system", "developer", "user", "assistant", "tool"}, m.Role):
		return m, fmt.Sprintf("Invalid value for '%s.role': '%s'.", path, m.Role)
	case calls.IsArray() && len(calls.Array()) == 0:
		return m, emptyArray(path + ".tool_calls")
	case content.Type == gjson.Null && (m.Role != "assistant" || !calls.IsArray()):
		return m, fmt.Sprintf("Invalid value for '%s.content': expected a string, got null.", path)
	}
	for i, call := range calls.Array() {
		path := fmt.Sprintf("%s.tool_calls[%d]", path, i)
		id, arguments := call.Get("id").Str, call.Get("function.arguments")
		switch {
		case id == "":
			return m, missing(path + ".id")
		case call.Get("index").Exists():
			return m, fmt.Sprintf("Unknown parameter: '%s.index'.", path)
		case !arguments.Exists():
			return m, missing(path + ".function.arguments")
		case arguments.Type != gjson.String:
			return m, fmt.Sprintf("Invalid type for '%s.function.arguments': expected a string.", path)
		}
		if why := checkFunction(path, call); why != "" {
			return m, why
		}
		m.Calls = append(m.Calls, Call{id, call.Get("function.name").Str, arguments.Str})
	}
	return m, ""
}

var functionName = regexp.MustCompile(`^[a-zA-Z0-9_-]{1,64}$`)

// checkFunction checks what a tool and a call have in common.
func checkFunction(path string, holder gjson.Result) (why string) {
	if kind := holder.Get("type").Str; kind != "function" {
		return fmt.Sprintf("Invalid value for '%s.type': '%s'. Supported values are: 'function'.", path, kind)
	}
	if !functionName.MatchString(holder.Get("function.name").Str) {
		return fmt.Sprintf("Invalid '%s.function.name': string does not match pattern '%s'.", path, functionName)
	}
	return ""
}

func checkParameters(schema gjson.Result) (why string) {
	switch {
	case !schema.Exists():
		return ""
	case schema.Get("type").Str != "object":
		return `schema must be a JSON Schema of 'type: "object"'`
	case !schema.Get("properties").IsObject():
		return "object schema missing properties"
	}
	return checkSchema(schema)
}

func checkSchema(schema gjson.Result) (why string) {
	items := schema.Get("items")
	for _, kind := range schema.Get("type").Array() {
		if !slices.Contains(strings.Fields("object array string number integer boolean null"), kind.Str) {
			return fmt.Sprintf("'%s' is not valid under any of the given schemas", kind)
		}
		if kind.Str == "array" && !items.Exists() {
			return "array schema missing items"
		}
	}
	for _, inner := range append(schema.Get("properties|@values").Array(), items.Array()...) {
		if why := checkSchema(inner); why != "" {
			return why
		}
	}
	return ""
}

// checkPairs holds that each call has an id of its own and exactly one result, right after its message.
func checkPairs(messages []Message) (why string) {
	var open, seen []string
	for _, m := range messages {
		if m.Role == "tool" {
			at := slices.Index(open, m.ToolCallID)
			if at < 0 {
				return "Invalid parameter: messages with role 'tool' must be a response to a preceding message with 'tool_calls'."
			}
			open = slices.Delete(open, at, at+1)
			continue
		}
		if len(open) > 0 {
			break
		}
		for _, call := range m.Calls {
			if slices.Contains(seen, call.ID) {
				return fmt.Sprintf("Invalid parameter: Duplicate value for 'tool_call_id' of '%s'.", call.ID)
			}
			open, seen = append(open, call.ID), append(seen, call.ID)
		}
	}
	if len(open) > 0 {
		return "An assistant message with 'tool_calls' must be followed by tool messages responding to each 'tool_call_id'. " +
			"The following tool_call_ids did not have response messages: " + strings.Join(open, ", ")
	}
	return ""
}

func missing(path string) string {
	return fmt.Sprintf("Missing required parameter: '%s'.", path)
}

func emptyArray(path string) string {
	return fmt.Sprintf("Invalid '%s': empty array. Expected an array with minimum length 1, but got an empty array instead.", path)
}
