// Package tools holds the agent's built-in tools, one a file. They see the files
// of their own session, by name, and never the host's disk.
package tools

import (
	"context"

	"nightjar/agent"
	"nightjar/internal/analysis"
)

// pageBudget is how much a tool fills before it ends a page, which leaves room
// under agent.MaxToolOutput for the last item and for how to ask for the rest.
const pageBudget = agent.MaxToolOutput - maxLineBytes - 1000

// All returns the tools for files and logs, always in the same order, so that
// providers can cache their descriptions.
func All(reader *analysis.Reader, remarks ...Remark) []agent.Tool {
	return []agent.Tool{
		listFiles(),
		Reading(reader, readFile),
		writeFile(reader),
		Reading(reader, editFile),
		Reading(reader, func(reader *analysis.Reader) agent.Tool { return analyzeLog(reader, remarks) }),
		Reading(reader, searchLog),
		Reading(reader, countLog),
		Reading(reader, compareLogs),
		Reading(reader, queryTool),
		Reading(reader, chartTool),
		Reading(reader, createReport),
	}
}

// Reading builds a tool that reads whole files. Each call is one of the
// reader's jobs, and sees times in the zone of its user.
func Reading(reader *analysis.Reader, build func(*analysis.Reader) agent.Tool) agent.Tool {
	tool := build(reader)
	tool.Run = func(ctx context.Context, scope agent.Scope, arguments string) (agent.Output, error) {
		ctx, done := reader.Jobs.Begin(ctx)
		defer done()
		return build(reader.For(scope.Input)).Run(ctx, scope, arguments)
	}
	return tool
}
