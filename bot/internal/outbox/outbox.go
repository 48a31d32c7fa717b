// Package outbox stores outgoing messages in the commit that causes them, and
// sends them in order for each chat, urgent ones first, within Telegram's limits.
//
// Telegram has no idempotency key, so a crash or timeout in the middle of a send
// may repeat that one message.
package outbox

import (
	"crypto/rand"
	"slices"
	"strconv"
	"time"

	"nightjar/storage"
)

const (
	// By chat id, and kept for entryLife after the last push. Whoever writes the
	// list also writes the chat's state.
	entries storage.List[Entry]           = "outbox"
	states  storage.Expendable[chatState] = "outbox-state"

	// dueKey holds each chat that has entries, due when its first may be sent.
	dueKey    = "due:outbox"
	wakeTopic = "wake:outbox"

	entryLife = 7 * 24 * time.Hour
)

// chatState is how a chat's first entry has fared.
type chatState struct {
	NotBefore time.Time `json:"not_before,omitzero"`
	Failures  int       `json:"failures,omitempty"`
}

// Push adds entries that belong together: only the first replies and notifies.
func Push(tx *storage.Tx, to Address, group ...Entry) {
	chat := strconv.FormatInt(to.Chat, 10)
	for i, entry := range group {
		entry.ID, entry.To, entry.Silent = rand.Text(), to, entry.Silent || i > 0
		add(tx, chat, entry)
		to.ReplyTo = 0
	}
	state, _ := states.Get(tx, chat)
	setState(tx, chat, state)
	tx.Publish(wakeTopic, chat)
}

func add(tx *storage.Tx, chat string, entry Entry) {
	if !entry.Urgent {
		entries.Push(tx, chat, entryLife, entry)
		return
	}
	waiting := entries.All(tx, chat)
	place := 0
	for place < len(waiting) && waiting[place].Urgent {
		place++
	}
	entries.Replace(tx, chat, entryLife, slices.Insert(waiting, place, entry))
}

// Retract takes back the waiting entry of a tally, and returns its count, or zero if there
// is none. The caller pushes one that covers it, so that a flood gets one answer.
func Retract(tx *storage.Tx, to Address, tally string) (count int) {
	chat := strconv.FormatInt(to.Chat, 10)
	states.Get(tx, chat) // Before the list, so that a change to that is noticed.
	waiting := entries.All(tx, chat)
	if i := slices.IndexFunc(waiting, func(e Entry) bool { return e.Tally == tally }); i >= 0 {
		count = waiting[i].Count
		entries.Replace(tx, chat, entryLife, slices.Delete(waiting, i, i+1))
	}
	return count
}

func setState(tx *storage.Tx, chat string, state chatState) {
	states.Put(tx, chat, state, entryLife)
	due := time.Now()
	if state.NotBefore.After(due) {
		due = state.NotBefore
	}
	tx.Schedule(dueKey, chat, due)
}

func dropDamaged(tx *storage.Tx, chat string) {
	state, _ := states.Get(tx, chat)
	entries.DropDamaged(tx, chat, entryLife)
	setState(tx, chat, state)
}

func clearChat(tx *storage.Tx, chat string) {
	entries.Delete(tx, chat)
	states.Delete(tx, chat)
	tx.Unschedule(dueKey, chat)
}
