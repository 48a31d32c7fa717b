package agent

import (
	"slices"
	"time"
)

// Status is where a run stands:
//
//	queued -> running -> completed | failed | stopped
//	running <-> waiting_approval
//	queued, waiting_approval -> stopped
//	queued -> completed, by steering the active run
type Status string

// The statuses of a run.
const (
	StatusQueued    Status = "queued"
	StatusRunning   Status = "running"
	StatusWaiting   Status = "waiting_approval"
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
	// ReasonMerged ends a queued run whose input the active run took over.
	ReasonMerged StopReason = "merged"
)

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
	// Images are the pictures among the uploads. No later run is shown them.
	Images []Image `json:"-"`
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
	// Shortfalls and Extent are the facts behind those two, for other languages.
	Shortfalls []Shortfall `json:"shortfalls,omitempty"`
	Extent     Extent      `json:"extent,omitzero"`
	// Evidence holds the lines behind the answer's verified citations.
	Evidence []Excerpt `json:"evidence,omitempty"`
}

// StepKind says which of a Step's fields are set.
type StepKind string

// The kinds of step.
const (
	// StepUpload has an Attachment, a Transcript, or a Failure that names the file.
	StepUpload StepKind = "upload"
	// StepModel has a Reply.
	StepModel StepKind = "model"
	// StepTool has a Result.
	StepTool StepKind = "tool"
	// StepInstruction has an Instruction, which binds this run only.
	StepInstruction StepKind = "instruction"
	// StepObjection has an Instruction that says what is wrong with an answer.
	StepObjection StepKind = "objection"
	// StepApproval has a Decision.
	StepApproval StepKind = "approval"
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
	Transcript  string      `json:"transcript,omitempty"`
	Decision    *Decision   `json:"decision,omitempty"`
	// Directive says which of the loop's own instructions it is, if any.
	Directive Directive `json:"directive,omitempty"`
	// Shown has the lines that the request for a Reply was the first to carry.
	Shown *Seen `json:"shown,omitempty"`
	// SideCalls are those that a tool or an upload made of other models, or nil. The pointer keeps steps comparable.
	SideCalls *[]Spending `json:"side_calls,omitempty"`
	// Known says that the session had the Attachment already.
	Known bool `json:"known,omitempty"`
	// Fallback says that the Reply is the fallback model's.
	Fallback bool `json:"fallback,omitempty"`
}

// Decision settles whether a call may run.
type Decision struct {
	CallID  string `json:"call_id"`
	Allowed bool   `json:"allowed"`
	// By is the user who decided, or empty if nobody did in time.
	By string `json:"by,omitempty"`
}

// Attachments returns the files that the step brought into the session.
func (s Step) Attachments() []Attachment {
	switch {
	case s.Attachment != nil && !s.Known:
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
	case ReasonFinished, ReasonMaxSteps, ReasonMerged:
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
	if done := len(r.uploadSteps()); done < len(r.Input.Uploads) {
		return r.Input.Uploads[done], true
	}
	return Upload{}, false
}

// uploadSteps returns a step for each upload so far, in their order.
func (r Run) uploadSteps() []Step {
	return slices.DeleteFunc(slices.Clone(r.Steps), func(s Step) bool { return s.Kind != StepUpload })
}

func (r Run) scope(session Session) Scope {
	return Scope{Session: session, RunID: r.ID, Input: r.Input, Steps: slices.Clip(r.Steps)}
}

// repeats counts how often the most repeated call has had one and the same result.
func (r Run) repeats() (most int) {
	calls, counts := map[string]ToolCall{}, map[[3]string]int{}
	for _, step := range r.Steps {
		if step.Reply != nil {
			for _, call := range step.Reply.Calls {
				calls[call.ID] = call
			}
		} else if result := step.Result; result != nil {
			key := [3]string{result.Tool, calls[result.CallID].Arguments, result.Model}
			counts[key]++
			most = max(most, counts[key])
		}
	}
	return most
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

// LostUploads says which files went unread, unless that is why the run failed.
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
