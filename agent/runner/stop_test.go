package runner

import (
	"context"
	"sync/atomic"
	"testing"

	"nightjar/agent"
	"nightjar/storage"
)

// twoCalls is a model that asks for the tool "first", and then "second".
type twoCalls struct{ turns atomic.Int32 }

func (*twoCalls) Name() string { return "two calls" }

func (m *twoCalls) Stream(context.Context, agent.Request, func(string)) (agent.Reply, error) {
	m.turns.Add(1)
	return agent.Reply{Calls: []agent.ToolCall{{Name: "first", Arguments: "{}"}, {Name: "second", Arguments: "{}"}}}, nil
}

// A stop during a tool ends it, and one between two tools starts nothing more.
func TestAStopEndsTheToolAndStartsNoOther(t *testing.T) {
	onBothStores(t, func(t *testing.T, records storage.Records) {
		for _, during := range []bool{true, false} {
			config, model, ended := testConfig(records), &twoCalls{}, make(chan error, 1)
			r := New(config, ledger{})
			var run agent.Run
			stop := func() {
				if err := r.do(t.Context(), func(tx *storage.Tx) { r.Stop(tx, run.SessionID, Everything) }); err != nil {
					t.Error(err)
				}
			}
			config.Loop.Models.Default = model
			config.Loop.Tools = []agent.Tool{
				agent.NewTool("first", "", func(ctx context.Context, _ agent.Scope, _ struct{}) (agent.Output, error) {
					if during {
						stop()
						<-ctx.Done()
					}
					ended <- Commit(ctx, func(tx *storage.Tx) { tx.Publish("written", "") })
					return agent.Output{}, nil
				}),
				agent.NewTool("second", "", func(context.Context, agent.Scope, struct{}) (agent.Output, error) {
					t.Error("the second tool started")
					return agent.Output{}, nil
				}),
			}
			config.Loop.Hooks.AfterTool = func(output agent.Output) agent.Output {
				stop()
				return output
			}

			err := r.do(t.Context(), func(tx *storage.Tx) { run, _, _ = r.Submit(tx, r.Open(tx, ""), agent.Input{Text: "go"}) })
			if err != nil {
				t.Fatal(err)
			}
			last, err := r.Await(t.Context(), run)
			if err != nil || last.Status != agent.StatusStopped || len(last.Steps) != 1 || model.turns.Load() != 1 {
				t.Errorf("%v: the run is %s with %d steps, after %d turns", err, last.Status, len(last.Steps), model.turns.Load())
			}
			if err := <-ended; (err != nil) != during {
				t.Errorf("the tool's write gave %v; it came after the stop: %v", err, during)
			}
		}
	})
}
