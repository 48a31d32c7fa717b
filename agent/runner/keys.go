package runner

import (
	"time"

	"nightjar/agent"
	"nightjar/storage"
)

// Everything here expires Config.Retention after it was last used.
const (
	// By channel and conversation.
	conversations storage.Expendable[conversation] = "conversation"

	// By session id. Whoever writes one of the lists also writes the session or its active run.
	sessions    storage.Table[head]            = "session"
	queues      storage.List[string]           = "queue"
	histories   storage.List[said]             = "history"
	digests     storage.List[finding]          = "digest"
	attachments storage.List[agent.Attachment] = "attachments"
	artifacts   storage.List[agent.Artifact]   = "artifacts"
	seen        storage.List[agent.Seen]       = "seen"
	sessionRuns storage.List[string]           = "runs"
	tied        storage.List[storage.Key]      = "tied"

	// By run id.
	runs  storage.Table[agent.Run] = "run"
	steps storage.List[agent.Step] = "steps"

	// The same records, for readers that must get past a damaged one.
	soundSessions = storage.Expendable[head](sessions)
	soundRuns     = storage.Expendable[agent.Run](runs)

	// voidTopic carries the tokens of leases that a stop has voided.
	voidTopic = "void"
)

// A session that never falls idle keeps this many of each, and a conversation this many sessions.
const (
	maxDigest   = 20
	maxFiles    = 500
	maxTied     = 1000
	maxSeen     = 300
	maxRuns     = 10_000
	maxSessions = 20
)

// sessionLists is what shares a session's lifetime.
var sessionLists = []interface {
	KeepFor(tx *storage.Tx, id string, ttl time.Duration)
	Delete(tx *storage.Tx, id string)
}{queues, histories, digests, attachments, artifacts, seen, sessionRuns, tied}

type conversation struct {
	Session string `json:"session"`
	// Earlier are the sessions that it pointed at before, the latest first.
	Earlier []string `json:"earlier,omitempty"`
}

// head is a session's record.
type head struct {
	agent.Session
	Chat string `json:"chat,omitempty"`
	// Lease is the token of the worker that has the active run. No other may take it until LeaseUntil.
	Lease      string    `json:"lease,omitempty"`
	LeaseUntil time.Time `json:"lease_until,omitzero"`
	// Steering are the queued runs that the active one takes over at its next step.
	Steering []string `json:"steering,omitempty"`
	// Question waits, until QuestionUntil, for a file that comes with none.
	Question      string    `json:"question,omitempty"`
	QuestionUntil time.Time `json:"question_until,omitzero"`
	// Revision counts the rewrites of history, so that a summary of what is gone is not kept.
	Revision int `json:"revision,omitempty"`
}

// said is a message of history, and finding a line of the digest. Each names
// its run, so that what came of a wrong file can be taken back.
type (
	said struct {
		agent.Message
		Run string `json:"run"`
	}
	finding struct {
		Text string `json:"text"`
		Run  string `json:"run"`
	}
)

func messagesOf(history []said) []agent.Message {
	messages := make([]agent.Message, len(history))
	for i, entry := range history {
		messages[i] = entry.Message
	}
	return messages
}

// dueKey holds each session with an active run, due when it next needs a worker.
func (r *Runner) dueKey() string { return "due:" + r.channel.Name() }

// wakeTopic carries the ids of sessions that have just fallen due.
func (r *Runner) wakeTopic() string { return "wake:" + r.channel.Name() }

func (r *Runner) conversationKey(id string) string { return r.channel.Name() + ":" + id }

func (r *Runner) putSession(tx *storage.Tx, session head) {
	sessions.Put(tx, session.ID, session, r.config.Retention)
}

func (r *Runner) putRun(tx *storage.Tx, run agent.Run) { runs.Put(tx, run.ID, run, r.config.Retention) }
