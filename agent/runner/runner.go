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
	// Ended adds the delivery of a completed or failed run to the commit that
	// ends it. A stopped run is announced by whoever stopped it.
	Ended(tx *storage.Tx, run agent.Run)
}

// Files stores uploads.
type Files interface {
	// Attach's errors are shown to the user.
	Attach(ctx context.Context, session agent.Session, name string, content io.Reader) (agent.Attachment, error)
}

// Config is what a Runner needs. Every field must be set.
type Config struct {
	Records storage.Records
	Files   Files
	Loop    *agent.Loop
	// Triage is called with a run's attachments, as {"paths": [...]}, if the model fails it.
	Triage agent.Tool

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
}

// Runner runs the sessions of one channel.
type Runner struct {
	config  Config
	channel Channel
	held    leases
}

// New returns a Runner. No run starts until Serve or Await is called.
func New(config Config, channel Channel) *Runner {
	return &Runner{config: config, channel: channel}
}

func (r *Runner) update(ctx context.Context, change func(*storage.Tx) error) error {
	return storage.Update(ctx, r.config.Records, change)
}
