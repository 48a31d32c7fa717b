// Package schedule keeps each chat's reminders and recurring tasks, and says when one is due.
package schedule

import (
	"context"
	"log/slog"
	"slices"
	"time"

	"nightjar/agent"
	"nightjar/agent/runner"
	"nightjar/internal/feature"
	"nightjar/storage"
)

const (
	// agendas is keyed by chat, and kept while it has an entry.
	agendas storage.Expendable[agenda] = "schedule"
	// dueKey holds each chat with an entry, due when its earliest is.
	dueKey = "due:schedule"

	maxEntries = 25
)

type agenda struct {
	Entries []Entry `json:"entries"`
}

// Entry is something to be asked later.
type Entry struct {
	ID string `json:"id"`
	// Input has the text, and its creator's user, chat, zone and origin.
	Input agent.Input `json:"input"`
	// Cron is empty for an entry that fires once.
	Cron string    `json:"cron,omitempty"`
	Next time.Time `json:"next"`
}

// Entries returns a chat's, the soonest first.
func Entries(tx *storage.Tx, chat string) []Entry {
	a, _ := agendas.Get(tx, chat)
	return a.Entries
}

// Delete removes the selected entries of a chat, and reports whether there were any.
func Delete(tx *storage.Tx, chat string, selected func(Entry) bool) bool {
	entries := Entries(tx, chat)
	found := slices.ContainsFunc(entries, selected)
	if found {
		put(tx, chat, slices.DeleteFunc(entries, selected))
	}
	return found
}

func put(tx *storage.Tx, chat string, entries []Entry) {
	if len(entries) == 0 {
		agendas.Delete(tx, chat)
		tx.Unschedule(dueKey, chat)
		return
	}
	slices.SortStableFunc(entries, func(a, b Entry) int { return a.Next.Compare(b.Next) })
	agendas.Put(tx, chat, agenda{entries}, 0)
	tx.Schedule(dueKey, chat, entries[0].Next)
}

// Serve submits each entry when it is due, until ctx ends. The same commit moves
// the entry on, so it fires once however many processes serve; times missed
// meanwhile count as one. An entry ends once its creator has lost access.
func Serve(ctx context.Context, records storage.Records, chats feature.Chats) error {
	due, err := storage.Watch(ctx, records, dueKey, dueKey, time.Second)
	if err != nil {
		return err
	}
	for chat := range due {
		err := runner.Contain(func() error {
			return storage.Do(ctx, records, func(tx *storage.Tx) { put(tx, chat, fireFirst(tx, Entries(tx, chat), chats)) })
		})
		if err != nil && ctx.Err() == nil {
			slog.Error("a schedule did not fire, and stays due", "chat", chat, "error", err)
		}
	}
	return nil
}

// fireFirst returns the entries that are left once the first has fired, if it is due.
func fireFirst(tx *storage.Tx, entries []Entry, chats feature.Chats) []Entry {
	now := time.Now()
	if len(entries) == 0 || entries[0].Next.After(now) {
		return entries
	}
	first, rest := entries[0], entries[1:]
	if !chats.Allowed(tx, first.Input) {
		return rest
	}
	if submitted := chats.Submit(tx, first.Input); submitted && first.Input.Watch != nil {
		first.Input.Watch = &agent.Watch{Since: now}
	}
	next, err := Next(first.Cron, now.Add(minInterval-time.Minute), first.Input.Location())
	if firesOnce := err != nil; firesOnce {
		return rest
	}
	first.Next = next
	return append(rest, first)
}
