package trace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"nightjar/agent"
	"nightjar/agent/runner"
	"nightjar/internal/feature/usage"
	"nightjar/storage"
)

// Stats sums the runs of some days. Each ranking has the worst first.
type Stats struct {
	Completed int `json:"completed"`
	Failed    int `json:"failed"`
	Stopped   int `json:"stopped"`
	// Queued, Running and Waiting count the runs that are so now, whenever they were submitted.
	Queued  int `json:"queued"`
	Running int `json:"running"`
	Waiting int `json:"waiting_approval"`
	// Currency is that of all costs.
	Currency string     `json:"currency"`
	Failures []Failures `json:"failures"`
	// Tools is ranked by failures, and Models by empty answers.
	Tools  []Ranked `json:"tools"`
	Models []Ranked `json:"models"`
	// Days has the oldest first.
	Days []Day `json:"days"`
	// Change says what moved the tokens of the latest day that has any, against the days before.
	Change    string            `json:"change,omitempty"`
	Costliest []Summary         `json:"costliest_runs"`
	Cleared   []agent.TraceFact `json:"sessions_cleared"`
}

// Failures counts the runs that failed in one way.
type Failures struct {
	Code agent.Code `json:"code"`
	Runs int        `json:"runs"`
}

// Ranked is a tool or a model.
type Ranked struct {
	Name string `json:"name"`
	Count
	Cost float64 `json:"cost,omitempty"`
}

// Day sums the runs that were submitted on a date, in UTC. Its Count is that of
// all models, but for the Bytes of all tools. Runs has every run whose turns Count has,
// so also those that are under way or were forgotten.
type Day struct {
	Date       string `json:"date"`
	Runs       int    `json:"runs"`
	FailedRuns int    `json:"failed_runs"`
	Count
	// Cost leaves out the Unpriced tokens.
	Cost     float64 `json:"cost,omitempty"`
	Unpriced int     `json:"unpriced_tokens,omitempty"`
}

// Tokens counts those in and out.
func (c Count) Tokens() int { return c.Input + c.Output }

// TurnsPerRun and TokensPerTurn multiply with Runs to give Tokens.
func (d Day) TurnsPerRun() float64 { return ratio(d.Calls-d.Failed, d.Runs) }

// TokensPerTurn rises with MessagesPerTurn, and with the size of what tools return.
func (d Day) TokensPerTurn() float64 { return ratio(d.Tokens(), d.Calls-d.Failed) }

// MessagesPerTurn is the mean length of a request that was answered.
func (d Day) MessagesPerTurn() float64 { return ratio(d.Messages, d.Calls-d.Failed) }

func ratio(a, b int) float64 { return float64(a) / float64(max(b, 1)) }

var errOnlyReading = errors.New("nothing is to be written")

// Stats sums the last n days, today included.
func (s Store) Stats(ctx context.Context, n int) (stats Stats, err error) {
	open, err := s.open(ctx)
	if err != nil {
		return stats, err
	}
	// Settling in a transaction that is then dropped counts what no Recorder has got to yet.
	err = storage.Update(ctx, s.Records, func(tx *storage.Tx) error {
		s.settle(tx, open, nil)
		stats = s.sum(tx, n, open)
		return errOnlyReading
	})
	if errors.Is(err, errOnlyReading) {
		err = nil
	}
	return stats, err
}

