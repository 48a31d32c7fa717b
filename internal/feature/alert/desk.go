package alert

import (
	"context"
	"log/slog"
	"slices"
	"time"

	"nightjar/agent"
	"nightjar/agent/runner"
	"nightjar/storage"
)

const (
	// runPoll is how often alerts that wait for a run to end look whether it has.
	runPoll = time.Second
	// hush is how long no run follows one that was stopped.
	hush = time.Minute
)

// Chats is the channel that alerts go to. An input names its chat as in feature.Chats.
type Chats interface {
	Allowed(tx *storage.Tx, input agent.Input) bool
	// ShowAlerts sends a card's message, or updates it.
	ShowAlerts(tx *storage.Tx, input agent.Input, card Card)
	// Investigate adds a run to the transaction, and returns its id, or "" if the queue has no room.
	Investigate(tx *storage.Tx, input agent.Input) (runID string)
}

// Desk takes alerts in and tends them. Any number of desks can share the records.
type Desk struct {
	records storage.Records
	chats   Chats
	mask    func(string) string
	// investigates is false where there is no model.
	investigates bool
	// turn lets this process make one change at a time, since those of a storm would all conflict.
	turn chan struct{}
}

// NewDesk returns one that masks all text of an alert before it keeps any.
func NewDesk(records storage.Records, chats Chats, mask func(string) string, investigates bool) *Desk {
	return &Desk{records, chats, mask, investigates, make(chan struct{}, 1)}
}

func (d *Desk) change(ctx context.Context, change func(*storage.Tx)) error {
	select {
	case d.turn <- struct{}{}:
	case <-ctx.Done():
		return ctx.Err()
	}
	defer func() { <-d.turn }()
	return runner.Contain(func() error { return storage.Do(ctx, d.records, change) })
}

// Serve shows and investigates what has come in, until ctx ends. The commit that does
// either also notes that it is done, so it happens once however many processes serve.
func (d *Desk) Serve(ctx context.Context) error {
	due, err := storage.Watch(ctx, d.records, dueKey, dueKey, time.Second)
	if err != nil {
		return err
	}
	for conversation := range due {
		if err := d.change(ctx, func(tx *storage.Tx) { d.tend(tx, conversation, time.Now()) }); err != nil && ctx.Err() == nil {
			slog.Error("alerts were not passed on, and stay due", "conversation", conversation, "error", err)
		}
	}
	return nil
}

func (d *Desk) tend(tx *storage.Tx, conversation string, now time.Time) {
	h, found := hooks.Get(tx, conversation)
	if !found || !d.chats.Allowed(tx, h.Input) {
		tx.Unschedule(dueKey, conversation)
		return
	}
	var again []time.Time
	if at, waits := d.investigate(tx, &h, now); waits {
		again = append(again, at)
	}
	d.show(tx, &h, now)
	if len(h.Changed) > 0 {
		again = append(again, editAllowance.next(h.EditsWhole))
	}
	hooks.Put(tx, conversation, h, 0)
	if len(again) == 0 {
		tx.Unschedule(dueKey, conversation)
	} else {
		tx.Schedule(dueKey, conversation, slices.MinFunc(again, time.Time.Compare))
	}
}

// show sends each new card, and as many edits as are allowed.
func (d *Desk) show(tx *storage.Tx, h *hook, now time.Time) {
	changed := load(tx, h.Changed)
	h.Changed = nil
	for _, card := range changed {
		if card.Shown && now.Before(editAllowance.next(h.EditsWhole)) {
			h.Changed = append(h.Changed, card.ID)
			continue
		}
		if card.Shown {
			h.EditsWhole = editAllowance.spend(h.EditsWhole, now)
		}
		d.chats.ShowAlerts(tx, h.Input, card)
		card.Shown = true
		cards.Put(tx, card.ID, card, Life)
	}
}

// load leaves out the cards that are gone.
func load(tx *storage.Tx, ids []string) (all []Card) {
	for _, id := range ids {
		if card, found := cards.Get(tx, id); found {
			all = append(all, card)
		}
	}
	return all
}

// investigate starts one run for all the cards that wait, or says when to try again.
func (d *Desk) investigate(tx *storage.Tx, h *hook, now time.Time) (again time.Time, waits bool) {
	if len(h.Waiting) == 0 {
		return now, false
	}
	last, hasRun := runner.Load(tx, h.Run)
	wasStopped := last.Status == agent.StatusStopped
	var waiting []Card
	var stillWaiting []string
	for _, card := range load(tx, h.Waiting) {
		isCalledOff := wasStopped && card.Grown.Before(last.Ended)
		isFiring := len(card.active(now)) > 0 || card.Others.Firing > 0
		if d.investigates && isFiring && !isCalledOff {
			waiting, stillWaiting = append(waiting, card), append(stillWaiting, card.ID)
		} else {
			h.settle(tx, card)
		}
	}
	h.Waiting = stillWaiting
	if len(waiting) == 0 {
		return now, false
	}

	allowed := runAllowance.next(h.RunsWhole)
	if wasStopped {
		allowed = later(allowed, last.Ended.Add(hush))
	}
	switch oldest := waiting[0]; {
	case now.Before(allowed):
		h.postpone(tx, waiting, allowed)
		return allowed, true
	case hasRun && !last.Over():
		return now.Add(runPoll), true
	case oldest.Investigated && now.Before(oldest.gathered()): // A storm gets a run as it begins, and one more when it has passed.
		return oldest.gathered(), true
	}
	runID := d.chats.Investigate(tx, question(h.Input, waiting, now))
	if runID == "" {
		return now.Add(runPoll), true
	}
	for _, card := range waiting {
		card.Investigated = true
		h.settle(tx, card)
	}
	h.Waiting, h.Run, h.RunsWhole = nil, runID, runAllowance.spend(h.RunsWhole, now)
	return now, false
}

// postpone has some cards say when their run will come.
func (h *hook) postpone(tx *storage.Tx, waiting []Card, until time.Time) {
	for _, card := range waiting {
		if !card.Deferred.Equal(until) {
			card.Deferred, h.Changed = until, withOnce(h.Changed, card.ID)
			cards.Put(tx, card.ID, card, Life)
		}
	}
}

// settle stores a card that waits no longer.
func (h *hook) settle(tx *storage.Tx, card Card) {
	if !card.Deferred.IsZero() {
		h.Changed = withOnce(h.Changed, card.ID)
	}
	card.Samples, card.Deferred = nil, time.Time{}
	cards.Put(tx, card.ID, card, Life)
}
