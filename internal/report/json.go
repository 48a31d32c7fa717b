package report

import (
	"slices"

	"nightjar/internal/i18n"
	"nightjar/internal/logs"
	"nightjar/internal/logs/diagnose"
)

// JSON is what analyze --json prints: the findings, with notes and reasons in English beside their codes.
type JSON struct {
	*diagnose.Findings
	Files    []notedFile       `json:"files"`
	Suspects []reasonedSuspect `json:"suspects"`
	Sources  []toldSource      `json:"sources"`
	// Services hides the field that Sources stands for.
	Services []logs.Service `json:"services,omitempty"`
}

type notedFile struct {
	logs.Coverage
	Words []string `json:"notes,omitempty"`
}

type reasonedSuspect struct {
	diagnose.Suspect
	Words []string `json:"reasons"`
}

type toldSource struct {
	logs.Service
	Story []diagnose.Link `json:"story,omitempty"`
}

// NewJSON words the codes of some findings.
func NewJSON(f *diagnose.Findings) JSON {
	out := JSON{Findings: f, Suspects: []reasonedSuspect{}, Sources: []toldSource{}}
	for _, file := range f.Files {
		noted := notedFile{Coverage: file}
		for _, n := range file.Notes {
			noted.Words = append(noted.Words, i18n.Note(n).String())
		}
		out.Files = append(out.Files, noted)
	}
	for _, s := range f.Suspects {
		reasoned := reasonedSuspect{Suspect: s}
		for _, reason := range i18n.Reasons(s) {
			reasoned.Words = append(reasoned.Words, reason.String())
		}
		out.Suspects = append(out.Suspects, reasoned)
	}
	for _, s := range f.Services {
		isOthers := func(link diagnose.Link) bool { return link.Source != s.Name }
		out.Sources = append(out.Sources, toldSource{s, slices.DeleteFunc(slices.Clone(f.Chain), isOthers)})
	}
	return out
}
