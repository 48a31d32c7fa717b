package agent

import (
	"regexp"
	"slices"
)

// noticeMark matches what would let a user's or a tool's text pass for the loop's.
var noticeMark = regexp.MustCompile(`(?i)<(\s*/?\s*system_notice)`)

func disarm(text string) string { return noticeMark.ReplaceAllString(text, "&lt;$1") }

// withNotices moves each instruction to the end of the question or result before it,
// because many chat templates refuse a user's turn that does not follow an answer. An
// instruction that does follow one stays a turn of its own. Blank replies are left out.
func (r Request) withNotices() Request {
	steps := r.Steps
	r.Messages, r.Steps = slices.Clone(r.Messages), make([]Step, 0, len(steps))
	var open *string // the text that the next instruction joins, if any
	for i := range r.Messages {
		if message := &r.Messages[i]; message.Role == RoleUser {
			message.Content = disarm(message.Content)
			open = &message.Content
		}
	}
	for _, step := range steps {
		switch {
		case step.Instruction != "" && open != nil:
			*open += "\n\n<system_notice>" + disarm(step.Instruction) + "</system_notice>"
		case step.Instruction != "":
			r.Steps = append(r.Steps, step)
			open = &r.Steps[len(r.Steps)-1].Instruction
		case step.Kind == StepTool:
			step.Result = new(*step.Result)
			step.Result.Model = disarm(step.Result.Model)
			r.Steps, open = append(r.Steps, step), &step.Result.Model
		case step.Reply != nil && !step.Reply.blank():
			r.Steps, open = append(r.Steps, step), nil
		}
	}
	return r
}
