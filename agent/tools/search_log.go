package tools

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"nightjar/agent"
	"nightjar/internal/analysis"
	"nightjar/internal/i18n"
	"nightjar/internal/logs"
	"nightjar/internal/logs/query"
)

const (
	defaultMatches = 10
	maxMatches     = 50
	maxContext     = 10
)

type searchLogInput struct {
	logInput
	filterInput
	Context int `json:"context,omitempty" jsonschema:"Events before and after each match."`
	Offset  int `json:"offset,omitempty" jsonschema:"Matches to skip."`
	Limit   int `json:"limit,omitempty" jsonschema:"Matches to show."`
}

func searchLog(reader *analysis.Reader) agent.Tool {
	return newLogTool(reader, "search_log",
		fmt.Sprintf("Search a whole log by text, level, time or pattern. Gives the exact total, and whole events "+
			"(a stack trace is one) with line numbers, in order of time across files: %d at a time, or up to %d, with up to %d of context.", defaultMatches, maxMatches, maxContext),
		func(ctx context.Context, r *logResult, in searchLogInput) error {
			log, filter, err := r.openFiltered(ctx, in.logInput, in.filterInput)
			if err != nil {
				return err
			}
			page := query.Page{
				Offset:  max(in.Offset, 0),
				Limit:   min(cmp.Or(max(in.Limit, 0), defaultMatches), maxMatches),
				Context: min(max(in.Context, 0), maxContext),
			}
			found, err := query.Search(ctx, log.Log, filter, page)
			if err != nil {
				return err
			}
			r.coverage(log.Analysis)
			r.matches(found, page.Offset)
			if found.Total == 0 && !in.Regex && strings.ContainsAny(in.Query, `|*\^$`) {
				r.line("The query was taken as plain text. Set regex if it is an expression.")
			}
			r.user = fmt.Sprintf("%d matches in %s for %s", found.Total, in.Path, describeFilter(filter))
			return nil
		})
}

func (r *logResult) matches(found query.Found, offset int) {
	if found.Total == 0 {
		r.line("0 events match.")
		return
	}
	r.line("%d events match (%s). First %s, last %s.", found.Total, i18n.Levels(found.Levels), sighted(found.First), sighted(found.Last))
	next := offset
	for _, match := range found.Matches {
		text := quoteMatch(match, 1000)
		for width := 400; len(text) > logBudget && width > 50; width /= 2 {
			text = quoteMatch(match, width)
		}
		if next > offset && r.Len()+len(text) > logBudget {
			break
		}
		r.WriteString(text)
		for _, line := range slices.Concat(match.Before, match.Text, match.After) {
			if line.Number != 0 {
				r.shows(logs.Span{File: match.File, From: line.Number, To: line.Number + line.Lines - 1})
			}
		}
		next++
	}
	switch {
	case next == offset:
		r.line("The offset is past the last match.")
	case next < found.Total:
		r.line("\nShown: matches %d-%d of %d. For more, call again with offset=%d.", offset+1, next, found.Total, next)
	}
}

// quoteMatch numbers lines as grep does: "7:" in the event, and "6-" around it.
func quoteMatch(match query.Match, width int) string {
	text := fmt.Sprintf("\n%s %s, pattern #%d", match.Span().Citation(), match.Level, match.Pattern)
	if !strings.Contains(match.File, match.Source) {
		text += ", from " + match.Source
	}
	if !match.Time.IsZero() {
		text += ", at " + match.Time.Format("2006-01-02 15:04:05.999")
	}
	text += "\n"
	for _, line := range slices.Concat(match.Before, match.Text, match.After) {
		switch {
		case line.Number == 0:
		case line.Number < match.Line || line.Number >= match.Line+match.Lines:
			text += fmt.Sprintf("%d- ", line.Number)
		default:
			text += fmt.Sprintf("%d: ", line.Number)
		}
		text += agent.Clip(line.Text, width) + "\n"
	}
	return text
}

func sighted(s logs.Sighting) string {
	if s.Time.IsZero() {
		return s.Citation()
	}
	return s.Citation() + " at " + s.Time.Format(time.DateTime)
}
