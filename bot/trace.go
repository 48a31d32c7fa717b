package bot

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"time"

	"nightjar/agent"
	"nightjar/agent/runner"
	"nightjar/bot/internal/notices"
	"nightjar/internal/i18n"
	"nightjar/internal/observe/dashboard"
	"nightjar/internal/observe/trace"
)

const (
	listedRuns = 10
	// searchedRuns is how far back /runs looks in a conversation for those of one status.
	searchedRuns = 200
	traceTimeout = 5 * time.Second
)

// oversees reports whether the person may see every run here.
func (in incoming) oversees() bool { return in.private() && in.isOwner() }

func (in incoming) sees(run agent.Run) bool {
	if in.private() {
		return in.isOwner() || run.Input.Chat == in.home
	}
	return placeOf(in.tx, run.Input).conversation() == in.conversation()
}

// recentRuns returns up to n of the conversation's runs, the newest first.
func (in incoming) recentRuns(n int) (recent []agent.Run) {
	for _, session := range in.runner.Sessions(in.tx, in.conversation()) {
		if len(recent) < n {
			recent = append(recent, runner.Recent(in.tx, session.ID, n-len(recent))...)
		}
	}
	slices.SortStableFunc(recent, func(a, b agent.Run) int { return b.Submitted.Compare(a.Submitted) })
	return recent
}

func (in incoming) listRuns(argument string) {
	filter, depth := trace.Filter{Status: agent.Status(strings.ToLower(argument))}, searchedRuns
	if argument == "" {
		depth = listedRuns
	} else if !slices.Contains(trace.Statuses, filter.Status) {
		in.say(notices.UnknownStatus)
		return
	}
	var runs []trace.Summary
	if in.oversees() {
		ctx, cancel := context.WithTimeout(context.Background(), traceTimeout)
		defer cancel()
		var err error
		if runs, err = in.config.Traces.Runs(ctx, filter, listedRuns); err != nil {
			in.sayUnread(err)
			return
		}
	} else {
		for _, run := range in.recentRuns(depth) {
			if filter.Selects(run) && len(runs) < listedRuns {
				run, _ = runner.Load(in.tx, run.ID)
				runs = append(runs, in.config.Traces.Summarize(in.tx, run))
			}
		}
	}
	in.say(notices.Runs(runs, idText(in.user), in.input().Location()))
}

func (in incoming) showTrace(id string) {
	if id == "" {
		latest := in.recentRuns(1)
		if len(latest) == 0 {
			in.say(notices.NoRuns)
			return
		}
		id = latest[0].ID
	}
	ctx, cancel := context.WithTimeout(context.Background(), traceTimeout)
	defer cancel()
	switch found, err := in.config.Traces.Find(ctx, id, in.sees); {
	case errors.Is(err, trace.ErrNoRun):
		in.say(notices.NoSuchRun)
	case errors.Is(err, trace.ErrAmbiguous):
		in.say(notices.LongerID)
	case err != nil:
		in.sayUnread(err)
	default:
		in.say(notices.Trace(found, idText(in.user), in.input().Location()))
	}
}

func (in incoming) sayUnread(err error) {
	slog.Warn("traces were not read", "error", err)
	in.say(notices.TracesUnread)
}

func (in incoming) offerDashboard(string) {
	if in.config.PublicURL == nil {
		in.say(notices.NoDashboard)
		return
	}
	zone := in.input().Location()
	address, expires := dashboard.Link(in.tx, in.config.PublicURL, in.user, zone)
	in.say(notices.Dashboard.With(int(dashboard.LinkLife.Minutes()), i18n.Expiry(expires, zone), address))
}
