// Package usage counts each user's tokens by day, prices them and holds a daily cap.
// Days are those of UTC, so that no change of zone starts a new one.
package usage

import (
	"strconv"
	"time"

	"nightjar/agent"
	"nightjar/agent/runner"
	"nightjar/internal/config"
	"nightjar/storage"
)

// Days is how far back usage is kept.
const Days = 30

// days is keyed by user and date.
const days storage.Expendable[map[string]agent.Usage] = "usage"

// Meter counts usage. Its zero value has no prices and no cap.
type Meter struct {
	// Prices are by the name of the model.
	Prices map[string]config.Price
	// Currency is that of the Prices.
	Currency string
	// DailyCap is how many tokens a user gets a day, or zero for any number.
	DailyCap int
}

// Total is a sum of usage. Cost leaves out the Unpriced tokens.
type Total struct {
	Input, Output, Unpriced int
	Cost                    float64
}

// Tokens counts those in and out.
func (t Total) Tokens() int { return t.Input + t.Output }

// Add counts one model's usage.
func (m Meter) Add(total *Total, model string, used agent.Usage) {
	total.Input, total.Output = total.Input+used.Input, total.Output+used.Output
	price, priced := m.Prices[model]
	total.Cost += (float64(used.Input)*price.Input + float64(used.Output)*price.Output) / 1e6
	if !priced {
		total.Unpriced += used.Input + used.Output
	}
}

// Total sums a user's last n days, today included.
func (m Meter) Total(tx *storage.Tx, user string, n int) (total Total) {
	for ago := range n {
		byModel, _ := days.Get(tx, key(user, ago))
		for model, used := range byModel {
			m.Add(&total, model, used)
		}
	}
	return total
}

func key(user string, daysAgo int) string {
	return user + ":" + time.Now().UTC().AddDate(0, 0, -daysAgo).Format(time.DateOnly)
}

func charge(tx *storage.Tx, user string, spent agent.Spending) {
	today := key(user, 0)
	byModel, found := days.Get(tx, today)
	if !found {
		byModel = map[string]agent.Usage{}
	}
	byModel[spent.Model] = byModel[spent.Model].Plus(spent.Usage)
	days.Put(tx, today, byModel, (Days+1)*24*time.Hour)
}

// Feature counts each call of a model, and refuses the next once the cap is reached.
func (m Meter) Feature() runner.Feature {
	return runner.Feature{
		Recorded: func(tx *storage.Tx, run agent.Run, step agent.Step) {
			for _, spent := range step.Spending() {
				charge(tx, run.Input.User, spent)
			}
		},
		Admit: func(tx *storage.Tx, input agent.Input) *agent.Failure {
			if m.DailyCap == 0 || m.Total(tx, input.User, 1).Tokens() < m.DailyCap {
				return nil
			}
			return agent.FailWith(agent.CodeDailyCap, "you have used your %s tokens for today; the count starts again at 00:00 UTC", strconv.Itoa(m.DailyCap))
		},
	}
}
