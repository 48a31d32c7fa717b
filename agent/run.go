package agent

import (
	"slices"
	"time"
)

// Status is where a run stands:
//
//	queued -> running -> completed | failed | stopped
//	queued -> stopped
type Status string

// The statuses of a run.
const (
	StatusQueued    Status = "queued"
	StatusRunning   Status = "running"
	StatusCompleted Status = "completed"
	StatusFailed    Status = "failed"
	StatusStopped   Status = "stopped"
)

// StopReason is why a run ended.
type StopReason string

// The reasons for which a run ends.
const (
	ReasonFinished StopReason = "finished"
	ReasonMaxSteps StopReason = "max_steps"
	ReasonTimeout  StopReason = "timeout"
	ReasonFailed   StopReason = "failed"
	ReasonAborted  StopReason = "aborted"
)

// Input is what the user sent.
type Input struct {
	Text    string   `json:"text"`
	Uploads []Upload `json:"uploads,omitempty"`
	// ReplyTo says where the outcome goes, in the channel's own notation.
	ReplyTo string `json:"reply_to,omitempty"`
}

// Upload is a file that is still with the channel. Fetching it is a run's first step.
type Upload struct {
	// Source is the channel's handle on the file. It is empty for a paste,
	// whose content is the input's own text.
	Source string `json:"source"`
	Name   string `json:"name"`
	Size   int64  `json:"size"`
}

// Pasted reports whether the upload is the input's text, kept as a file too.
func (u Upload) Pasted() bool { return u.Source == "" }

// Run is one execution, from a submitted input to its ending.
type Run struct {
	ID        string `json:"id"`
	SessionID string `json:"session_id"`
	Input     Input  `json:"input"`
	Status    Status `json:"status"`
	// Attempts counts the workers that took the run and did not hand it back.
	Attempts int `json:"attempts"`
	// Iterations counts the model's turns.
	Iterations int `json:"iterations"`
	// ActiveToolCall is the id of the call that is running or about to.
	ActiveToolCall string `json:"active_tool_call,omitempty"`
	Outcome

	Submitted time.Time `json:"submitted"`
	Started   time.Time `json:"started,omitzero"`
	Ended     time.Time `json:"ended,omitzero"`

	// Steps is the run's transcript and timeline. It is stored as a list.
	Steps []Step `json:"-"`
}

// Outcome is how a run ended.
type Outcome struct {
	Reason StopReason `json:"stop_reason,omitempty"`
	Answer string     `json:"answer,omitempty"`
	// Truncated says that the answer ran into the model's output limit.
	Truncated bool     `json:"truncated,omitempty"`
	Failure   *Failure `json:"failure,omitempty"`

	// The runtime, never the model, supplies these. Warning stands above the
	// answer and says what was not read; Coverage stands below and says what was.
	Warning  string `json:"warning,omitempty"`
	Coverage string `json:"coverage,omitempty"`
	// Evidence holds the lines behind the answer's verified citations.
	Evidence []Excerpt `json:"evidence,omitempty"`
}

// StepKind says which of a Step's fields are set.
type StepKind string

// The kinds of step.
const (
	// StepUpload has an Attachment, or a Failure that names the file.
	StepUpload StepKind = "upload"
	// StepModel has a Reply.
	StepModel StepKind = "model"
	// StepTool has a Result.
	StepTool StepKind = "tool"
	// StepInstruction has an Instruction, which binds this run only.
	StepInstruction StepKind = "instruction"
	// StepObjection has an Instruction that says what is wrong with an answer.
	StepObjection StepKind = "objection"
	// StepTriage has a Result that the log engine gave in place of the model.
	StepTriage StepKind = "triage"
)

// Step is one thing that happened in a run.
type Step struct {
	Kind     StepKind      `json:"kind"`
	Started  time.Time     `json:"started"`
	Duration time.Duration `json:"duration"`

	Attachment  *Attachment `json:"attachment,omitempty"`
	Failure     *Failure    `json:"failure,omitempty"`
	Reply       *Reply      `json:"reply,omitempty"`
	Result      *ToolResult `json:"result,omitempty"`
	Instruction string      `json:"instruction,omitempty"`
}

// Attachments returns the files that the step brought into the session.
func (s Step) Attachments() []Attachment {
	switch {
	case s.Attachment != nil:
		return []Attachment{*s.Attachment}
	case s.Result != nil:
		return s.Result.Attachments
	}
	return nil
}

// Add appends a step and moves the run's position past it.
func (r *Run) Add(step Step) {
	r.Steps = append(r.Steps, step)
	if step.Kind == StepModel {
		r.Iterations++
	}
	next, _ := r.PendingCall()
	r.ActiveToolCall = next.ID
}

// End gives the run its outcome and the status that follows from it.
func (r *Run) End(outcome Outcome) {
	r.Outcome, r.Ended, r.ActiveToolCall = outcome, time.Now(), ""
	switch outcome.Reason {
	case ReasonFinished, ReasonMaxSteps:
		r.Status = StatusCompleted
	case ReasonAborted:
		r.Status = StatusStopped
	case ReasonTimeout, ReasonFailed:
		r.Status = StatusFailed
	}
}

// Over reports whether the run has ended.
func (r Run) Over() bool { return !r.Ended.IsZero() }

// PendingUpload returns the first upload that has no step yet.
func (r Run) PendingUpload() (Upload, bool) {
	// Uploads are the first steps, one each.
	if len(r.Steps) < len(r.Input.Uploads) {
		return r.Input.Uploads[len(r.Steps)], true
	}
	return Upload{}, false
}

// PendingCall returns the first call of the model's last turn that has no result yet.
func (r Run) PendingCall() (ToolCall, bool) {
	answered := map[string]bool{}
	for _, step := range slices.Backward(r.Steps) {
		if step.Result != nil {
			answered[step.Result.CallID] = true
		}
		if step.Reply == nil {
			continue
		}
		for _, call := range step.Reply.Calls {
			if !answered[call.ID] {
				return call, true
			}
		}
		break
	}
	return ToolCall{}, false
}

// Attachments returns the files that came with the run's input and were stored.
func (r Run) Attachments() []Attachment {
	var stored []Attachment
	for _, step := range r.Steps {
		if step.Attachment != nil {
			stored = append(stored, *step.Attachment)
		}
	}
	return stored
}

// LostUploads says which files were not stored, unless that is why the run failed.
func (r Run) LostUploads() []*Failure {
	var lost []*Failure
	for _, step := range r.Steps {
		if step.Failure != nil && (r.Failure == nil || step.Failure.Cause != r.Failure.Cause) {
			lost = append(lost, step.Failure)
		}
	}
	return lost
}

// Findings returns what the log engine had to say, if the model failed the run.
func (r Run) Findings() string {
	for _, step := range slices.Backward(r.Steps) {
		if step.Kind == StepTriage && r.Failure != nil {
			return step.Result.User
		}
	}
	return ""
}

// Artifacts returns the last version of each file that the run made.
func (r Run) Artifacts() []Artifact {
	var made []Artifact
	for _, step := range r.Steps {
		if step.Result != nil {
			made = append(made, step.Result.Artifacts...)
		}
	}
	return LatestVersions(made)
}

// Spent is the time that the run's steps took. Waiting in the queue, or for a
// worker after a crash, is no part of it.
func (r Run) Spent() time.Duration {
	var spent time.Duration
	for _, step := range r.Steps {
		spent += step.Duration
	}
	return spent
}
