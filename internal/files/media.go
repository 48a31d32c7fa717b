package files

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/gabriel-vasile/mimetype"

	"nightjar/agent"
)

// ErrNotMedia says that some bytes are no picture, video, sound or PDF.
var ErrNotMedia = errors.New("it is no picture, video, audio file or PDF")

// PhotoTypes are those of the pictures that are shown as photos, and that an image model can change.
var PhotoTypes = []string{"image/png", "image/jpeg", "image/webp"}

// Media is a picture, a video, a sound or a PDF that another program made.
type Media struct {
	// Title is what its name is made of.
	Title   string
	Content []byte
	// Sound says that its maker calls it one, which the first bytes of an MP4 or a WebM do not tell.
	Sound bool
}

// SaveMedia stores an artifact of the kind that its content shows, under a name that no other file of the session has.
func (s *Store) SaveMedia(ctx context.Context, scope agent.Scope, media Media) (agent.Artifact, error) {
	format := mimetype.Detect(media.Content)
	kind, isMedia := mediaKind(format.String(), media.Sound)
	if !isMedia {
		return agent.Artifact{}, ErrNotMedia
	}
	name := freeName(scope.Session, slug(media.Title, string(kind))+format.Extension())
	artifact, err := s.Save(ctx, scope, kind, name, format.String(), media.Content)
	if err != nil {
		return agent.Artifact{}, err
	}
	if kind == agent.KindPicture { // A photo shows no name, and a reply to it quotes only its caption.
		artifact.Title = artifact.Name
	}
	if format.Is(pdfType) {
		artifact.TextSize, _ = s.extractText(ctx, s.Artifacts, artifact.File) // A scan is still of use to its reader.
	}
	return artifact, nil
}

func mediaKind(mediaType string, isSound bool) (_ agent.ArtifactKind, isMedia bool) {
	family, _, _ := strings.Cut(mediaType, "/")
	switch {
	case slices.Contains(PhotoTypes, mediaType):
		return agent.KindPicture, true
	case family == "audio" || family == "video" && isSound:
		return agent.KindAudio, true
	case family == "video":
		return agent.KindVideo, true
	case family == "image" || mediaType == pdfType: // As a photo, a GIF would stand still and an SVG be refused.
		return agent.KindDocument, true
	}
	return "", false
}
