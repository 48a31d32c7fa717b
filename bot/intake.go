package bot

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"strconv"
	"strings"
	"time"

	"github.com/go-telegram/bot/models"

	"nightjar/agent"
	"nightjar/agent/runner"
	"nightjar/bot/internal/notices"
	"nightjar/bot/internal/outbox"
	"nightjar/storage"
)

// marks remembers what has been done once: an update taken in, a thing said.
const marks storage.Table[struct{}] = "once"

const (
	// repeatLife is twice as long as Telegram keeps an update.
	repeatLife   = 48 * time.Hour
	strangerLife = 30 * 24 * time.Hour
)

// once reports whether this is the first time for a key, within life.
func once(tx *storage.Tx, key string, life time.Duration) bool {
	_, seen := marks.Get(tx, key)
	if !seen {
		marks.Put(tx, key, struct{}{}, life)
	}
	return !seen
}

// accept commits an update's repeat key together with all of its effects, and
// returns its id. It waits on the store and on nothing else.
func (b *Bot) accept(ctx context.Context, raw json.RawMessage) (int64, error) {
	// In two steps, so that a message that does not decode still has its id.
	var update struct {
		ID      int64           `json:"update_id"`
		Message json.RawMessage `json:"message"`
	}
	var message models.Message
	odd := json.Unmarshal(raw, &update) != nil || json.Unmarshal(update.Message, &message) != nil || message.From == nil

	var fresh bool
	err := storage.Update(ctx, b.records, func(tx *storage.Tx) error {
		fresh = once(tx, fmt.Sprintf("update:%d:%d", b.telegram.ID(), update.ID), repeatLife)
		if fresh && !odd && message.Chat.Type == models.ChatTypePrivate {
			incoming{b, tx, &message}.handle()
		}
		return nil
	})
	if err == nil && fresh && odd {
		slog.Warn("skipped an update of unknown shape", "update", update.ID)
	}
	return update.ID, err
}

// incoming is one message, within the transaction that takes it in.
type incoming struct {
	*Bot
	tx      *storage.Tx
	message *models.Message
}

func (in incoming) handle() {
	text := cmp.Or(in.message.Text, in.message.Caption)
	name, argument := parseCommand(text, in.username)
	user := in.message.From.ID
	if !in.access.Allows(in.tx, user) {
		if name == "start" && in.access.Pair(in.tx, user, argument) {
			in.say(notices.Paired + "\n\n" + notices.Help())
		} else if once(in.tx, fmt.Sprint("stranger:", user), strangerLife) {
			in.say(notices.Stranger(user))
		}
		return
	}

	// Words that steer the bot never reach the model; a file sent with them does.
	steered := in.command(name, argument) || isStopPhrase(text) && in.stop()
	input := agent.Input{ReplyTo: in.address().String()}
	if !steered {
		input.Text = text
	}
	switch document := in.message.Document; {
	case document != nil:
		input.Uploads = []agent.Upload{{Source: document.FileID, Name: cmp.Or(document.FileName, "file"), Size: document.FileSize}}
		in.submit(input)
	case steered || in.message.PinnedMessage != nil:
	case strings.TrimSpace(in.message.Text) != "":
		in.submit(input)
	default:
		in.say(notices.Unreadable)
	}
}

func (in incoming) submit(input agent.Input) {
	_, ahead, err := in.runner.Submit(in.tx, in.runner.Continue(in.tx, in.conversation()), input)
	if errors.Is(err, runner.ErrQueueFull) {
		in.reply(notices.QueueFull(len(ahead.Queued)))
	} else if ahead.Active != nil {
		in.reply(notices.Queued(ahead))
	}
}

func (in incoming) conversation() string { return strconv.FormatInt(in.message.Chat.ID, 10) }

func (in incoming) address() outbox.Address {
	return outbox.Address{Chat: in.message.Chat.ID, ReplyTo: in.message.ID}
}

func (in incoming) say(notice agent.Notice) {
	outbox.Push(in.tx, outbox.Address{Chat: in.message.Chat.ID}, outbox.Notice(notice)...)
}

// reply is say for a notice that must show which message it is about.
func (in incoming) reply(notice agent.Notice) {
	outbox.Push(in.tx, in.address(), outbox.Notice(notice)...)
}
