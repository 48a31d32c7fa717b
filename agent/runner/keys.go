package runner

import (
	"time"

	"nightjar/agent"
	"nightjar/storage"
)

// Everything here expires Config.Retention after it was last used.
const (
	// By channel and conversation.
	conversations storage.Table[conversation] = "conversation"

	// By session id. Whoever writes one of the lists also writes the session or its active run.
	sessions    storage.Table[head]            = "session"
	queues      storage.List[string]           = "queue"
	histories   storage.List[agent.Message]    = "history"
	digests     storage.List[string]           = "digest"
	attachments storage.List[agent.Attachment] = "attachments"
	artifacts   storage.List[agent.Artifact]   = "artifacts"
	seen        storage.List[agent.Seen]       = "seen"
	sessionRuns storage.List[string]           = "runs"

	// By run id.
	runs  storage.Table[agent.Run] = "run"
	steps storage.List[agent.Step] = "steps"

	// voidTopic carries the tokens of leases that a stop has voided.
	voidTopic = "void"
)

// A session that never falls idle keeps this many of each.
const (
	maxDigest = 20
	maxFiles  = 500
	maxSeen   = 300
	maxRuns   = 10_000
)

// sessionLists is what shares a session's lifetime.
var sessionLists = []interface {
	KeepFor(tx *storage.Tx, id string, ttl time.Duration)
	Delete(tx *storage.Tx, id string)
}{queues, histories, digests, attachments, artifacts, seen, sessionRuns}

type conversation struct {
	Session string `json:"session"`
}

// head is a session's record.
type head struct {
	agent.Session
	// Lease is the token of the worker that has the active run, until LeaseUntil.
	Lease      string    `json:"lease,omitempty"`
	LeaseUntil time.Time `json:"lease_until,omitzero"`
}

// dueKey holds each session with an active run, due when it next needs a worker.
func (r *Runner) dueKey() string { return "due:" + r.channel.Name() }

// wakeTopic carries the ids of sessions that have just fallen due.
func (r *Runner) wakeTopic() string { return "wake:" + r.channel.Name() }

func (r *Runner) conversationKey(id string) string { return r.channel.Name() + ":" + id }
