// Package trace keeps facts for debugging about runs, lists runs and sums them by day.
//
// A run's own commits only mark it as unsettled, and read nothing for that. A
// Recorder settles it later: it stores the run's facts, adds them to their day's
// tally and, once the run is over, lists it.
package trace

import (
	"cmp"
	"fmt"
	"time"

	"nightjar/agent"
	"nightjar/agent/runner"
	"nightjar/internal/feature/usage"
	"nightjar/internal/mask"
	"nightjar/storage"
)

// All but unsettled expire Store.Retention after their last write.
const (
	// unsettled holds run ids. One that is not over falls due only when it expires.
	unsettled = "trace-unsettled"

	// By run id. An item of facts holds those of one write.
	facts  storage.List[[]agent.TraceFact] = "trace-facts"
	shares storage.Expendable[share]       = "trace-share"

	// tallies is keyed by the date on which runs were submitted, in UTC.
	tallies storage.Expendable[tally] = "trace-day"
	// ended is keyed by status, and byPrefix by the start of a run's id.
	ended    storage.List[entry]  = "trace-ended"
	byPrefix storage.List[string] = "trace-ids"
	// cleared has the one key allChats.
	cleared storage.List[agent.TraceFact] = "trace-cleared"

	allChats = "all"
)

const (
	maxUnsettled = 5000
	maxWrites    = 1000
	maxEnded     = 1000
	maxCleared   = 20
	// MinPrefix is how much of a run's id finds it. With maxPerPrefix, that reaches some millions of runs.
	MinPrefix    = 4
	maxPerPrefix = 64
)

// Store reads and writes traces.
type Store struct {
	Records   storage.Records
	Mask      *mask.Masker
	Retention time.Duration
	// Meter prices tokens.
	Meter usage.Meter
}

type entry struct {
	ID        string    `json:"id"`
	Submitted time.Time `json:"submitted"`
}

// share is what a run has added to its day's tally, kept so that it can be taken out again.
type share struct {
	Date  string `json:"date"`
	Tally tally  `json:"tally"`
}

// Feature marks runs as unsettled, and deletes the facts of forgotten ones.
func (s Store) Feature() runner.Feature {
	return runner.Feature{
		Changed: func(tx *storage.Tx, run agent.Run) {
			if run.Status == agent.StatusQueued {
				tx.Schedule(unsettled, run.ID, run.Submitted.Add(s.Retention))
			} else if run.Over() {
				tx.Schedule(unsettled, run.ID, run.Ended)
			}
		},
		Forgot: func(tx *storage.Tx, chat string, runIDs []string) {
			for _, id := range runIDs {
				facts.Delete(tx, id)
				tx.Schedule(unsettled, id, time.Now())
			}
			cleared.Push(tx, allChats, s.Retention, agent.TraceFact{
				Kind: agent.FactSessionCleared, Time: time.Now(), Detail: fmt.Sprintf("chat %s, runs deleted: %d", chat, len(runIDs)),
			})
			cleared.KeepLast(tx, allChats, maxCleared)
		},
	}
}

// settle brings the tallies and lists up to date with some runs, and stores their
// fresh facts. It returns the end of each run that it is the first to find over.
func (s Store) settle(tx *storage.Tx, ids []string, fresh map[string][]agent.TraceFact) (endings []agent.TraceFact) {
	days := map[string]*tally{}
	day := func(date string) *tally {
		if days[date] == nil {
			stored, _ := tallies.Get(tx, date)
			days[date] = &stored
		}
		return days[date]
	}
	for _, id := range ids {
		run, found := runner.Load(tx, id)
		own, counted := shares.Get(tx, id)
		if !found || run.Over() {
			tx.Unschedule(unsettled, id)
		}
		if !found {
			// A run that was forgotten leaves only what it spent.
			if spent := count(fresh[id]).Models; len(spent) > 0 {
				day(cmp.Or(own.Date, dateOf(time.Now()))).add(tally{Models: spent}, 1)
			}
			if counted {
				if len(own.Tally.Models) > 0 {
					day(own.Date).Forgotten++
				}
				own.Tally.Models = nil
				day(own.Date).add(own.Tally, -1)
				day(own.Date).rank(id, 0)
				shares.Delete(tx, id)
			}
			continue
		}
		added := count(fresh[id])
		if len(fresh[id]) > 0 {
			facts.Push(tx, id, s.Retention, fresh[id])
			if counted {
				facts.KeepLast(tx, id, maxWrites)
			}
		}
		if run.Over() && len(own.Tally.Runs) == 0 {
			ending := s.ending(run)
			added.end(run.Status, ending.Code)
			endings = append(endings, ending)
			s.list(tx, run)
		}
		own.Date = dateOf(run.Submitted)
		own.Tally.add(added, 1)
		shares.Put(tx, id, own, s.Retention)
		day(own.Date).add(added, 1)
		day(own.Date).rank(id, total(own.Tally.Models).Tokens())
	}
	for date, sum := range days {
		tallies.Put(tx, date, *sum, s.Retention)
	}
	return endings
}

func (s Store) list(tx *storage.Tx, run agent.Run) {
	ended.Push(tx, string(run.Status), s.Retention, entry{run.ID, run.Submitted})
	ended.KeepLast(tx, string(run.Status), maxEnded)
	byPrefix.Push(tx, run.ID[:MinPrefix], s.Retention, run.ID)
	byPrefix.KeepLast(tx, run.ID[:MinPrefix], maxPerPrefix)
}

func dateOf(t time.Time) string { return t.UTC().Format(time.DateOnly) }
