package tools

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"nightjar/agent"
	"nightjar/internal/analysis"
	"nightjar/internal/connect/fetch"
	"nightjar/internal/files"
	"nightjar/internal/i18n"
)

// maxOriginalBytes is the largest picture that is sent to be changed.
const maxOriginalBytes = 25_000_000

type generateImageInput struct {
	Prompt string `json:"prompt" jsonschema:"What to show, or what to change."`
	Path   string `json:"path,omitempty" jsonschema:"The picture to change: the user's or an earlier one."`
	Size   string `json:"size,omitempty" jsonschema:"Only if the shape matters, such as 1024x1536."`
}

// Images is what generate_image works with.
type Images struct {
	Model  agent.ImageModel
	Reader *analysis.Reader
	// Timeout takes the place of the tools' limit, since a picture can take minutes.
	Timeout time.Duration
	// AllowPrivate lets a picture that comes as a link be fetched from a private address.
	AllowPrivate bool
}

// Tool returns generate_image. It is not read-only, since each call is paid for.
func (im Images) Tool() agent.Tool {
	return agent.NewTool("generate_image", "Make a picture for the user, or change one. For data, use chart.", im.generate)
}

func (im Images) generate(ctx context.Context, scope agent.Scope, in generateImageInput) (agent.Output, error) {
	request := agent.ImageRequest{Prompt: im.Reader.Mask.Text(strings.TrimSpace(in.Prompt)), Size: in.Size}
	if request.Prompt == "" {
		return agent.Output{}, errors.New("prompt is empty")
	}
	var err error
	if in.Path != "" {
		if request.Original, err = im.original(ctx, scope.Session, in.Path); err != nil {
			return agent.Output{}, err
		}
	}
	var content []byte
	agent.Untimed(ctx, func() { content, err = im.draw(ctx, request) })
	if err != nil {
		return agent.Output{}, err
	}
	artifact, err := im.Reader.Files.SaveMedia(ctx, scope, files.Media{Title: request.Prompt, Content: content})
	if errors.Is(err, files.ErrNotMedia) {
		return agent.Output{}, errors.New("what the image model sent is no picture")
	} else if err != nil {
		return agent.Output{}, err
	}
	did := "made " + artifact.Name
	if in.Path != "" {
		did += " from " + in.Path
	}
	return agent.Output{
		Model:     fmt.Sprintf("Saved as %q. The user gets it after your answer. You have not seen it, so do not describe it.", artifact.Name),
		User:      did + ": " + agent.Clip(request.Prompt, 300),
		Artifacts: []agent.Artifact{artifact},
	}, nil
}

func (im Images) original(ctx context.Context, session agent.Session, path string) (*agent.Image, error) {
	entry, err := im.Reader.Files.Find(session, path)
	switch {
	case err != nil:
		return nil, err
	case !slices.Contains(files.PhotoTypes, entry.MediaType):
		return nil, fmt.Errorf("%s cannot be changed: only a PNG, JPEG or WebP picture can, outside any archive", path)
	case entry.Size > maxOriginalBytes:
		return nil, fmt.Errorf("%s is over the limit of %s for a picture to change", path, i18n.Size(maxOriginalBytes))
	}
	blob, err := entry.Open(ctx)
	if err != nil {
		return nil, err
	}
	defer blob.Close()
	data, err := io.ReadAll(blob)
	return &agent.Image{MediaType: entry.MediaType, Data: data}, err
}

func (im Images) draw(ctx context.Context, request agent.ImageRequest) ([]byte, error) {
	limited, cancel := context.WithTimeout(ctx, im.Timeout)
	defer cancel()
	drawing, err := im.Model.Draw(limited, request)
	switch {
	case err != nil && limited.Err() != nil:
		return nil, agent.Failf(agent.CodeToolTimeout, "the image model sent nothing for %s (the owner raises NIGHTJAR_MODEL_TIMEOUT)", im.Timeout)
	case err != nil:
		return nil, ofImageModel(err)
	case len(drawing.Data) > 0:
		return drawing.Data, nil
	}
	content, err := im.download(ctx, drawing.URL)
	if err != nil {
		return nil, fmt.Errorf("the picture was made, but came as a link that could not be fetched: %w", err)
	}
	return content, nil
}

func (im Images) download(ctx context.Context, address string) ([]byte, error) {
	document, err := fetch.New(im.AllowPrivate).Get(ctx, address)
	if _, moved := errors.AsType[*fetch.Moved](err); moved { // Its URL may be signed.
		return nil, errors.New("it redirects to another site")
	} else if err != nil {
		return nil, err
	}
	defer document.Body.Close()
	return io.ReadAll(document.Body)
}

// ofImageModel rewords the failures that mean something else for a picture than for a chat.
func ofImageModel(err error) error {
	switch agent.AsFailure(err, agent.CodeToolFailed).Code {
	case agent.CodeModelUnknown:
		return errors.New("the provider has no such image model, or does not offer this request (the owner checks NIGHTJAR_IMAGE_MODEL and NIGHTJAR_IMAGE_BASE_URL)")
	case agent.CodeOverflow:
		return errors.New("the prompt or the picture is too large for the image model")
	}
	return fmt.Errorf("no picture was made: %s", err.Error())
}
