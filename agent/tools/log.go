package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"nightjar/agent"
	"nightjar/internal/analysis"
	"nightjar/internal/i18n"
	"nightjar/internal/logs"
	"nightjar/internal/logs/quote"
	"nightjar/internal/report"
)

// logBudget is the size in bytes that a log tool's result aims to stay within.
const logBudget = 9000

// logInput names the logs that a tool reads.
type logInput struct {
	Path     string   `json:"path" jsonschema:"A file, or archive.zip/name."`
	With     []string `json:"with,omitempty" jsonschema:"More files to merge. Pattern ids hold for one set of files."`
	Encoding string   `json:"encoding,omitempty" jsonschema:"Only if not UTF-8, such as gbk."`
	zonesInput
}

// zonesInput gives files their own zones.
type zonesInput struct {
	Zones []string `json:"zones,omitempty" jsonschema:"In each call, for times with no zone: a.log=Asia/Tokyo."`
}

// filterInput selects events.
type filterInput struct {
	Query   string `json:"query,omitempty" jsonschema:"Text in the event, in any case."`
	Regex   bool   `json:"regex,omitempty" jsonschema:"Take query as RE2. (?i) ignores case."`
	Level   string `json:"level,omitempty" jsonschema:"This and worse: debug, info, warn, error or fatal."`
	From    string `json:"from,omitempty" jsonschema:"15:04 or 2006-01-02 15:04:05, in analyze_log's zone, or RFC 3339."`
	To      string `json:"to,omitempty" jsonschema:"Not included."`
	Pattern int    `json:"pattern,omitempty" jsonschema:"An id from analyze_log."`
}

// newLogTool makes a tool that writes its result into r. Whether or not it
// fails, its output says which files it read, and which it could not.
func newLogTool[In any](reader *analysis.Reader, name, description string, run func(ctx context.Context, r *logResult, in In) error) agent.Tool {
	return agent.NewReadOnlyTool(name, description, func(ctx context.Context, scope agent.Scope, in In) (agent.Output, error) {
		r := &logResult{reader: reader, scope: scope}
		err := run(ctx, r, in)
		if unread, ok := errors.AsType[*logs.SourceError](err); ok && ctx.Err() == nil {
			r.seen.Files = []agent.Reading{i18n.Blocked(unread.Name, 0, err)}
		} else if err != nil && !r.unreadable {
			r.seen.Files = nil
		}
		if err != nil {
			return agent.Output{Seen: agent.Seen{Files: r.seen.Files}}, err
		}
		return agent.Output{Model: r.String(), User: r.user, Seen: r.seen, Artifacts: r.artifacts}, nil
	})
}

// logResult is one call of a log tool: the text for the model, and what that text shows.
type logResult struct {
	strings.Builder
	reader     *analysis.Reader
	scope      agent.Scope
	user       string
	seen       agent.Seen
	artifacts  []agent.Artifact
	unreadable bool // the call fails for the gaps in seen
}

// open returns the files that in names, analysed, and the member of an archive that it picks, if any.
func (r *logResult) open(ctx context.Context, in logInput) (log analysis.Log, member string, err error) {
	paths := append([]string{in.Path}, in.With...)
	entries, err := r.reader.Files.FindAll(r.scope.Session, paths)
	if err != nil {
		r.noteExpired(paths)
		return log, "", err
	}
	if err := analysis.NameEncoding(ctx, entries[0], in.Encoding); err != nil {
		return log, "", err
	}
	log, err = r.reader.AnalyzeIn(ctx, in.Zones, entries...)
	if err != nil {
		return log, "", err
	}
	r.seen.Files = log.Readings()
	if !log.Analysis.IsText() {
		r.unreadable = true
		return log, "", fmt.Errorf("nothing could be read. %s", report.Summary(log.Findings))
	}
	if len(in.With) == 0 {
		member = entries[0].Member
	}
	return log, member, nil
}

func (r *logResult) noteExpired(paths []string) {
	for _, path := range paths {
		if entry, err := r.reader.Files.Find(r.scope.Session, path); err != nil && entry.Name != "" {
			r.seen.Files = append(r.seen.Files, i18n.Blocked(entry.Name, 0, err))
			r.unreadable = true
		}
	}
}

// openFiltered is open, with the filter that the model asked for.
func (r *logResult) openFiltered(ctx context.Context, names logInput, in filterInput) (analysis.Log, logs.Filter, error) {
	log, member, err := r.open(ctx, names)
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

func window(log analysis.Log, file, from, to string) (logs.Filter, error) {
	start, startErr := log.ParseTime(from)
	end, endErr := log.ParseTime(to)
	return logs.Filter{File: file, From: start, To: end}, cmp.Or(startErr, endErr)
}

// coverage opens the text with what was read.
func (r *logResult) coverage(a *logs.Analysis) {
	r.line("%s.", i18n.Coverage(a))
	if gaps := i18n.Gaps(a).String(); gaps != "" {
		r.line("%s", agent.Clip(gaps, 1000))
	}
	if !a.First.IsZero() {
		r.line("Times are in %s.", a.Zone)
	}
}

// shows notes lines whose text the model gets.
func (r *logResult) shows(spans ...logs.Span) {
	for _, span := range spans {
		if last := len(r.seen.Lines) - 1; last >= 0 && r.seen.Lines[last].File == span.File && r.seen.Lines[last].To+1 == span.From {
			r.seen.Lines[last].To = span.To
		} else if !slices.Contains(r.seen.Lines, agent.Span(span)) {
			r.seen.Lines = append(r.seen.Lines, agent.Span(span))
		}
	}
}

// made adds an artifact to the result.
func (r *logResult) made(artifact agent.Artifact) {
	r.artifacts = append(r.artifacts, artifact)
	r.line("%s", saved(artifact, "").Model)
}

func (r *logResult) line(format string, args ...any) { fmt.Fprintf(r, format+"\n", args...) }

// describePattern names a pattern in a row of a result.
func describePattern(p *logs.Pattern) string {
	return fmt.Sprintf("#%d %s %s", p.ID, p.Level, agent.Clip(p.Template, 200))
}

// describeFilter says in a few words which events were asked for.
func describeFilter(f logs.Filter) string {
	var parts []string
	add := func(given bool, part string) {
		if given {
			parts = append(parts, part)
		}
	}
	add(f.File != "", f.File)
	add(f.Text != "", fmt.Sprintf("%q", quote.Shorten(f.Text, 80)))
	add(f.Level != logs.Unknown, f.Level.String()+" and worse")
	add(f.Pattern != 0, fmt.Sprintf("pattern #%d", f.Pattern))
	add(!f.From.IsZero(), "from "+f.From.Format(time.DateTime))
	add(!f.To.IsZero(), "until "+f.To.Format(time.DateTime))
	add(len(parts) == 0, "everything")
	return strings.Join(parts, " ")
}
