// Package outbox stores outgoing messages in the commit that causes them, and
// sends them in order for each chat, within Telegram's limits.
//
// Telegram has no idempotency key, so a crash or timeout in the middle of a send
// may repeat that one message.
package outbox

import (
	"crypto/rand"
	"encoding/json"
	"strconv"
	"time"

	"nightjar/agent"
	"nightjar/bot/internal/markup"
	"nightjar/storage"
)

const (
	// By chat id, and kept for entryLife after the last push. Whoever writes the
	// list also writes the chat's state.
	entries storage.List[Entry]      = "outbox"
	states  storage.Table[chatState] = "outbox-state"

	// dueKey holds each chat that has entries, due when its first may be sent.
	dueKey      = "due:outbox"
	wakeTopic   = "wake:outbox"
	typingTopic = "typing"

	entryLife = 7 * 24 * time.Hour
)

// Address is where a message goes.
type Address struct {
	Chat int64 `json:"chat"`
	// ReplyTo is the message that it answers, if any.
	ReplyTo int `json:"reply_to,omitempty"`
}

// String is the address as a run's input keeps it.
func (a Address) String() string {
	encoded, _ := json.Marshal(a) // Numbers always encode.
	return string(encoded)
}

// AddressOf returns where a run's outcome goes.
func AddressOf(run agent.Run) (to Address) {
	_ = json.Unmarshal([]byte(run.Input.ReplyTo), &to) // String wrote it.
	return to
}

// Entry is one message.
type Entry struct {
	ID string  `json:"id"`
	To Address `json:"to"`
	// HTML is the text, and Plain what is sent if Telegram refuses its markup.
	HTML  string `json:"html,omitempty"`
	Plain string `json:"plain,omitempty"`
	// Artifact is sent as a document, in place of text.
	Artifact *agent.Artifact `json:"artifact,omitempty"`
	Silent   bool            `json:"silent,omitempty"`
}

// chatState is how a chat's first entry has fared.
type chatState struct {
	NotBefore time.Time `json:"not_before,omitzero"`
	Failures  int       `json:"failures,omitempty"`
}

// Answer returns the entries for a model's Markdown.
func Answer(markdown string) []Entry { return fromParts(markup.Markdown(markdown)) }

// Notice returns the entries for a notice, which arrives exactly as written.
func Notice(notice agent.Notice) []Entry { return fromParts(markup.Text(string(notice))) }

func fromParts(parts []markup.Part) []Entry {
	made := make([]Entry, len(parts))
	for i, part := range parts {
		made[i] = Entry{HTML: part.HTML, Plain: part.Plain}
	}
	return made
}

// Push adds entries that belong together: only the first replies and notifies.
func Push(tx *storage.Tx, to Address, group ...Entry) {
	chat := strconv.FormatInt(to.Chat, 10)
	for i, entry := range group {
		entry.ID, entry.To, entry.Silent = rand.Text(), to, i > 0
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

// Typing asks the sender to show that a run is at work. It is best effort, and
// gives way to messages.
func Typing(tx *storage.Tx, run agent.Run) {
	tx.Publish(typingTopic, strconv.FormatInt(AddressOf(run).Chat, 10)+" "+run.ID)
}