func (s Store) sum(tx *storage.Tx, n int, open []string) Stats {
	stats := Stats{Currency: s.Meter.Currency, Failures: []Failures{}, Costliest: []Summary{}, Cleared: append([]agent.TraceFact{}, cleared.All(tx, allChats)...)}
	underWay := stats.countOpen(tx, open)
	var all tally
	for ago := n - 1; ago >= 0; ago-- {
		day := Day{Date: dateOf(time.Now().UTC().AddDate(0, 0, -ago))}
		t, _ := tallies.Get(tx, day.Date)
		day.Count, day.FailedRuns = total(t.Models), t.Runs[agent.StatusFailed]
		day.Bytes = total(t.Tools).Bytes
		day.Runs = underWay[day.Date] + t.Forgotten
		for _, runs := range t.Runs {
			day.Runs += runs
		}
		for model, c := range t.Models {
			priced := s.price(model, c)
			day.Cost, day.Unpriced = day.Cost+priced.Cost, day.Unpriced+priced.Unpriced
		}
		stats.Days = append(stats.Days, day)
		all.add(t, 1)
		for _, run := range t.Costliest {
			all.rank(run.ID, run.Tokens)
		}
	}
	stats.Completed, stats.Failed, stats.Stopped = all.Runs[agent.StatusCompleted], all.Runs[agent.StatusFailed], all.Runs[agent.StatusStopped]
	for code, runs := range all.Failures {
		stats.Failures = append(stats.Failures, Failures{code, runs})
	}
	slices.SortFunc(stats.Failures, func(a, b Failures) int { return cmp.Or(b.Runs-a.Runs, cmp.Compare(a.Code, b.Code)) })
	stats.Tools, stats.Models, stats.Change = ranked(all.Tools), ranked(all.Models), change(stats.Days)
	for i, model := range stats.Models {
		stats.Models[i].Cost = s.price(model.Name, model.Count).Cost
	}
	for _, costly := range all.Costliest {
		if run, found := runner.Load(tx, costly.ID); found {
			stats.Costliest = append(stats.Costliest, s.Summarize(tx, run))
		}
	}
	return stats
}

// countOpen counts the runs that are not over, and returns how many of each date have begun.
func (stats *Stats) countOpen(tx *storage.Tx, ids []string) map[string]int {
	underWay := map[string]int{}
	for _, id := range ids {
		switch run, _ := runner.Load(tx, id); run.Status {
		case agent.StatusQueued:
			stats.Queued++
		case agent.StatusRunning:
			stats.Running++
			underWay[dateOf(run.Submitted)]++
		case agent.StatusWaiting:
			stats.Waiting++
			underWay[dateOf(run.Submitted)]++
		default:
		}
	}
	return underWay
}

func (s Store) price(model string, c Count) (total usage.Total) {
	s.Meter.Add(&total, model, agent.Usage{Input: c.Input, Output: c.Output})
	return total
}

func ranked(counts map[string]Count) []Ranked {
	all := []Ranked{}
	for name, c := range counts {
		all = append(all, Ranked{Name: name, Count: c})
	}
	slices.SortFunc(all, func(a, b Ranked) int {
		return cmp.Or(b.Empty-a.Empty, b.Failed-a.Failed, b.Calls-a.Calls, cmp.Compare(a.Name, b.Name))
	})
	return all
}

func change(days []Day) string {
	days = slices.DeleteFunc(slices.Clone(days), func(d Day) bool { return d.Tokens() <= 0 || d.Runs <= 0 })
	if len(days) < 2 {
		return ""
	}
	last, earlier := days[len(days)-1], days[:len(days)-1]
	var before Day
	for _, day := range earlier {
		before.Runs, before.Count, before.Cost = before.Runs+day.Runs, before.plus(day.Count, 1), before.Cost+day.Cost
		before.Unpriced += day.Unpriced
	}
	n := len(earlier)
	text := fmt.Sprintf("%s used %.1f× the tokens of the average active day before it: %.1f× the runs, %.1f× the turns a run and %.1f× the tokens a turn.",
		last.Date, ratio(n*last.Tokens(), before.Tokens()), ratio(n*last.Runs, before.Runs),
		last.TurnsPerRun()/before.TurnsPerRun(), last.TokensPerTurn()/before.TokensPerTurn())
	if before.Cost+last.Cost > 0 && before.Unpriced+last.Unpriced > 0 {
		text += " Some of the tokens are of a model with no price, and the costs leave those out."
	} else if before.Cost > 0 {
		text += fmt.Sprintf(" A token cost %.1f× as much.", last.Cost/before.Cost*ratio(before.Tokens(), last.Tokens()))
	}
	return text
}
