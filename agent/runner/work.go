package runner

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"nightjar/agent"
	"nightjar/storage"
)

// work takes a session's active run, if it is free, as far as it can. If ctx
// ends first, the run is handed back.
func (r *Runner) work(parent context.Context, sessionID string) error {
	l := r.newLease(sessionID)
	var renewal sync.WaitGroup
	defer renewal.Wait()
	ctx, cancel := context.WithCancelCause(parent)
	// Known before the claim, so that no stop can fall between the two.
	r.held.add(l.token, cancel)
	defer r.held.void(l.token)

	session, run, claimed, err := l.claim(ctx)
	if !claimed {
		if ctx.Err() != nil {
			return nil
		}
		return err
	}
	renewal.Go(func() { l.keep(ctx, cancel) })
	events := r.config.Loop.Events
	events.Emit(run, agent.Event{Kind: agent.EventRunStart})

	outcome, err := l.execute(ctx, session, &run)
	switch {
	case err == nil:
		err = l.finish(ctx, &run, outcome)
	case ctx.Err() != nil:
		err = l.handBack(ctx)
	}
	if err != nil {
		run = r.stored(ctx, run)
	}
	events.Emit(run, agent.Event{Kind: agent.EventRunEnd})
	if errors.Is(err, errLeaseLost) {
		return nil
	}
	return err
}

// stored returns what became of a run that this worker did not end.
func (r *Runner) stored(ctx context.Context, run agent.Run) agent.Run {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), finalWriteTimeout)
	defer cancel()
	run.Status, run.Outcome, run.Ended = agent.StatusRunning, agent.Outcome{}, time.Time{}
	_ = r.update(ctx, func(tx *storage.Tx) error { // If the store is down, the run is simply not over.
		if current, found := Load(tx, run.ID); found {
			run = current
		}
		return nil
	})
	return run
}

// execute fetches the uploads, runs the loop, and falls back on the log engine.
// Its results are those of agent.Loop.Run.
func (l lease) execute(ctx context.Context, session agent.Session, run *agent.Run) (agent.Outcome, error) {
	limited, cancel := l.config.Loop.WithRunLimit(ctx, *run)
	defer cancel()
	add := func(step agent.Step) error {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		run.Add(step)
		return l.record(ctx, *run, step)
	}

	for upload, ok := run.PendingUpload(); ok; upload, ok = run.PendingUpload() {
		step := l.receive(limited, session, run.Input.Text, upload)
		if err := add(step); err != nil {
			return agent.Outcome{}, err
		}
		session = session.With(step)
	}
	if len(run.Input.Uploads) > 0 && !run.Input.Uploads[0].Pasted() && len(run.Attachments()) == 0 {
		return run.Steps[0].Failure.Outcome(), nil
	}

	outcome, err := l.config.Loop.Run(limited, session, run, func(run agent.Run, step agent.Step) error {
		return l.record(ctx, run, step)
	})
	reported := slices.ContainsFunc(run.Artifacts(), func(a agent.Artifact) bool { return a.Kind == agent.KindReport })
	if outcome.Failure != nil && len(run.Attachments()) > 0 && !reported {
		err = add(l.triage(ctx, session, *run))
	}
	return outcome, err
}

func (l lease) receive(ctx context.Context, session agent.Session, text string, upload agent.Upload) agent.Step {
	step := agent.Step{Kind: agent.StepUpload, Started: time.Now()}
	var attachment agent.Attachment
	var err error
	content := io.NopCloser(strings.NewReader(text))
	if !upload.Pasted() {
		content, err = l.channel.Fetch(ctx, upload)
	}
	if err == nil {
		defer content.Close()
		attachment, err = l.config.Files.Attach(ctx, session, upload.Name, content)
	}
	if step.Duration = time.Since(step.Started); err == nil {
		step.Attachment = &attachment
		return step
	}
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	step.Failure = agent.Failf(agent.CodeUploadFailed, "%q was not stored or read: %v", upload.Name, err)
	return step
}

func (l lease) triage(ctx context.Context, session agent.Session, run agent.Run) agent.Step {
	var paths []string
	for _, attachment := range run.Attachments() {
		paths = append(paths, attachment.Name)
	}
	encoded, _ := json.Marshal(paths) // Strings always encode.
	call := agent.ToolCall{ID: "triage", RunID: run.ID, Name: l.config.Triage.Name, Arguments: fmt.Sprintf(`{"paths":%s}`, encoded)}
	step := l.config.Loop.Use(ctx, l.config.Triage, session, run, call)
	step.Kind = agent.StepTriage
	return step
}
