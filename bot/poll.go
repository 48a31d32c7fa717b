package bot

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/cenkalti/backoff/v5"
	api "github.com/go-telegram/bot"
	"github.com/go-telegram/bot/models"

	"nightjar/bot/internal/notices"
	"nightjar/bot/internal/telegram"
)

// updateKinds is what intake acts on.
var updateKinds = []string{"message"}

// poll takes updates until ctx ends. An update is confirmed, by the next poll's
// offset, only after it has been committed.
func (b *Bot) poll(ctx context.Context) {
	var offset int64
	persist(ctx, func() error { return b.register(ctx) })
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
			return nil
		})
	}
}

// register ends any webhook, which would block polling, and sets the command menu.
func (b *Bot) register(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, telegram.CallTimeout)
	defer cancel()
	if _, err := b.telegram.DeleteWebhook(ctx, &api.DeleteWebhookParams{}); err != nil {
		return err
	}
	var menu []models.BotCommand
	for _, command := range notices.Commands {
		menu = append(menu, models.BotCommand{Command: command.Name, Description: command.Description})
	}
	if _, err := b.telegram.SetMyCommands(ctx, &api.SetMyCommandsParams{Commands: menu}); err != nil && ctx.Err() == nil {
		slog.Warn("the command menu was not set", "error", err)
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
