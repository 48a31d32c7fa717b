package bot

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"slices"
	"strings"

	"github.com/cenkalti/backoff/v5"
	api "github.com/go-telegram/bot"

	"nightjar/agent"
	"nightjar/bot/internal/notices"
	"nightjar/bot/internal/outbox"
	"nightjar/internal/evidence"
	"nightjar/internal/i18n"
	"nightjar/storage"
)

const (
	// maxDownload is the limit for bots, which only a local Bot API server lifts.
	maxDownload   = 20 << 20
	downloadTries = 3
	// maxAnswerParts is how many messages an answer may take before it comes as a file.
	maxAnswerParts = 5
)

var (
	errTooBig     = agent.Failf(agent.CodeTooBig, "it is too big for a bot to download")
	errNoDownload = agent.Failf(agent.CodeUploadFailed, "the download from Telegram failed").At(agent.Obstacle{Code: agent.ObstacleNoDownload})
)

// channel is the bot as its runner sees it.
type channel struct{ *Bot }

func (channel) Name() string { return "telegram" }

func (c channel) Fetch(ctx context.Context, upload agent.Upload) (io.ReadCloser, error) {
	content, err := backoff.Retry(ctx, func() (io.ReadCloser, error) {
		content, err := c.telegram.Download(ctx, upload.Source)
		if upload.Size > maxDownload && errors.Is(err, api.ErrorBadRequest) {
			err = backoff.Permanent(errTooBig)
		}
		return content, err
	}, backoff.WithMaxTries(downloadTries))
	switch {
	case errors.Is(err, errTooBig):
		return nil, errTooBig
	case err != nil && ctx.Err() == nil:
		slog.Warn("a download failed", "error", err)
		return nil, errNoDownload
	}
	return content, err
}

// admit ends the runs of a person or a group that has been removed.
func (c channel) admit(tx *storage.Tx, input agent.Input) *agent.Failure {
	if c.Allowed(tx, input) {
		return nil
	}
	return agent.Failf(agent.CodeNoAccess, "the chat's access has ended")
}

func (c channel) Recorded(tx *storage.Tx, run agent.Run, step agent.Step) {
	var text i18n.Text
	switch call, _ := run.PendingCall(); {
	case step.Transcript != "":
		text = notices.Heard.With(step.Transcript)
	case step.Decision != nil && step.Decision.By == "":
		text = notices.Unanswered.With(call.Name)
	default:
		return
	}
	p := placeOf(tx, run.Input)
	group := p.text(text)
	group[0].Silent = true
	p.reply(group)
}

func (c channel) Parked(tx *storage.Tx, run agent.Run) {
	p := placeOf(tx, run.Input)
	p.reply(c.approvalRequest(p, run).Ending(run.ID))
}

func (c channel) Ended(tx *storage.Tx, run agent.Run) {
	if !c.Allowed(tx, run.Input) || run.Quiet() {
		return
	}
	p := placeOf(tx, run.Input)
	var group outbox.Group
	unread := run.LostUploads()
	tooBig := run.Failure != nil && run.Failure.Code == agent.CodeTooBig
	if tooBig {
		unread = slices.Insert(unread, 0, run.Failure)
	}
	for _, failure := range unread {
		group = group.Then(p.text(notices.Unread(run, failure)))
	}
	if slices.ContainsFunc(unread, func(f *agent.Failure) bool { return f.Code == agent.CodeTooBig }) {
		c.runner.Hold(tx, run.SessionID, run.Input.Question)
		group = group.Then(p.text(p.keptQuestion(run)))
		group = group.Then(c.uploadLink(p, run.SessionID, run.Input))
	}
	switch {
	case tooBig:
	case run.Failure != nil:
		group = group.Then(p.text(notices.Failed(run))).With(c.exploreButton(p, run))
		if isHopeless := run.Failure.Code == agent.CodeNoModel || run.Failure.Code == agent.CodeUnreadable; !isHopeless {
			group = group.With(row(p.button(notices.Retry, verbRetry, run.ID)))
		}
	case run.FoundNothing():
		group = p.text(i18n.Lines(notices.Unchecked(run), i18n.Shortfalls(run.Shortfalls)))
	case run.Input.Task == agent.TaskCompact:
		group = p.text(notices.Compacted)
	default:
		group = c.answer(p, group, run)
	}

	made := run.Artifacts()
	for _, artifact := range made {
		group = append(group, c.deliver(p, artifact, run.Input.Location())...)
	}
	slices.Reverse(made)
	if len(made) > 0 {
		p.shelve(append(made, p.delivered()...))
	}
	p.reply(group.Ending(run.ID))
}

// answer adds a run's answer to a group, between what the runtime says about it.
func (c channel) answer(p place, group outbox.Group, run agent.Run) outbox.Group {
	answer := strings.ReplaceAll(run.Answer, evidence.Unverified, notices.Unverified.In(p.language))
	body := outbox.Markdown(answer)
	if len(body) == 0 { // Markup with no text in it.
		body = p.text(i18n.Verbatim(answer))
	}
	var file outbox.Group
	if len(body) > maxAnswerParts {
		failure := p.text(notices.NotSent.With("answer.md"))
		body, file = body[:1].Then(p.text(notices.LongAnswer)), outbox.Group{{FileName: "answer.md", Plain: answer, Instead: &failure[0]}}
	}
	group = group.Then(p.text(i18n.Shortfalls(run.Shortfalls))).Then(body)
	if run.Truncated {
		group = group.Then(p.text(notices.Truncated))
	} else if run.Reason == agent.ReasonMaxSteps {
		group = group.Then(p.text(notices.StepLimit))
	}
	group = group.Then(p.foundPages(run)).Then(p.text(i18n.Extent(run.Extent)))
	var buttons [][]outbox.Button
	if len(run.Evidence) > 0 {
		buttons = append(buttons, row(p.button(notices.Evidence, verbEvidence, run.ID)))
	}
	buttons = append(buttons, c.exploreButton(p, run))
	if len(garbledFiles(run)) > 0 {
		buttons = append(buttons, encodingButtons(p, run)...)
	}
	return append(group.With(buttons...), file...)
}

// foundPages links what the run's searches found, if its answer does not.
func (p place) foundPages(run agent.Run) outbox.Group {
	pages := run.UnlinkedPages()
	if len(pages) == 0 {
		return nil
	}
	lines := []string{notices.FoundPages.In(p.language)}
	for _, page := range pages {
		lines = append(lines, "• "+page.Markdown())
	}
	return outbox.Markdown(strings.Join(lines, "\n"))
}
