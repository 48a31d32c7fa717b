// Package tools holds the agent's built-in tools, one a file. They see the files
// of their own session, by name, and never the host's disk.
package tools

import (
	"context"

	"nightjar/agent"
	"nightjar/internal/files"
)

// pageBudget is how much a tool fills before it ends a page, which leaves room
// under agent.MaxToolOutput for the last item and for how to ask for the rest.
const pageBudget = agent.MaxToolOutput - maxLineBytes - 1000

// All returns the tools for files and logs, always in the same order, so that
// providers can cache their descriptions.
func All(store *files.Store) []agent.Tool {
	return []agent.Tool{
		listFiles(),
		Reading(store, readFile),
		writeFile(store),
		Reading(store, editFile),
		Reading(store, analyzeLog),
		Reading(store, searchLog),
		Reading(store, countLog),
		Reading(store, compareLogs),
		Reading(store, createReport),
	}
}

// Reading builds a tool that reads whole files. Each call is one of the
// store's jobs, and sees times in the zone of its user.
func Reading(store *files.Store, build func(*files.Store) agent.Tool) agent.Tool {
	tool := build(store)
	tool.Run = func(ctx context.Context, scope agent.Scope, arguments string) (agent.Output, error) {
		ctx, done := store.Job(ctx)
		defer done()
		return build(store.For(scope.Input)).Run(ctx, scope, arguments)
	}
	return tool
}
