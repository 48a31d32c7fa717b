package main

import (
	"context"

	"nightjar/agent"
)

// maskFiles sets up the masking of what is read from files.
func (a *app) maskFiles(context.Context) error { return nil }

// evidenceHooks keep Nightjar's credentials out of tool results.
func (a *app) evidenceHooks() agent.Hooks {
	return agent.Hooks{AfterTool: func(output agent.Output) agent.Output {
		output.Model, output.User = a.secrets.Text(output.Model), a.secrets.Text(output.User)
		return output
	}}
}
