package trace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"nightjar/agent"
	"nightjar/agent/runner"
	"nightjar/storage"
)

// Statuses are all that a run can have.
var Statuses = []agent.Status{
	agent.StatusQueued, agent.StatusRunning, agent.StatusWaiting, agent.StatusCompleted, agent.StatusFailed, agent.StatusStopped,
}

// Summary is a run in a line or two. Its texts are masked and cut.
type Summary struct {
	ID        string           `json:"id"`
	SessionID string           `json:"session_id"`
	User      string           `json:"user"`
	Chat      string           `json:"chat"`
	Title     string           `json:"title"`
	Status    agent.Status     `json:"status"`
	Reason    agent.StopReason `json:"stop_reason,omitempty"`
	Code      agent.Code       `json:"code,omitempty"`
	Cause     string           `json:"cause,omitempty"`
	Submitted time.Time        `json:"submitted"`
	// Duration runs from submission to the end, or to now.
	Duration   time.Duration `json:"duration"`
	Iterations int           `json:"iterations"`
	Usage      agent.Usage   `json:"usage"`
	// Waiting is set unless the run is over.
	Waiting *Wait `json:"waiting,omitempty"`
	// Failure has Code and Cause with what tells them in another language.
	Failure *agent.Failure `json:"-"`
}

// Wait is where a run stands.
type Wait struct {
	For Awaited `json:"for"`
	// Name is that of the file or the tool.
	Name     string        `json:"name,omitempty"`
	Duration time.Duration `json:"duration"`
}

// Awaited is what a run can wait for.
type Awaited string

// All that a run can wait for.
const (
	ForTurn     Awaited = "its turn"
	ForUpload   Awaited = "the upload"
	ForApproval Awaited = "approval of"
	ForTool     Awaited = "the tool"
	ForModel    Awaited = "the model"
)

// Summarize describes a run that has its steps.
func (s Store) Summarize(tx *storage.Tx, run agent.Run) Summary {
	input := agent.Input{Text: s.Mask.Document(run.Input.Text)}
	for _, upload := range run.Input.Uploads {
		input.Uploads = append(input.Uploads, agent.Upload{Name: s.Mask.Text(upload.Name)})
	}
	ending := s.ending(run)
	summary := Summary{
		ID: run.ID, SessionID: run.SessionID, User: run.Input.User, Chat: run.Input.Chat, Title: runner.Title(input),
		Status: run.Status, Reason: run.Reason, Code: ending.Code, Cause: ending.Detail,
		Submitted: run.Submitted, Duration: cmp.Or(run.Ended, time.Now()).Sub(run.Submitted), Iterations: run.Iterations,
	}
	if f := run.Failure; f != nil {
		summary.Failure = &agent.Failure{Code: f.Code, Cause: summary.Cause, Detail: s.clean(f.Detail, maxDetail), File: s.clean(f.File, maxName), Obstacle: f.Obstacle}
	}
	since := cmp.Or(run.Started, run.Submitted)
	for _, step := range run.Steps {
		since = step.Started.Add(step.Duration)
		for _, spent := range step.Spending() {
			summary.Usage = summary.Usage.Plus(spent.Usage)
		}
	}
	// Summarising a history is no step, so only the run's share of the tally has its tokens.
	own, _ := shares.Get(tx, run.ID)
	if spent := total(own.Tally.Models); spent.Tokens() > summary.Tokens() {
		summary.Usage = agent.Usage{Input: spent.Input, Output: spent.Output, Cached: spent.Cached}
	}
	if !run.Over() {
		what, name := awaited(run)
		summary.Waiting = &Wait{what, s.clean(name, maxName), time.Since(since)}
	}
	return summary
}

func awaited(run agent.Run) (what Awaited, name string) {
	upload, receiving := run.PendingUpload()
	switch call, calling := run.PendingCall(); {
	case run.Status == agent.StatusQueued:
		return ForTurn, ""
	case run.Status == agent.StatusWaiting:
		return ForApproval, call.Name
	case receiving:
		return ForUpload, upload.Name
	case calling:
		return ForTool, call.Name
	}
	return ForModel, ""
}

