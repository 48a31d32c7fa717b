package bot

import (
	"context"
	"log/slog"
	"strings"

	api "github.com/go-telegram/bot"
	"github.com/go-telegram/bot/models"

	"nightjar/agent"
	"nightjar/agent/runner"
	"nightjar/bot/internal/notices"
	"nightjar/bot/internal/outbox"
	"nightjar/bot/internal/telegram"
	"nightjar/internal/i18n"
	"nightjar/storage"
)

// refuse tells whoever waits for an update's effects that it has none.
func (b *Bot) refuse(ctx context.Context, update models.Update, failure *agent.Failure) error {
	to, user, awaited := b.asker(update)
	if !awaited {
		return nil
	}
	notice := notices.NotTaken.With(i18n.Failure(failure)).In(i18n.LanguageOf(user.LanguageCode))
	err := storage.Do(ctx, b.records, func(tx *storage.Tx) {
		if b.isFresh(tx, update) {
			outbox.Push(tx, to, outbox.Notice(agent.Notice(notice))...)
		}
	})
	if runner.Hopeless(err) == nil {
		return err
	}
	go func() { // The damage reaches the chat's outbox.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), telegram.CallTimeout)
		defer cancel()
		if _, err := b.telegram.SendMessage(ctx, &api.SendMessageParams{ChatID: to.Chat, MessageThreadID: to.Thread, Text: notice}); err != nil {
			slog.Error("a chat was not told that its message was lost", "chat", to.Chat, "error", err)
		}
	}()
	return nil
}

// asker returns who made an update, if it is for the bot. It reads no record and parses nothing, since that has just failed.
func (b *Bot) asker(update models.Update) (_ outbox.Address, _ models.User, awaited bool) {
	if tap := update.CallbackQuery; tap != nil && tap.Message.Message != nil {
		return addressOf(tap.Message.Message), tap.From, true
	}
	message := update.Message
	if message == nil || message.From == nil {
		return outbox.Address{}, models.User{}, false
	}
	text, replied := strings.ToLower(message.Text+message.Caption), message.ReplyToMessage
	isPrivate := message.Chat.ID > 0
	callsBot := strings.HasPrefix(text, "/") || strings.Contains(text, "@"+strings.ToLower(b.username))
	answersBot := replied != nil && replied.From != nil && replied.From.ID == b.telegram.ID()
	return addressOf(message), *message.From, isPrivate || callsBot || answersBot
}
