package agent

import "context"

// Hooks are how features reach the loop. Any may be nil.
type Hooks struct {
	// AfterTool may change an output before it is cut and recorded. That of a
	// failed call holds the error's text.
	AfterTool func(Output) Output
	// BeforeAnswer may change the outcome of a run that has an answer, or
	// object to it. The model hears a run's first objection and answers again;
	// after that, the outcome stands.
	BeforeAnswer func(ctx context.Context, scope Scope, run Run, outcome Outcome) (checked Outcome, objection string)
}
