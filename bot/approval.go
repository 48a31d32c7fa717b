package bot

import (
	"fmt"
	"strconv"
	"strings"

	"nightjar/agent"
	"nightjar/agent/runner"
	"nightjar/bot/internal/notices"
	"nightjar/bot/internal/outbox"
	"nightjar/internal/i18n"
)

const argumentsFile = "arguments.json"

// approvalRequest shows a parked run's call in full. Its buttons name the run and
// its number of steps, so that they can settle no later call.
func (b *Bot) approvalRequest(p place, run agent.Run) outbox.Group {
	call, _ := run.PendingCall()
	id := fmt.Sprint(run.ID, ":", len(run.Steps))
	deny := p.button(notices.Deny, verbDeny, id)
	group, code := p.text(notices.Approval(call, b.config.Runner.Approval)), outbox.Code(call.Shown())
	if len(code) == 1 {
		group = group.Then(code)
	} else { // The buttons are on the file, so that nobody approves what never arrived.
		failure := p.text(notices.NotSent.With(argumentsFile)).With(row(deny))
		group = append(group.Then(p.text(notices.SeeArguments)), outbox.Entry{FileName: argumentsFile, Plain: call.Shown(), Instead: &failure[0]})
	}
	return group.With(row(p.button(notices.Allow, verbAllow, id), deny), row(p.button(notices.AllowSession, verbGrant, id)))
}

func decide(choice runner.Choice) func(tapping, string) {
	return func(t tapping, argument string) {
		id, steps, _ := strings.Cut(argument, ":")
		onOwnRun(func(t tapping, run agent.Run) {
			if steps != strconv.Itoa(len(run.Steps)) || !t.runner.Decide(t.tx, run, idText(t.user), choice) {
				t.stale()
				return
			}
			call, _ := run.PendingCall()
			grant := runner.GrantFor(t.config.Runner.Loop, run)
			verdict := map[runner.Choice]i18n.Text{
				runner.Deny: notices.Denied.With(call.Name), runner.Allow: notices.Approved.With(call.Name),
				runner.AllowForSession: notices.Granted.With(strings.TrimSpace(call.Name + " " + grant.Target)),
			}[choice]
			if edit := t.text(verdict).Then(outbox.Code(call.Shown())); len(edit) == 1 {
				t.replace(edit)
			} else {
				t.done()
				t.say(verdict)
			}
		})(t, id)
	}
}
