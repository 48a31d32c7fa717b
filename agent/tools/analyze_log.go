package tools

import (
	"context"
	"fmt"

	"nightjar/agent"
	"nightjar/internal/analysis"
	"nightjar/internal/i18n"
	"nightjar/internal/report"
)

// Remark returns what a feature adds to the analysis of a log, if anything.
type Remark func(context.Context, agent.Scope, analysis.Log) string

func analyzeLog(reader *analysis.Reader, remarks []Remark) agent.Tool {
	return newLogTool(reader, "analyze_log",
		"Read a whole log, or an archive of logs, in any format. Gives a verdict, ranked suspects with reasons, what happened in order, "+
			"a build's failing step and tests, levels, message patterns with ids, stack traces, bursts and latency. Start here.",
		func(ctx context.Context, r *logResult, in logInput) error {
			log, member, err := r.open(ctx, in)
			if err != nil {
				return err
			}
			a := log.Findings
			if member != "" {
				r.line("This covers the whole archive. The other log tools can take one file of it.")
			}
			r.user = fmt.Sprintf("%s: %s", i18n.Coverage(a.Analysis), i18n.Levels(a.Levels))
			if len(a.Suspects) > 0 {
				r.user += fmt.Sprintf("; first suspect %s: %s", a.Suspects[0].Citation(), agent.Clip(a.Suspects[0].Message, 120))
			}
			text, quoted := report.ModelDigest(a)
			r.WriteString(text)
			r.shows(quoted...)
			for _, remark := range remarks {
				r.WriteString(remark(ctx, r.scope, log))
			}
			return nil
		})
}
