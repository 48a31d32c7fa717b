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
	pdfType = "application/pdf"
	// textSuffix names the text that is kept beside a PDF.
	textSuffix = ".txt"
	maxPDF     = 50_000_000
)

var (
	errLargePDF  = agent.Failf(agent.CodeUnreadable, "a PDF can be %s at most", i18n.Size(maxPDF)).At(agent.Obstacle{Code: agent.ObstacleLargePDF, Count: maxPDF})
	errNoPDFText = agent.Failf(agent.CodeUnreadable, "%v", pdftext.ErrNoText).At(agent.Obstacle{Code: agent.ObstacleNoPDFText})
)

// extractText stores a PDF's text beside it, for tools to read in its place.
func (s *Store) extractText(ctx context.Context, bucket Bucket, file agent.File) (size int64, _ error) {
	if file.Size > maxPDF {
		return 0, errLargePDF
	}
	if s.AwaitTurn != nil {
		done, err := s.AwaitTurn(ctx)
		if err != nil {
			return 0, err
		}
		defer done()
	}
	blob, err := bucket.open(ctx, file)
	if err != nil {
		return 0, err
	}
	defer blob.Close()
	text, err := pdftext.Extract(ctx, blob)
	if errors.Is(err, pdftext.ErrNoText) {
		return 0, errNoPDFText
	} else if err != nil {
		return 0, hide(ctx, err)
	}
	if err := bucket.Blobs.Put(ctx, file.Ref+textSuffix, bytes.NewReader(text)); err != nil {
		return 0, hide(ctx, err)
	}
	return int64(len(text)), nil
}
