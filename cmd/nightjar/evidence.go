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

// evidenceHooks mask what tools return, and check answers. A check reads files, so it is one of
// the store's jobs, and shares the analyses that the tools made in the user's zone.
func (a *app) evidenceHooks() agent.Hooks {
	hooks := evidence.Hooks(a.files)
	hooks.BeforeAnswer = func(ctx context.Context, scope agent.Scope, run agent.Run, outcome agent.Outcome) (agent.Outcome, string) {
		ctx, done := a.files.Job(ctx)
		defer done()
		return evidence.Hooks(a.files.For(scope.Input)).BeforeAnswer(ctx, scope, run, outcome)
	}
	return hooks
}
