package agent

import (
	"slices"
	"strings"
	"time"
)

// nothingNew is the whole answer of a watch that has nothing to tell.
const nothingNew = "NOTHING_NEW"

// Watch marks a scheduled input whose answer is wanted only if something is new.
type Watch struct {
	// Since is when it was last due, or else when it was set.
	Since time.Time `json:"since"`
}

// FoundNothing reports whether the run is a watch whose model had nothing to tell.
func (r Run) FoundNothing() bool {
	return r.Input.Watch != nil && r.Failure == nil && strings.Trim(r.Answer, "*`. \n") == nothingNew
}

// Quiet reports whether the run is to go unmentioned. Silence says that all is well,
// so it takes more than the model's word: it must have looked, and at everything.
func (r Run) Quiet() bool {
	if !r.FoundNothing() || r.Reason != ReasonFinished || len(r.Shortfalls) > 0 {
		return false
	}
	hasLooked := slices.ContainsFunc(r.Steps, func(s Step) bool { return s.Kind == StepTool && !s.Result.Orients })
	return hasLooked && len(r.Unchecked()) == 0
}

// Unchecked returns the last result of each tool for each target, if that was a failure.
func (r Run) Unchecked() (failed []ToolResult) {
	for _, step := range r.Steps {
		if step.Kind != StepTool {
			continue
		}
		failed = slices.DeleteFunc(failed, func(earlier ToolResult) bool {
			return earlier.Tool == step.Result.Tool && strings.EqualFold(earlier.Target, step.Result.Target)
		})
		if step.Result.Status != ToolOK {
			failed = append(failed, *step.Result)
		}
	}
	return failed
}
