package agent

import (
	"context"
	"errors"
	"time"
)

// Limits bound a run. All but Window must be positive.
type Limits struct {
	// Steps is how many turns the model gets with tools.
	Steps int
	// Run bounds the time that all of a run's steps take together.
	Run time.Duration
	// ModelSilence bounds the wait for the model's next chunk.
	ModelSilence time.Duration
	// Tool bounds one tool call.
	Tool time.Duration
	// Window is the model's context window in tokens, or zero for no bound.
	Window int
}

// Loop asks the model and runs its tools until there is an answer. One Loop
// serves any number of runs at once.
type Loop struct {
	Models Models
	Tools  []Tool
	// MoreTools, if set, returns those that can come and go.
	MoreTools func() []Tool
	Limits    Limits
	// SystemPrompt replaces the built-in prompt, unless empty.
	SystemPrompt string
	Events       *Events
	Hooks        Hooks

	summarizing bool
}

// Recorder makes a step durable. It gets the run with that step added. An error
// ends the loop before anything else is started.
type Recorder func(run Run, step Step) error

// Run continues run from its last step, and returns how it should end. A
// *Failure that is the cause of ctx, as after WithRunLimit, is such an ending.
// An error means that ctx was cancelled, a step was not recorded or the run must
// wait (ErrApproval): it is then not this caller's to end.
func (l *Loop) Run(ctx context.Context, session Session, run *Run, record Recorder) (Outcome, error) {
	messages := l.prompt(session, *run, l.choices(ctx, run.scope(session)), time.Now())
	interrupted, room := run.ActiveToolCall, room{budget: l.Limits.budget()}

	for ctx.Err() == nil {
		var step Step
		if call, ok := run.PendingCall(); ok {
			refusal := l.vet(session, *run, call, call.ID == interrupted)
			if errors.Is(refusal, ErrApproval) {
				return Outcome{}, refusal
			}
			step = l.Use(ctx, l.toolFor(call, refusal), session, *run, call)
		} else if outcome, ok := l.conclusion(*run); ok {
			outcome, objection := l.check(ctx, session, *run, outcome)
			if objection == "" && ctx.Err() == nil {
				return outcome, nil
			}
			step = Step{Kind: StepObjection, Started: time.Now(), Instruction: objection}
		} else if directive := l.dueDirective(*run); directive != "" {
			step = directive.step()
		} else {
			var err error
			if step, err = l.turn(ctx, run, messages, &room); err != nil && ctx.Err() == nil {
				return AsFailure(err, CodeModelDown).Outcome(), nil
			}
		}
		if ctx.Err() != nil {
			break
		}
		run.Add(step)
		session = session.With(step)
		if err := record(*run, step); err != nil {
			return Outcome{}, err
		}
	}
	if failure := AsFailure(context.Cause(ctx), CodeCancelled); failure.Code != CodeCancelled {
		return failure.Outcome(), nil
	}
	return Outcome{}, context.Cause(ctx)
}

// WithRunLimit returns a context that ends when run has used up its time.
func (l *Loop) WithRunLimit(ctx context.Context, run Run) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, l.Limits.Run-run.Spent(),
		FailWith(CodeRunTimeout, "it ran past the time limit of %s", l.Limits.Run.String()))
}
