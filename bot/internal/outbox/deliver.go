package outbox

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"time"

	api "github.com/go-telegram/bot"
	"github.com/go-telegram/bot/models"

	"nightjar/bot/internal/notices"
	"nightjar/bot/internal/telegram"
)

const (
	firstRetry, lastRetry = 500 * time.Millisecond, 30 * time.Second
	documentTimeout       = 2 * time.Minute
	// documentTries keeps a file that never goes through from holding up the chat.
	documentTries = 4
)

// deliver sends an entry in the best form that Telegram takes. It returns how
// long to wait before trying again, or zero if the entry is done with.
func (s *Sender) deliver(ctx context.Context, entry Entry, failures int) time.Duration {
	err := s.send(ctx, entry)
	if err == nil {
		return 0
	}
	if limited, ok := errors.AsType[*api.TooManyRequestsError](err); ok {
		return time.Duration(max(1, limited.RetryAfter)) * time.Second
	}
	moved, migrated := errors.AsType[*api.MigrateError](err)
	refused := errors.Is(err, api.ErrorBadRequest)
	switch {
	case migrated && int64(moved.MigrateToChatID) != entry.To.Chat:
		entry.To = Address{Chat: int64(moved.MigrateToChatID)}
	case errors.Is(err, api.ErrorForbidden) || refused && strings.Contains(err.Error(), "chat not found"):
		slog.Warn("a message was dropped: the chat is closed to the bot", "chat", entry.To.Chat, "error", err)
		return 0
	case entry.Artifact != nil && (refused || failures+1 >= documentTries):
		slog.Error("a file could not be sent", "chat", entry.To.Chat, "error", err)
		entry = Entry{To: entry.To, Plain: string(notices.NotSent(*entry.Artifact))}
	case refused && entry.HTML != "":
		entry.HTML = ""
	case refused:
		slog.Error("a message was dropped: Telegram refuses it", "chat", entry.To.Chat, "error", err)
		return 0
	default:
		slog.Warn("a message will be sent again", "chat", entry.To.Chat, "error", err)
		return min(firstRetry<<min(failures, 10), lastRetry)
	}
	return s.deliver(ctx, entry, failures)
}

func (s *Sender) send(ctx context.Context, entry Entry) error {
	var reply *models.ReplyParameters
	if entry.To.ReplyTo != 0 {
		reply = &models.ReplyParameters{MessageID: entry.To.ReplyTo, AllowSendingWithoutReply: true}
	}
	if entry.Artifact != nil {
		ctx, cancel := context.WithTimeout(ctx, documentTimeout)
		defer cancel()
		blob, err := s.Open(ctx, *entry.Artifact)
		if err != nil {
			return err
		}
		defer blob.Close()
		_, err = s.Telegram.SendDocument(ctx, &api.SendDocumentParams{
			ChatID: entry.To.Chat, ReplyParameters: reply, DisableNotification: entry.Silent,
			Document: &models.InputFileUpload{Filename: entry.Artifact.Name, Data: blob},
		})
		return err
	}

	ctx, cancel := context.WithTimeout(ctx, telegram.CallTimeout)
	defer cancel()
	message := &api.SendMessageParams{
		ChatID: entry.To.Chat, ReplyParameters: reply, DisableNotification: entry.Silent,
		Text: entry.Plain, LinkPreviewOptions: &models.LinkPreviewOptions{IsDisabled: new(true)},
	}
	if entry.HTML != "" {
		message.Text, message.ParseMode = entry.HTML, models.ParseModeHTML
	}
	_, err := s.Telegram.SendMessage(ctx, message)
	return err
}
