package bot

import (
	"context"
	"errors"
	"io"
	"log/slog"

	"github.com/cenkalti/backoff/v5"

	"nightjar/agent"
	"nightjar/bot/internal/notices"
	"nightjar/bot/internal/outbox"
	"nightjar/storage"
)

const (
	// maxDownload is Telegram's limit for bots.
	maxDownload   = 20 << 20
	downloadTries = 3
)

// channel is the bot as its runner sees it.
type channel struct{ *Bot }

func (channel) Name() string { return "telegram" }

func (c channel) Fetch(ctx context.Context, upload agent.Upload) (io.ReadCloser, error) {
	if upload.Size > maxDownload {
		return nil, errors.New(string(notices.TooBig(upload.Size, maxDownload)))
	}
	content, err := backoff.Retry(ctx, func() (io.ReadCloser, error) { return c.telegram.Download(ctx, upload.Source) },
		backoff.WithMaxTries(downloadTries))
	if err != nil && ctx.Err() == nil {
		slog.Warn("a download failed", "error", err)
		err = errors.New("the download from Telegram failed. Please send it again")
	}
	return content, err
}

func (c channel) Ended(tx *storage.Tx, run agent.Run) {
	var group []outbox.Entry
	say := func(notice agent.Notice) { group = append(group, outbox.Notice(notice)...) }

	for _, failure := range run.LostUploads() {
		say(notices.UploadFailed(failure))
	}
	switch {
	case run.Findings() != "":
		say(notices.EngineOnly(run))
	case run.Failure != nil:
		say(notices.Failed(run))
	default:
		say(agent.Notice(run.Warning))
		group = append(group, outbox.Answer(run.Answer)...)
		say(agent.Notice(run.Coverage))
	}
	if run.Truncated {
		say(notices.Truncated)
	} else if run.Reason == agent.ReasonMaxSteps {
		say(notices.StepLimit)
	}

	to, sentFile := outbox.AddressOf(run), false
	for _, artifact := range run.Artifacts() {
		if address, expires := c.config.Link(tx, artifact); address != "" {
			say(notices.Link(artifact, address, expires))
		} else {
			group, sentFile = append(group, outbox.Entry{Artifact: &artifact}), true
		}
	}
	if sentFile && to.Chat == c.access.Owner(tx) && once(tx, "how-to-link", 0) {
		say(notices.HowToLink)
	}
	outbox.Push(tx, to, group...)
}
