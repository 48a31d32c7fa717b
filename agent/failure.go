package agent

import (
	"cmp"
	"errors"
	"fmt"
	"time"
)

// Code names a kind of failure, for programs.
type Code string

// CodeCancelled marks a model or tool call that was ended from outside.
const CodeCancelled Code = "cancelled"

// CodeEarlyStop marks, in a trace, a reply that promises work but calls no tool.
const CodeEarlyStop Code = "early_stop"

// The ways in which a run fails.
const (
	CodeNoModel       Code = "no_model"
	CodeModelDown     Code = "model_unavailable"
	CodeModelSilent   Code = "model_silent"
	CodeModelRefused  Code = "model_refused"
	CodeModelKey      Code = "model_key"
	CodeModelCredit   Code = "model_credit"
	CodeModelUnknown  Code = "model_unknown"
	CodeOverflow      Code = "context_overflow"
	CodeContextCut    Code = "context_cut"
	CodeNoVision      Code = "no_vision"
	CodeEmptyAnswer   Code = "empty_answer"
	CodeStrayCall     Code = "stray_call"
	CodeStepLimit     Code = "step_limit"
	CodeRunTimeout    Code = "run_timeout"
	CodeUploadFailed  Code = "upload_failed"
	CodeTooBig        Code = "upload_too_big"
	CodeUnreadable    Code = "upload_unreadable"
	CodeNoAccess      Code = "no_access"
	CodeLongSummary   Code = "long_summary"
	CodeDailyCap      Code = "daily_cap"
	CodeOutOfAttempts Code = "attempts_exhausted"
	CodePanic         Code = "panic"
	CodeDamaged       Code = "damaged_data"
)

// The ways in which a tool call fails.
const (
	CodeUnknownTool    Code = "unknown_tool"
	CodeBadArguments   Code = "bad_arguments"
	CodeToolFailed     Code = "tool_failed"
	CodeToolTimeout    Code = "tool_timeout"
	CodeToolPanic      Code = "tool_panic"
	CodeDenied         Code = "denied"
	CodeUnknownOutcome Code = "unknown_outcome"
)

// The obstacles to an upload, which tell apart failures of one code. Count is the limit, where there is one.
const (
	ObstacleLargePDF      = "large_pdf"
	ObstacleNoPDFText     = "no_pdf_text"
	ObstacleLargePicture  = "large_picture"
	ObstacleManyPictures  = "many_pictures"
	ObstacleNoDownload    = "no_download"
	ObstacleNoStorage     = "no_storage"
	ObstacleNoTranscriber = "no_transcriber"
	ObstacleNoWords       = "no_words"
)

// Failure is an error whose cause can be shown to the user as it is.
type Failure struct {
	Code  Code   `json:"code"`
	Cause string `json:"cause"`
	// Detail is the part of Cause that the code does not tell, such as a limit or
	// a provider's words. With it, the failure can be told in another language.
	Detail string `json:"detail,omitempty"`
	// File names the upload that it is about, if any.
	File string `json:"file,omitempty"`
	// Obstacle says what was wrong with that upload, if Code does not.
	Obstacle Obstacle `json:"obstacle,omitzero"`
	// Settings are those of the model that refused its key or its name.
	Settings ModelSettings `json:"settings,omitzero"`

	// Retryable says that the same request may succeed later: after RetryAfter,
	// if the provider named a time.
	Retryable  bool          `json:"-"`
	RetryAfter time.Duration `json:"-"`
}

// ModelSettings names the settings that a model was set up with, for the owner to check.
type ModelSettings struct {
	Model string `json:"model"`
	Key   string `json:"key"`
	URL   string `json:"url"`
}

// OrMain returns the main model's in place of none.
func (s ModelSettings) OrMain() ModelSettings {
	return cmp.Or(s, ModelSettings{Model: "OPENAI_MODEL", Key: "OPENAI_API_KEY", URL: "OPENAI_BASE_URL"})
}

// Failf returns a Failure with a formatted cause.
func Failf(code Code, format string, args ...any) *Failure {
	return &Failure{Code: code, Cause: fmt.Sprintf(format, args...)}
}

// FailWith returns a Failure whose cause has a detail in place of its one verb.
func FailWith(code Code, format, detail string) *Failure {
	return &Failure{Code: code, Cause: fmt.Sprintf(format, detail), Detail: detail}
}

// At returns the failure with its obstacle.
func (f Failure) At(obstacle Obstacle) *Failure {
	f.Obstacle = obstacle
	return &f
}

func (f *Failure) Error() string { return f.Cause }

// Outcome is the ending of a run that met this failure.
func (f *Failure) Outcome() Outcome {
	if f.Code == CodeRunTimeout || f.Code == CodeModelSilent {
		return Outcome{Reason: ReasonTimeout, Failure: f}
	}
	return Outcome{Reason: ReasonFailed, Failure: f}
}

// AsFailure returns the Failure in err, or else makes one with the given code.
func AsFailure(err error, code Code) *Failure {
	if failure, ok := errors.AsType[*Failure](err); ok {
		return failure
	}
	return &Failure{Code: code, Cause: err.Error()}
}
