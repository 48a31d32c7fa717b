// Package runner owns sessions and their queues. It takes each submitted run to
// exactly one ending, in order and one at a time for each session, across
// crashes and any number of processes.
//
// Methods that take a transaction only add to it, so that a channel can commit
// an incoming message together with all of its effects.
package runner

import (
	"context"
	"io"
	"time"

	"nightjar/agent"
	"nightjar/storage"
)

// Channel is where inputs come from and outcomes go.
type Channel interface {
	// Name keeps the channel's conversations and runs apart from those of others.
	Name() string
	// Fetch opens an upload. Its errors are shown to the user.
	Fetch(ctx context.Context, upload agent.Upload) (io.ReadCloser, error)
	// Recorded adds whatever the user must hear of a step to the commit that stores it.
	Recorded(tx *storage.Tx, run agent.Run, step agent.Step)
	// Parked adds the request for approval of a run's pending call.
	Parked(tx *storage.Tx, run agent.Run)
	// Ended adds the delivery of a completed or failed run to the commit that
	// ends it. A stopped run is announced by whoever stopped it.
	Ended(tx *storage.Tx, run agent.Run)
}

// Files stores uploads. Its errors are shown to the user.
type Files interface {
	Attach(ctx context.Context, session agent.Session, name string, content io.Reader) (agent.Attachment, error)
	// Adopt names an attachment that was stored without regard to the session's other files.
	Adopt(session agent.Session, stored agent.Attachment) agent.Attachment
	OpenAttachment(ctx context.Context, attachment agent.Attachment) (storage.Blob, error)
	// DiscardAttachments has them deleted soon after the transaction commits.
	DiscardAttachments(tx *storage.Tx, attachments []agent.Attachment)
}

// Feature hands its own reads and writes to the runner's transactions. Any field may be nil.
type Feature struct {
	// Recall returns what the model should remember as it starts on an input.
	Recall func(*storage.Tx, agent.Input) []string
	// Admit may refuse an input its next turn of the model.
	Admit func(*storage.Tx, agent.Input) *agent.Failure
	// Recorded sees each step, and each turn of the summariser.
	Recorded func(*storage.Tx, agent.Run, agent.Step)
	// Changed sees a run whenever its status has changed.
	Changed func(*storage.Tx, agent.Run)
	// Forgot deletes what the feature keeps about some runs of a chat.
	Forgot func(tx *storage.Tx, chat string, runIDs []string)
}

// Config is what a Runner needs. Every field must be set, unless it says otherwise.
type Config struct {
	Records storage.Records
	Files   Files
	Loop    *agent.Loop
	// Triage is called with a run's attachments, as {"paths": [...]}, if the model fails it.
	Triage agent.Tool
	// Mask hides the secrets in a user's text, before the model or history gets it.
	Mask func(text string, pasted bool) string
	// Transcribe turns speech into text. It may be nil.
	Transcribe func(ctx context.Context, fileName string, audio io.Reader) (string, error)
	Features   []Feature

	// MaxMessages is how much history a session keeps: at least 2.
	MaxMessages int
	// MaxQueued is how many runs may wait in one session.
	MaxQueued int
	// MaxConcurrent is how many runs this process works on at once.
	MaxConcurrent int
	// Retention is how long an idle session, and an ended run, are kept.
	Retention time.Duration
	// Lease is how long a silent worker keeps a run.
	Lease time.Duration
	// Grace is how long Serve lets runs finish before it hands them over.
	Grace time.Duration
	// Approval is how long a call waits for a decision before it is denied.
	Approval time.Duration
}

// Runner runs the sessions of one channel.
type Runner struct {
	config   Config
	channel  Channel
	held     leases
	solitary solitary
}

// New returns a Runner. No run starts until Serve or Await is called.
func New(config Config, channel Channel) *Runner {
	return &Runner{config: config, channel: channel}
}

func (r *Runner) do(ctx context.Context, change func(*storage.Tx)) error {
	return storage.Do(ctx, r.config.Records, change)
}

// putStatus stores a run whose status has just changed.
func (r *Runner) putStatus(tx *storage.Tx, run agent.Run) {
	r.putRun(tx, run)
	for _, feature := range r.config.Features {
		if feature.Changed != nil {
			feature.Changed(tx, run)
		}
	}
}

func (r *Runner) recorded(tx *storage.Tx, run agent.Run, step agent.Step) {
	for _, feature := range r.config.Features {
		if feature.Recorded != nil {
			feature.Recorded(tx, run, step)
		}
	}
}

func (r *Runner) recall(tx *storage.Tx, input agent.Input) (memories []string) {
	for _, feature := range r.config.Features {
		if feature.Recall != nil {
			memories = append(memories, feature.Recall(tx, input)...)
		}
	}
	return memories
}

// admit returns a *agent.Failure if a feature refuses the input.
func (r *Runner) admit(ctx context.Context, input agent.Input) error {
	return storage.Update(ctx, r.config.Records, func(tx *storage.Tx) error {
		for _, feature := range r.config.Features {
			if feature.Admit == nil {
				continue
			}
			if refusal := feature.Admit(tx, input); refusal != nil {
				return refusal
			}
		}
		return nil
	})
}
