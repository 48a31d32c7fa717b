package tools

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"nightjar/agent"
	"nightjar/internal/analysis"
	"nightjar/internal/i18n"
	"nightjar/internal/logs"
	"nightjar/internal/logs/query"
	"nightjar/internal/logs/sqlbox"
	"nightjar/internal/report"
)

const (
	// maxShownRows is how many rows are fetched for the model to read or count.
	maxShownRows = 1000
	// recalledBytes is how much of a result later runs are told.
	recalledBytes = 900
)

// sqlInput is a statement, and the files that it reads.
type sqlInput struct {
	SQL   string   `json:"sql"`
	Paths []string `json:"paths,omitempty" jsonschema:"The files to read. None for plain arithmetic."`
	zonesInput
}

type queryInput struct {
	sqlInput
	SaveAs   string `json:"save_as,omitempty" jsonschema:"A name for a CSV file of all the rows, if the user wants one."`
	Encoding string `json:"encoding,omitempty"`
}

func queryTool(reader *analysis.Reader) agent.Tool {
	return newLogTool(reader, "query",
		"Run one SQLite SELECT for any exact figure: counts, distinct values, sums, rates, or arithmetic. A log is the table events; "+
			"analyze_log lists its columns. A CSV or sheet is the table data. Also has x REGEXP re, regexp_extract(x, re) for its first group as text, "+
			"percentile(x, 95) and time_bucket(time, '5m'). Select file and line to cite a row.",
		func(ctx context.Context, r *logResult, in queryInput) error {
			maxRows := maxShownRows
			if in.SaveAs != "" {
				maxRows = query.MaxRows
			}
			log, answer, err := r.ask(ctx, in.sqlInput, in.Encoding, maxRows)
			if err != nil {
				return err
			}
			if in.SaveAs != "" {
				name := strings.TrimSuffix(in.SaveAs, ".csv") + ".csv"
				artifact, err := reader.Files.Save(ctx, r.scope, agent.KindFile, name, "text/csv; charset=utf-8", report.ResultCSV(answer.Result))
				if err != nil {
					return err
				}
				r.made(artifact)
			}
			r.rows(log, answer, logBudget)
			r.user = recalled(in.sqlInput, answer)
			return nil
		})
}

// ask runs a statement, and opens the text with what it read.
func (r *logResult) ask(ctx context.Context, in sqlInput, encoding string, maxRows int) (analysis.Log, query.Answer, error) {
	var log analysis.Log
	statement := query.Statement{SQL: in.SQL, MaxRows: maxRows}
	if len(in.Paths) > 0 {
		var err error
		if log, _, err = r.open(ctx, logInput{Path: in.Paths[0], With: in.Paths[1:], Encoding: encoding, zonesInput: in.zonesInput}); err != nil {
			return log, query.Answer{}, err
		}
		r.coverage(log.Analysis)
	}
	for _, path := range in.Paths {
		entry, _ := r.reader.Files.Find(r.scope.Session, path) // It has just been opened.
		statement.Files = append(statement.Files, cmp.Or(entry.Member, entry.Name))
	}
	answer, err := query.SQL(ctx, log.Log, statement)
	return log, answer, err
}

// rows writes as many of an answer's as fit in some bytes.
func (r *logResult) rows(log analysis.Log, answer query.Answer, room int) {
	if caveats := i18n.Caveats(log.Analysis, answer).String(); caveats != "" {
		r.line("%s", caveats)
	}
	heading, rows := report.ResultLines(answer.Result, room)
	r.line("%s:\n%s", rowCount(answer, len(rows)), heading)
	for i, row := range rows {
		r.line("%s", row)
		r.shows(citable(log.Analysis, answer.Columns, answer.Rows[i])...)
	}
	if len(rows) < len(answer.Rows) {
		r.line("For the rest, use OFFSET %d, or select less.", len(rows))
	}
}

func rowCount(answer query.Answer, shown int) string {
	switch {
	case answer.Cut:
		return fmt.Sprintf("The first %d of over %d rows", shown, len(answer.Rows))
	case shown < len(answer.Rows):
		return fmt.Sprintf("The first %d of %d rows", shown, len(answer.Rows))
	case shown == 1:
		return "1 row"
	}
	return fmt.Sprintf("%d rows", shown)
}

// recalled is an answer on one line, with whole rows only.
func recalled(in sqlInput, answer query.Answer) string {
	heading, rows := report.ResultLines(answer.Result, recalledBytes)
	asked := agent.Clip(strings.Join(strings.Fields(in.SQL), " "), 240)
	if len(in.Paths) > 0 {
		asked += " (" + agent.Clip(strings.Join(in.Paths, ", "), 80) + ")"
	}
	return fmt.Sprintf("%s → %s: %s; %s", asked, rowCount(answer, len(rows)), heading, strings.Join(rows, "; "))
}

// lineColumn matches the likes of line, min(line) and first_line.
var lineColumn = regexp.MustCompile(`(?i)(?:^|[(._])line\)?$`)

// citable returns the lines that a row names. It need not name their file if there is only one.
func citable(a *logs.Analysis, columns []string, row []sqlbox.Value) (spans []logs.Span) {
	if a == nil {
		return nil
	}
	file := a.Files[0]
	if len(a.Files) > 1 {
		named := slices.IndexFunc(a.Files, func(f logs.Coverage) bool { return slices.Contains(row, sqlbox.OfText(f.Name)) })
		if named < 0 {
			return nil
		}
		file = a.Files[named]
	}
	for i, name := range columns {
		if line := int(row[i].Int); lineColumn.MatchString(name) && line > 0 && line <= file.Lines {
			spans = append(spans, logs.Span{File: file.Name, From: line, To: line})
		}
	}
	return spans
}
