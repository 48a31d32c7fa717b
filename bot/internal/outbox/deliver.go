package outbox

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"strings"
	"time"

	api "github.com/go-telegram/bot"
	"github.com/go-telegram/bot/models"

	"nightjar/agent"
	"nightjar/bot/internal/telegram"
)

const (
	firstRetry, lastRetry = 500 * time.Millisecond, 30 * time.Second
	documentTimeout       = 2 * time.Minute
	// documentTries keeps a file that never goes through from holding up the chat.
	documentTries = 4
)

// retryAfter returns how long Telegram has asked to be left alone, if it has.
func retryAfter(err error) time.Duration {
	if limited, ok := errors.AsType[*api.TooManyRequestsError](err); ok {
		return time.Duration(max(1, limited.RetryAfter)) * time.Second
	}
	return 0
}

// deliver sends an entry in the best form that Telegram takes. It returns how
// long to wait before trying again, or zero if the entry is done with.
func (s *Sender) deliver(ctx context.Context, entry Entry, failures int) time.Duration {
	err := s.send(ctx, entry)
	if wait := retryAfter(err); err == nil || wait > 0 {
		return wait
	}
	moved, migrated := errors.AsType[*api.MigrateError](err)
	refused := errors.Is(err, api.ErrorBadRequest)
	switch {
	case entry.Tap != "" || entry.Edit != 0 && (refused || migrated): // Too late, or the message is gone.
		return 0
	case migrated && int64(moved.MigrateToChatID) != entry.To.Chat:
		entry.To = Address{Chat: int64(moved.MigrateToChatID)}
	case errors.Is(err, api.ErrorForbidden) || refused && strings.Contains(err.Error(), " not found"):
		slog.Warn("a message was dropped: the chat or topic is closed to the bot", "chat", entry.To.Chat, "error", err)
		return 0
	case entry.Instead != nil && (refused || failures+1 >= documentTries):
		slog.Error("a file could not be sent", "chat", entry.To.Chat, "error", err)
		to := entry.To
		entry = *entry.Instead
		entry.To = to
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

func (s *Sender) send(ctx context.Context, entry Entry) (err error) {
	switch {
	case entry.Artifact != nil || entry.FileName != "":
		return s.sendDocument(ctx, entry)
	case entry.Name != "":
		return s.sendNamed(ctx, entry)
	case entry.WhileQueued != "":
		return s.sendQueueNotice(ctx, entry)
	case entry.Tap != "":
		ctx, cancel := context.WithTimeout(ctx, previewTimeout)
		defer cancel()
		_, err = s.Telegram.AnswerCallbackQuery(ctx, &api.AnswerCallbackQueryParams{CallbackQueryID: entry.Tap, Text: entry.Plain})
	default:
		_, err = s.sendText(ctx, entry)
	}
	return err
}

// sendText sends or edits a message, and returns the id of one that it sent.
func (s *Sender) sendText(ctx context.Context, entry Entry) (id int, err error) {
	ctx, cancel := context.WithTimeout(ctx, telegram.CallTimeout)
	defer cancel()
	text, mode, noPreview := entry.Plain, models.ParseMode(""), &models.LinkPreviewOptions{IsDisabled: new(true)}
	if entry.HTML != "" {
		text, mode = entry.HTML, models.ParseModeHTML
	}
	switch {
	case entry.Edit != 0 && text == "":
		_, err = s.Telegram.EditMessageReplyMarkup(ctx, &api.EditMessageReplyMarkupParams{ChatID: entry.To.Chat, MessageID: entry.Edit, ReplyMarkup: entry.keyboard()})
	case entry.Edit != 0:
		_, err = s.Telegram.EditMessageText(ctx, &api.EditMessageTextParams{
			ChatID: entry.To.Chat, MessageID: entry.Edit, Text: text, ParseMode: mode, LinkPreviewOptions: noPreview, ReplyMarkup: entry.keyboard(),
		})
	default:
		var sent *models.Message
		if sent, err = s.Telegram.SendMessage(ctx, &api.SendMessageParams{
			ChatID: entry.To.Chat, MessageThreadID: entry.To.Thread, ReplyParameters: entry.reply(), DisableNotification: entry.Silent,
			Text: text, ParseMode: mode, LinkPreviewOptions: noPreview, ReplyMarkup: entry.keyboard(),
		}); err == nil {
			id = sent.ID
		}
	}
	return id, err
}

func (s *Sender) sendDocument(ctx context.Context, entry Entry) error {
	ctx, cancel := context.WithTimeout(ctx, documentTimeout)
	defer cancel()
	name, content := entry.FileName, io.Reader(strings.NewReader(entry.Plain))
	if entry.Artifact != nil {
		blob, err := s.Open(ctx, *entry.Artifact)
		if err != nil {
			return err
		}
		defer blob.Close()
		name, content = entry.Artifact.Name, blob
	}
	file, caption := &models.InputFileUpload{Filename: name, Data: content}, ""
	if entry.Artifact != nil && entry.Artifact.Kind == agent.KindPicture {
		caption = entry.Artifact.Title
	}
	var err error
	switch {
	case !entry.Shown:
		_, err = s.Telegram.SendDocument(ctx, &api.SendDocumentParams{
			ChatID: entry.To.Chat, MessageThreadID: entry.To.Thread, ReplyParameters: entry.reply(), DisableNotification: entry.Silent,
			Document: file, Caption: caption, ReplyMarkup: entry.keyboard(),
		})
	case entry.Artifact.Kind == agent.KindVideo:
		_, err = s.Telegram.SendVideo(ctx, &api.SendVideoParams{
			ChatID: entry.To.Chat, MessageThreadID: entry.To.Thread, ReplyParameters: entry.reply(), DisableNotification: entry.Silent,
			Video: file, ReplyMarkup: entry.keyboard(),
		})
	case entry.Artifact.Kind == agent.KindAudio:
		_, err = s.Telegram.SendAudio(ctx, &api.SendAudioParams{
			ChatID: entry.To.Chat, MessageThreadID: entry.To.Thread, ReplyParameters: entry.reply(), DisableNotification: entry.Silent,
			Audio: file, ReplyMarkup: entry.keyboard(),
		})
	default:
		_, err = s.Telegram.SendPhoto(ctx, &api.SendPhotoParams{
			ChatID: entry.To.Chat, MessageThreadID: entry.To.Thread, ReplyParameters: entry.reply(), DisableNotification: entry.Silent,
			Photo: file, Caption: caption, ReplyMarkup: entry.keyboard(),
		})
	}
	return err
}

func (e Entry) reply() *models.ReplyParameters {
	if e.To.ReplyTo == 0 {
		return nil
	}
	return &models.ReplyParameters{MessageID: e.To.ReplyTo, AllowSendingWithoutReply: true}
}

// keyboard is an untyped nil if there are no buttons: Telegram refuses a null.
func (e Entry) keyboard() models.ReplyMarkup {
	if len(e.Buttons) == 0 {
		return nil
	}
	rows := make([][]models.InlineKeyboardButton, len(e.Buttons))
	for i, row := range e.Buttons {
		for _, button := range row {
			rows[i] = append(rows[i], models.InlineKeyboardButton{Text: button.Label, CallbackData: button.Data})
		}
	}
	return models.InlineKeyboardMarkup{InlineKeyboard: rows}
}
