package memory

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"nightjar/agent"
	"nightjar/agent/runner"
	"nightjar/internal/analysis"
	"nightjar/internal/logs"
	"nightjar/storage"
)

const (
	// histories is keyed by chat, and kept for historyLife after its last use.
	histories   storage.Expendable[history] = "errors"
	historyLife                             = 365 * 24 * time.Hour

	maxSightings, maxPatterns, maxMentions = 50, 20, 5
	maxTemplate                            = 200
)

type history struct {
	Sightings []sighting `json:"sightings"`
}

// sighting is the errors of one analysed file.
type sighting struct {
	RunID    string    `json:"run_id"`
	FileID   string    `json:"file_id"`
	FileName string    `json:"file_name"`
	Date     time.Time `json:"date"`
	Errors   []string  `json:"errors"`
	// Report names what the same session went on to write.
	SessionID string `json:"session_id"`
	Report    string `json:"report,omitempty"`
}

// Recognize remembers the errors of a log that was analysed, and says which of them
// an earlier file of the chat had too. The analysis stands without this, so a failure only leaves it out.
func Recognize(ctx context.Context, scope agent.Scope, log analysis.Log) (before string) {
	file := log.Entries[0]
	now := sighting{RunID: scope.RunID, SessionID: scope.Session.ID, FileID: file.ID, FileName: file.Name, Date: cmp.Or(log.Analysis.Last, file.Created)}
	for _, pattern := range log.Analysis.Patterns {
		if pattern.Level >= logs.Error && len(now.Errors) < maxPatterns {
			now.Errors = append(now.Errors, agent.Clip(pattern.Template, maxTemplate))
		}
	}
	if len(now.Errors) == 0 {
		return ""
	}
	if err := runner.Commit(ctx, func(tx *storage.Tx) { before = recognize(tx, scope.Input.Chat, now) }); err != nil {
		return ""
	}
	return before
}

// recognize records a sighting, and describes the last earlier one of each of its errors.
func recognize(tx *storage.Tx, chat string, now sighting) string {
	h, _ := histories.Get(tx, chat)
	var lines []string
	for _, template := range now.Errors {
		for _, s := range slices.Backward(h.Sightings) {
			if s.FileID == now.FileID || !slices.Contains(s.Errors, template) {
				continue
			}
			line := fmt.Sprintf("\n%q was also seen on %s, in %q", template, s.Date.Format("2 January 2006"), s.FileName)
			if s.Report != "" {
				line += fmt.Sprintf(" (report %q, which the user finds under /files)", s.Report)
			}
			lines = append(lines, line)
			break
		}
	}
	if !slices.ContainsFunc(h.Sightings, func(s sighting) bool { return s.FileID == now.FileID }) {
		histories.Put(tx, chat, history{append(h.Sightings[max(0, len(h.Sightings)-maxSightings+1):], now)}, historyLife)
	}
	if len(lines) == 0 {
		return ""
	}
	return "\nFrom earlier logs in this chat:" + strings.Join(lines[:min(len(lines), maxMentions)], "")
}

// noteReport ties a report to the sightings of its session that have none yet.
func noteReport(tx *storage.Tx, run agent.Run, step agent.Step) {
	if step.Result == nil || len(step.Result.Artifacts) == 0 || step.Result.Artifacts[0].Kind != agent.KindReport {
		return
	}
	h, found := histories.Get(tx, run.Input.Chat)
	for i, s := range h.Sightings {
		if s.SessionID == run.SessionID && s.Report == "" {
			h.Sightings[i].Report = step.Result.Artifacts[0].Name
		}
	}
	if found {
		histories.Put(tx, run.Input.Chat, h, historyLife)
	}
}
