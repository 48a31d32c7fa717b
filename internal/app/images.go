package app

import (
	"context"
	"fmt"

	"nightjar/agent"
	"nightjar/agent/tools"
)

// imageTools returns generate_image, if it has a model.
func (a *App) imageTools() []agent.Tool {
	c := a.Config
	if c.Image.Model == "" {
		return nil
	}
	images := tools.Images{Model: a.model(c.Image), Reader: a.reader, Timeout: c.Limits.ModelSilence, AllowPrivate: c.FetchPrivate}
	return []agent.Tool{images.Tool()}
}

// checkImageModel only asks for the provider's list of models, since a picture costs money.
func (a *App) checkImageModel(ctx context.Context) (string, error) {
	const untried = "No picture was made, since that is paid for"
	name := a.Config.Image.Model
	listed, err := a.model(a.Config.Image).Listed(ctx)
	if listed {
		return fmt.Sprintf("its provider lists %s. %s", name, untried), nil
	}
	if err == nil {
		return "", warning(fmt.Sprintf("its provider answers, but does not list %s. Check NIGHTJAR_IMAGE_MODEL, though some providers list only models for chat. %s", name, untried))
	}
	switch agent.AsFailure(err, agent.CodeModelDown).Code {
	case agent.CodeModelKey:
		return "", fmt.Errorf("%s: its provider refused the API key. Check NIGHTJAR_IMAGE_API_KEY", name)
	case agent.CodeModelUnknown, agent.CodeModelRefused:
		return "", warning(fmt.Sprintf("its server answers, but gives no list of models, so nothing is known of %s. Check NIGHTJAR_IMAGE_BASE_URL. %s", name, untried))
	}
	return "", fmt.Errorf("%s: %w. Check NIGHTJAR_IMAGE_BASE_URL and NIGHTJAR_IMAGE_API_KEY", name, err)
}
