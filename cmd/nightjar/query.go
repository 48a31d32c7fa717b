package main

import (
	"context"
	"fmt"
	"os"

	"nightjar/internal/i18n"
	"nightjar/internal/logs"
	"nightjar/internal/logs/query"
	"nightjar/internal/report"
)

type queryCmd struct {
	SQL   string   `arg:"" name:"sql" help:"One SELECT, in SQLite's dialect. Logs are the table events, and the first CSV, TSV or sheet is data."`
	Files []string `arg:"" name:"file" optional:"" help:"Logs, tables, archives or folders. - is standard input."`
	JSON  bool     `help:"Print an array of objects."`
	readingFlags
}

func (c queryCmd) Run(ctx context.Context) error {
	var log logs.Log
	if len(c.Files) > 0 {
		var in inputs
		defer in.remove()
		var err error
		if log, err = c.open(ctx, &in, c.Files); err != nil {
			return err
		}
		err = withProgress(log.Options, func(opts logs.Options) (err error) {
			log.Analysis, err = logs.Analyze(ctx, log.Sources, opts)
			return err
		})
		if err != nil {
			return i18n.Explain(err)
		}
		if err := checkRead(log, c.Files); err != nil {
			return err
		}
		warn(i18n.Gaps(log.Analysis))
	}
	answer, err := query.SQL(ctx, log, query.Statement{SQL: c.SQL, MaxRows: query.MaxRows})
	if err != nil {
		return i18n.Explain(err)
	}
	write := report.ResultTable
	if c.JSON {
		write = report.ResultJSON
	}
	_, err = os.Stdout.Write(write(answer.Result))
	warn(i18n.Caveats(log.Analysis, answer))
	return err
}

func warn(text i18n.Text) {
	if text.String() != "" {
		fmt.Fprintln(os.Stderr, text)
	}
}
