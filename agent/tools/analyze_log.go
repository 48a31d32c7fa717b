package tools

import (
	"context"
	"fmt"

	"nightjar/agent"
	"nightjar/internal/files"
)

func analyzeLog(store *files.Store) agent.Tool {
	return agent.NewReadOnlyTool("analyze_log",
		"Read a whole log, or an archive of logs, in any format. Gives levels, time span, message patterns with ids, "+
			"stack traces by root cause, bursts, silences, latency, and what was new just before a failure began. Start here.",
		func(ctx context.Context, scope agent.Scope, in logInput) (agent.Output, error) {
			log, member, err := openLog(ctx, store, scope, in)
			if err != nil {
				return agent.Output{}, err
			}
			a := log.Analysis
			var remark string
			switch {
			case !a.IsLog():
				remark = "This does not look like a log: few lines have a time or a level. If it is a document, use read_file.\n"
			case member != "":
				remark = "This covers the whole archive. The other log tools can take one file of it.\n"
			}
			found := fmt.Sprintf("%s: %s", a.Coverage(), a.Levels)
			if a.Onset != nil {
				p := a.Pattern(a.Onset.Pattern)
				found += fmt.Sprintf("; main failure from %s: %s", p.First.Citation(), agent.Clip(p.Template, 120))
			}
			return agent.Output{Model: remark + a.Describe(logBudget), User: found}, nil
		})
}
