package bot

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"github.com/go-telegram/bot/models"

	"nightjar/agent"
	"nightjar/agent/runner"
	"nightjar/bot/internal/notices"
	"nightjar/bot/internal/outbox"
	"nightjar/internal/feature/alert"
	"nightjar/internal/feature/schedule"
	"nightjar/internal/i18n"
	"nightjar/storage"
)

// marks remembers what has been done once: an update taken in, a thing said.
const marks storage.Expendable[struct{}] = "once"

const (
	// repeatLife is twice as long as Telegram keeps an update.
	repeatLife   = 48 * time.Hour
	strangerLife = 30 * 24 * time.Hour
)

// once reports whether this is the first time for a key, within life of the last.
func once(tx *storage.Tx, key string, life time.Duration) bool {
	_, seen := marks.Get(tx, key)
	marks.Put(tx, key, struct{}{}, life)
	return !seen
}

// accept commits an update's repeat key together with all of its effects, and
// returns its id. It waits on the store and on nothing else.
func (b *Bot) accept(ctx context.Context, raw json.RawMessage) (int64, error) {
	var update models.Update
	if json.Unmarshal(raw, &update) != nil {
		var bare struct {
			ID int64 `json:"update_id"`
		}
		_ = json.Unmarshal(raw, &bare) // With no id either, there is nothing to confirm.
		update = models.Update{ID: bare.ID}
	}
	return update.ID, b.commit(ctx, update)
}

// commit takes an update in. One that can never be carried out is refused, or it would
// hold up every chat, on every replica, for as long as Telegram repeats it.
func (b *Bot) commit(ctx context.Context, update models.Update) error {
	var odd bool
	err := runner.Contain(func() error {
		return storage.Do(ctx, b.records, func(tx *storage.Tx) {
			tx.Replicate()
			odd = b.isFresh(tx, update) && !b.route(tx, update)
		})
	})
	if failure := runner.Hopeless(err); failure != nil {
		slog.Error("an update could not be handled", "update", update.ID, "error", err)
		return b.refuse(ctx, update, failure)
	}
	if err == nil && odd {
		slog.Warn("skipped an update of unknown shape", "update", update.ID)
	}
	return err
}

func (b *Bot) isFresh(tx *storage.Tx, update models.Update) bool {
	return once(tx, fmt.Sprintf("update:%d:%d", b.telegram.ID(), update.ID), repeatLife)
}

// route carries out an update, and reports whether it knew its shape.
func (b *Bot) route(tx *storage.Tx, update models.Update) bool {
	message, stop := cmp.Or(update.Message, update.EditedMessage), update.StoppedMessageGeneration
	switch {
	case update.CallbackQuery != nil:
		return b.tap(tx, update.CallbackQuery)
	case update.MyChatMember != nil:
		if now := update.MyChatMember.NewChatMember; now.Left != nil || now.Banned != nil { // Nobody would hear them, or could cancel them.
			home := newPlace(tx, outbox.Address{Chat: update.MyChatMember.Chat.ID}, "").home
			schedule.Delete(tx, home, func(schedule.Entry) bool { return true })
			alert.RevokeAll(tx, home)
		}
	case stop != nil:
		b.incoming(tx, outbox.Address{Chat: stop.Chat.ID, Thread: stop.MessageThreadID}, models.User{ID: stop.Chat.ID}).stopDraft(stop.DraftID)
	case message == nil || message.From == nil || message.Chat.ID == 0:
		return false
	case message.MigrateToChatID != 0:
		migrate(tx, message.Chat.ID, message.MigrateToChatID)
	case message.MigrateFromChatID != 0:
		migrate(tx, message.MigrateFromChatID, message.Chat.ID)
	default:
		from := *message.From
		if message.SenderChat != nil { // From is then a stand-in that many people share.
			from = models.User{FirstName: message.SenderChat.Title}
		}
		if in := b.incoming(tx, addressOf(message), from); update.Message != nil {
			in.receive(message)
		} else if in.allowed() {
			in.edit(message)
		}
	}
	return true
}

