package outbox

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"log/slog"
	"time"

	api "github.com/go-telegram/bot"

	"nightjar/storage"
)

const (
	// names is keyed by chat and an entry's Name, and kept for nameLife after its last change.
	names    storage.Expendable[namedMessage] = "outbox-name"
	nameLife                                  = 31 * 24 * time.Hour
)

type namedMessage struct {
	ID int `json:"id"`
	// Content is a digest of what it shows, since Telegram refuses an edit that changes nothing.
	Content string `json:"content"`
}

// Put sends the message of a name, or edits it if it has been sent. Only its newest state waits in the outbox.
func Put(tx *storage.Tx, to Address, name string, entry Entry) {
	entry.Name, entry.Tally = name, name
	Retract(tx, to, name)
	Push(tx, to, entry)
}

func (s *Sender) sendNamed(ctx context.Context, entry Entry) error {
	key := fmt.Sprint(entry.To.Chat, ":", entry.Name)
	var message namedMessage
	if err := storage.Do(ctx, s.Role.Records, func(tx *storage.Tx) { message, _ = names.Get(tx, key) }); err != nil {
		return err
	}
	content := fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, entry.Plain, entry.Buttons)))
	if content == message.Content {
		return nil
	}
	entry.Edit = message.ID
	id, err := s.sendText(ctx, entry)
	if isGone := entry.Edit != 0 && errors.Is(err, api.ErrorBadRequest); isGone {
		return nil
	} else if err != nil {
		return err
	}
	message = namedMessage{max(id, message.ID), content}
	if err := storage.Do(ctx, s.Role.Records, func(tx *storage.Tx) { names.Put(tx, key, message, nameLife) }); err != nil {
		slog.Warn("a message's id was not stored, so its next change may come as a new message", "chat", entry.To.Chat, "error", err)
	}
	return nil
}
