package report

import (
	"nightjar/internal/i18n"
	"nightjar/internal/logs"
	"nightjar/internal/logs/diagnose"
)

// JSON is what analyze --json prints: the findings, with each file's notes in English beside their codes.
type JSON struct {
	*diagnose.Findings
	Files []notedFile `json:"files"`
}

type notedFile struct {
	logs.Coverage
	Words []string `json:"notes,omitempty"`
}

// NewJSON words the notes of some findings.
func NewJSON(f *diagnose.Findings) JSON {
	out := JSON{Findings: f}
	for _, file := range f.Files {
		noted := notedFile{Coverage: file}
		for _, n := range file.Notes {
			noted.Words = append(noted.Words, i18n.Note(n).String())
		}
		out.Files = append(out.Files, noted)
	}
	return out
}
