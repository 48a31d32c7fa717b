package agent

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"runtime/debug"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/google/uuid"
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
	// Target, if set, names what a call acts on, such as a host. A grant covers one target.
	Target func(arguments string) string
	// Run makes one call, with the arguments as the model wrote them.
	Run func(ctx context.Context, scope Scope, arguments string) (Output, error)
}

// Scope is all that a tool may see: one session, on behalf of one run.
type Scope struct {
	Session Session
	RunID   string
	Input   Input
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
	for _, property := range schema.Properties {
		if len(property.Types) == 2 { // ["null", T], which some providers refuse.
			property.Type, property.Types = property.Types[1], nil
		}
	}
	encoded, err := json.Marshal(schema)
	if err != nil {
		panic(fmt.Sprintf("tool %s: %v", name, err))
	}
	return NewRawTool(name, description, encoded, func(ctx context.Context, scope Scope, arguments string) (Output, error) {
		in, err := decodeArguments[In](arguments, schema.Required)
		if err != nil {
			return Output{}, Failf(CodeBadArguments, "bad arguments: %v", err)
		}
		return run(ctx, scope, in)
	})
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

func decodeArguments[In any](arguments string, required []string) (In, error) {
	var in In
	var given map[string]json.RawMessage
	if err := json.Unmarshal([]byte(arguments), &given); err != nil {
		return in, fmt.Errorf("not a JSON object: %w", err)
	}
	for _, name := range required {
		if value, ok := given[name]; !ok || bytes.Equal(value, []byte("null")) {
			return in, fmt.Errorf("%q is required", name)
		}
	}
	decoder := json.NewDecoder(strings.NewReader(arguments))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(&in)
	return in, err
}

// call runs the tool. It returns as soon as ctx ends, even if the tool does
// not, and turns a panic into an error.
func (t Tool) call(ctx context.Context, scope Scope, arguments string) (Output, error) {
	var (
		output Output
		err    error
		done   = make(chan struct{})
	)
	go func() {
		defer close(done)
		defer func() {
			if p := recover(); p != nil {
				slog.Error("a tool panicked", "tool", t.Name, "run", scope.RunID, "panic", p, "stack", string(debug.Stack()))
				err = Failf(CodeToolPanic, "the tool crashed on this input")
			}
		}()
		output, err = t.Run(ctx, scope, arguments)
	}()
	select {
	case <-done:
		if err == nil || ctx.Err() == nil {
			return output, err
		}
	case <-ctx.Done():
	}
	return Output{}, AsFailure(context.Cause(ctx), CodeCancelled)
}

// Tool returns the tool of a name, if the loop has one.
func (l *Loop) Tool(name string) (Tool, bool) {
	for _, tool := range l.tools() {
		if tool.Name == name {
			return tool, true
		}
	}
	return Tool{}, false
}

func (l *Loop) tools() []Tool {
	if l.MoreTools == nil {
		return l.Tools
	}
	return slices.Concat(l.Tools, l.MoreTools())
}

// toolFor returns the tool that a call names, or else one that gives the refusal.
func (l *Loop) toolFor(call ToolCall, refusal error) Tool {
	tool, _ := l.Tool(call.Name)
	if refusal != nil {
		tool.Run = func(context.Context, Scope, string) (Output, error) { return Output{}, refusal }
	}
	return tool
}

type callKey struct{}

// activeCall is what a tool's context knows of its call.
type activeCall struct {
	loop  *Loop
	run   *Run
	call  *ToolCall
	clock *time.Timer
}

// Untimed lets the tool call that ctx belongs to, if any, wait for its turn. Its
// time limit starts again afterwards; that of the run goes on.
func Untimed(ctx context.Context, wait func()) {
	if active, ok := ctx.Value(callKey{}).(activeCall); ok && active.clock.Stop() {
		defer active.clock.Reset(active.loop.Limits.Tool)
	}
	wait()
}

// Use makes one call within the tool limit. Whatever happens to the tool, the
// step that it returns has a result.
func (l *Loop) Use(ctx context.Context, tool Tool, session Session, run Run, call ToolCall) Step {
	step := Step{Kind: StepTool, Started: time.Now()}
	l.Events.Emit(run, Event{Kind: EventToolStart, Call: &call})
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	clock := time.AfterFunc(l.Limits.Tool, func() { cancel(Failf(CodeToolTimeout, "not done after %s; ask for less", l.Limits.Tool)) })
	defer clock.Stop()

	ctx = context.WithValue(ctx, callKey{}, activeCall{l, &run, &call, clock})
	output, err := tool.call(ctx, run.scope(session), call.Arguments)
	step.Duration, step.Result = time.Since(step.Started), new(l.newResult(call, output, err))
	l.Events.Emit(run, Event{Kind: EventToolEnd, Call: &call, Step: new(step)})
	return step
}

func (l *Loop) newResult(call ToolCall, output Output, err error) ToolResult {
	result := ToolResult{CallID: call.ID, Tool: call.Name, Status: ToolOK}
	if err != nil {
		failure := AsFailure(err, CodeToolFailed)
		result.Status, result.Code = ToolFailed, failure.Code
		output = Output{
			Model: fmt.Sprintf("Error (%s): %s", failure.Code, failure.Cause),
			User:  fmt.Sprintf("failed: %s (arguments: %s)", failure.Cause, call.Arguments),
			Seen:  output.Seen,
		}
	}
	if l.Hooks.AfterTool != nil {
		output = l.Hooks.AfterTool(output)
	}
	result.Artifacts, result.Attachments, result.Seen = output.Artifacts, output.Attachments, output.Seen
	// Providers refuse an empty result.
	result.Model, result.User = cmp.Or(output.Model, "Done."), Clip(cmp.Or(output.User, "done"), MaxToolOutput)
	if len(result.Model) > MaxToolOutput {
		const note = "\n[The output was cut here. Ask for a smaller part to see the rest.]"
		result.Model = Clip(result.Model, MaxToolOutput-len(note)) + note
	}
	return result
}

// identify gives each call its run, and an id that no other call of that run has.
func identify(run Run, calls []ToolCall) []ToolCall {
	taken := map[string]bool{"": true}
	for _, step := range run.Steps {
		if step.Result != nil {
			taken[step.Result.CallID] = true
		}
	}
	calls = slices.Clone(calls)
	for i := range calls {
		if taken[calls[i].ID] {
			calls[i].ID = "call_" + uuid.NewString()[:8]
		}
		calls[i].RunID, taken[calls[i].ID] = run.ID, true
	}
	return calls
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
