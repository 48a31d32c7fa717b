package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"text/tabwriter"
	"time"
	"unicode"
	"unicode/utf16"

	"nightjar/agent"
	"nightjar/internal/app"
	"nightjar/internal/i18n"
	"nightjar/internal/observe/trace"
)

type runsCmd struct {
	ID     string       `arg:"" optional:"" help:"A run's id, or its start: show that run's trace."`
	Status agent.Status `placeholder:"S" help:"List only queued, running, waiting_approval, completed, failed or stopped runs."`
	User   string       `placeholder:"ID" help:"List only one user's runs."`
	Limit  int          `default:"20" help:"How many runs to list."`
	JSON   bool         `help:"Print JSON."`
}

func (c runsCmd) Run(ctx context.Context) error {
	if c.Status != "" && !slices.Contains(trace.Statuses, c.Status) {
		return fmt.Errorf("--status: write one of %s", trace.Statuses)
	} else if c.Limit < 1 {
		return errors.New("--limit: write a number of 1 or more")
	}
	return withTraces(ctx, func(traces trace.Store) error {
		if c.ID != "" {
			found, err := traces.Find(ctx, c.ID, nil)
			return show(found, err, c.JSON, printTrace)
		}
		runs, err := traces.Runs(ctx, trace.Filter{Status: c.Status, User: c.User}, c.Limit)
		return show(runs, err, c.JSON, printRuns)
	})
}

func withTraces(ctx context.Context, run func(trace.Store) error) error {
	return app.Run(func(a *app.App) error {
		traces, err := a.OpenTraces(ctx)
		if err != nil {
			return err
		}
		return run(traces)
	})
}

func show[T trace.Trace | []trace.Summary | trace.Stats](value T, err error, asJSON bool, asText func(T)) error {
	if err != nil {
		return err
	}
	if !asJSON {
		asText(value)
		return nil
	}
	encoded, err := json.MarshalIndent(value, "", "  ")
	var out strings.Builder
	for _, r := range string(encoded) { // The encoder lets through some of what steers a terminal.
		if r == '\n' || unicode.IsGraphic(r) {
			out.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&out, `\u%04x`, unit)
		}
	}
	fmt.Println(out.String())
	return err
}

// table prints rows under their headings, if there are any.
func table(headings string, rows [][]string) {
	if len(rows) == 0 {
		return
	}
	out := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(out, strings.ReplaceAll(headings, "|", "\t"))
	for _, row := range rows {
		for i, cell := range row {
			row[i] = trace.OneLine(cell)
		}
		fmt.Fprintln(out, strings.Join(row, "\t"))
	}
	_ = out.Flush() // As with the other prints, a closed pipe ends the process.
}

// cell writes a duration as Go does, in one word that a script can parse.
func cell(d time.Duration) string {
	switch {
	case d < time.Second:
		return fmt.Sprint(d.Round(time.Millisecond).Milliseconds(), "ms")
	case d < time.Minute:
		return d.Round(100 * time.Millisecond).String()
	}
	return d.Round(time.Second).String()
}

func printRuns(runs []trace.Summary) {
	if len(runs) == 0 {
		fmt.Println("There are no such runs.")
	}
	var rows [][]string
	for _, run := range runs {
		about := run.Title
		if note := run.Note(); note != "" {
			about += " → " + agent.Clip(note, 120)
		}
		rows = append(rows, []string{
			run.ShortID(), run.Submitted.Local().Format(time.DateTime), run.User, string(run.Status),
			cell(run.Duration), i18n.Number(run.Tokens()), about,
		})
	}
	table("RUN|SUBMITTED|USER|STATUS|TOOK|TOKENS|INPUT", rows)
}

func printTrace(t trace.Trace) {
	field("run", t.ID)
	field("session", t.SessionID)
	field("user", t.User+" in chat "+t.Chat)
	field("input", t.Title)
	field("time", t.Submitted.Local().Format(time.DateTime)+", "+cell(t.Duration))
	field("status", string(t.Status))
	field("why", t.Note())
	fmt.Printf("\n%7s %7s\n", "AT", "TOOK")
	for _, line := range t.Timeline() {
		took := ""
		if line.Duration > 0 {
			took = cell(line.Duration)
		}
		fmt.Printf("%7s %7s  %s\n", cell(line.Offset), took, strings.TrimSuffix(trace.OneLine(line.Label()+": "+line.Figures()), ":"))
		for _, text := range append([]string{line.Arguments, line.Detail}, strings.Split(line.Snapshot, "\n")...) {
			if text != "" {
				fmt.Printf("%19s%s\n", "", trace.OneLine(text))
			}
		}
	}
}
