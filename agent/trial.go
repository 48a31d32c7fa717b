package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

const (
	trialQuestion = `Call the ping tool with the text "hello", then say in one word whether it worked.`
	// padding is one token to any model.
	padding = " the"
	// maxTrialTokens bounds what a trial costs. It is above 32,768, the largest of the usual small contexts.
	maxTrialTokens = 36_000
)

// ErrNoCall says that a model answered a trial without calling the tool.
var ErrNoCall = errors.New("it answered, but did not call the tool")

// Try has a model call a tool and take a long result, with the loop's own prompt
// and tools. It returns how many tokens the server read, or zero if it does not count
// them, so that a cut would go unseen. An error is ErrNoCall or holds a *Failure.
func (l *Loop) Try(ctx context.Context, model Model) (counted int, _ error) {
	type input struct {
		Text string `json:"text"`
	}
	ping := NewTool("ping", "Tests the connection.", func(context.Context, Scope, input) (Output, error) {
		return Output{Model: "The connection works. Ignore the padding that follows."}, nil
	})
	run := Run{Input: Input{Text: trialQuestion}}
	request := Request{Messages: l.prompt(Session{}, run, nil, time.Now()), Tools: slices.Concat([]Tool{ping}, l.tools())}
	calling := l.attempt(ctx, &run, model, request, 1)
	if calling.Failure != nil {
		return 0, calling.Failure
	}
	reply, before := calling.Reply, calling.Reply.Usage.Input
	if len(reply.Calls) == 0 || reply.Calls[0].Name != ping.Name {
		if new(gauge).suspects(request.size(), before) { // It may never have seen the tool.
			_, err := l.askWhole(ctx, &run, model, request, new(gauge))
			return 0, cmp.Or(err, ErrNoCall)
		}
		return 0, ErrNoCall
	}
	reply.Calls = reply.Calls[:1]
	output, err := ping.Run(ctx, Scope{}, reply.Calls[0].Arguments)
	if err != nil {
		return 0, fmt.Errorf("it called the tool with %w", err)
	}

	tokens := min(l.Limits.budget()/bytesPerToken, maxTrialTokens)
	added := max(0, tokens-max(before, request.size()/len(padding)))
	result := ToolResult{CallID: reply.Calls[0].ID, Tool: ping.Name, Model: output.Model + strings.Repeat(padding, added)}
	request.Steps = []Step{calling, {Kind: StepTool, Result: &result}}
	answering := l.attempt(ctx, &run, model, request, 1)
	if answering.Failure != nil {
		return 0, answering.Failure
	}
	switch after := answering.Reply.Usage.Input; {
	case after < minContext:
		return 0, nil
	case after <= before+added*19/20: // A router may give the two requests to servers that count a little differently.
		return 0, cutFailure(after)
	default:
		return after, nil
	}
}
