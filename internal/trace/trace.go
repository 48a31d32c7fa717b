// Package trace derives facts for debugging from the events of runs, and stores them.
package trace

import (
	"context"
	"log/slog"
	"regexp"
	"time"

	"nightjar/agent"
	"nightjar/agent/runner"
	"nightjar/internal/mask"
	"nightjar/storage"
)

// facts is keyed by run id, and expires with the run.
const facts storage.List[agent.TraceFact] = "facts"

const (
	writeTimeout = 5 * time.Second
	maxDetail    = 500
)

// Recorder returns a listener that stores each run's facts. They are best
// effort: a crash loses those since the run's last tool call.
func Recorder(records storage.Records, secrets mask.Secrets, retention time.Duration) func(agent.Event) {
	unwritten := map[string][]agent.TraceFact{}
	return func(event agent.Event) {
		if event.Passing() {
			return
		}
		id := event.Run.ID
		unwritten[id] = append(unwritten[id], derive(event, secrets))
		if event.Kind != agent.EventToolEnd && event.Kind != agent.EventRunEnd && event.Kind != agent.EventCompaction {
			return
		}
		defer delete(unwritten, id)
		ctx, cancel := context.WithTimeout(context.Background(), writeTimeout)
		defer cancel()
		if err := storage.Update(ctx, records, func(tx *storage.Tx) error {
			facts.Push(tx, id, retention, unwritten[id]...)
			return nil
		}); err != nil {
			slog.Warn("trace facts were not stored", "run", id, "error", err)
		}
	}
}

// promisePattern is a last sentence that announces work, unlike "let me know".
var promisePattern = regexp.MustCompile(`(?i)(?:\b(?:let me|let's|i['’]ll|i will|i['’]m going to)(?: now| first| also)? ` +
	`(?:check|look|take a|search|read|analy[sz]e|run|fetch|create|write|dig|investigate|start|open|count|compare)|` +
	`(?:让我|我来|我将|我先|我现在)\S{0,4}(?:看|查|分析|搜索|读|生成))(?:[^.!?。！？\n]|\.\S)*[.:…。：]*\s*$`)

func derive(event agent.Event, secrets mask.Secrets) agent.TraceFact {
	run := event.Run
	fact := agent.TraceFact{Kind: event.Kind, Time: event.Time, RunID: run.ID, SessionID: run.SessionID}
	fail := func(failure *agent.Failure) {
		if failure != nil {
			fact.Code, fact.Detail = failure.Code, agent.Clip(secrets.Text(failure.Cause), maxDetail)
		}
	}
	if call := event.Call; call != nil {
		fact.Tool, fact.CallID, fact.Detail = call.Name, call.ID, agent.Clip(secrets.Text(call.Arguments), maxDetail)
	}
	if step := event.Step; step != nil {
		fact.Duration = step.Duration
		fail(step.Failure)
		if step.Reply != nil {
			fact.Usage = step.Reply.Usage
			if event.Kind == agent.EventModelEnd && len(step.Reply.Calls) == 0 && promisePattern.MatchString(step.Reply.Text) {
				fact.Code = agent.CodeEarlyStop
			}
		}
		if step.Result != nil {
			fact.Code, fact.Detail = step.Result.Code, step.Result.Trace(secrets.Text)
		}
	}
	if event.Kind == agent.EventRunEnd {
		fact.Duration, fact.Reason = run.Spent(), run.Reason
		fail(run.Failure)
	}
	return fact
}

// Facts returns a run's facts, oldest first.
func Facts(tx *storage.Tx, runID string) []agent.TraceFact { return facts.All(tx, runID) }

// Feature deletes the facts of forgotten runs.
func Feature() runner.Feature {
	return runner.Feature{Forgot: func(tx *storage.Tx, _ string, runIDs []string) {
		for _, id := range runIDs {
			facts.Delete(tx, id)
		}
	}}
}
