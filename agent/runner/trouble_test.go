package runner

import (
	"context"
	"slices"
	"testing"

	"nightjar/agent"
	"nightjar/storage"
)

// parrot answers with the question.
type parrot struct{}

func (parrot) Name() string { return "parrot" }
func (parrot) Stream(_ context.Context, request agent.Request, _ func(string)) (agent.Reply, error) {
	return agent.Reply{Text: request.Messages[len(request.Messages)-1].Content}, nil
}

func TestAPanicFailsItsRunAndNotTheNext(t *testing.T) {
	trip := func(input agent.Input, place string) {
		if input.Text == place {
			panic("made up")
		}
	}
	onBothStores(t, func(t *testing.T, records storage.Records) {
		config := testConfig(records)
		config.Loop.Models.Default = parrot{}
		config.Loop.Hooks.BeforeAnswer = func(_ context.Context, _ agent.Scope, run agent.Run, outcome agent.Outcome) (agent.Outcome, string) {
			trip(run.Input, "in a hook")
			return outcome, ""
		}
		config.Features = []Feature{{
			Recall:   func(_ *storage.Tx, input agent.Input) []string { trip(input, "in the claim"); return nil },
			Recorded: func(_ *storage.Tx, run agent.Run, _ agent.Step) { trip(run.Input, "in a step's commit") },
			Changed: func(_ *storage.Tx, run agent.Run) {
				if run.Answer != "" {
					trip(run.Input, "in the ending")
				}
			},
		}}
		r := New(config, ledger{})
		for _, text := range []string{"in the claim", "in a step's commit", "in a hook", "in the ending", "nowhere"} {
			var run agent.Run
			var delivered []string
			err := r.do(t.Context(), func(tx *storage.Tx) { run, _, _ = r.Submit(tx, r.Continue(tx, "chat"), agent.Input{Text: text}) })
			if err == nil {
				run, err = r.Await(t.Context(), run)
			}
			if err == nil {
				err = r.do(t.Context(), func(tx *storage.Tx) { delivered = deliveries.Range(tx, run.SessionID, -1, -1) })
			}
			panicked := run.Failure != nil && run.Failure.Code == agent.CodePanic
			if err != nil || panicked != (text != "nowhere") || !slices.Equal(delivered, []string{run.ID}) {
				t.Errorf("%s: %s, %v, delivered %v: %v", text, run.Status, run.Failure, delivered, err)
			}
		}
	})
}