// addressOf returns where an answer to a message goes. Replies carry a thread id even outside topics.
func addressOf(message *models.Message) outbox.Address {
	to := outbox.Address{Chat: message.Chat.ID, ReplyTo: message.ID}
	if message.IsTopicMessage {
		to.Thread = message.MessageThreadID
	}
	return to
}

// incoming is what one person did, within the transaction that takes it in.
type incoming struct {
	*Bot
	place
	// user is zero for someone who writes in a chat's name.
	user int64
	name string
	// title is the group's.
	title string
	tag   string // of the user's language
}

func (b *Bot) incoming(tx *storage.Tx, to outbox.Address, from models.User) incoming {
	return incoming{Bot: b, place: newPlace(tx, to, i18n.LanguageOf(from.LanguageCode)), user: from.ID, name: nameOf(from), tag: from.LanguageCode}
}

func nameOf(user models.User) string { return strings.TrimSpace(user.FirstName + " " + user.LastName) }

func (in incoming) allowed() bool { return in.allows(in.tx, in.to.Chat) }

func (in incoming) isOwner() bool { return in.user != 0 && in.user == in.access.Owner(in.tx) }

// manages reports whether the person may change what belongs to the whole chat.
func (in incoming) manages() bool { return in.private() || in.isOwner() }

// owns reports whether the person may undo what a user did.
func (in incoming) owns(user string) bool {
	return in.user != 0 && user == idText(in.user) || in.isOwner()
}

func (in incoming) controls(run agent.Run) bool { return in.owns(run.Input.User) }

// session returns the conversation's, or "" if it has none.
func (in incoming) session() string {
	if id, found := in.runner.Current(in.tx, in.conversation()); found {
		return id
	}
	return ""
}

func (in incoming) receive(message *models.Message) {
	in.title = message.Chat.Title
	parsed := in.parse(message)
	name, argument := parseCommand(parsed.Words, in.username)
	_, known := commands[name]
	foreign := name == "" && commandPattern.MatchString(parsed.Words) // A command for another bot.
	addressed := in.private() || known || parsed.addressed && !foreign

	switch {
	case message.LeftChatMember != nil:
		schedule.Delete(in.tx, in.home, func(e schedule.Entry) bool { return e.Input.User == idText(message.LeftChatMember.ID) })
	case isService(message):
	case !in.allowed() && (name != "allow" || !in.isOwner()):
		if addressed {
			in.turnAway(name, argument)
		}
	case name == "new" && parsed.File != "":
		if in.startAfresh() {
			parsed.Text, parsed.Words = argument, argument
			in.submit(parsed.piece)
		}
	case addressed && (in.command(name, argument) || !in.endsPaste(parsed.piece) && in.stopPhrase(parsed.Words)):
		// Words that steer the bot never reach the model; a file sent with them does.
		parsed.Text, parsed.Words = "", ""
		if parsed.File != "" {
			in.submit(parsed.piece)
		}
	case !addressed && (parsed.unread != "" || foreign || name != ""):
	case !addressed:
		in.overhear(parsed.piece)
	default:
		in.take(parsed)
	}
}

// take submits what can be read of a message, and tells both user and model of what cannot.
func (in incoming) take(parsed parsedMessage) {
	if parsed.unread != "" {
		notice := notices.Unreadable
		if parsed.unread == unreadVoice {
			notice = notices.Deaf
		}
		in.reply(in.text(notice))
		in.runner.Note(in.tx, in.runner.Continue(in.tx, in.conversation()), "the user sent "+parsed.unread+", which could not be read")
	}
	switch {
	case parsed.Text != "" || len(parsed.Uploads) > 0:
		in.submit(parsed.piece)
	case parsed.unread == "": // A mention and nothing else.
		in.say(notices.Start())
	}
}
