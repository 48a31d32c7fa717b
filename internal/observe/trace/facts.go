package trace

import (
	"cmp"
	"slices"

	"nightjar/agent"
	"nightjar/storage"
)

// factsOf returns a run's stored facts, and those that its own record and steps
// hold. These cost no write, and no crash loses them.
func (s Store) factsOf(tx *storage.Tx, run agent.Run) []agent.TraceFact {
	all := slices.Concat([]agent.TraceFact{{Kind: agent.FactQueued, Time: run.Submitted}}, slices.Concat(facts.All(tx, run.ID)...))
	calls := map[string]agent.ToolCall{}
	for _, step := range run.Steps {
		fact := agent.TraceFact{Kind: agent.EventKind(step.Kind), Time: step.Started.Add(step.Duration), Duration: step.Duration}
		switch {
		case step.Reply != nil:
			for _, call := range step.Reply.Calls {
				calls[call.ID] = call
			}
			continue
		case step.Result != nil:
			continue
		case step.Decision != nil:
			fact = s.calling(fact, calls[step.Decision.CallID])
			fact.Detail = "allowed by " + step.Decision.By
			if !step.Decision.Allowed {
				fact.Code, fact.Detail = agent.CodeDenied, "denied by "+cmp.Or(step.Decision.By, "the time limit")
			}
		case step.Attachment != nil:
			fact.Detail = s.clean(step.Attachment.Name, maxDetail)
		default:
			fact.Detail = s.clean(step.Instruction, maxDetail)
		}
		all = append(all, s.failed(fact, step.Failure))
	}
	if run.Over() {
		if saved := len(run.Exchange()); saved > 0 {
			all = append(all, agent.TraceFact{Kind: agent.FactSessionSaved, Time: run.Ended, Messages: saved})
		}
		if run.Answer != "" {
			all = append(all, agent.TraceFact{Kind: agent.FactAnswer, Time: run.Ended, Detail: s.clean(run.Answer, maxDetail)})
		}
		all = append(all, s.ending(run))
	}
	for i, fact := range all {
		all[i] = withIDs(run, fact)
	}
	slices.SortStableFunc(all, func(a, b agent.TraceFact) int { return a.Time.Compare(b.Time) })
	return all
}

func (s Store) ending(run agent.Run) agent.TraceFact {
	fact := agent.TraceFact{Kind: agent.EventRunEnd, Time: run.Ended, Duration: run.Ended.Sub(run.Submitted), Reason: run.Reason}
	return withIDs(run, s.failed(fact, run.Failure))
}

// withIDs names a fact's run, which a stored fact leaves to its key.
func withIDs(run agent.Run, fact agent.TraceFact) agent.TraceFact {
	fact.RunID, fact.SessionID = run.ID, run.SessionID
	return fact
}
