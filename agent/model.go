package agent

import (
	"cmp"
	"context"
	"encoding/json"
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
	// AnswerOnly says that no tool may be called. They are declared all the same,
	// since servers refuse or misread a transcript whose tools are missing.
	AnswerOnly bool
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
	// StrayCall says that the model tried a call that cannot run: one that is malformed,
	// written as text, or past the step limit. The reply then has no Text and no Calls.
	StrayCall bool `json:"stray_call,omitempty"`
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
