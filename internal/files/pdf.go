package files

import (
	"bytes"
	"context"
	"errors"

	"nightjar/agent"
	"nightjar/internal/files/pdftext"
	"nightjar/internal/i18n"
)

const (
	// textSuffix names the text that is kept beside a PDF.
	textSuffix = ".txt"
	maxPDF     = 50_000_000
)

var (
	errLargePDF  = agent.Failf(agent.CodeUnreadable, "a PDF can be %s at most", i18n.Size(maxPDF)).At(agent.Obstacle{Code: agent.ObstacleLargePDF, Count: maxPDF})
	errNoPDFText = agent.Failf(agent.CodeUnreadable, "%v", pdftext.ErrNoText).At(agent.Obstacle{Code: agent.ObstacleNoPDFText})
)

// extractText stores a PDF's text beside it, for tools to read in its place.
func (s *Store) extractText(ctx context.Context, attachment *agent.Attachment) error {
	if attachment.Size > maxPDF {
		return errLargePDF
	}
	if s.AwaitTurn != nil {
		done, err := s.AwaitTurn(ctx)
		if err != nil {
			return err
		}
		defer done()
	}
	blob, err := s.OpenAttachment(ctx, *attachment)
	if err != nil {
		return err
	}
	defer blob.Close()
	text, err := pdftext.Extract(ctx, blob)
	if errors.Is(err, pdftext.ErrNoText) {
		return errNoPDFText
	} else if err != nil {
		return hide(ctx, err)
	}
	attachment.TextSize = int64(len(text))
	attachment.Summary += "; read_file gives its text, without pictures"
	return hide(ctx, s.Attachments.Blobs.Put(ctx, attachment.Ref+textSuffix, bytes.NewReader(text)))
}
