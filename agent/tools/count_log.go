package tools

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"time"

	"nightjar/agent"
	"nightjar/internal/analysis"
	"nightjar/internal/logs"
	"nightjar/internal/logs/query"
)

const maxCountRows = 40 // except by time

type countLogInput struct {
	logInput
	filterInput
	By      string `json:"by,omitempty" jsonschema:"level (the default), pattern, file, time, source, or a field such as status or client."`
	Bucket  string `json:"bucket,omitempty" jsonschema:"The step of a count by time, such as 30s, 5m or 1h."`
	Measure string `json:"measure,omitempty" jsonschema:"A numeric field to give percentiles of. The default is latency in ms."`
	Offset  int    `json:"offset,omitempty" jsonschema:"Rows to skip."`
}

func countLog(reader *analysis.Reader) agent.Tool {
	return newLogTool(reader, "count_log",
		"Count the events of a whole log exactly, by level, pattern, field or time, with percentiles. Takes the filters of search_log.",
		func(ctx context.Context, r *logResult, in countLogInput) error {
			breakdown := query.Breakdown{By: cmp.Or(in.By, "level"), Measure: in.Measure}
			if in.Bucket != "" {
				bucket, err := time.ParseDuration(in.Bucket)
				if err != nil || bucket < time.Second {
					return fmt.Errorf("bucket %q is not a step of a second or more, such as 30s, 5m or 24h", in.Bucket)
				}
				if in.By != "" && in.By != "time" {
					return fmt.Errorf("bucket divides by time, so it cannot go with by=%s; for both, call query with GROUP BY time_bucket(time, '%s'), %[1]s", in.By, in.Bucket)
				}
				breakdown.By, breakdown.Bucket = "time", bucket
			}
			log, filter, err := r.openFiltered(ctx, in.logInput, in.filterInput)
			if err != nil {
				return err
			}
			counts, err := query.Count(ctx, log.Log, filter, breakdown)
			if err != nil {
				return err
			}
			if err := checkFields(log.Analysis, counts, breakdown); err != nil {
				return err
			}
			r.coverage(log.Analysis)
			r.countHeading(counts, breakdown)
			r.countRows(log.Analysis, counts.Rows, breakdown.By, max(in.Offset, 0))
			r.user = fmt.Sprintf("counted %d events in %s by %s, for %s", counts.All.Levels.Total(), in.Path, breakdown.By, describeFilter(filter))
			return nil
		})
}

// checkFields refuses a field that none of the events has, since a count without rows would mislead.
func checkFields(a *logs.Analysis, counts query.Counts, b query.Breakdown) error {
	const maxListing = 1500
	switch total := counts.All.Levels.Total(); {
	case total > 0 && counts.Missing == total && b.By != "time":
		return fmt.Errorf("none of the %d matching events has the field %q. To count by a part of the message, call query with regexp_extract. It has %s",
			total, b.By, query.Describe(a, maxListing))
	case total > 0 && b.Measure != "" && counts.All.Percentiles == nil:
		return fmt.Errorf("none of the %d matching events has a number in the field %q. The query tool has %s", total, b.Measure, query.Describe(a, maxListing))
	}
	return nil
}

func (r *logResult) countHeading(counts query.Counts, b query.Breakdown) {
	r.line("Matching events: %s", tallied(counts.All))
	if p := counts.All.Percentiles; p != nil {
		r.line("Percentiles are of %s, which %d events have.", cmp.Or(b.Measure, "latency in ms"), p.Count)
	}
	if counts.Missing > 0 {
		r.line("%d of them have no usable %s, and are in no row.", counts.Missing, b.By)
	}
	if counts.Other > 0 {
		r.line("%d of them have values that came after the first %d, and are in no row.", counts.Other, len(counts.Rows))
	}
	if b.By == "time" {
		r.line("By time, in steps of %s:", counts.Bucket)
	} else {
		r.line("By %s, %d values:", b.By, len(counts.Rows))
	}
}

func (r *logResult) countRows(a *logs.Analysis, rows []query.Row, by string, offset int) {
	if offset > 0 && offset >= len(rows) {
		r.line("The offset is past the last row.")
	}
	for i := offset; i < len(rows); i++ {
		if r.Len() > logBudget || by != "time" && i == offset+maxCountRows {
			r.line("%d more rows: call again with offset=%d.", len(rows)-i, i)
			return
		}
		label := rows[i].Value
		if id, err := strconv.Atoi(label); err == nil && by == "pattern" {
			label = describePattern(a.Pattern(id))
		}
		r.line("%s: %s", label, tallied(rows[i]))
	}
}

// tallied gives a row's count, its failures and its percentiles.
func tallied(row query.Row) string {
	text := strconv.Itoa(row.Levels.Total())
	if failures := row.Levels.Failures(); failures > 0 {
		text += fmt.Sprintf(" (%d error or fatal)", failures)
	}
	if row.Percentiles != nil {
		text += "; " + row.Percentiles.String()
	}
	return text
}
