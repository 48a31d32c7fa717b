package outbox

import (
	"context"
	"encoding/json"
	"time"

	api "github.com/go-telegram/bot"
	"github.com/go-telegram/bot/models"

	"nightjar/agent/runner"
	"nightjar/storage"
)

const (
	previewTopic = "preview"
	// previews is keyed by run id. It names the message that shows a run's
	// preview, so that whoever sends the run's ending can delete it.
	previews storage.Expendable[previewMessage] = "preview"

	// PreviewEvery is how often a run should be shown. With typing, that stays
	// within Telegram's 40 drafts and actions in 30 s.
	PreviewEvery = time.Second
	// Telegram shows typing for 5 s and a draft for 30 s, and takes 20 edits a minute in a group.
	typingEvery, draftEvery, groupEditEvery = 3500 * time.Millisecond, 20 * time.Second, 3500 * time.Millisecond

	previewTimeout = 2 * time.Second
)

type previewMessage struct {
	ID int `json:"id"`
}

// Preview is a run at work. With no HTML, it shows only as typing.
type Preview struct {
	To   Address `json:"to"`
	Run  string  `json:"run"`
	HTML string  `json:"html,omitempty"`
	// Answer is the HTML's plain text if that is the answer so far, and empty for a line of progress.
	Answer string `json:"answer,omitempty"`
}

// Show asks the sender to show a preview. It is best effort, and gives way to messages.
func Show(tx *storage.Tx, preview Preview) {
	encoded, _ := json.Marshal(preview) // These types always encode.
	tx.Publish(previewTopic, string(encoded))
}

// shown is what a run's preview last showed, and when.
type shown struct {
	html          string
	typed, posted time.Time
	// draft is the text of a draft that may still be on the screen.
	draft string
}

// preview checks the run first. Its ending leaves by this same lane, so no preview can follow that.
func (l *lane) preview(ctx context.Context, p Preview) {
	last, drafting := l.shown[p.Run], l.drafts(p)
	typing, posting := time.Since(last.typed) >= typingEvery, p.HTML != last.html && p.HTML != ""
	switch {
	case drafting:
		posting = posting || p.HTML != "" && time.Since(last.posted) >= draftEvery
	case p.To.Chat < 0:
		posting = posting && time.Since(last.posted) >= groupEditEvery
	}
	if typing = typing && l.limits.glimpses.Tokens() >= 1; drafting && l.limits.glimpses.Tokens() < 1 {
		return
	}
	var wanted bool
	var message previewMessage
	if !typing && !posting || l.do(ctx, func(tx *storage.Tx) {
		_, busy := states.Get(tx, l.chat)
		wanted = !busy && runner.Live(tx, p.Run) && l.Allows(tx, p.To.Chat) && l.Role.Held(tx)
		message, _ = previews.Get(tx, p.Run)
	}) != nil || !wanted {
		return
	}

	call, cancel := context.WithTimeout(ctx, previewTimeout)
	defer cancel()
	var err error
	if typing && l.limits.glimpses.Allow() {
		last.typed = time.Now()
		_, err = l.Telegram.SendChatAction(call, &api.SendChatActionParams{ChatID: p.To.Chat, MessageThreadID: p.To.Thread, Action: models.ChatActionTyping})
	}
	switch {
	case err != nil || !posting:
	case drafting && l.limits.glimpses.Allow():
		if err = l.sendDraft(call, p); err == nil {
			last.html, last.posted, last.draft = p.HTML, time.Now(), p.Answer
		}
	case !drafting && l.pace.Tokens() >= 2 && l.limits.total.Allow() && l.pace.Allow(): // A turn is left for the answer.
		if last.draft != "" { // Only a new message ends a draft.
			l.emptyDraft(ctx, p.To, p.Run)
			l.removePreview(ctx, p.To, p.Run)
			message = previewMessage{}
		}
		last.html, last.posted, last.draft = p.HTML, time.Now(), ""
		err = l.post(ctx, p, message)
	}
	l.shown[p.Run] = last
	if wait := retryAfter(err); wait > 0 {
		l.hold(ctx, wait)
	}
}

// post sends or edits the message that shows a preview. It is not hurried,
// since a message whose id was never learnt could not be deleted.
func (l *lane) post(ctx context.Context, p Preview, message previewMessage) error {
	id, err := l.sendText(ctx, Entry{To: p.To, HTML: p.HTML, Edit: message.ID, Silent: true})
	if err != nil || message.ID != 0 {
		return err
	}
	return l.do(ctx, func(tx *storage.Tx) { previews.Put(tx, p.Run, previewMessage{id}, entryLife) })
}

// removePreview deletes the message that showed a run's preview, if there is one.
func (l *lane) removePreview(ctx context.Context, to Address, runID string) {
	var message previewMessage
	var found bool
	if runID == "" || l.do(ctx, func(tx *storage.Tx) {
		if message, found = previews.Get(tx, runID); found {
			previews.Delete(tx, runID)
		}
	}) != nil || !found {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, previewTimeout)
	defer cancel()
	_, _ = l.Telegram.DeleteMessage(ctx, &api.DeleteMessageParams{ChatID: to.Chat, MessageID: message.ID})
}
