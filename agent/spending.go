package agent

import (
	"context"
	"slices"
	"sync"
	"time"
)

// Spending is one call of a model, as it is paid for.
type Spending struct {
	Model    string        `json:"model"`
	Usage    Usage         `json:"usage"`
	Duration time.Duration `json:"duration"`
}

// Spending returns all that the step has cost in tokens.
func (s Step) Spending() (all []Spending) {
	if s.SideCalls != nil {
		all = append(all, *s.SideCalls...)
	}
	if s.Reply != nil && s.Reply.Usage != (Usage{}) {
		all = append(all, Spending{s.Reply.Model, s.Reply.Usage, s.Duration})
	}
	return all
}

type meterKey struct{}

// Metered returns a context for one step of a run, and what gives its SideCalls so far.
func (l *Loop) Metered(ctx context.Context, run Run) (_ context.Context, sideCalls func() *[]Spending) {
	var mu sync.Mutex // A tool may go on after its call has been given up.
	var all []Spending
	add := func(spent Spending) {
		l.Events.Emit(run, Event{Kind: EventSideCall, Model: spent.Model, Spending: spent})
		mu.Lock()
		defer mu.Unlock()
		all = append(all, spent)
	}
	return context.WithValue(ctx, meterKey{}, add), func() *[]Spending {
		mu.Lock()
		defer mu.Unlock()
		if len(all) == 0 {
			return nil
		}
		return new(slices.Clone(all))
	}
}

// Charge adds the spending to the step that ctx belongs to, if any, even if that goes on to fail.
func (s Spending) Charge(ctx context.Context) {
	if add, ok := ctx.Value(meterKey{}).(func(Spending)); ok {
		add(s)
	}
}
