package agent_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"nightjar/agent"
)

func TestAWatchIsQuietOnlyIfItLookedAtAllThatItTried(t *testing.T) {
	type input struct {
		Source string `json:"source"`
		order
	}
	pull := agent.NewReadOnlyTool("pull", "", func(ctx context.Context, scope agent.Scope, in input) (agent.Output, error) {
		return obey(ctx, scope, in.order)
	})
	pull.Target = func(arguments string) string { return gjson.Get(arguments, "source").Str }
	list := pull
	list.Name, list.Orients = "list", true
	tools := map[string]agent.Tool{"pull": pull, "list": list}
	loop := agent.Loop{Limits: agent.Limits{Tool: time.Minute}}

	for script, isQuiet := range map[string]bool{
		"list prod work":                    false,
		"list prod work, pull prod work":    true,
		"pull prod fail, pull Prod work":    true,
		"pull prod fail, pull staging work": false,
	} {
		run := agent.Run{Input: agent.Input{Watch: &agent.Watch{}}}
		for call := range strings.SplitSeq(script, ",") {
			words := strings.Fields(call)
			arguments := `{"source":"` + words[1] + `","do":"` + words[2] + `"}`
			run.Add(loop.Use(t.Context(), tools[words[0]], agent.Session{}, run, agent.ToolCall{Name: words[0], Arguments: arguments}))
		}
		run.End(agent.Outcome{Reason: agent.ReasonFinished, Answer: "NOTHING_NEW"})
		if run.Quiet() != isQuiet {
			t.Errorf("%s: quiet is %t", script, run.Quiet())
		}
	}
}
