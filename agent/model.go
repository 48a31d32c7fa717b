package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"math/rand/v2"
	"slices"
	"time"
)

// Model is the port to a language model.
type Model interface {
	Name() string
	// Stream makes one attempt at a reply. It calls delta for everything that
	// arrives, with "" if that is not text for the user, and returns promptly
	// once ctx ends. An error that is a *Failure says whether to try again.
	Stream(ctx context.Context, request Request, delta func(text string)) (Reply, error)
}

// Models are those that a loop can use. Any may be nil; with no Default, every
// run fails with CodeNoModel.
type Models struct {
	Default Model
	// Named are those that an input can ask for.
	Named map[string]Model
	// Vision takes the runs that have pictures.
	Vision Model
	// Fallback takes over a run whose model has failed.
	Fallback Model
}

var errNoModel = Failf(CodeNoModel, "no model is set up (the owner sets OPENAI_API_KEY and OPENAI_MODEL)")

func (m Models) choose(run Run) Model {
	if len(run.Images) > 0 && m.Vision != nil {
		return m.Vision
	}
	return cmp.Or(m.Named[run.Input.Model], m.Default)
}

// Request is everything that the model sees for one turn.
type Request struct {
	// Messages is the system prompt, the history and the newest question.
	Messages []Message
	// Steps is the run's transcript, which follows the messages. Only replies,
	// tool results and instructions are meant for the model.
	Steps []Step
	Tools []Tool
	// Images go with the last of the messages.
	Images []Image
}

// Image is a picture for the model to look at.
type Image struct {
	MediaType string
	Data      []byte
}

// Reply is one turn of the model.
type Reply struct {
	Text  string     `json:"text,omitempty"`
	Calls []ToolCall `json:"calls,omitempty"`
	// Reasoning and Echo are kept only because some providers need them back
	// within the run. Only the adapter that wrote Echo can read it.
	Reasoning string          `json:"reasoning,omitempty"`
	Echo      json.RawMessage `json:"echo,omitempty"`
	// Model names the model that replied, and Finish is why it says it stopped.
	Model  string `json:"model,omitempty"`
	Finish string `json:"finish,omitempty"`
	// Truncated says that the model ran into its output limit.
	Truncated bool  `json:"truncated,omitempty"`
	Usage     Usage `json:"usage,omitzero"`
}

// Usage counts the tokens of one turn.
type Usage struct {
	Input  int `json:"input"`
	Output int `json:"output"`
	// Cached is the part of Input that the provider had cached.
	Cached int `json:"cached,omitempty"`
}

// Plus returns the sum of two.
func (u Usage) Plus(other Usage) Usage {
	return Usage{Input: u.Input + other.Input, Output: u.Output + other.Output, Cached: u.Cached + other.Cached}
}

const (
	modelTries     = 4
	firstRetryWait = 500 * time.Millisecond
	// maxRetryAfter is the longest wait that is better than telling the user.
	maxRetryAfter = time.Minute
	maxShrinks    = 2
)

// turn gets the run's next reply, from a smaller request or the fallback model
// if need be. A budget that it has to lower stays lowered.
func (l *Loop) turn(ctx context.Context, run *Run, messages []Message, budget *int) (Step, error) {
	model := l.Models.choose(*run)
	if model == nil {
		return Step{}, errNoModel
	}
	whole := Request{Messages: messages, Steps: run.Steps, Tools: l.tools(), Images: run.Images}
	last := run.directed(DirectiveLastTurn)
	if last {
		whole.Tools = nil
	}
	if run.directed(DirectiveBlind) {
		whole.Images = nil
	}
	fallback := l.Models.Fallback != nil && slices.ContainsFunc(run.Steps, func(s Step) bool { return s.Fallback })

	for started, shrinks := time.Now(), 0; ; {
		if fallback {
			model = l.Models.Fallback
		}
		request := whole.fit(*budget)
		step, err := l.ask(ctx, run, model, request)
		if err == nil {
			if last {
				reply := *step.Reply
				reply.Calls, step.Reply = nil, &reply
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
		case failure.Code == CodeOverflow && shrinks < maxShrinks:
			*budget, shrinks = request.size()*3/5, shrinks+1
		case l.Models.Fallback != nil && !fallback:
			fallback = true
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
		cancel(FailWith(CodeModelSilent, "the model sent nothing for %s", l.Limits.ModelSilence.String()))
	})
	defer silence.Stop()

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
