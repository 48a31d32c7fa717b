package tools

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"nightjar/agent"
	"nightjar/internal/files"
	"nightjar/internal/logs"
)

// logBudget is the size in bytes that a log tool's result aims to stay within.
const logBudget = 9000

// logInput names the logs that a tool reads.
type logInput struct {
	Path string   `json:"path" jsonschema:"The file's name. For one file of an archive: archive.zip/name."`
	With []string `json:"with,omitempty" jsonschema:"More files to merge into one timeline. Pattern ids hold for one set of files."`
}

// filterInput selects events.
type filterInput struct {
	Query   string `json:"query,omitempty" jsonschema:"Text that any line of the event holds, in any case."`
	Regex   bool   `json:"regex,omitempty" jsonschema:"Take query as an RE2 expression. Start it with (?i) to ignore case."`
	Level   string `json:"level,omitempty" jsonschema:"Only this level and worse: debug, info, warn, error or fatal."`
	From    string `json:"from,omitempty" jsonschema:"From this time on: 15:04, 2006-01-02 15:04:05 (in the zone that analyze_log names) or RFC 3339."`
	To      string `json:"to,omitempty" jsonschema:"Only before this time."`
	Pattern int    `json:"pattern,omitempty" jsonschema:"Only this pattern, by its id from analyze_log."`
}

// openLog returns the files that in names, analysed, and the member of an archive that it picks, if any.
func openLog(ctx context.Context, store *files.Store, scope agent.Scope, in logInput) (log logs.Log, member string, err error) {
	entries, err := findAll(store, scope.Session, append([]string{in.Path}, in.With...))
	if err != nil {
		return log, "", err
	}
	for _, entry := range entries {
		log.Sources = append(log.Sources, entry.Source())
	}
	log.Options = store.LogOptions
	if log.Analysis, err = store.Analyze(ctx, entries...); err != nil {
		return log, "", err
	}
	if !log.Analysis.IsText() {
		return log, "", fmt.Errorf("nothing could be read. %s", log.Analysis.Summary())
	}
	if len(in.With) == 0 {
		member = entries[0].Member
	}
	return log, member, nil
}

// openFiltered is openLog, with the filter that the model asked for.
func openFiltered(ctx context.Context, store *files.Store, scope agent.Scope, names logInput, in filterInput) (logs.Log, logs.Filter, error) {
	log, member, err := openLog(ctx, store, scope, names)
	if err != nil {
		return log, logs.Filter{}, err
	}
	filter, err := window(log, member, in.From, in.To)
	if err == nil && in.Level != "" {
		err = filter.Level.UnmarshalText([]byte(in.Level))
	}
	filter.Text, filter.Regex, filter.Pattern = in.Query, in.Regex, in.Pattern
	return log, filter, err
}

func window(log logs.Log, file, from, to string) (logs.Filter, error) {
	start, startErr := log.ParseTime(from)
	end, endErr := log.ParseTime(to)
	return logs.Filter{File: file, From: start, To: end}, cmp.Or(startErr, endErr)
}

// logResult is a tool's text, which opens with what was read.
type logResult struct{ strings.Builder }

func newLogResult(a *logs.Analysis) *logResult {
	r := &logResult{}
	r.line("%s.", a.Coverage())
	if gaps := a.Gaps(); gaps != "" {
		r.line("%s", agent.Clip(gaps, 1000))
	}
	if !a.First.IsZero() {
		r.line("Times are in %s.", a.Zone)
	}
	return r
}

func (r *logResult) line(format string, args ...any) { fmt.Fprintf(r, format+"\n", args...) }

// describePattern names a pattern in a row of a result.
func describePattern(p *logs.Pattern) string {
	return fmt.Sprintf("#%d %s %s", p.ID, p.Level, agent.Clip(p.Template, 200))
}
