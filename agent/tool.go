package agent

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/google/jsonschema-go/jsonschema"
)

// MaxToolOutput is the most bytes of one result that the model is shown. Tools
// page below it; the loop cuts whatever is still longer.
const MaxToolOutput = 16_000

// Tool is something that the model can call. Make one with NewTool.
type Tool struct {
	Name        string
	Description string
	Schema      json.RawMessage
	// ReadOnly says that a call can safely run again after a crash.
	ReadOnly bool
	// Outside says that a call reaches beyond the session's files and records.
	// By default, a person must then approve it.
	Outside bool
	// Orients says that a call tells only where or how to look, so that a watch cannot rest on it.
	Orients bool
	// Target, if set, names what a call acts on, such as a host. A grant covers one target.
	Target func(arguments string) string
	// Choices, if set, describes what a run can ask the tool for, a line each. The model
	// gets them with the question, so that the schema stays small and the same for all.
	Choices func(ctx context.Context, scope Scope) []string
	// Run makes one call, with the arguments as the model wrote them.
	Run func(ctx context.Context, scope Scope, arguments string) (Output, error)
}

// Scope is all that a tool may see: one session, on behalf of one run.
type Scope struct {
	Session Session
	RunID   string
	Input   Input
	// Steps are the run's so far.
	Steps []Step
}

// Output is what a tool returns.
type Output struct {
	// Model is the result for the model, within MaxToolOutput.
	Model string
	// User is one readable line on what was found or done. It also goes into
	// the session's digest, which is all that later runs know of the call.
	User string
	// Artifacts and Attachments join the session when the result is recorded.
	Artifacts   []Artifact
	Attachments []Attachment
	Seen        Seen
	// Pages are those that a search found, the best first.
	Pages []WebPage
}

// ToolCall is what the model intends. It is recorded before it runs.
type ToolCall struct {
	ID        string `json:"id"`
	RunID     string `json:"run_id"`
	Name      string `json:"name"`
	Arguments string `json:"arguments"`
}

// Shown is the call's arguments for someone who must approve them: indented, and
// with each character that would not be seen written as its code.
func (c ToolCall) Shown() string {
	var indented bytes.Buffer
	if json.Indent(&indented, []byte(c.Arguments), "", "  ") != nil {
		indented.WriteString(c.Arguments)
	}
	var shown strings.Builder
	for _, r := range indented.String() {
		if r == '\n' || unicode.IsPrint(r) {
			shown.WriteRune(r)
		} else {
			fmt.Fprintf(&shown, `\u%04x`, r)
		}
	}
	return shown.String()
}

// ToolStatus says whether a call did its work.
type ToolStatus string

// The statuses of a tool result.
const (
	ToolOK     ToolStatus = "ok"
	ToolFailed ToolStatus = "failed"
)

// ToolResult is what really happened, in a view for each audience.
type ToolResult struct {
	CallID      string       `json:"call_id"`
	Tool        string       `json:"tool"`
	Status      ToolStatus   `json:"status"`
	Code        Code         `json:"code,omitempty"`
	Model       string       `json:"model"`
	User        string       `json:"user"`
	Artifacts   []Artifact   `json:"artifacts,omitempty"`
	Attachments []Attachment `json:"attachments,omitempty"`
	Seen        Seen         `json:"seen,omitzero"`
	Pages       []WebPage    `json:"pages,omitempty"`
	// Abandoned names the files that a call had set out to read when it timed out or crashed.
	Abandoned []string `json:"abandoned,omitempty"`
	// Target is what the call acted on, if its tool names that, and Orients is its tool's.
	Target  string `json:"target,omitempty"`
	Orients bool   `json:"orients,omitempty"`
}

// Trace is the view for trace facts: masked, and only then cut, so that no
// secret survives by being split.
func (r ToolResult) Trace(mask func(string) string) string { return Clip(mask(r.Model), 500) }

// NewTool makes a tool whose schema is that of the struct In: a field's
// jsonschema tag describes it, and it is required unless tagged omitempty. An
// error from run goes to the model, so it should say what to do instead.
func NewTool[In any](name, description string, run func(context.Context, Scope, In) (Output, error)) Tool {
	schema, err := jsonschema.For[In](nil)
	if err != nil {
		panic(fmt.Sprintf("tool %s: %v", name, err))
	}
	if schema.Properties == nil {
		schema.Properties = map[string]*jsonschema.Schema{} // OpenAI refuses an object without them.
	}
	dropNulls(schema)
	encoded, err := json.Marshal(schema)
	if err != nil {
		panic(fmt.Sprintf("tool %s: %v", name, err))
	}
	return NewRawTool(name, description, encoded, func(ctx context.Context, scope Scope, arguments string) (Output, error) {
		in, err := decodeArguments[In](arguments, schema)
		if err != nil {
			return Output{}, Failf(CodeBadArguments, "bad arguments: %v", err)
		}
		return run(ctx, scope, in)
	})
}

// dropNulls turns each type ["null", T], which some providers refuse, into T.
func dropNulls(schema *jsonschema.Schema) {
	for _, property := range schema.Properties {
		if len(property.Types) == 2 {
			property.Type, property.Types = property.Types[1], nil
		}
		dropNulls(property)
	}
}

// NewRawTool makes a tool whose schema is known only at run time. It gets its
// arguments as the model wrote them.
func NewRawTool(name, description string, schema json.RawMessage, run func(context.Context, Scope, string) (Output, error)) Tool {
	return Tool{Name: name, Description: description, Schema: schema, Run: run}
}

// NewReadOnlyTool is NewTool for a tool that changes nothing.
func NewReadOnlyTool[In any](name, description string, run func(context.Context, Scope, In) (Output, error)) Tool {
	tool := NewTool(name, description, run)
	tool.ReadOnly = true
	return tool
}

// Clip shortens s to at most limit bytes, between characters, and shows the cut.
func Clip(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	end := max(0, limit-len("…"))
	for end > 0 && !utf8.RuneStart(s[end]) {
		end--
	}
	return s[:end] + "…"
}
