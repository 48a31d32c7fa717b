// Package outbox stores outgoing messages in the commit that causes them, and
// sends them in order for each chat, within Telegram's limits.
//
// Telegram has no idempotency key, so a crash or timeout in the middle of a send
// may repeat that one message.
package outbox

import (
	"crypto/rand"
	"strconv"
	"time"

	"nightjar/storage"
)

const (
	// By chat id, and kept for entryLife after the last push. Whoever writes the
	// list also writes the chat's state.
	entries storage.List[Entry]      = "outbox"
	states  storage.Table[chatState] = "outbox-state"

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
		entries.Push(tx, chat, entryLife, entry)
		to.ReplyTo = 0
	}
	state, _ := states.Get(tx, chat)
	setState(tx, chat, state)
	tx.Publish(wakeTopic, chat)
}

func setState(tx *storage.Tx, chat string, state chatState) {
	states.Put(tx, chat, state, entryLife)
	due := time.Now()
	if state.NotBefore.After(due) {
		due = state.NotBefore
	}
	tx.Schedule(dueKey, chat, due)
}

func clearChat(tx *storage.Tx, chat string) {
	entries.Delete(tx, chat)
	states.Delete(tx, chat)
	tx.Unschedule(dueKey, chat)
}
