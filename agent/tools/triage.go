package tools

import (
	"context"
	"strings"

	"nightjar/agent"
	"nightjar/internal/analysis"
	"nightjar/internal/i18n"
	"nightjar/internal/report"
	"nightjar/internal/report/chart"
)

// Triage returns what stands in for a missing model: the log engine's own summary,
// report and timeline of the files in its "paths". It is never offered to the model.
func Triage(reader *analysis.Reader) agent.Tool {
	type input struct {
		Paths []string `json:"paths"`
	}
	return agent.NewTool("triage", "", func(ctx context.Context, scope agent.Scope, in input) (agent.Output, error) {
		entries, err := reader.Files.FindAll(scope.Session, in.Paths)
		if err != nil {
			return agent.Output{}, err
		}
		log, err := reader.Analyze(ctx, entries...)
		if err != nil {
			return agent.Output{}, err
		}
		output := agent.Output{User: report.Summary(log.Findings).In(reader.Language), Seen: agent.Seen{Files: log.Readings()}}
		warning := i18n.Shortfalls(scope.Session.PullGaps(in.Paths...)).In(reader.Language)
		output.User = strings.TrimSpace(warning + "\n\n" + output.User)
		if !log.Analysis.IsText() {
			return output, nil
		}
		artifact, err := saveReport(ctx, reader, scope, report.Document{Title: strings.Join(in.Paths, ", "), Findings: log.Findings, Warning: warning})
		if err != nil {
			return agent.Output{}, err
		}
		output.Artifacts = []agent.Artifact{artifact}
		if timeline := chart.Timeline(log.Analysis, reader.Language); timeline != nil && log.Analysis.IsLog() {
			timeline.Title = strings.Join(in.Paths, ", ")
			picture, err := saveChart(ctx, reader, scope, timeline)
			if err != nil {
				return agent.Output{}, err
			}
			output.Artifacts = append(output.Artifacts, picture)
		}
		return output, nil
	})
}
