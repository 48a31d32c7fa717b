package agent

import (
	"context"
	"math/rand/v2"
	"slices"
	"time"
)

const (
	modelTries     = 4
	firstRetryWait = 500 * time.Millisecond
	// maxRetryAfter is the longest wait that is better than telling the user.
	maxRetryAfter = time.Minute
	maxShrinks    = 2
)

// room is what a run has learnt of its model's context.
type room struct {
	budget int // in bytes
	gauge  gauge
}

// overflowed reports whether a failure calls for a shorter request. A cut one does
// if it was so large that dense text would overflow even the window that is set.
func (l *Loop) overflowed(request Request, failure *Failure) bool {
	isLarge := request.size() > l.Limits.budget()/3*2
	return failure.Code == CodeOverflow || failure.Code == CodeContextCut && isLarge
}

// turn gets the run's next reply, from a smaller request or the fallback model
// if need be. A budget that it has to lower stays lowered.
func (l *Loop) turn(ctx context.Context, run *Run, messages []Message, room *room) (Step, error) {
	model := l.Models.choose(*run)
	if model == nil {
		return Step{}, errNoModel
	}
	whole := Request{Messages: messages, Steps: run.Steps, Tools: l.tools(), Images: run.Images}
	whole.AnswerOnly = run.directed(DirectiveLastTurn)
	if run.directed(DirectiveBlind) {
		whole.Images = nil
	}
	fallback := l.Models.Fallback != nil && slices.ContainsFunc(run.Steps, func(s Step) bool { return s.Fallback })

	for started, shrinks := time.Now(), 0; ; {
		if fallback {
			model = l.Models.Fallback
		}
		request := whole.fit(room.budget)
		step, err := l.askWhole(ctx, run, model, request, &room.gauge)
		if err == nil {
			if request.AnswerOnly {
				step.Reply = new(step.Reply.withoutCalls())
			}
			step.Started, step.Duration, step.Fallback = started, time.Since(started), fallback
			return step, nil
		}
		switch failure := AsFailure(err, CodeModelDown); {
		case ctx.Err() != nil:
			return Step{}, err
		case failure.Code == CodeNoVision && len(whole.Images) > 0:
			step = DirectiveBlind.step()
			step.Started, step.Failure = started, failure
			return step, nil
		case l.overflowed(request, failure) && shrinks < maxShrinks:
			room.budget, shrinks = request.size()*3/5, shrinks+1
		case l.Models.Fallback != nil && !fallback:
			fallback, room.gauge = true, gauge{}
		default:
			return Step{}, err
		}
	}
}

// ask gets one model's reply, trying again while that is worthwhile.
func (l *Loop) ask(ctx context.Context, run *Run, model Model, request Request) (Step, error) {
	for try := 1; ; try++ {
		step := l.attempt(ctx, run, model, request, try)
		failure := step.Failure
		if failure == nil {
			return step, nil
		}
		if !failure.Retryable || try == modelTries || failure.RetryAfter > maxRetryAfter {
			return Step{}, failure
		}
		wait := firstRetryWait << (try - 1)
		select {
		case <-time.After(max(failure.RetryAfter, wait/2+rand.N(wait))):
		case <-ctx.Done():
			return Step{}, context.Cause(ctx)
		}
	}
}

// attempt calls the model once, and gives up when it falls silent.
func (l *Loop) attempt(ctx context.Context, run *Run, model Model, request Request, try int) Step {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	silence := time.AfterFunc(l.Limits.ModelSilence, func() {
		cancel(FailWith(CodeModelSilent, "the model sent nothing for %s (for a slow model, the owner raises NIGHTJAR_MODEL_TIMEOUT)", l.Limits.ModelSilence.String()))
	})
	defer silence.Stop()

	request = request.withNotices()
	step := Step{Kind: StepModel, Started: time.Now()}
	l.announce(*run, Event{Kind: EventModelStart, Request: &request, Model: model.Name(), Try: try})
	reply, err := model.Stream(ctx, request, func(text string) {
		silence.Reset(l.Limits.ModelSilence)
		if text != "" {
			l.announce(*run, Event{Kind: EventModelDelta, Delta: text})
		}
	})
	step.Duration = time.Since(step.Started)
	switch {
	case err == nil:
		reply.Calls = identify(*run, reply.Calls)
		step.Reply, step.Shown = &reply, request.shown()
	case ctx.Err() != nil:
		step.Failure = AsFailure(context.Cause(ctx), CodeCancelled)
	default:
		step.Failure = AsFailure(err, CodeModelDown)
	}
	l.announce(*run, Event{Kind: EventModelEnd, Request: &request, Model: model.Name(), Try: try, Step: new(step)})
	return step
}

// announce emits an event of a call of the model. Of the summariser's, only the end is news.
func (l *Loop) announce(run Run, event Event) {
	if l.summarizing {
		if event.Kind != EventModelEnd {
			return
		}
		event.Kind = EventCompaction
	}
	l.Events.Emit(run, event)
}
