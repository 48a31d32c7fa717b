package agent

import (
	"slices"
	"time"
)

// Directive names an instruction that the loop gives the model.
type Directive string

// The directives.
const (
	DirectiveLastTurn Directive = "last_turn"
	DirectiveBlank    Directive = "blank_reply"
	DirectiveRepeat   Directive = "repeated_call"
	DirectiveBlind    Directive = "no_pictures"
)

var instructions = map[Directive]string{
	DirectiveLastTurn: "The step limit is reached and no more tools can be used. " +
		"Answer now from what you have found, and say what you could not check.",
	DirectiveBlank:  "Your last reply was empty. Give the user your answer now.",
	DirectiveRepeat: "You keep making the same call and getting the same result. Do something else, or answer.",
	DirectiveBlind:  "The pictures could not be shown to you, and the user has been told. Do not guess what they hold.",
}

// A call that is made this often earns a warning, and then the last turn.
const warnRepeats, maxRepeats = 3, 5

func (d Directive) step() Step {
	return Step{Kind: StepInstruction, Started: time.Now(), Directive: d, Instruction: instructions[d]}
}

func (r Run) directed(d Directive) bool {
	return slices.ContainsFunc(r.Steps, func(s Step) bool { return s.Directive == d })
}

// dueDirective returns what the model must be told before its next turn, if anything.
func (l *Loop) dueDirective(run Run) Directive {
	repeats := run.repeats()
	outOfTurns := run.Iterations >= l.Limits.Steps || repeats >= maxRepeats
	switch {
	case lastReply(run) != nil:
		return DirectiveBlank
	case outOfTurns && !run.directed(DirectiveLastTurn):
		return DirectiveLastTurn
	case repeats >= warnRepeats && !run.directed(DirectiveRepeat):
		return DirectiveRepeat
	}
	return ""
}
