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
	"nightjar/internal/connect/source"
)

// usualWindow is that of a call which names no start.
const usualWindow = time.Hour

// Sources is the owner's log sources, as the model reaches them. They need no approval:
// the owner has declared each, and who may use it.
type Sources struct {
	All     []source.Source
	Reader  *analysis.Reader
	IsOwner func(ctx context.Context, user string) (bool, error)
	// PullTime bounds one pull.
	PullTime time.Duration
}

// Tools returns pull_logs and describe_source.
func (s Sources) Tools() []agent.Tool { return []agent.Tool{s.pullLogs(), s.describeSource()} }

// sourceInput names a window of a source.
type sourceInput struct {
	Source string `json:"source"`
	Query  string `json:"query,omitempty"`
	From   string `json:"from,omitempty" jsonschema:"RFC 3339, 15:04, or how long ago: 90m. Default: an hour before to."`
	To     string `json:"to,omitempty" jsonschema:"Default: now."`
}

func (s Sources) describeSource() agent.Tool {
	type input struct {
		Source string `json:"source"`
		Query  string `json:"query,omitempty"`
	}
	tool := agent.NewReadOnlyTool("describe_source", "List a log source's labels, fields, pods or files.",
		func(ctx context.Context, scope agent.Scope, in input) (agent.Output, error) {
			const recent = "6h"
			from, request, err := s.open(ctx, scope.Input, sourceInput{Source: in.Source, Query: in.Query, From: recent})
			if err != nil {
				return agent.Output{}, err
			}
			contents, err := from.Contents(ctx, request)
			return agent.Output{Model: contents, User: "listed what " + from.Name + " holds"}, err
		})
	tool.Orients = true
	return tool
}

// usable returns the sources that an input may use.
func (s Sources) usable(ctx context.Context, input agent.Input) ([]source.Source, error) {
	isOwner, err := s.IsOwner(ctx, input.User)
	if err != nil {
		return nil, errors.New("who may use the source could not be looked up; try again")
	}
	return slices.DeleteFunc(slices.Clone(s.All), func(one source.Source) bool { return !isOwner && !one.Lists(input) }), nil
}

func (s Sources) choices(ctx context.Context, scope agent.Scope) (lines []string) {
	usable, _ := s.usable(ctx, scope.Input) // A call would say what is wrong.
	for _, one := range usable {
		lines = append(lines, one.Summary())
	}
	return lines
}

// open returns the source that a call names, and its request. One that the user may not use is as one that does not exist.
func (s Sources) open(ctx context.Context, input agent.Input, in sourceInput) (source.Source, source.Request, error) {
	usable, err := s.usable(ctx, input)
	if err != nil {
		return source.Source{}, source.Request{}, err
	}
	var names []string
	for _, one := range usable {
		if strings.EqualFold(one.Name, strings.TrimSpace(in.Source)) {
			request, err := in.request(time.Now().In(input.Location()))
			return one, request, err
		}
		names = append(names, one.Name)
	}
	return source.Source{}, source.Request{}, agent.Failf(agent.CodeDenied, "this user has no source named %q; they may use: %s",
		in.Source, cmp.Or(strings.Join(names, ", "), "none, until the owner lists them for one"))
}

func (in sourceInput) request(now time.Time) (source.Request, error) {
	to, err := parseMoment(in.To, now)
	if err != nil {
		return source.Request{}, err
	}
	from := to.Add(-usualWindow)
	if in.From != "" {
		if from, err = parseMoment(in.From, now); err != nil {
			return source.Request{}, err
		}
	}
	if to.After(now) {
		to = now
	}
	if !from.Before(to) {
		return source.Request{}, fmt.Errorf("from must be before to, and before now, which is %s", now.Format(time.RFC3339))
	}
	return source.Request{Query: strings.TrimSpace(in.Query), From: from.In(now.Location()), To: to.In(now.Location())}, nil
}

// parseMoment reads "2025-03-01T10:00:05Z", "2025-03-01 10:00", "10:00", "90m", "now-2d" and "now".
// Times without a zone are in that of now, and one without a date is the latest such.
func parseMoment(text string, now time.Time) (time.Time, error) {
	text = strings.TrimSpace(text)
	if ago, ok := parseAgo(text); ok {
		return now.Add(-ago), nil
	}
	spelled := strings.Replace(text, " ", "T", 1)
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly} {
		if moment, err := time.ParseInLocation(layout, spelled, now.Location()); err == nil {
			return moment, nil
		}
	}
	for _, layout := range []string{time.TimeOnly, "15:04"} {
		clock, err := time.Parse(layout, text)
		if err != nil {
			continue
		}
		const nearFuture = time.Hour // "Until 03:00", said at 02:55, means today.
		today := time.Date(now.Year(), now.Month(), now.Day(), clock.Hour(), clock.Minute(), clock.Second(), 0, now.Location())
		if today.Sub(now) > nearFuture {
			return today.AddDate(0, 0, -1), nil
		}
		return today, nil
	}
	return time.Time{}, fmt.Errorf("%q is not a time: write 2006-01-02T15:04:05Z, 15:04, or how long ago, as in 90m", text)
}

func parseAgo(text string) (time.Duration, bool) {
	text = strings.Trim(strings.TrimSuffix(strings.TrimPrefix(text, "now"), "ago"), " -")
	if days, inDays := strings.CutSuffix(text, "d"); inDays {
		ago, err := time.ParseDuration(days + "h")
		return 24 * ago, err == nil
	}
	ago, err := time.ParseDuration(cmp.Or(text, "0"))
	return ago, err == nil
}
