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
		"Read a whole log, or an archive of logs, in any format. Gives levels, time span, message patterns with ids, "+
			"stack traces by root cause, bursts, silences, latency, and what was new just before a failure began. Start here.",
		func(ctx context.Context, r *logResult, in logInput) error {
			log, member, err := r.open(ctx, in)
			if err != nil {
				return err
			}
			a := log.Findings
			switch {
			case !a.IsLog():
				r.line("This does not look like a log: few lines have a time or a level. If it is a document, use read_file.")
			case member != "":
				r.line("This covers the whole archive. The other log tools can take one file of it.")
			}
			r.user = fmt.Sprintf("%s: %s", i18n.Coverage(a.Analysis), i18n.Levels(a.Levels))
			if a.Onset != nil {
				p := a.Pattern(a.Onset.Pattern)
				r.user += fmt.Sprintf("; main failure from %s: %s", p.First.Citation(), agent.Clip(p.Template, 120))
			}
			text, quoted := report.Digest(a, logBudget)
			r.WriteString(text)
			r.shows(quoted...)
			for _, remark := range remarks {
				r.WriteString(remark(ctx, r.scope, log))
			}
			return nil
		})
}
