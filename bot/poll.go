package bot

import (
	"context"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"time"

	"github.com/cenkalti/backoff/v5"
	api "github.com/go-telegram/bot"
	"github.com/go-telegram/bot/models"

	"nightjar/bot/internal/notices"
	"nightjar/bot/internal/telegram"
	"nightjar/internal/i18n"
	"nightjar/storage"
)

const (
	// polls has one record, so that every replica can tell how intake fares.
	polls        storage.Expendable[goodPoll] = "poll"
	pollKey                                   = "last"
	notePollFrom                              = 5 * time.Second

	maxUpdateBytes = 2 << 20
	hookTimeout    = 30 * time.Second
)

type goodPoll struct {
	At time.Time `json:"at"`
}

// updateKinds is what intake acts on.
var updateKinds = []string{"message", "edited_message", "callback_query", "my_chat_member", models.AllowedUpdateStoppedMessageGeneration}

// LastPoll returns when any replica last had a poll answered and stored, to
// within a few seconds, or the zero time.
func LastPoll(tx *storage.Tx) time.Time {
	last, _ := polls.Get(tx, pollKey)
	return last.At
}

// listen has updates come in until ctx ends, by webhook or by polling. An update
// is confirmed, by the next poll's offset, only after it has been committed.
func (b *Bot) listen(ctx context.Context) {
	persist(ctx, func() error { return b.register(ctx) })
	if b.config.WebhookURL != nil {
		<-ctx.Done()
	}
	var offset int64
	var noted time.Time
	for ctx.Err() == nil {
		persist(ctx, func() error {
			updates, err := b.telegram.Poll(ctx, offset, updateKinds)
			if err != nil {
				return fmt.Errorf("poll: %w", err)
			}
			// Ids can start again lower, so no offset is kept once it has been sent.
			offset = 0
			for _, raw := range updates {
				id, err := b.accept(ctx, raw)
				if err != nil {
					return fmt.Errorf("store an update: %w", err)
				}
				offset = max(offset, id+1)
			}
			if time.Since(noted) < notePollFrom {
				return nil
			}
			noted = time.Now()
			return storage.Do(ctx, b.records, func(tx *storage.Tx) { polls.Put(tx, pollKey, goodPoll{noted}, 0) })
		})
	}
}

// hook takes one update from Telegram, and returns 200 only once it is committed.
func (b *Bot) hook(serving context.Context, w http.ResponseWriter, r *http.Request) (status int) {
	if subtle.ConstantTimeCompare([]byte(r.Header.Get("X-Telegram-Bot-Api-Secret-Token")), []byte(b.config.WebhookSecret)) == 0 {
		return http.StatusUnauthorized
	}
	_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(hookTimeout)) // Without one, the read just waits.
	raw, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxUpdateBytes))
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		return http.StatusRequestEntityTooLarge
	} else if err != nil || !json.Valid(raw) {
		return http.StatusBadRequest
	}
	if err = serving.Err(); err == nil {
		_, err = b.accept(r.Context(), raw)
	}
	if err != nil {
		slog.Warn("an update was not taken in; Telegram will send it again", "error", err)
		return http.StatusServiceUnavailable
	}
	return http.StatusOK
}

// register sets the webhook, or ends any since it would block polling, and sets the command menu.
func (b *Bot) register(ctx context.Context) (err error) {
	ctx, cancel := context.WithTimeout(ctx, telegram.CallTimeout)
	defer cancel()
	if c := b.config; c.WebhookURL != nil {
		_, err = b.telegram.SetWebhook(ctx, &api.SetWebhookParams{URL: c.WebhookURL.String(), SecretToken: c.WebhookSecret, AllowedUpdates: updateKinds})
	} else {
		_, err = b.telegram.DeleteWebhook(ctx, &api.DeleteWebhookParams{})
	}
	if err != nil {
		return fmt.Errorf("set up the webhook or polling: %w", err)
	}
	for _, language := range []i18n.Language{i18n.English, i18n.Chinese} {
		menu := api.SetMyCommandsParams{LanguageCode: string(language)}
		for _, command := range notices.Menu {
			menu.Commands = append(menu.Commands, models.BotCommand{Command: command.Name, Description: command.Text.In(language)})
		}
		if _, err := b.telegram.SetMyCommands(ctx, &menu); err != nil && ctx.Err() == nil {
			slog.Warn("the command menu was not set", "error", err)
		}
	}
	return nil
}

// persist repeats try until it succeeds or ctx ends.
func persist(ctx context.Context, try func() error) {
	pause := backoff.NewExponentialBackOff()
	pause.InitialInterval, pause.MaxInterval = 200*time.Millisecond, 3*time.Second
	_, _ = backoff.Retry(ctx, func() (struct{}, error) { return struct{}{}, try() },
		backoff.WithBackOff(pause), backoff.WithMaxElapsedTime(0),
		backoff.WithNotify(func(err error, _ time.Duration) {
			slog.Warn("updates cannot be taken in; Telegram keeps them meanwhile", "error", err)
		}))
}
