package agent

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"time"
)

//go:embed prompt.md
var defaultPrompt string

// promptFiles is how many attachments, and how many artifacts, are named to the
// model unasked.
const promptFiles = 20

// situation is what changes from run to run. It heads the newest user message
// and is never stored, so file names and findings get no system authority and
// the start of the prompt stays the same for the provider's cache.
type situation struct {
	Now         string         `json:"now"`
	Memories    []string       `json:"remembered,omitempty"`
	Summary     string         `json:"earlier_conversation,omitempty"`
	Attachments []promptedFile `json:"attachments,omitempty"`
	Artifacts   []promptedFile `json:"artifacts,omitempty"`
	MoreFiles   bool           `json:"older_files_not_listed,omitempty"`
	Digest      []string       `json:"earlier_tool_results,omitempty"`
	Choices     choices        `json:"tool_choices,omitempty"`
}

type promptedFile struct {
	Name    string `json:"name"`
	Summary string `json:"summary"`
	Expired bool   `json:"expired,omitempty"`
}

// choices holds each tool's Choices, by its name.
type choices map[string][]string

func (l *Loop) choices(ctx context.Context, scope Scope) choices {
	all := choices{}
	for _, tool := range l.Tools {
		if tool.Choices != nil {
			all[tool.Name] = tool.Choices(ctx, scope)
		}
	}
	return all
}

func (l *Loop) prompt(session Session, run Run, offered choices, now time.Time) []Message {
	artifacts, zone := LatestVersions(session.Artifacts), run.Input.Location()
	s := situation{
		Now:       now.In(zone).Format("Monday 2006-01-02 15:04 -07:00 ") + zone.String(),
		Memories:  session.Memories,
		Summary:   session.Summary,
		MoreFiles: max(len(session.Attachments), len(artifacts)) > promptFiles,
		Digest:    session.Digest,
		Choices:   offered,
	}
	for _, a := range session.Attachments[max(0, len(session.Attachments)-promptFiles):] {
		s.Attachments = append(s.Attachments, promptedFile{a.Name, a.Summary, a.Expired()})
	}
	for _, a := range artifacts[max(0, len(artifacts)-promptFiles):] {
		s.Artifacts = append(s.Artifacts, promptedFile{a.Name, string(a.Kind), a.Expired()})
	}
	// JSON escapes "<", so nothing inside can close the marker. These types always encode.
	data, _ := json.Marshal(s)

	messages := append([]Message{{RoleSystem, cmp.Or(l.SystemPrompt, defaultPrompt)}}, session.Messages...)
	return append(messages, Message{RoleUser, fmt.Sprintf("<context_data>%s</context_data>\n\n%s", data, run.question())})
}
