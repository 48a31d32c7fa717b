package outbox

import (
	"context"
	"log/slog"

	"nightjar/agent/runner"
	"nightjar/storage"
)

// queueNotices is keyed by a queued run, and kept until that leaves the queue, or for entryLife.
const queueNotices storage.Expendable[queueNotice] = "outbox-queued"

// queueNotice is the message that has the buttons of a queued run.
type queueNotice struct {
	To      Address `json:"to"`
	Message int     `json:"message"`
}

// sendQueueNotice sends an entry that is true WhileQueued, and notes the message for LeftQueue.
func (s *Sender) sendQueueNotice(ctx context.Context, entry Entry) error {
	id, err := s.sendText(ctx, entry)
	if err != nil {
		return err
	}
	err = storage.Do(ctx, s.Role.Records, func(tx *storage.Tx) {
		queueNotices.Put(tx, entry.WhileQueued, queueNotice{entry.To, id}, entryLife)
		if leftMeanwhile := !runner.Queued(tx, entry.WhileQueued); leftMeanwhile {
			LeftQueue(tx, entry.WhileQueued)
		}
	})
	if err != nil {
		slog.Warn("a message's id was not stored, so it will keep its buttons", "chat", entry.To.Chat, "error", err)
	}
	return nil
}

// LeftQueue takes the buttons off the message that said a run was queued, if one was sent.
func LeftQueue(tx *storage.Tx, runID string) {
	if notice, found := queueNotices.Get(tx, runID); found {
		queueNotices.Delete(tx, runID)
		Push(tx, notice.To, Entry{Edit: notice.Message})
	}
}

// Replaced says that a tap rewrites that message, which leaves LeftQueue nothing to do.
func Replaced(tx *storage.Tx, runID string) { queueNotices.Delete(tx, runID) }
