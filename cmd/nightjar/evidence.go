package main

import (
	"context"

	"nightjar/agent"
	"nightjar/internal/evidence"
	"nightjar/internal/mask"
)

// maskFiles sets up the masking of what is read from files.
func (a *app) maskFiles(ctx context.Context) error {
	key, err := mask.Key(ctx, a.records)
	if err != nil {
		return err
	}
	masker := a.secrets.Masker(key)
	if a.config.MaskAddresses {
		masker = masker.WithAddresses()
	}
	a.files.LogOptions.Mask = masker
	return nil
}

// evidenceHooks keep secrets out of tool results, and check answers against the files.
func (a *app) evidenceHooks() agent.Hooks { return evidence.Hooks(a.files) }
