package runner

import (
	"context"
	"slices"
	"time"

	"nightjar/agent"
	"nightjar/storage"
)

// Choice is a person's answer to a request for approval.
type Choice int

// The choices.
const (
	Deny Choice = iota
	Allow
	// AllowForSession also grants the run's user later calls of that tool on that target.
	AllowForSession
)

// Approvals returns a BeforeTool hook that holds each call of the tools that ask,
// until it is decided or covered by a grant. An unattended run has no grants.
func Approvals(loop *agent.Loop, asks func(tool string) bool) func(agent.Scope, agent.Run, agent.ToolCall) error {
	return func(scope agent.Scope, run agent.Run, call agent.ToolCall) error {
		if !asks(call.Name) {
			return nil
		}
		for _, step := range run.Steps {
			switch decision := step.Decision; {
			case decision == nil || decision.CallID != call.ID:
			case decision.Allowed:
				return nil
			case decision.By == "":
				return agent.Failf(agent.CodeDenied, "nobody approved this call in time, so it was not made")
			default:
				return agent.Failf(agent.CodeDenied, "the user denied this call, so it was not made; do not try another way to the same end")
			}
		}
		if !run.Input.Unattended() && slices.Contains(scope.Session.Grants, GrantFor(loop, run)) {
			return nil
		}
		return agent.ErrApproval
	}
}

// GrantFor returns the grant that would cover a run's pending call.
func GrantFor(loop *agent.Loop, run agent.Run) agent.Grant {
	call, _ := run.PendingCall()
	grant := agent.Grant{User: run.Input.User, Tool: call.Name}
	if tool, _ := loop.Tool(call.Name); tool.Target != nil {
		grant.Target = tool.Target(call.Arguments)
	}
	return grant
}

// park leaves the run in the store, with no worker, until it is decided or its time is up.
func (l lease) park(ctx context.Context, run agent.Run) error {
	run.Status, run.Attempts, run.ActiveToolCall = agent.StatusWaiting, run.Attempts-1, ""
	return l.write(ctx, func(tx *storage.Tx, session head) {
		l.putStatus(tx, run)
		l.reserve(tx, session, "", l.config.Approval)
		l.channel.Parked(tx, run)
	})
}

// Decide settles the pending call of a run that Load returned, and reports whether it was waiting.
func (r *Runner) Decide(tx *storage.Tx, run agent.Run, user string, choice Choice) bool {
	if run.Status != agent.StatusWaiting {
		return false
	}
	session, _ := sessions.Get(tx, run.SessionID)
	if choice == AllowForSession {
		session.Grants = append(session.Grants, GrantFor(r.config.Loop, run))
	}
	r.putStatus(tx, r.decided(tx, run, user, choice != Deny))
	r.activate(tx, session, run.ID)
	return true
}

func (r *Runner) decided(tx *storage.Tx, run agent.Run, user string, allowed bool) agent.Run {
	call, _ := run.PendingCall()
	run = r.addStep(tx, run, agent.Step{
		Kind: agent.StepApproval, Started: time.Now(), Decision: &agent.Decision{CallID: call.ID, Allowed: allowed, By: user},
	})
	run.Status, run.ActiveToolCall = agent.StatusRunning, "" // No worker has begun the call.
	return run
}
