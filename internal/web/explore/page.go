package explore

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"slices"
	"strconv"
	"time"

	"nightjar/internal/files"
	"nightjar/internal/i18n"
	"nightjar/internal/logs"
	"nightjar/internal/logs/diagnose"
	"nightjar/internal/logs/note"
	"nightjar/internal/logs/query"
)

const (
	pageLength = 50
	rowWidth   = 300 // bytes
	// mostBars leaves each wide enough for a thumb.
	mostBars       = 16
	neighbours     = 5
	listedPatterns = 30
)

// page is a List of events or one Opened, unless it has a Problem.
type page struct {
	*diagnose.Findings
	At      address
	Expires time.Time
	Problem i18n.Text
	List    *list
	Opened  *query.Opened
}

type list struct {
	Levels logs.Levels
	Chart  *chart
	Rows   []query.Listed
	// Next and Wider are empty if there is no such view.
	Next, Wider string
	// Level and Pattern are the filter's.
	Level   logs.Level
	Pattern *logs.Pattern
}

var noSuchLine = i18n.New("These logs have no such line.", "这些日志中没有这一行。")

func (x *Explorer) load(ctx context.Context, held pass, entries []files.Entry, values url.Values) (*page, error) {
	reader := x.reader.For(held.Input)
	p := &page{At: readAddress(values), Expires: held.Expires.In(reader.Options().Location())}
	log, err := reader.Analyze(ctx, entries...)
	if refusal, isRefused := errors.AsType[note.Note](err); isRefused {
		p.Problem = i18n.Note(refusal)
		return p, nil
	} else if err != nil {
		return nil, err
	}
	p.Findings = log.Findings
	if p.At.File != "" {
		line, _ := strconv.Atoi(p.At.Line) // Anything else is no line.
		if p.Opened, err = query.Open(ctx, log.Log, p.At.File, line, neighbours); p.Opened == nil {
			p.Problem = noSuchLine
		}
		return p, unlessMistyped(err, log.Analysis, p.At.File)
	}
	filter, problem := p.At.filter(log.Log)
	if p.Problem = problem; problem != (i18n.Text{}) {
		return p, nil
	}
	index, err := reader.OpenIndex(ctx, log)
	if err != nil {
		return nil, err
	}
	defer index.Close()
	p.List, err = x.list(ctx, index.Index, index.Name, filter, p.At)
	return p, err
}

// unlessMistyped drops the error for a file that is not there, which the page tells of.
func unlessMistyped(err error, a *logs.Analysis, file string) error {
	if (logs.Filter{File: file}).Check(a) != nil {
		return nil
	}
	return err
}

func (x *Explorer) list(ctx context.Context, index *logs.Index, name string, filter logs.Filter, at address) (*list, error) {
	key := name + at.List().String()
	overview, known := x.overviews.Get(key)
	if !known {
		var err error
		if overview, err = query.Survey(ctx, index, filter, mostBars); err != nil {
			return nil, err
		}
		x.overviews.Add(key, overview)
	}
	rows, err := overview.Page(ctx, index, filter, at.start(), pageLength+1, rowWidth)
	a := index.Log().Analysis
	l := &list{Levels: overview.Levels, Chart: draw(overview, at), Rows: rows, Wider: wider(a, filter, at), Level: filter.Level}
	if len(rows) > pageLength {
		l.Rows, l.Next = rows[:pageLength], at.startingAt(rows[pageLength].Place).String()
	}
	if filter.Pattern != 0 {
		l.Pattern = a.Pattern(filter.Pattern)
	}
	return l, err
}

// wider returns the view of five times as long, or of all the time there is.
func wider(a *logs.Analysis, f logs.Filter, at address) string {
	if f.From.IsZero() && f.To.IsZero() {
		return ""
	}
	from, to := cmp.Or(f.From, a.First), cmp.Or(f.To, a.Last)
	margin := 2 * max(to.Sub(from), time.Second)
	if from, to = from.Add(-margin), to.Add(margin); !from.After(a.First) {
		from = time.Time{}
	}
	if to.After(a.Last) {
		to = time.Time{}
	}
	return at.between(from, to).String()
}

// Telling returns the patterns to choose from: the gravest, and then the most frequent.
func (p *page) Telling() []logs.Pattern {
	gravest := slices.SortedStableFunc(slices.Values(p.Patterns), func(x, y logs.Pattern) int { return logs.Gravity(y.Level) - logs.Gravity(x.Level) })
	return gravest[:min(len(gravest), listedPatterns)]
}

// IsFiltered reports whether the view leaves out any event.
func (p *page) IsFiltered() bool { return p.At.List() != address{} }
