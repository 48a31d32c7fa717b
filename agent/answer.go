package agent

import (
	"regexp"
	"slices"
	"strings"
)

// fullAnswer is the bytes from which an answer is more than an acknowledgement.
const fullAnswer = 200

var (
	errBlank     = Failf(CodeEmptyAnswer, "the model gave an empty answer twice")
	errStrayCall = Failf(CodeStrayCall, "the model kept making tool calls that could not be read (the owner checks its server's tool-call parser)")
	errStepLimit = Failf(CodeStepLimit, "the model kept calling tools past the step limit, and gave no answer")
)

// conclusion returns the run's outcome if the model has just answered, or has
// failed to even after reminders. No call may be pending.
func (l *Loop) conclusion(run Run) (_ Outcome, final bool) {
	reply := lastReply(run)
	atLimit := run.directed(DirectiveLastTurn)
	switch {
	case reply == nil:
		return Outcome{}, false
	case reply.StrayCall:
		failure := errStrayCall
		if atLimit {
			failure = errStepLimit
		}
		return failure.Outcome(), run.timesDirected(run.strayDirective()) >= maxStrayCalls
	case reply.blank() && !run.directed(DirectiveBlank):
		return Outcome{}, false
	}
	outcome := Outcome{Reason: ReasonFinished, Answer: l.answer(run, strings.TrimSpace(reply.Text)), Truncated: reply.Truncated}
	if outcome.Answer == "" {
		return errBlank.Outcome(), true
	}
	if atLimit {
		outcome.Reason = ReasonMaxSteps
	}
	return outcome, true
}

// answer puts before the model's last words what it said while it saved something.
// A model may state the cause beside a call of remember, and then add only "Saved."
func (l *Loop) answer(run Run, last string) string {
	parts := []string{last}
	failed := map[string]bool{}
	for _, step := range slices.Backward(run.Steps) {
		if step.Kind == StepObjection { // The model has given its whole answer again.
			break
		}
		if step.Result != nil {
			failed[step.Result.CallID] = step.Result.Status != ToolOK
		}
		if step.Reply == nil || !l.onlySaved(step.Reply.Calls, failed) {
			continue
		}
		said := statement(step.Reply.Text)
		isRepeated := slices.ContainsFunc(parts, func(later string) bool { return strings.Contains(later, said) })
		isReplaced := len(last) >= max(fullAnswer, len(said))
		if !isRepeated && !isReplaced {
			parts = slices.Insert(parts, 0, said)
		}
	}
	return strings.TrimSpace(strings.Join(parts, "\n\n"))
}

// onlySaved reports whether there were calls, and none could tell the model anything new.
func (l *Loop) onlySaved(calls []ToolCall, failed map[string]bool) bool {
	return len(calls) > 0 && !slices.ContainsFunc(calls, func(call ToolCall) bool {
		tool, _ := l.Tool(call.Name)
		return tool.ReadOnly || tool.Outside || failed[call.ID]
	})
}

// announcement is a last sentence about what the model will do next, as in "Let me save that."
var announcement = regexp.MustCompile(`(?i)(^|[.!?]\s|[。！？\n])\s*(?:(?:ok|okay|sure|now|next|first|好的)[,，]?\s*)?` +
	`(?:let me|let['’]s|i['’]ll|i will|i['’]m going to|i need to|让我|我来|我将|我先|我现在)(?:[^.!?。！？\n]|\.\S)*[.!:…。！：]*$`)

// statement is what a text beside a call tells the user, which may be nothing.
func statement(text string) string {
	return strings.TrimSpace(announcement.ReplaceAllString(strings.TrimSpace(text), "$1"))
}

// withoutCalls is the reply as it counts once no tool may be called.
func (r Reply) withoutCalls() Reply {
	if len(r.Calls) > 0 {
		r.Text, r.Calls = statement(r.Text), nil
		r.StrayCall = r.Text == ""
	}
	return r
}

func (r Reply) blank() bool { return len(r.Calls) == 0 && strings.TrimSpace(r.Text) == "" }

// lastReply returns the model's reply if that is the run's last step.
func lastReply(run Run) *Reply {
	if len(run.Steps) == 0 {
		return nil
	}
	return run.Steps[len(run.Steps)-1].Reply
}