// Filter selects runs. A field that is empty selects all.
type Filter struct {
	Status agent.Status
	User   string
}

// Selects reports whether a run passes.
func (f Filter) Selects(run agent.Run) bool {
	return cmp.Or(f.Status, run.Status) == run.Status && cmp.Or(f.User, run.Input.User) == run.Input.User
}

// Runs returns up to limit runs: those that are not over, the oldest first, and
// then the newest of the others. It reaches maxEnded runs of each ending.
func (s Store) Runs(ctx context.Context, filter Filter, limit int) (found []Summary, err error) {
	open, err := s.open(ctx)
	if err != nil {
		return nil, err
	}
	err = storage.Do(ctx, s.Records, func(tx *storage.Tx) {
		var entries []entry
		for _, status := range []agent.Status{agent.StatusCompleted, agent.StatusFailed, agent.StatusStopped} {
			if cmp.Or(filter.Status, status) == status {
				entries = append(entries, ended.All(tx, string(status))...)
			}
		}
		found = []Summary{}
		for _, id := range open {
			if run, exists := runner.Load(tx, id); run.Over() {
				entries = append(entries, entry{id, run.Submitted})
			} else if exists && filter.Selects(run) {
				found = append(found, s.Summarize(tx, run))
			}
			if len(found) == limit {
				return
			}
		}
		slices.SortFunc(entries, func(a, b entry) int { return cmp.Or(b.Submitted.Compare(a.Submitted), cmp.Compare(a.ID, b.ID)) })
		for _, e := range slices.CompactFunc(entries, func(a, b entry) bool { return a.ID == b.ID }) {
			if slices.ContainsFunc(found, func(s Summary) bool { return s.ID == e.ID }) { // It has ended meanwhile.
				continue
			}
			if run, exists := runner.Load(tx, e.ID); exists && filter.Selects(run) {
				found = append(found, s.Summarize(tx, run))
			}
			if len(found) == limit {
				return
			}
		}
	})
	return found, err
}

// open returns the runs that may not be in the lists yet. Read it before them,
// so that a run which moves across is not missed.
func (s Store) open(ctx context.Context) ([]string, error) {
	return s.Records.Due(ctx, unsettled, time.Now().AddDate(300, 0, 0), maxUnsettled)
}

// OpenRuns counts the runs that are not over, and those that have only just ended.
func (s Store) OpenRuns(ctx context.Context) (int, error) {
	open, err := s.open(ctx)
	return len(open), err
}

// What Find can fail with.
var (
	ErrNoRun     = errors.New("there is no such run")
	ErrAmbiguous = fmt.Errorf("give more of the run's id: %d characters at least, and enough to tell it from others", MinPrefix)
)

// Trace is all that is known of a run.
type Trace struct {
	Summary
	// Question is the input's whole text, masked.
	Question string `json:"question,omitempty"`
	// Facts has the oldest first.
	Facts []agent.TraceFact `json:"facts"`
}

// Find returns the trace of the one run that is visible and whose id starts with
// prefix. If visible is nil, all are.
func (s Store) Find(ctx context.Context, prefix string, visible func(agent.Run) bool) (trace Trace, err error) {
	prefix = strings.ToLower(prefix)
	if len(prefix) < MinPrefix {
		return trace, ErrAmbiguous
	}
	open, err := s.open(ctx)
	if err != nil {
		return trace, err
	}
	err = storage.Update(ctx, s.Records, func(tx *storage.Tx) error {
		ids := slices.Concat(open, byPrefix.All(tx, prefix[:MinPrefix]), []string{prefix})
		slices.Sort(ids)
		var runs []agent.Run
		for _, id := range slices.DeleteFunc(slices.Compact(ids), func(id string) bool { return !strings.HasPrefix(id, prefix) }) {
			if run, found := runner.Load(tx, id); found && (visible == nil || visible(run)) {
				runs = append(runs, run)
			}
		}
		switch len(runs) {
		case 0:
			return ErrNoRun
		case 1:
			trace = Trace{s.Summarize(tx, runs[0]), s.Mask.Document(runs[0].Input.Text), s.factsOf(tx, runs[0])}
			return nil
		}
		return ErrAmbiguous
	})
	return trace, err
}
