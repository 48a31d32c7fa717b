package tools

import (
	"context"
	"strings"

	"nightjar/agent"
	"nightjar/internal/files"
	"nightjar/internal/report"
)

// Triage returns what stands in for a missing model: the log engine's own summary
// and report of the files in its "paths". It is never offered to the model.
func Triage(store *files.Store) agent.Tool {
	type input struct {
		Paths []string `json:"paths"`
	}
	return agent.NewTool("triage", "", func(ctx context.Context, scope agent.Scope, in input) (agent.Output, error) {
		entries, err := store.FindAll(scope.Session, in.Paths)
		if err != nil {
			return agent.Output{}, err
		}
		analysis, err := store.Analyze(ctx, entries...)
		if err != nil {
			return agent.Output{}, err
		}
		output := agent.Output{User: analysis.Summary(), Seen: agent.Seen{Files: readings(analysis)}}
		if !analysis.IsText() {
			return output, nil
		}
		artifact, err := saveReport(ctx, store, scope, report.Document{Title: strings.Join(in.Paths, ", "), Analysis: analysis})
		if err != nil {
			return agent.Output{}, err
		}
		output.Artifacts = []agent.Artifact{artifact}
		return output, nil
	})
}
