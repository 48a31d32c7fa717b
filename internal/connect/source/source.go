// Package source pulls a window of logs from the places that the owner has declared.
// Each kind writes what its service's own tools would save, which the log engine reads.
package source

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"nightjar/agent"
	"nightjar/internal/config"
)

// Request is a window of a source, and which of its lines are wanted.
type Request struct {
	// Query is the model's text. It is never part of a host, a path or a command.
	Query string
	// From is included and To is not.
	From, To time.Time
}

func (r Request) holds(t time.Time) bool { return !t.Before(r.From) && t.Before(r.To) }

// kind is one way to reach logs.
type kind interface {
	// syntax tells the model how to write a query.
	syntax() string
	// contents says what there is to ask for.
	contents(ctx context.Context, r Request) (string, error)
	// pull writes the lines, and returns the first error that out gives it.
	pull(ctx context.Context, r Request, out *output) error
}

// Source is one place that holds logs.
type Source struct {
	config.LogSource
	kind kind
}

// New returns a source, without connecting to it.
func New(settings config.LogSource) Source {
	s := Source{LogSource: settings}
	switch settings.Kind {
	case config.Loki:
		s.kind = loki{newServer(settings)}
	case config.Elasticsearch:
		s.kind = elasticsearch{newServer(settings), settings}
	case config.Kubernetes:
		s.kind = kubernetes{newServer(settings), settings.Namespaces}
	case config.Files:
		s.kind = newFiles(settings)
	case config.Command:
		s.kind = command(settings)
	}
	return s
}

// Lists reports whether the source names an input's user or chat among those who may use it.
func (s Source) Lists(input agent.Input) bool {
	return slices.Contains(s.Users, config.Scalar(input.User)) || slices.Contains(s.Chats, config.Scalar(input.Chat))
}

// Summary introduces the source to the model.
func (s Source) Summary() string {
	about := strings.TrimRight(agent.Clip(s.Description, 500), ". ")
	return strings.TrimSuffix(s.Name+" ("+string(s.Kind)+"): "+about, ": ") + ". " + s.kind.syntax()
}

// FileName is what a pull from the source is called, unless it is given a name.
func (s Source) FileName() string {
	if s.Kind == config.Files {
		return s.Name + ".zip"
	}
	return s.Name + ".log"
}

// Contents says what the source holds: its labels, indices, namespaces or files.
func (s Source) Contents(ctx context.Context, r Request) (string, error) {
	return s.kind.contents(ctx, r)
}

// Check tries all that a pull needs, on the last hour, and says what it found.
func (s Source) Check(ctx context.Context) (string, error) {
	now := time.Now()
	r := Request{From: now.Add(-time.Hour), To: now}
	contents, err := s.Contents(ctx, r)
	if trier, hasMore := s.kind.(interface {
		try(context.Context, Request) error
	}); hasMore && err == nil {
		err = trier.try(ctx, r)
	}
	firstLine, _, _ := strings.Cut(contents, "\n")
	return agent.Clip(firstLine, 200), err
}

// Result is what came of a pull.
type Result struct {
	Lines int
	// Gaps have the source's own words, neither masked nor cut.
	Gaps []agent.Gap
}

var errOutOfTime = errors.New("the source gave nothing in time; ask for a shorter window")

// Pull streams a window to w, for at most a time and up to the source's size. Whatever
// ends it early is a gap in the result. It is an error only if there is no line to keep.
func (s Source) Pull(ctx context.Context, r Request, limit time.Duration, w io.Writer) (Result, error) {
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	out := newOutput(w, int64(s.MaxSize))
	err := s.kind.pull(limited, r, out)
	switch {
	case err == nil:
	case ctx.Err() != nil:
		return Result{}, context.Cause(ctx)
	case errors.Is(err, errFull):
		out.cut(agent.Gap{Kind: agent.GapSize, Count: int64(s.MaxSize)})
	case limited.Err() != nil && out.lines == 0:
		return Result{}, errOutOfTime
	case limited.Err() != nil:
		out.cut(agent.Gap{Kind: agent.GapTime, Count: int64(limit.Seconds())})
	case out.lines == 0:
		return Result{}, err
	default:
		out.cut(failure(err))
	}
	return Result{out.lines, out.gaps}, out.close()
}

func failure(err error) agent.Gap {
	return agent.Gap{Kind: agent.GapFailed, Detail: strings.TrimRight(err.Error(), ". ")}
}

// some lists the first few of some names, and says how many more there are.
func some(names []string, most int) string {
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s (+%d)", strings.Join(names[:most], ", "), len(names)-most)
}
