package trace

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"nightjar/agent"
)

const (
	maxName            = 70
	maxDetail          = 500
	maxSnapshotMessage = 4000
)

// promisePattern is a last sentence that announces work, unlike "let me know".
var promisePattern = regexp.MustCompile(`(?i)(?:\b(?:let me|let's|i['’]ll|i will|i['’]m going to)(?: now| first| also)? ` +
	`(?:check|look|take a|search|read|analy[sz]e|run|fetch|create|write|dig|investigate|start|open|count|compare)|` +
	`(?:让我|我来|我将|我先|我现在)\S{0,4}(?:看|查|分析|搜索|读|生成))(?:[^.!?。！？\n]|\.\S)*[.:…。：]*\s*$`)

// clean masks a text and only then cuts it, so that no secret survives by being split.
func (s Store) clean(text string, limit int) string { return agent.Clip(s.Mask.Text(text), limit) }

func (s Store) failed(fact agent.TraceFact, failure *agent.Failure) agent.TraceFact {
	if failure != nil {
		fact.Code, fact.Detail = failure.Code, s.clean(failure.Cause, maxDetail)
	}
	return fact
}

// derive returns the facts of an event, but for those that the run's own record holds.
func (r *Recorder) derive(event agent.Event) []agent.TraceFact {
	run, fact := event.Run, agent.TraceFact{Kind: event.Kind, Time: event.Time, Model: event.Model, Try: event.Try}
	var others []agent.TraceFact
	switch event.Kind {
	case agent.EventRunStart:
		if len(run.Steps) > 0 || run.Attempts > 1 {
			fact.Detail = fmt.Sprintf("resumed after %d steps", len(run.Steps))
		}
		others = loaded(event)
	case agent.EventModelStart:
		fact.Messages = len(transcript(event.Request))
	case agent.EventModelEnd:
		fact.Messages = len(transcript(event.Request))
		fact = r.replied(fact, *event.Step)
		if r.options.Snapshots {
			fact.Snapshot = r.snapshot(event.Request)
		}
	case agent.EventCompaction:
		fact = r.replied(fact, *event.Step)
	case agent.EventSideCall:
		fact.Usage, fact.Duration = event.Spending.Usage, event.Spending.Duration
	case agent.EventToolStart:
		fact = r.store.calling(fact, *event.Call)
	case agent.EventToolEnd:
		fact = r.store.calling(fact, *event.Call)
		result := event.Step.Result
		fact.Duration, fact.Code, fact.Bytes, fact.Detail = event.Step.Duration, result.Code, len(result.Model), result.Trace(r.store.Mask.Text)
		if fact.Tool == "remember" && fact.Code == "" {
			others = []agent.TraceFact{{Kind: agent.FactMemorySaved, Time: event.Time}}
		}
	case agent.EventRunEnd:
		if run.Over() {
			return nil
		}
		fact.Kind = agent.FactRunLeft
		if run.Status == agent.StatusWaiting {
			call, _ := run.PendingCall()
			fact.Kind = agent.FactApprovalAsked
			fact = r.store.calling(fact, call)
		}
	}
	return append([]agent.TraceFact{fact}, others...)
}

// loaded says what a worker found in a run's session.
func loaded(event agent.Event) []agent.TraceFact {
	session := event.Session
	if session == nil {
		return nil
	}
	fact := agent.TraceFact{Kind: agent.FactSessionLoaded, Time: event.Time, Messages: len(session.Messages)}
	if session.Summary != "" {
		fact.Detail = "with a summary of earlier messages"
	} else if fact.Messages == 0 {
		fact.Detail = "no history"
	}
	facts := []agent.TraceFact{fact}
	if n := len(session.Memories); n > 0 {
		facts = append(facts, agent.TraceFact{Kind: agent.FactMemoryRecalled, Time: event.Time, Detail: fmt.Sprint("facts: ", n)})
	}
	return facts
}

func (r *Recorder) replied(fact agent.TraceFact, step agent.Step) agent.TraceFact {
	fact.Duration = step.Duration
	if reply := step.Reply; reply != nil {
		fact.Model, fact.Usage, fact.Finish = reply.Model, reply.Usage, r.store.clean(reply.Finish, maxName)
		switch {
		case len(reply.Calls) > 0:
		case reply.StrayCall:
			fact.Code = agent.CodeStrayCall
		case strings.TrimSpace(reply.Text) == "":
			fact.Code = agent.CodeEmptyAnswer
		case fact.Kind == agent.EventModelEnd && promisePattern.MatchString(reply.Text):
			fact.Code = agent.CodeEarlyStop
		}
	}
	return r.store.failed(fact, step.Failure)
}

func (s Store) calling(fact agent.TraceFact, call agent.ToolCall) agent.TraceFact {
	fact.Tool, fact.CallID, fact.Arguments = s.clean(call.Name, maxName), s.clean(call.ID, maxName), s.clean(call.Arguments, maxDetail)
	return fact
}

// transcript returns a request as the messages that the model gets.
func transcript(request *agent.Request) []agent.Message {
	messages := slices.Clip(request.Messages)
	for _, step := range request.Steps {
		switch {
		case step.Reply != nil:
			text := step.Reply.Text
			for _, call := range step.Reply.Calls {
				text += "\n" + call.Name + " " + call.Arguments
			}
			messages = append(messages, agent.Message{Role: agent.RoleAssistant, Content: strings.TrimSpace(text)})
		case step.Result != nil:
			messages = append(messages, agent.Message{Role: "tool", Content: step.Result.Model})
		case step.Instruction != "":
			messages = append(messages, agent.Message{Role: agent.RoleUser, Content: step.Instruction})
		}
	}
	return messages
}

func (r *Recorder) snapshot(request *agent.Request) string {
	var parts []string
	for _, message := range transcript(request) {
		parts = append(parts, fmt.Sprintf("[%s]\n%s", message.Role, r.store.clean(cmp.Or(message.Content, "(empty)"), maxSnapshotMessage)))
	}
	return strings.Join(parts, "\n\n")
}
