package trace_test

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"nightjar/agent"
	"nightjar/internal/mask"
	"nightjar/internal/trace"
	"nightjar/storage"
	"nightjar/storage/sqlitestore"
)

func TestFactsAreTypedMaskedAndCut(t *testing.T) {
	records, err := sqlitestore.Open(t.Context(), filepath.Join(t.TempDir(), "db"))
	if err != nil {
		t.Fatal(err)
	}
	defer records.Close()
	const secret = "made-up-secret"
	padding := strings.Repeat("x", 490) // Puts the secret across the cut.
	run := &agent.Run{ID: "r", Outcome: agent.Failf(agent.CodeModelDown, "no %s", secret).Outcome()}
	call := &agent.ToolCall{ID: "c", Name: "read_file", Arguments: secret}

	record := trace.Recorder(records, mask.New(secret), time.Hour)
	for _, event := range []agent.Event{
		{Kind: agent.EventModelDelta, Delta: "not a fact"},
		{Kind: agent.EventModelEnd, Step: &agent.Step{Duration: time.Second, Reply: &agent.Reply{Usage: agent.Usage{Input: 5}}}},
		{Kind: agent.EventToolStart, Call: call},
		{Kind: agent.EventToolEnd, Call: call, Step: &agent.Step{Result: &agent.ToolResult{Code: agent.CodeToolFailed, Model: padding + secret + padding}}},
		{Kind: agent.EventRunEnd},
	} {
		event.Run = run
		record(event)
	}
	want := []agent.TraceFact{
		{Kind: agent.EventModelEnd, RunID: "r", Duration: time.Second, Usage: agent.Usage{Input: 5}},
		{Kind: agent.EventToolStart, RunID: "r", Tool: "read_file", CallID: "c", Detail: "[secret]"},
		{Kind: agent.EventToolEnd, RunID: "r", Tool: "read_file", CallID: "c", Code: agent.CodeToolFailed, Detail: padding + "[secret…"},
		{Kind: agent.EventRunEnd, RunID: "r", Reason: agent.ReasonFailed, Code: agent.CodeModelDown, Detail: "no [secret]"},
	}
	if err := storage.Update(t.Context(), records, func(tx *storage.Tx) error {
		if diff := cmp.Diff(want, trace.Facts(tx, "r")); diff != "" {
			t.Error(diff)
		}
		return nil
	}); err != nil {
		t.Fatal(err)
	}
}
