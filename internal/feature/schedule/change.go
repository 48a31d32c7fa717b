package schedule

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"nightjar/agent"
	"nightjar/agent/runner"
	"nightjar/storage"
)

const (
	// changes is keyed by chat and a change's id, and kept for feature.UndoLife.
	changes storage.Expendable[Change] = "schedule-undo"

	// handleLength is how much of an entry's id the model is given to repeat.
	handleLength = 6
	// recalledText is how much of an entry's text the model sees with each question.
	recalledText = 200
)

// Change is what a call of the tool did. Old is nil if an entry was set, and New if one was cancelled.
type Change struct {
	ID  string `json:"id"`
	Old *Entry `json:"old,omitempty"`
	New *Entry `json:"new,omitempty"`
}

// apply stores the chat's entries as they are after the change, unless they would be too many.
func (c Change) apply(tx *storage.Tx, chat string) error {
	entries := slices.DeleteFunc(Entries(tx, chat), func(e Entry) bool { return c.Old != nil && e.ID == c.Old.ID })
	if c.New != nil {
		entries = append(entries, *c.New)
	}
	if len(entries) > maxEntries {
		return fmt.Errorf("%d schedules are set already; the user can cancel some with /schedules", maxEntries)
	}
	put(tx, chat, entries)
	return nil
}

// Undoable returns a recent change of a chat, unless its new entry has been changed or has ended since.
func Undoable(tx *storage.Tx, chat, id string) (Change, bool) {
	change, found := changes.Get(tx, chat+":"+id)
	if !found || change.New == nil {
		return change, found
	}
	return change, slices.ContainsFunc(Entries(tx, chat), func(e Entry) bool { return e.ID == change.New.ID })
}

// Undo brings back the old entry of a change that Undoable returned, if there is room for it.
// A reminder whose time has passed meanwhile is due at once; a recurring task waits for its next.
func Undo(tx *storage.Tx, chat string, change Change) (restored Entry, ok bool) {
	restored = *change.Old
	if next, err := Next(restored.Cron, time.Now(), restored.Input.Location()); err == nil && next.After(restored.Next) {
		restored.Next = next
	}
	if reverse := (Change{Old: change.New, New: &restored}); reverse.apply(tx, chat) != nil {
		return Entry{}, false
	}
	changes.Delete(tx, chat+":"+change.ID)
	return restored, true
}

func (e Entry) handle() string { return e.ID[:min(len(e.ID), handleLength)] }

// when is the entry's time, for the model.
func (e Entry) when() string {
	zone := e.Input.Location()
	next := e.Next.In(zone).Format(wallClock) + " " + zone.String()
	if e.Cron == "" {
		return next
	}
	return fmt.Sprintf("%s, then by cron %q", next, e.Cron)
}

// describe gives the model a line for each entry.
func describe(entries []Entry) (lines []string) {
	for _, e := range entries {
		lines = append(lines, fmt.Sprintf("Schedule %s, for %s: %s", e.handle(), e.when(), agent.Clip(e.Input.Text, recalledText)))
	}
	return lines
}

func find(entries []Entry, handle string) (Entry, error) {
	i := slices.IndexFunc(entries, func(e Entry) bool { return strings.EqualFold(e.handle(), handle) })
	if i < 0 {
		return Entry{}, fmt.Errorf("no schedule has the id %q; one that has fired or changed is gone. There are %d now:\n%s",
			handle, len(entries), strings.Join(describe(entries), "\n"))
	}
	return entries[i], nil
}

// Feature tells the model of its chat's entries whenever a person asks, so that it can change "that reminder".
func Feature() runner.Feature {
	return runner.Feature{Recall: func(tx *storage.Tx, input agent.Input) []string {
		if input.Unattended() {
			return nil
		}
		return describe(Entries(tx, input.Chat))
	}}
}
