package modeltest

import (
	"fmt"
	"strings"

	"github.com/tidwall/gjson"
)

// parseResponses reads a request to the Responses API, or says why OpenAI would not.
// Reasoning items show only in its Body, and only Raw and Fail make replies to it.
func parseResponses(raw string) (r Request, why string) {
	body := gjson.Parse(raw)
	r = Request{Body: raw, Model: body.Get("model").Str, AnswerOnly: body.Get("tool_choice").Str == "none"}
	for i, tool := range body.Get("tools").Array() {
		if !functionName.MatchString(tool.Get("name").Str) {
			return r, missing(fmt.Sprintf("tools[%d].name", i))
		}
		r.Tools = append(r.Tools, tool.Get("name").Str)
	}
	for i, item := range body.Get("input").Array() {
		id := item.Get("call_id").Str
		switch item.Get("type").Str {
		case "reasoning":
			if !item.Get("summary").IsArray() {
				return r, missing(fmt.Sprintf("input[%d].summary", i))
			}
		case "function_call":
			if len(r.Messages) == 0 || r.Last().Role != "assistant" {
				r.Messages = append(r.Messages, Message{Role: "assistant"})
			}
			last := &r.Messages[len(r.Messages)-1]
			last.Calls = append(last.Calls, Call{id, item.Get("name").Str, item.Get("arguments").Str})
		case "function_call_output":
			r.Messages = append(r.Messages, Message{Role: "tool", ToolCallID: id, Content: item.Get("output").Str})
		default:
			m := Message{Role: item.Get("role").Str}
			for _, part := range item.Get("content").Array() {
				if kind := part.Get("type").Str; strings.HasPrefix(kind, "output_") != (m.Role == "assistant") {
					return r, fmt.Sprintf("Invalid value: '%s'.", kind)
				}
				m.Content += part.Get("text").Str
			}
			if why := m.addImages(item.Get("content.#.image_url")); why != "" {
				return r, why
			}
			r.Messages = append(r.Messages, m)
		}
	}
	if len(r.Messages) == 0 {
		return r, missing("input")
	}
	return r, checkPairs(r.Messages)
}
