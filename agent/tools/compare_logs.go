package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"nightjar/agent"
	"nightjar/internal/analysis"
	"nightjar/internal/files"
	"nightjar/internal/i18n"
	"nightjar/internal/logs"
	"nightjar/internal/logs/query"
	"nightjar/internal/report"
)

type compareLogsInput struct {
	Path      string `json:"path" jsonschema:"The log from before."`
	OtherPath string `json:"other_path,omitempty" jsonschema:"The log from after. Leave out to compare two windows of one log."`
	SplitAt   string `json:"split_at,omitempty" jsonschema:"A time at which before ends and after begins, written as for search_log."`
	From      string `json:"from,omitempty" jsonschema:"With to, the window before."`
	To        string `json:"to,omitempty"`
	OtherFrom string `json:"other_from,omitempty" jsonschema:"With other_to, the window after."`
	OtherTo   string `json:"other_to,omitempty"`
	zonesInput
}

func compareLogs(reader *analysis.Reader) agent.Tool {
	return newLogTool(reader, "compare_logs",
		"Compare two logs, or two time windows of one: failure rates, latency, the patterns that are new, gone or changed in rate, "+
			"and changed values such as versions. Use it on a passing and a failing build.",
		func(ctx context.Context, r *logResult, in compareLogsInput) error {
			names := logInput{Path: in.Path, zonesInput: in.zonesInput}
			if in.OtherPath != "" {
				names.With = []string{in.OtherPath}
			}
			log, _, err := r.open(ctx, names)
			if err != nil {
				return err
			}
			before, after, err := in.filters(reader.Files, r.scope.Session, log)
			if err != nil {
				return err
			}
			c, err := query.Compare(ctx, log.Log, before, after)
			if err != nil {
				return err
			}
			r.coverage(log.Analysis)
			r.comparison(log.Analysis, c)
			r.user = fmt.Sprintf("compared %s with %s: failures per %s went from %s to %s; patterns: %d new, %d gone, %d changed",
				describeFilter(before), describeFilter(after), report.RateUnit(c),
				rate(c.Before.Levels.Failures(), c.Before), rate(c.After.Levels.Failures(), c.After), len(c.New), len(c.Gone), len(c.Changed))
			return nil
		})
}

// filters returns the two sides that the input names, within a log that holds both.
func (in compareLogsInput) filters(store *files.Store, session agent.Session, log analysis.Log) (before, after logs.Filter, err error) {
	side := func(path, from, to string) (logs.Filter, error) {
		entry, err := store.Find(session, path)
		if err != nil {
			return logs.Filter{}, err
		}
		return window(log, cmp.Or(entry.Member, entry.Name), from, to)
	}
	before, beforeErr := side(in.Path, in.From, cmp.Or(in.To, in.SplitAt))
	after, afterErr := side(cmp.Or(in.OtherPath, in.Path), cmp.Or(in.OtherFrom, in.SplitAt), in.OtherTo)
	err = cmp.Or(beforeErr, afterErr)
	if err == nil && before == after {
		err = errors.New("both sides are the same: give other_path, split_at or two windows")
	}
	return before, after, err
}

func (r *logResult) comparison(a *logs.Analysis, c query.Comparison) {
	unit := report.RateUnit(c).String()
	side := func(name string, s query.Side) {
		file := s.File
		if !s.From.IsZero() {
			file += fmt.Sprintf(", %s to %s", s.From.Format(time.DateTime), s.To.Format(time.DateTime))
		}
		r.line("%s (%s): %s. Per %s: %s events, %s error or fatal.", name, file, tallied(s.Row), unit, rate(s.Levels.Total(), s), rate(s.Levels.Failures(), s))
	}
	side("Before", c.Before)
	side("After", c.After)
	if c.Before.File != c.After.File {
		r.line("Pattern ids hold for both files together: pass the second in \"with\" to search by them.")
	}
	list := func(title string, changes []query.Change, budget int) {
		r.line("\n%s: %d", title, len(changes))
		for i, change := range changes {
			if r.Len() > budget {
				r.line("- and %d more: narrow the windows to see them", len(changes)-i)
				return
			}
			r.line("- %s\n  count %d → %d, per %s %s → %s\n  %s %s", describePattern(a.Pattern(change.Pattern)), change.Before, change.After,
				unit, rate(change.Before, c.Before), rate(change.After, c.After), change.Example.Citation(), agent.Clip(change.Example.Text, 200))
			r.shows(change.Example.Span())
		}
	}
	list("New", c.New, logBudget*2/5)
	r.revisions(c.Revisions, logBudget*3/5)
	list("Changed in rate", c.Changed, logBudget*4/5)
	list("Gone", c.Gone, logBudget)
}

func (r *logResult) revisions(all []query.Revision, budget int) {
	if len(all) > 0 {
		r.line("\nChanged values and new lines, within patterns that both have:")
	}
	for i, revision := range all {
		if r.Len() > budget {
			r.line("- and at least %d more", len(all)-i)
			return
		}
		was := "new:"
		if before := revision.Before; before != nil {
			was = fmt.Sprintf("%s %s\n  became", before.Citation(), before.Message)
			r.shows(before.Span())
		}
		r.line("- %s %s %s", was, revision.After.Citation(), revision.After.Message)
		r.shows(revision.After.Span())
	}
}

func rate(count int, side query.Side) string { return i18n.Rate(side.Rate(count)) }
