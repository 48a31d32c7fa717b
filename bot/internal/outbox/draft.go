package outbox

import (
	"context"
	"errors"
	"hash/crc32"
	"strconv"
	"strings"

	api "github.com/go-telegram/bot"
	"github.com/go-telegram/bot/models"
)

// On Android a draft disables the send button, and stays until a message starts
// with its text. So a draft holds only answer text, and is emptied before any other
// message is to end it.

// DraftID is the id of all of a run's drafts. It is never zero.
func DraftID(runID string) int { return int(crc32.ChecksumIEEE([]byte(runID))>>1 | 1) }

// drafts reports whether a preview goes as a draft. Any other is a message that is edited.
func (l *lane) drafts(p Preview) bool {
	return p.Answer != "" && p.To.Chat > 0 && !l.NoDrafts && !l.draftsRefused
}

func (l *lane) sendDraft(ctx context.Context, p Preview) error {
	_, err := l.Telegram.SendMessageDraft(ctx, &api.SendMessageDraftParams{
		ChatID: p.To.Chat, MessageThreadID: p.To.Thread, DraftID: strconv.Itoa(DraftID(p.Run)),
		Text: p.HTML, ParseMode: models.ParseModeHTML, CanStop: p.HTML != "",
	})
	l.draftsRefused = errors.Is(err, api.ErrorBadRequest) || errors.Is(err, api.ErrorNotFound)
	return err
}

func (l *lane) emptyDraft(ctx context.Context, to Address, runID string) {
	ctx, cancel := context.WithTimeout(ctx, previewTimeout)
	defer cancel()
	_ = l.sendDraft(ctx, Preview{To: to, Run: runID}) // Failing this, the draft expires.
}

// yieldDraft lets the entry that ends a run end its draft too.
func (l *lane) yieldDraft(ctx context.Context, entry Entry) {
	if !strings.HasPrefix(entry.Plain, l.shown[entry.Ends].draft) {
		l.emptyDraft(ctx, entry.To, entry.Ends)
		delete(l.shown, entry.Ends)
	}
}

// displaceDrafts has each draft shown again, since on most clients any message takes its place.
func (l *lane) displaceDrafts() {
	for run, last := range l.shown {
		if last.draft != "" {
			l.shown[run] = shown{draft: last.draft}
		}
	}
}
