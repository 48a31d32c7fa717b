package openai

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"nightjar/agent"
)

// callAssembler joins the fragments of tool calls. Providers leave out, repeat
// or misnumber both ids and indexes, so neither is trusted alone.
type callAssembler []*partialCall

type partialCall struct {
	id, index, name string
	arguments       []byte
	extra           string
}

func (a *callAssembler) add(fragment gjson.Result) {
	next := partialCall{id: fragment.Get("id").Str, index: fragment.Get("index").String(), name: fragment.Get("function.name").Str}
	call := a.continued(next)
	if call == nil {
		call = &next
		*a = append(*a, call)
	}
	call.name = cmp.Or(call.name, next.name)
	call.arguments = append(call.arguments, fragment.Get("function.arguments").String()...)
	call.extra = cmp.Or(call.extra, fragment.Get("extra_content").String())
}

// continued returns the call that a fragment continues, or nil if it opens one.
func (a *callAssembler) continued(next partialCall) *partialCall {
	differ := func(a, b string) bool { return a != "" && b != "" && a != b }
	for _, call := range slices.Backward(*a) {
		if next.id != "" && next.id != call.id || differ(next.index, call.index) {
			continue
		}
		if differ(next.name, call.name) || next.name != "" && call.name != "" && json.Valid(call.arguments) {
			return nil // Another name, or a name after complete arguments.
		}
		return call
	}
	return nil
}

// done returns the calls, and their extra_content by position. The loop makes up missing ids.
func (a *callAssembler) done() (calls []agent.ToolCall, extras map[int]json.RawMessage) {
	extras = map[int]json.RawMessage{}
	for i, call := range *a {
		calls = append(calls, agent.ToolCall{ID: call.id, Name: call.name, Arguments: cmp.Or(strings.TrimSpace(string(call.arguments)), "{}")})
		if gjson.Valid(call.extra) {
			extras[i] = json.RawMessage(call.extra)
		}
	}
	return calls, extras
}
