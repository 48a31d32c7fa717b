package agent

import (
	"context"
	"errors"
	"slices"
)

// ErrApproval says that a run's next call must wait for a person's decision.
var ErrApproval = errors.New("the call needs approval")

// Hooks are how features reach the loop. Any may be nil.
type Hooks struct {
	// BeforeTool may refuse a call with an error, which the model gets as its
	// result, or hold the run with ErrApproval.
	BeforeTool func(scope Scope, run Run, call ToolCall) error
	// AfterTool may change an output before it is cut and recorded. That of a
	// failed call holds the error's text.
	AfterTool func(Output) Output
	// BeforeAnswer may change the outcome of a run that has an answer, or
	// object to it. The model hears a run's first objection and answers again;
	// after that, the outcome stands.
	BeforeAnswer func(ctx context.Context, scope Scope, run Run, outcome Outcome) (checked Outcome, objection string)
}

// vet says why a call may not run now, if it may not. An interrupted call is
// one that an earlier worker may have begun.
func (l *Loop) vet(session Session, run Run, call ToolCall, interrupted bool) error {
	tool, found := l.Tool(call.Name)
	if !found {
		return Failf(CodeUnknownTool, "there is no such tool")
	}
	if l.Hooks.BeforeTool != nil {
		if err := l.Hooks.BeforeTool(run.scope(session), run, call); err != nil {
			return err
		}
	}
	if interrupted && !tool.ReadOnly {
		return Failf(CodeUnknownOutcome, "interrupted by a restart, so the outcome is unknown; check before you repeat it")
	}
	return nil
}

// check puts an answer to the hook, whose objection counts once a run.
func (l *Loop) check(ctx context.Context, session Session, run Run, outcome Outcome) (Outcome, string) {
	if l.Hooks.BeforeAnswer == nil || outcome.Failure != nil {
		return outcome, ""
	}
	outcome, objection := l.Hooks.BeforeAnswer(ctx, run.scope(session), run, outcome)
	if slices.ContainsFunc(run.Steps, func(s Step) bool { return s.Kind == StepObjection }) {
		objection = ""
	}
	return outcome, objection
}
