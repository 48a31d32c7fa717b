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

// evidenceHooks mask what tools return, and check answers. A check reads files, so it is one of the store's jobs.
func (a *app) evidenceHooks() agent.Hooks {
	hooks := evidence.Hooks(a.files)
	check := hooks.BeforeAnswer
	hooks.BeforeAnswer = func(ctx context.Context, scope agent.Scope, run agent.Run, outcome agent.Outcome) (agent.Outcome, string) {
		ctx, done := a.files.Job(ctx)
		defer done()
		return check(ctx, scope, run, outcome)
	}
	return hooks
}
