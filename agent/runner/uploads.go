package runner

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"nightjar/agent"
)

const (
	// A text this long, in this many lines, is also kept as a file that tools can examine.
	pasteBytes, pasteLines = 1000, 10
	// typedBytes is the longest line that counts as typed. Any other text may be pasted, forwarded or quoted.
	typedBytes = 200
	// Providers refuse larger pictures, and more of them cost more than they tell.
	maxPictureBytes, maxPictures = 10 << 20, 10
)

var (
	errNoTranscriber = agent.Failf(agent.CodeUploadFailed, "no transcriber is set up").At(agent.Obstacle{Code: agent.ObstacleNoTranscriber})
	errNoWords       = agent.Failf(agent.CodeUploadFailed, "no words could be made out").At(agent.Obstacle{Code: agent.ObstacleNoWords})
)

func (r *Runner) mask(text string) string {
	return r.config.Mask(text, len(text) > typedBytes || strings.Contains(text, "\n"))
}

// prepare readies an input once no more of it can arrive.
func (r *Runner) prepare(input agent.Input) agent.Input {
	input.Text = r.mask(input.Text)
	input.Uploads = slices.DeleteFunc(slices.Clone(input.Uploads), agent.Upload.Pasted)
	if len(input.Text) >= pasteBytes && strings.Count(input.Text, "\n") >= pasteLines-1 {
		input.Uploads = append(input.Uploads, agent.Upload{Kind: agent.UploadPaste, Name: "paste.txt", Size: int64(len(input.Text))})
	}
	return input
}

// receive brings an upload into the session, or says in its step why it could not.
func (r *Runner) receive(ctx context.Context, session agent.Session, text string, upload agent.Upload) agent.Step {
	step := agent.Step{Kind: agent.StepUpload, Started: time.Now()}
	known := slices.IndexFunc(session.Attachments, func(a agent.Attachment) bool {
		return upload.Key != "" && a.Key == upload.Key && r.isKept(ctx, a)
	})
	var err error
	switch {
	case known >= 0:
		step.Attachment, step.Known = &session.Attachments[known], true
	case upload.Stored != nil:
		step.Attachment = new(r.config.Files.Adopt(session, *upload.Stored))
	case upload.Kind == agent.UploadVoice:
		step.Transcript, err = r.transcribe(ctx, upload)
	default:
		step.Attachment, err = r.attach(ctx, session, text, upload)
	}
	step.Duration = time.Since(step.Started)
	if err != nil {
		if ctx.Err() != nil {
			err = context.Cause(ctx)
		}
		failure := agent.AsFailure(err, agent.CodeUploadFailed)
		step.Failure = &agent.Failure{
			Code: failure.Code, File: upload.Name, Detail: cmp.Or(failure.Detail, failure.Cause), Obstacle: failure.Obstacle, Settings: failure.Settings,
			Cause: fmt.Sprintf("%q was not stored or read: %s", upload.Name, failure.Cause),
		}
	}
	return step
}

// isKept reports whether an attachment can still be read: it may have expired, or been deleted in the bucket.
func (r *Runner) isKept(ctx context.Context, attachment agent.Attachment) bool {
	blob, err := r.config.Files.OpenAttachment(ctx, attachment)
	return err == nil && blob.Close() == nil
}

func (r *Runner) attach(ctx context.Context, session agent.Session, text string, upload agent.Upload) (_ *agent.Attachment, err error) {
	content := io.NopCloser(strings.NewReader(text))
	if !upload.Pasted() {
		if content, err = r.channel.Fetch(ctx, upload); err != nil {
			return nil, err
		}
	}
	defer content.Close()
	attachment, err := r.config.Files.Attach(ctx, session, upload.Name, content)
	if err != nil {
		return nil, err
	}
	attachment.Key = upload.Key
	return &attachment, nil
}

func (r *Runner) transcribe(ctx context.Context, upload agent.Upload) (string, error) {
	if r.config.Transcribe == nil {
		return "", errNoTranscriber
	}
	audio, err := r.channel.Fetch(ctx, upload)
	if err != nil {
		return "", err
	}
	defer audio.Close()
	text, err := r.config.Transcribe(ctx, upload.Name, audio)
	if text = strings.TrimSpace(text); err == nil && text == "" {
		err = errNoWords
	}
	return r.config.Mask(text, false), err
}

// pictures reads the pictures among a run's attachments.
func (r *Runner) pictures(ctx context.Context, run agent.Run) (images []agent.Image, _ error) {
	for _, attachment := range run.Attachments() {
		if !attachment.Picture() {
			continue
		}
		if attachment.Size > maxPictureBytes || len(images) == maxPictures {
			return nil, notLookedAt(attachment)
		}
		var data []byte
		blob, err := r.config.Files.OpenAttachment(ctx, attachment)
		if err == nil {
			data, err = io.ReadAll(blob)
			_ = blob.Close()
		}
		if err != nil {
			failure := agent.Failf(agent.CodeUploadFailed, "%q could not be read back from storage", attachment.Name)
			failure.File = attachment.Name
			return nil, failure.At(agent.Obstacle{Code: agent.ObstacleNoStorage})
		}
		images = append(images, agent.Image{MediaType: attachment.MediaType, Data: data})
	}
	return images, nil
}

// notLookedAt is the failure of a picture that is too large, or else one too many.
func notLookedAt(picture agent.Attachment) *agent.Failure {
	failure := agent.Failf(agent.CodeUnreadable, "%q was not looked at: one message can hold %d pictures of up to %d MB each",
		picture.Name, maxPictures, maxPictureBytes>>20)
	failure.File = picture.Name
	if picture.Size > maxPictureBytes {
		return failure.At(agent.Obstacle{Code: agent.ObstacleLargePicture, Count: maxPictureBytes})
	}
	return failure.At(agent.Obstacle{Code: agent.ObstacleManyPictures, Count: maxPictures})
}
