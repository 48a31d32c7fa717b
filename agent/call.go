package agent

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"runtime/debug"
	"slices"
	"sync"
	"time"
)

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
	files *fileNames
}

// fileNames may be added to after its call has been given up.
type fileNames struct {
	mu    sync.Mutex
	names []string
}

func (f *fileNames) all() []string {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.Clone(f.names)
}

// SetsOut notes that the tool call that ctx belongs to, if any, is about to read a file.
func SetsOut(ctx context.Context, file string) {
	active, ok := ctx.Value(callKey{}).(activeCall)
	if !ok {
		return
	}
	active.files.mu.Lock()
	defer active.files.mu.Unlock()
	if !slices.Contains(active.files.names, file) {
		active.files.names = append(active.files.names, file)
	}
}

// Untimed lets the tool call that ctx belongs to, if any, wait for its turn, or for what has
// a limit of its own. Its time limit starts again afterwards; that of the run goes on.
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

	ctx, sideCalls := l.Metered(ctx, run)
	active := activeCall{l, &run, &call, clock, new(fileNames)}
	output, err := tool.call(context.WithValue(ctx, callKey{}, active), run.scope(session), call.Arguments)
	step.Duration, step.Result = time.Since(step.Started), new(l.newResult(call, output, err))
	step.Result.Orients, step.SideCalls = tool.Orients, sideCalls()
	if tool.Target != nil {
		step.Result.Target = tool.Target(call.Arguments)
	}
	if code := step.Result.Code; code == CodeToolTimeout || code == CodeToolPanic {
		step.Result.Abandoned = active.files.all()
	}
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
	result.Pages = output.Pages
	// Providers refuse an empty result.
	result.Model, result.User = cmp.Or(output.Model, "Done."), Clip(cmp.Or(output.User, "done"), MaxToolOutput)
	if len(result.Model) > MaxToolOutput {
		const note = "\n[The output was cut here. Ask for a smaller part to see the rest.]"
		result = result.cut(MaxToolOutput-len(note), note)
	}
	return result
}

// callIDLength is in letters or digits. Mistral takes no other.
const callIDLength = 9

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
			calls[i].ID = rand.Text()[:callIDLength]
		}
		calls[i].RunID, taken[calls[i].ID] = run.ID, true
	}
	return calls
}
