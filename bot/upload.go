package bot

import (
	"time"

	"nightjar/agent"
	"nightjar/agent/runner"
	"nightjar/bot/internal/notices"
	"nightjar/bot/internal/outbox"
	"nightjar/internal/i18n"
	"nightjar/internal/web"
	"nightjar/storage"
)

func (in incoming) offerUpload(question string) {
	switch input := in.input(); {
	case !in.private():
		in.say(notices.PrivateOnly)
	case in.config.PublicURL == nil:
		in.say(notices.NoUploadLink)
	default:
		input.Text, input.Question = question, question
		in.send(in.uploadLink(in.place, in.runner.Continue(in.tx, in.conversation()), input))
	}
}

// uploadLink lets whoever has it speak as the user, so it is for private chats only.
func (b *Bot) uploadLink(p place, sessionID string, input agent.Input) outbox.Group {
	if !p.private() || b.config.PublicURL == nil {
		return nil
	}
	input.Uploads, input.Origin = nil, originOf(input).bare().encode()
	address, expires, ticket := web.UploadLink(p.tx, b.config.PublicURL, sessionID, input)
	b.runner.Tie(p.tx, sessionID, ticket)
	offer := notices.UploadLink.With(i18n.Size(b.config.MaxUpload), int(web.UploadLife.Minutes()), i18n.Expiry(expires, input.Location()), address)
	return p.text(offer).Then(outbox.Code("curl -T app.log " + address))
}

// Gather adds an input's uploads to a run that has not begun, or else submits the input.
// It returns the run that has them, or reports that the queue had no room.
func (b *Bot) Gather(tx *storage.Tx, runID string, input agent.Input) (takenBy string, ok bool) {
	if run, waits := notBegun(tx, runID); waits {
		run.Input.Uploads, run.Input.Due = append(run.Input.Uploads, input.Uploads...), input.Due
		if b.runner.Amend(tx, run, run.Input) {
			sayUploaded(tx, input)
			return runID, true
		}
	}
	if b.Submit(tx, input) {
		for newest := range b.runner.Work(tx, b.Session(tx, input)).Backward(tx) {
			return newest.ID, true
		}
	}
	return "", false
}

// Postpone sets when a run may begin, unless it has.
func (b *Bot) Postpone(tx *storage.Tx, runID string, due time.Time) {
	if run, waits := notBegun(tx, runID); waits {
		run.Input.Due = due
		b.runner.Amend(tx, run, run.Input)
	}
}

func notBegun(tx *storage.Tx, runID string) (agent.Run, bool) {
	if runID == "" {
		return agent.Run{}, false
	}
	run, found := runner.Load(tx, runID)
	return run, found && run.Status == agent.StatusQueued
}

func sayUploaded(tx *storage.Tx, input agent.Input) {
	for _, file := range input.Uploads {
		placeOf(tx, input).say(notices.Uploaded.With(file.Name, i18n.Size(file.Size)))
	}
}
