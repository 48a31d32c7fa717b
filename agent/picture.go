package agent

import "context"

// ImageModel is the port to a model that makes and changes pictures.
type ImageModel interface {
	// Draw makes one attempt, and charges its cost to ctx.
	Draw(ctx context.Context, request ImageRequest) (Drawing, error)
}

// ImageRequest asks for one picture.
type ImageRequest struct {
	Prompt string
	// Size is as in "1024x1536", or empty for the provider's choice.
	Size string
	// Original, if set, is the picture to change.
	Original *Image
}

// Drawing is a picture's bytes, or else the URL at which its provider has put them.
type Drawing struct {
	Data []byte
	URL  string
}
