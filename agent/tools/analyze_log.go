package tools

import (
	"context"
	"fmt"

	"nightjar/agent"
	"nightjar/internal/files"
)

func analyzeLog(store *files.Store) agent.Tool {
	return newLogTool(store, "analyze_log",
		"Read a whole log, or an archive of logs, in any format. Gives levels, time span, message patterns with ids, "+
			"stack traces by root cause, bursts, silences, latency, and what was new just before a failure began. Start here.",
		func(ctx context.Context, r *logResult, in logInput) error {
			log, member, err := r.open(ctx, in)
			if err != nil {
				return err
			}
			a := log.Analysis
			switch {
			case !a.IsLog():
				r.line("This does not look like a log: few lines have a time or a level. If it is a document, use read_file.")
			case member != "":
				r.line("This covers the whole archive. The other log tools can take one file of it.")
			}
			r.user = fmt.Sprintf("%s: %s", a.Coverage(), a.Levels)
			if a.Onset != nil {
				p := a.Pattern(a.Onset.Pattern)
				r.user += fmt.Sprintf("; main failure from %s: %s", p.First.Citation(), agent.Clip(p.Template, 120))
			}
			text, quoted := a.DescribeQuoting(logBudget)
			r.WriteString(text)
			r.shows(quoted...)
			return nil
		})
}
