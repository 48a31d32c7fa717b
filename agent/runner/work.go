package runner

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"nightjar/agent"
	"nightjar/storage"
)

var errSteered = errors.New("the run has more input")

// work takes a session's active run, if it is free, as far as it can, and returns
// it if it did. If ctx ends first, the run is handed back.
func (r *Runner) work(parent context.Context, sessionID string) (agent.Run, error) {
	l := lease{r, sessionID, rand.Text()}
	ctx, cancel := context.WithCancelCause(context.WithValue(parent, leaseKey{}, l))
	// Known before the claim, so that no stop can fall between the two.
	r.held.add(l.token, cancel)
	defer r.held.void(l.token)
	defer r.solitary.leave(l.token)

	j, err := l.claim(ctx)
	if j == nil {
		if ctx.Err() != nil {
			err = nil
		}
		return agent.Run{}, err
	}
	l.keep(ctx, cancel)
	events := r.config.Loop.Events
	events.Emit(j.run, agent.Event{Kind: agent.EventRunStart, Session: new(j.session)})

	var ended bool
	err = Contain(func() (err error) {
		ended, err = j.complete(ctx)
		return err
	})
	if Hopeless(err) != nil {
		ended, err = false, l.abandon(ctx, j.run.ID, err)
	}
	if !ended || err != nil {
		j.run = r.stored(ctx, j.run)
	}
	events.Emit(j.run, agent.Event{Kind: agent.EventRunEnd})
	if errors.Is(err, errLeaseLost) {
		return agent.Run{}, nil
	}
	return j.run, err
}

// stored returns what became of a run that this worker did not end.
func (r *Runner) stored(ctx context.Context, run agent.Run) agent.Run {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), finalWriteTimeout)
	defer cancel()
	run.Status, run.Outcome, run.Ended = agent.StatusRunning, agent.Outcome{}, time.Time{}
	_ = r.do(ctx, func(tx *storage.Tx) { // If the store is down, the run is simply not over.
		if current, found := Load(tx, run.ID); found {
			run = current
		}
	})
	return run
}

// job is a run in the hands of a worker.
type job struct {
	lease
	session agent.Session
	run     agent.Run
}

// complete executes the run, and then ends it, parks it or hands it back.
func (j *job) complete(ctx context.Context) (ended bool, _ error) {
	outcome, err := j.execute(ctx)
	switch {
	case err == nil:
		return true, j.write(ctx, func(tx *storage.Tx, session head) { j.finish(tx, session, &j.run, outcome) })
	case errors.Is(err, agent.ErrApproval):
		return false, j.park(ctx, j.run)
	case ctx.Err() != nil:
		return false, j.handBack(ctx)
	}
	return false, err
}

// execute takes the run to its outcome, and falls back on the log engine. Its
// results are those of agent.Loop.Run.
func (j *job) execute(ctx context.Context) (outcome agent.Outcome, err error) {
	limited, cancel := j.config.Loop.WithRunLimit(ctx, j.run)
	defer cancel()
	for err = errSteered; errors.Is(err, errSteered); {
		outcome, err = j.proceed(ctx, limited)
	}
	if failure, ok := errors.AsType[*agent.Failure](err); ok && ctx.Err() == nil {
		outcome, err = failure.Outcome(), nil
	}
	reported := slices.ContainsFunc(j.run.Artifacts(), func(a agent.Artifact) bool { return a.Kind == agent.KindReport })
	logs := slices.DeleteFunc(append(j.run.Attachments(), j.run.Pulled()...), agent.Attachment.Picture)
	if outcome.Failure != nil && len(logs) > 0 && !reported {
		err = j.add(ctx, j.triage(ctx, logs))
	}
	return outcome, err
}

// proceed receives the uploads and runs the loop. Steps are recorded under ctx,
// and taken under limited.
func (j *job) proceed(ctx, limited context.Context) (_ agent.Outcome, err error) {
	for upload, ok := j.run.PendingUpload(); ok; upload, ok = j.run.PendingUpload() {
		if err := j.takeIn(ctx, limited, upload); err != nil {
			return agent.Outcome{}, err
		}
	}
	// A question about files of which none came is not worth answering.
	if uploads := j.run.Input.Uploads; len(uploads) > 0 && !uploads[0].Pasted() &&
		!slices.ContainsFunc(j.run.Steps, func(s agent.Step) bool { return s.Failure == nil }) {
		return agent.Outcome{}, j.run.Steps[0].Failure
	}
	if err := j.admit(ctx, j.run.Input); err != nil {
		return agent.Outcome{}, err
	}
	if j.run.Input.Task == agent.TaskCompact {
		return agent.Outcome{Reason: agent.ReasonFinished}, j.compact(limited, j.run, false, func(all []agent.Message) int { return len(all) })
	}
	if j.run.Images, err = j.pictures(limited, j.run); err != nil {
		return agent.Outcome{}, err
	}
	return j.config.Loop.Run(limited, j.session, &j.run, func(_ agent.Run, step agent.Step) error {
		turnIsNext := step.Kind == agent.StepTool && j.run.ActiveToolCall == ""
		if err := j.record(ctx, step); err != nil || !turnIsNext && step.SideCalls == nil {
			return err
		}
		return j.admit(ctx, j.run.Input)
	})
}

// takeIn receives an upload. A transcript is paid for, so it must be admitted like a turn.
func (j *job) takeIn(ctx, limited context.Context, upload agent.Upload) error {
	if upload.Kind == agent.UploadVoice {
		if err := j.admit(ctx, j.run.Input); err != nil {
			return err
		}
	}
	metered, sideCalls := j.config.Loop.Metered(limited, j.run)
	step := j.receive(metered, j.session, j.run.Input.Text, upload)
	step.SideCalls = sideCalls()
	return j.add(ctx, step)
}

func (j *job) add(ctx context.Context, step agent.Step) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	j.run.Add(step)
	return j.record(ctx, step)
}

// record stores the step that was just added to the run. Between turns it also
// takes over the runs that steer, and then returns errSteered.
func (j *job) record(ctx context.Context, step agent.Step) error {
	j.session = j.session.With(step)
	run, steered := j.run, false
	err := j.write(ctx, func(tx *storage.Tx, session head) {
		j.putStep(tx, j.run, step)
		if steered = len(session.Steering) > 0 && j.run.ActiveToolCall == "" && step.Kind != agent.StepTriage; steered {
			run = j.takeOver(tx, session, j.run)
		}
	})
	if err == nil && steered {
		j.run, err = run, errSteered
	}
	return err
}

func (j *job) triage(ctx context.Context, logs []agent.Attachment) agent.Step {
	var paths []string
	for _, attachment := range logs {
		paths = append(paths, attachment.Name)
	}
	encoded, _ := json.Marshal(paths) // Strings always encode.
	call := agent.ToolCall{ID: "triage", RunID: j.run.ID, Name: j.config.Triage.Name, Arguments: fmt.Sprintf(`{"paths":%s}`, encoded)}
	step := j.config.Loop.Use(ctx, j.config.Triage, j.session, j.run, call)
	step.Kind = agent.StepTriage
	return step
}
