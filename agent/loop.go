package agent

import (
	"context"
	"slices"
	"strings"
	"time"
)

// Limits bound a run. All must be positive.
type Limits struct {
	// Steps is how many turns the model gets with tools.
	Steps int
	// Run bounds the time that all of a run's steps take together.
	Run time.Duration
	// ModelSilence bounds the wait for the model's next chunk.
	ModelSilence time.Duration
	// Tool bounds one tool call.
	Tool time.Duration
}

// Loop asks the model and runs its tools until there is an answer. One Loop
// serves any number of runs at once.
type Loop struct {
	// Model is nil if there is none, and then every run fails with CodeNoModel.
	Model  Model
	Tools  []Tool
	Limits Limits
	// SystemPrompt replaces the built-in prompt, unless empty.
	SystemPrompt string
	Events       *Events
	Hooks        Hooks
}

// Recorder makes a step durable. It gets the run with that step added. An error
// ends the loop before anything else is started.
type Recorder func(run Run, step Step) error

const (
	lastTurnInstruction = "The step limit is reached and no more tools can be used. " +
		"Answer now from what you have found, and say what you could not check."
	blankInstruction = "Your last reply was empty. Give the user your answer now."
)

// Run continues run from its last step, and returns how it should end. A
// *Failure that is the cause of ctx, as after WithRunLimit, is such an ending.
// An error means that ctx was cancelled or a step was not recorded: the run is
// then not this caller's to end.
func (l *Loop) Run(ctx context.Context, session Session, run *Run, record Recorder) (Outcome, error) {
	if l.Model == nil {
		return Failf(CodeNoModel, "no model is set up (the owner sets OPENAI_API_KEY and OPENAI_MODEL)").Outcome(), nil
	}
	messages := l.prompt(session, *run, time.Now())
	interrupted := run.ActiveToolCall

	for ctx.Err() == nil {
		var step Step
		if call, ok := run.PendingCall(); ok {
			step = l.Use(ctx, l.toolFor(call, call.ID == interrupted), session, *run, call)
			session = session.With(step)
		} else if outcome, ok := conclusion(*run); ok {
			outcome, objection := l.check(ctx, session, *run, outcome)
			if objection == "" && ctx.Err() == nil {
				return outcome, nil
			}
			step = Step{Kind: StepObjection, Started: time.Now(), Instruction: objection}
		} else if text := l.dueInstruction(*run); text != "" {
			step = Step{Kind: StepInstruction, Started: time.Now(), Instruction: text}
		} else {
			var err error
			if step, err = l.turn(ctx, run, messages); err != nil && ctx.Err() == nil {
				return asFailure(err, CodeModelDown).Outcome(), nil
			}
		}
		if ctx.Err() != nil {
			break
		}
		run.Add(step)
		if err := record(*run, step); err != nil {
			return Outcome{}, err
		}
	}
	if failure := asFailure(context.Cause(ctx), CodeCancelled); failure.Code != CodeCancelled {
		return failure.Outcome(), nil
	}
	return Outcome{}, context.Cause(ctx)
}

// WithRunLimit returns a context that ends when run has used up its time.
func (l *Loop) WithRunLimit(ctx context.Context, run Run) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, l.Limits.Run-run.Spent(),
		Failf(CodeRunTimeout, "it ran past the time limit of %s", l.Limits.Run))
}

// turn asks the model, offering tools unless it has been told to do without.
func (l *Loop) turn(ctx context.Context, run *Run, messages []Message) (Step, error) {
	request := Request{Messages: messages, Steps: run.Steps, Tools: l.Tools}
	last := instructed(*run, lastTurnInstruction)
	if last {
		request.Tools = nil
	}
	step, err := l.ask(ctx, run, request)
	if err == nil && last {
		reply := *step.Reply
		reply.Calls, step.Reply = nil, &reply
	}
	return step, err
}

// conclusion returns the run's outcome if the model has just answered, or has
// been blank even after a reminder. No call may be pending.
func conclusion(run Run) (Outcome, bool) {
	reply := lastReply(run)
	if reply == nil {
		return Outcome{}, false
	}
	answer := strings.TrimSpace(reply.Text)
	if answer == "" {
		return Failf(CodeEmptyAnswer, "the model gave an empty answer twice").Outcome(), instructed(run, blankInstruction)
	}
	outcome := Outcome{Reason: ReasonFinished, Answer: answer, Truncated: reply.Truncated}
	if instructed(run, lastTurnInstruction) {
		outcome.Reason = ReasonMaxSteps
	}
	return outcome, true
}

// check puts an answer to the hook, whose objection counts once a run.
func (l *Loop) check(ctx context.Context, session Session, run Run, outcome Outcome) (Outcome, string) {
	if l.Hooks.BeforeAnswer == nil || outcome.Failure != nil {
		return outcome, ""
	}
	outcome, objection := l.Hooks.BeforeAnswer(ctx, Scope{Session: session, RunID: run.ID}, run, outcome)
	if slices.ContainsFunc(run.Steps, func(s Step) bool { return s.Kind == StepObjection }) {
		objection = ""
	}
	return outcome, objection
}

// dueInstruction returns what the model must be told before its next turn, if anything.
func (l *Loop) dueInstruction(run Run) string {
	switch {
	case lastReply(run) != nil:
		return blankInstruction
	case run.Iterations >= l.Limits.Steps && !instructed(run, lastTurnInstruction):
		return lastTurnInstruction
	}
	return ""
}

// lastReply returns the model's reply if that is the run's last step.
func lastReply(run Run) *Reply {
	if len(run.Steps) == 0 {
		return nil
	}
	return run.Steps[len(run.Steps)-1].Reply
}

func instructed(run Run, text string) bool {
	return slices.ContainsFunc(run.Steps, func(s Step) bool { return s.Instruction == text })
}
