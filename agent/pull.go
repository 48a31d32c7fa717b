package agent

import (
	"slices"
	"time"
)

// Pull says which window of a log source an attachment was to hold, and what it lacks of that.
type Pull struct {
	Source string `json:"source"`
	// From is included and To is not. They are in the asker's zone.
	From time.Time `json:"from"`
	To   time.Time `json:"to"`
	Gaps []Gap     `json:"gaps,omitempty"`
}

// Gap is something that a pull left out.
type Gap struct {
	Kind GapKind `json:"kind"`
	// Part names the pods or files that it concerns. Without one, it concerns the whole.
	Part string `json:"part,omitempty"`
	// At is the time of the last line before the gap, if that is known.
	At    time.Time `json:"at,omitzero"`
	Count int64     `json:"count,omitempty"`
	// Detail is in the source's own words.
	Detail string `json:"detail,omitempty"`
}

// GapKind says why a pull left something out.
type GapKind string

// The kinds of gap.
const (
	// GapSize ended the pull at Count bytes, and GapTime after Count seconds.
	GapSize GapKind = "size"
	GapTime GapKind = "time"
	// GapFailed ended the pull, or its Part, for the reason in Detail.
	GapFailed GapKind = "failed"
	// GapUnreached has the parts that had not had their turn when the pull ended.
	GapUnreached GapKind = "unreached"
	// GapPartial is the source's own word, in Detail, that its reply is not whole.
	GapPartial GapKind = "partial"
	// GapCrowded is an instant, At, that has more than the Count lines which the source gives for one.
	GapCrowded GapKind = "crowded"
	// GapRotated is a Part whose log begins only At.
	GapRotated GapKind = "rotated"
	// GapRestarted is a Part whose lives before At have left no log.
	GapRestarted GapKind = "restarted"
)

// PullGaps returns a shortfall for each of the named attachments that was pulled only in part.
func (s Session) PullGaps(names ...string) (partial []Shortfall) {
	for _, a := range s.Attachments {
		if a.Pull != nil && len(a.Pull.Gaps) > 0 && slices.Contains(names, a.Name) {
			partial = append(partial, Shortfall{Kind: ShortfallPulled, Reading: Reading{File: a.Name}, Pull: a.Pull})
		}
	}
	return partial
}

// Pulled returns the files that the run pulled from log sources.
func (r Run) Pulled() (pulled []Attachment) {
	for _, step := range r.Steps {
		for _, a := range step.Attachments() {
			if a.Pull != nil {
				pulled = append(pulled, a)
			}
		}
	}
	return pulled
}
