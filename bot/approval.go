package bot

import (
	"fmt"
	"strconv"
	"strings"

	"nightjar/agent"
	"nightjar/agent/runner"
	"nightjar/bot/internal/notices"
	"nightjar/bot/internal/outbox"
)

// approvalRequest shows a parked run's call in full. Its buttons name the run and
// its number of steps, so that they can settle no later call.
func (b *Bot) approvalRequest(p place, run agent.Run) outbox.Group {
	call, _ := run.PendingCall()
	group, code := p.text(notices.Approval(call, b.config.Runner.Approval)), outbox.Code(call.Shown())
	if len(code) > 1 {
		group = append(outbox.Group{{FileName: "arguments.json", Plain: call.Shown()}}, group...)
		code = p.text(notices.SeeArguments)
	}
	id := fmt.Sprint(run.ID, ":", len(run.Steps))
	return group.Then(code).With(
		row(p.button(notices.Allow, verbAllow, id), p.button(notices.Deny, verbDeny, id)),
		row(p.button(notices.AllowSession, verbGrant, id)))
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
			verdict := map[runner.Choice]notices.Text{
				runner.Deny: notices.Denied.With(call.Name), runner.Allow: notices.Approved.With(call.Name),
				runner.AllowForSession: notices.Granted.With(strings.TrimSpace(call.Name + " " + grant.Target)),
			}[choice]
			edit := t.text(verdict).Then(outbox.Code(agent.Clip(call.Shown(), 1000)))[:1]
			edit[0].Edit = t.message
			t.toast(notices.Text{}, edit...)
		})(t, id)
	}
}
