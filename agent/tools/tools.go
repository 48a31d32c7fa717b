// Package tools holds the agent's built-in tools, one a file. They see the files
// of their own session, by name, and never the host's disk.
package tools

import (
	"nightjar/agent"
	"nightjar/internal/files"
)

// pageBudget is how much a tool fills before it ends a page, which leaves room
// under agent.MaxToolOutput for the last item and for how to ask for the rest.
const pageBudget = agent.MaxToolOutput - maxLineBytes - 1000

// All returns the built-in tools, always in the same order, so that providers
// can cache their descriptions.
func All(store *files.Store) []agent.Tool {
	return []agent.Tool{
		listFiles(),
		readFile(store),
		writeFile(store),
		editFile(store),
		analyzeLog(store),
		searchLog(store),
		countLog(store),
		compareLogs(store),
		createReport(store),
	}
}
