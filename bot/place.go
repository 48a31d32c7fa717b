package bot

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strconv"
	"time"

	"nightjar/agent"
	"nightjar/bot/internal/outbox"
	"nightjar/internal/i18n"
	"nightjar/storage"
)

// Both are kept for good.
const (
	// chats is keyed by a chat's id, and has the chats that differ from the defaults.
	chats storage.Expendable[chatRecord] = "chat"
	// people is keyed by a user's id.
	people storage.Expendable[person] = "person"
)

type chatRecord struct {
	// Home is the id that a group had before Telegram gave it another, and Moved the reverse.
	Home  int64  `json:"home,omitempty"`
	Moved int64  `json:"moved,omitempty"`
	Model string `json:"model,omitempty"`
}

type person struct {
	Zone string `json:"zone,omitempty"`
	// Language is for a notice that answers no message of theirs.
	Language i18n.Language `json:"language,omitempty"`
}

func idText(id int64) string { return strconv.FormatInt(id, 10) }

// place is where the bot speaks, and in which language, within a transaction.
type place struct {
	tx       *storage.Tx
	to       outbox.Address
	language i18n.Language
	// home names the chat in all records, and stays the same when a group migrates.
	home string
}

func newPlace(tx *storage.Tx, to outbox.Address, language i18n.Language) place {
	home := to.Chat
	if home < 0 {
		chat, _ := chats.Get(tx, idText(home))
		home = cmp.Or(chat.Home, home)
	}
	return place{tx, to, language, idText(home)}
}

// placeOf returns where an input came from.
func placeOf(tx *storage.Tx, input agent.Input) place {
	o := originOf(input)
	return place{tx, o.Address, o.Language, input.Chat}
}

func (p place) private() bool { return p.to.Chat > 0 }

func (p place) conversation() string {
	if p.to.Thread == 0 {
		return p.home
	}
	return fmt.Sprint(p.home, "/", p.to.Thread)
}

func (p place) text(text i18n.Text) outbox.Group {
	return outbox.Notice(agent.Notice(text.In(p.language)))
}

// reply sends messages that show which message they are about.
func (p place) reply(group outbox.Group) { outbox.Push(p.tx, p.to, group...) }

// send is reply with no such mark, unless several people might be meant.
func (p place) send(group outbox.Group) {
	if p.private() {
		p.to.ReplyTo = 0
	}
	p.reply(group)
}

func (p place) say(text i18n.Text, rows ...[]outbox.Button) { p.send(p.text(text).With(rows...)) }

func (p place) button(label i18n.Text, verb, argument string) outbox.Button {
	return outbox.Button{Label: label.In(p.language), Data: verb + ":" + argument}
}

func row(buttons ...outbox.Button) []outbox.Button { return buttons }

// origin is what the bot keeps with a run's input.
type origin struct {
	outbox.Address
	Language i18n.Language `json:"language,omitempty"`
	// Tag is the IETF tag of the user's own language.
	Tag    string  `json:"tag,omitempty"`
	Pieces []piece `json:"pieces,omitempty"`
	// First is when the first piece was taken in.
	First time.Time `json:"first,omitzero"`
}

func originOf(input agent.Input) (o origin) {
	_ = json.Unmarshal(input.Origin, &o) // encode wrote it.
	return o
}

// bare is the origin without what was said.
func (o origin) bare() origin { return origin{Address: o.Address, Language: o.Language, Tag: o.Tag} }

func (o origin) encode() json.RawMessage {
	encoded, _ := json.Marshal(o) // These types always encode.
	return encoded
}

// migrate has all that belongs to a group follow it to its new id.
func migrate(tx *storage.Tx, from, to int64) {
	old, _ := chats.Get(tx, idText(from))
	old.Moved = to
	chats.Put(tx, idText(from), old, 0)
	chats.Put(tx, idText(to), chatRecord{Home: from}, 0)
}

// allows reports whether a private chat's user, or a group under any of its ids, has access.
func (b *Bot) allows(tx *storage.Tx, chatID int64) bool {
	if allowed := b.access.Allows(tx, chatID); allowed || chatID > 0 {
		return allowed
	}
	chat, _ := chats.Get(tx, idText(chatID))
	return b.access.Allows(tx, cmp.Or(chat.Home, chat.Moved))
}

// Allowed reports whether an input that was set up earlier may run now.
func (b *Bot) Allowed(tx *storage.Tx, input agent.Input) bool {
	return b.allows(tx, originOf(input).Chat)
}
