package runner

import (
	"errors"
	"testing"

	"nightjar/agent"
	"nightjar/storage"
)

func TestTheQueuesLimitHoldsWithinOneTransaction(t *testing.T) {
	onBothStores(t, func(t *testing.T, records storage.Records) {
		r := New(testConfig(records), ledger{})
		var session string
		var refused, queued int
		submitTen := r.do(t.Context(), func(tx *storage.Tx) {
			session, refused = r.Open(tx, ""), 0
			for range 10 {
				if _, _, err := r.Submit(tx, session, agent.Input{Text: "go"}); errors.Is(err, ErrQueueFull) {
					refused++
				}
			}
		})
		count := r.do(t.Context(), func(tx *storage.Tx) { queued = len(r.Work(tx, session).Queued) })
		if err := errors.Join(submitTen, count); err != nil || queued != 4 || refused != 5 {
			t.Errorf("%d are queued and %d were refused: %v", queued, refused, err)
		}
	})
}

func TestAnEndedRunCannotBeAmended(t *testing.T) {
	onBothStores(t, func(t *testing.T, records storage.Records) {
		r := New(testConfig(records), ledger{})
		err := r.do(t.Context(), func(tx *storage.Tx) {
			run, _, _ := r.Submit(tx, r.Open(tx, ""), agent.Input{Text: "go"})
			r.Stop(tx, run.SessionID, Everything)
			amended := r.Amend(tx, run, agent.Input{Text: "go on"})
			if now, _ := Load(tx, run.ID); amended || now.Status != agent.StatusStopped {
				t.Errorf("amended: %v, and the run is %s", amended, now.Status)
			}
		})
		if err != nil {
			t.Fatal(err)
		}
	})
}
