package agent

import (
	"context"
	"encoding/json"
	"math/rand/v2"
	"time"
)

// Model is the port to a language model.
type Model interface {
	// Stream makes one attempt at a reply. It calls delta for everything that
	// arrives, with "" if that is not text for the user, and returns promptly
	// once ctx ends. An error that is a *Failure says whether to try again.
	Stream(ctx context.Context, request Request, delta func(text string)) (Reply, error)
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

const (
	modelTries     = 4
	firstRetryWait = 500 * time.Millisecond
	// maxRetryAfter is the longest wait that is better than telling the user.
	maxRetryAfter = time.Minute
)

// ask gets the model's next turn, trying again while that is worthwhile.
func (l *Loop) ask(ctx context.Context, run *Run, request Request) (Step, error) {
	started := time.Now()
	for try := 1; ; try++ {
		step := l.attempt(ctx, run, request)
		failure := step.Failure
		if failure == nil {
			step.Started, step.Duration = started, time.Since(started)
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
func (l *Loop) attempt(ctx context.Context, run *Run, request Request) Step {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	silence := time.AfterFunc(l.Limits.ModelSilence, func() {
		cancel(Failf(CodeModelSilent, "the model sent nothing for %s", l.Limits.ModelSilence))
	})
	defer silence.Stop()

	step := Step{Kind: StepModel, Started: time.Now()}
	l.Events.Emit(*run, Event{Kind: EventModelStart})
	reply, err := l.Model.Stream(ctx, request, func(text string) {
		silence.Reset(l.Limits.ModelSilence)
		if text != "" {
			l.Events.Emit(*run, Event{Kind: EventModelDelta, Delta: text})
		}
	})
	step.Duration = time.Since(step.Started)
	switch {
	case err == nil:
		reply.Calls = identify(*run, reply.Calls)
		step.Reply = &reply
	case ctx.Err() != nil:
		step.Failure = asFailure(context.Cause(ctx), CodeCancelled)
	default:
		step.Failure = asFailure(err, CodeModelDown)
	}
	l.Events.Emit(*run, Event{Kind: EventModelEnd, Step: new(step)})
	return step
}
