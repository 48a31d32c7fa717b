package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"nightjar/internal/i18n"
	"nightjar/internal/observe/trace"
)

type statsCmd struct {
	Days int  `default:"14" help:"How many days to sum, today included."`
	JSON bool `help:"Print JSON."`
}

func (c statsCmd) Run(ctx context.Context) error {
	if c.Days < 1 || c.Days > 3660 {
		return errors.New("--days: write a number from 1 to 3660")
	}
	return withTraces(ctx, func(traces trace.Store) error {
		stats, err := traces.Stats(ctx, c.Days)
		return show(stats, err, c.JSON, printStats)
	})
}

func printStats(stats trace.Stats) {
	number := i18n.Number
	section := func(headings string, rows [][]string) {
		if len(rows) > 0 {
			fmt.Println()
			table(headings, rows)
		}
	}
	fmt.Printf("Since %s (UTC): %s runs completed, %s failed, %s stopped.\n",
		stats.Days[0].Date, number(stats.Completed), number(stats.Failed), number(stats.Stopped))
	if stats.Running+stats.Waiting+stats.Queued > 0 {
		fmt.Printf("Now: %s running, %s waiting for approval, %s queued.\n", number(stats.Running), number(stats.Waiting), number(stats.Queued))
	}

	var failures, tools, models, days, cleared [][]string
	for _, f := range stats.Failures {
		failures = append(failures, []string{string(f.Code), number(f.Runs)})
	}
	section("FAILURE|RUNS", failures)
	for _, t := range stats.Tools {
		tools = append(tools, []string{t.Name, number(t.Failed), number(t.Calls), cell(t.Mean()), number(t.Bytes)})
	}
	section("TOOL|FAILED|CALLS|MEAN TIME|BYTES RETURNED", tools)
	for _, m := range stats.Models {
		models = append(models, []string{
			m.Name, number(m.Empty), number(m.EarlyStops), number(m.Failed), number(m.Calls), cell(m.Mean()), number(m.Input), number(m.Output), i18n.Money(m.Cost),
		})
	}
	section("MODEL|EMPTY|EARLY STOPS|FAILED|CALLS|MEAN TIME|TOKENS IN|OUT|COST, "+stats.Currency, models)
	for _, d := range stats.Days {
		if d.Runs+d.Calls > 0 {
			days = append(days, []string{
				d.Date, number(d.Runs), fmt.Sprintf("%.1f", d.TurnsPerRun()), number(int(d.TokensPerTurn())), fmt.Sprintf("%.1f", d.MessagesPerTurn()),
				number(d.Bytes), number(d.Input), number(d.Cached), number(d.Output), i18n.Money(d.Cost),
			})
		}
	}
	section("DAY|RUNS|TURNS/RUN|TOKENS/TURN|MESSAGES/TURN|TOOL BYTES|TOKENS IN|CACHED|OUT|COST, "+stats.Currency, days)
	if stats.Change != "" {
		fmt.Println(stats.Change)
	}
	if len(stats.Costliest) > 0 {
		fmt.Println("\nThe runs with the most tokens:")
		printRuns(stats.Costliest)
	}
	for _, fact := range stats.Cleared {
		cleared = append(cleared, []string{fact.Time.Local().Format(time.DateTime), fact.Detail})
	}
	section("SESSION CLEARED|WHERE", cleared)
}
