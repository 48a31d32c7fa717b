package runner

import (
	"context"
	"errors"
	"log/slog"
	"slices"

	"nightjar/agent"
	"nightjar/storage"
)

// minFullHistory is the shortest history that is summarised when it fills up. A
// shorter one would cost a summary every few turns.
const minFullHistory = 20

// Tidy compacts the session of a run that has completed, if its history crowds
// the model's window or is full. Later runs do not wait for it.
func (r *Runner) Tidy(ctx context.Context, run agent.Run) {
	if run.Status != agent.StatusCompleted || run.Input.Task == agent.TaskCompact {
		return
	}
	limits := r.config.Loop.Limits
	crowding := func(history []agent.Message) (older int) {
		if !limits.Crowded(history) && len(history) < max(r.historyLimit(), minFullHistory) {
			return 0
		}
		// Keep the newer half at most, with room for as much again.
		older = len(history) - len(history)/4*2
		for older < len(history)-2 && limits.Crowded(slices.Repeat(history[older:], 2)) {
			older += 2
		}
		return min(older, len(history)-2)
	}
	err := Contain(func() error { return r.compact(ctx, run, true, crowding) })
	if err != nil && ctx.Err() == nil {
		slog.Warn("history was not compacted", "run", run.ID, "error", err)
	}
}

// compact folds the older messages into the summary. If no summary comes out
// short enough, trim says whether to drop them all the same.
func (r *Runner) compact(ctx context.Context, run agent.Run, trim bool, older func([]agent.Message) int) error {
	var before head
	var history []said
	if err := r.do(ctx, func(tx *storage.Tx) {
		before, _ = sessions.Get(tx, run.SessionID)
		history = histories.All(tx, run.SessionID)
	}); err != nil {
		return err
	}
	if history = history[:older(messagesOf(history))]; len(history) == 0 {
		return nil
	}
	summary, turns, err := r.config.Loop.Summarize(ctx, run, before.Summary, messagesOf(history))
	if failure, ok := errors.AsType[*agent.Failure](err); ok && trim && failure.Code == agent.CodeLongSummary {
		summary, err = before.Summary, nil
	}
	if stored := r.do(ctx, func(tx *storage.Tx) {
		for _, turn := range turns {
			r.recorded(tx, run, turn)
		}
		session, found := sessions.Get(tx, run.SessionID)
		if err != nil || !found || session.Revision != before.Revision {
			return
		}
		session.Summary, session.Revision = summary, session.Revision+1
		r.putSession(tx, session)
		histories.DeleteFunc(tx, session.ID, r.config.Retention, func(s said) bool { return slices.Contains(history, s) })
	}); stored != nil {
		return stored
	}
	if err == nil {
		slog.Info("history was compacted", "run", run.ID, "messages", len(history))
	}
	return err
}
