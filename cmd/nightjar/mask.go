package main

import (
	"context"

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
