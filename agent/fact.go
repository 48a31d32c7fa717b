package agent

import "time"

// The kinds of TraceFact that are no event. The others have their event's kind,
// or that of the Step they stand for.
const (
	FactQueued         EventKind = "queued"
	FactSessionLoaded  EventKind = "session_loaded"
	FactMemoryRecalled EventKind = "memory_recalled"
	FactMemorySaved    EventKind = "memory_saved"
	FactApprovalAsked  EventKind = "approval_asked"
	// FactRunLeft says that a worker left a run that was not over.
	FactRunLeft        EventKind = "run_left"
	FactSessionSaved   EventKind = "session_saved"
	FactAnswer         EventKind = "answer_committed"
	FactSessionCleared EventKind = "session_cleared"
)

// TraceFact is a record for whoever debugs a run. The model never sees one, and
// its texts are masked and cut.
type TraceFact struct {
	Kind EventKind `json:"kind"`
	// Time is the end of what took a Duration.
	Time      time.Time     `json:"time"`
	RunID     string        `json:"run_id,omitempty"`
	SessionID string        `json:"session_id,omitempty"`
	Duration  time.Duration `json:"duration,omitempty"`

	Model string `json:"model,omitempty"`
	// Try counts the calls that one turn has made of the model, from 1.
	Try      int   `json:"try,omitempty"`
	Messages int   `json:"messages,omitempty"`
	Usage    Usage `json:"usage,omitzero"`
	// Finish is why the model says that it ended its turn.
	Finish   string `json:"finish,omitempty"`
	Snapshot string `json:"snapshot,omitempty"`

	Tool      string `json:"tool,omitempty"`
	CallID    string `json:"call_id,omitempty"`
	Arguments string `json:"arguments,omitempty"`
	// Bytes is the size of the result that the model was shown.
	Bytes int `json:"bytes,omitempty"`

	Reason StopReason `json:"stop_reason,omitempty"`
	Code   Code       `json:"code,omitempty"`
	Detail string     `json:"detail,omitempty"`
}
