package openai

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"nightjar/agent"
)

// Models write a tool call as marked text, which their server should parse. These are
// the marks by which one that it did not parse is known. A sentence may name a tag, so
// within a line the tag counts only with what follows it in a call.
var (
	callMarks = []string{
		"<tool_call>\n", "<tool_call>{", "<tool_call> {", "<arg_key>", "<function=", "<function_calls>\n",
		"<｜DSML｜", "<｜tool▁call", "<|tool_call", "<|python_tag|>", "[TOOL_CALLS]",
	}
	lineCallMarks = slices.Concat(callMarks, []string{"<tool_call>", "<function_calls>", "<minimax:tool_call>", "<seed:tool_call>"})
)

// opensCall reports whether a text starts with a call's mark, and whether it
// may once more has arrived. line is what precedes it on its line.
func opensCall(line, text string) (does, may bool) {
	if strings.HasPrefix(line, ">") { // A quotation.
		return false, false
	}
	marks := callMarks
	if strings.TrimSpace(line) == "" {
		marks = lineCallMarks
	}
	for _, mark := range marks {
		does = does || strings.HasPrefix(text, mark)
		may = may || strings.HasPrefix(mark, text)
	}
	return does, may
}

// isBareCall reports whether all of a text is a call of one of the tools, unmarked, as Llama writes it:
//
//	{"name": "list_files", "parameters": {}}
func isBareCall(text string, tools []agent.Tool) bool {
	text = strings.TrimPrefix(strings.Trim(text, "` \r\n"), "json")
	if !gjson.Valid(text) {
		return false
	}
	call := gjson.Parse(text)
	if call.IsArray() {
		call = call.Get("0")
	}
	hasArguments := call.Get("arguments").Exists() || call.Get("parameters").Exists()
	return hasArguments && slices.ContainsFunc(tools, func(tool agent.Tool) bool { return tool.Name == call.Get("name").Str })
}
