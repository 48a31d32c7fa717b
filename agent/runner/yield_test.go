package runner

import (
	"slices"
	"testing"

	"nightjar/agent"
	"nightjar/storage"
)

func TestAPersonsInputGoesAheadOfAlertsAndWatchesOnly(t *testing.T) {
	onBothStores(t, func(t *testing.T, records storage.Records) {
		r := New(testConfig(records), ledger{})
		var line []string
		var aheadOfLast int
		err := r.do(t.Context(), func(tx *storage.Tx) {
			session := r.Open(tx, "")
			for _, input := range []agent.Input{
				{Text: "alert", Task: agent.TaskAlert},
				{Text: "reminder", Task: agent.TaskScheduled},
				{Text: "watch", Task: agent.TaskScheduled, Watch: &agent.Watch{}},
				{Text: "first"},
				{Text: "second"},
			} {
				_, ahead, _ := r.Submit(tx, session, input)
				aheadOfLast = len(ahead.Runs(tx))
			}
			line = nil
			for _, run := range r.Work(tx, session).Runs(tx) {
				line = append(line, run.Input.Text)
			}
		})
		if err != nil || aheadOfLast != 2 || !slices.Equal(line, []string{"reminder", "first", "second", "alert", "watch"}) {
			t.Errorf("the line is %q, with %d ahead of the last input: %v", line, aheadOfLast, err)
		}
	})
}
