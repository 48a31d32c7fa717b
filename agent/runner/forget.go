package runner

import (
	"slices"
	"strings"

	"nightjar/agent"
	"nightjar/storage"
)

// Forget stops a session and deletes it, with its history, runs and attachments.
// Its artifacts have been delivered, and are left to the caller.
func (r *Runner) Forget(tx *storage.Tx, sessionID string) {
	r.Stop(tx, sessionID, Everything)
	session, _ := sessions.Get(tx, sessionID)
	r.deleteRuns(tx, session.Chat, sessionRuns.All(tx, sessionID))
	r.config.Files.DiscardAttachments(tx, attachments.All(tx, sessionID))
	for _, list := range sessionLists {
		list.Delete(tx, sessionID)
	}
	sessions.Delete(tx, sessionID)
}

func (r *Runner) deleteRuns(tx *storage.Tx, chat string, ids []string) {
	for _, id := range ids {
		runs.Delete(tx, id)
		steps.Delete(tx, id)
	}
	for _, feature := range r.config.Features {
		if feature.Forgot != nil {
			feature.Forgot(tx, chat, ids)
		}
	}
}

// Withdraw takes back the files that came with a run, and all that was derived
// from them. The run's question is held for the next file. It returns the
// artifacts that have left the session, which the caller deletes, and the runs
// that it had to stop.
func (r *Runner) Withdraw(tx *storage.Tx, source agent.Run) (made []agent.Artifact, stopped []agent.Run) {
	id, ttl, files := source.SessionID, r.config.Retention, source.Attachments()
	named := func(path string) bool {
		name, _, _ := strings.Cut(path, "/")
		return slices.ContainsFunc(files, func(a agent.Attachment) bool { return a.Name == name })
	}
	tainted := func(s agent.Seen) bool {
		return slices.ContainsFunc(s.Lines, func(s agent.Span) bool { return named(s.File) }) ||
			slices.ContainsFunc(s.Files, func(r agent.Reading) bool { return named(r.File) })
	}
	derived := derivedFrom(tx, source, tainted)
	gone := func(runID string) bool { return slices.Contains(derived, runID) }

	stopped = r.Stop(tx, id, func(run agent.Run) bool { return gone(run.ID) })
	session, _ := sessions.Get(tx, id)
	history := histories.All(tx, id)
	if source.Over() && source.Exchange() != nil && !slices.ContainsFunc(history, func(s said) bool { return s.Run == source.ID }) {
		session.Summary = "" // The run has been folded into it.
	}
	session.Revision++
	r.putSession(tx, session)
	r.Hold(tx, id, source.Input.Text)

	made = slices.DeleteFunc(artifacts.All(tx, id), func(a agent.Artifact) bool { return !gone(a.RunID) })
	artifacts.DeleteFunc(tx, id, ttl, func(a agent.Artifact) bool { return gone(a.RunID) })
	attachments.DeleteFunc(tx, id, ttl, func(a agent.Attachment) bool { return named(a.Name) })
	histories.DeleteFunc(tx, id, ttl, func(s said) bool { return gone(s.Run) })
	digests.DeleteFunc(tx, id, ttl, func(f finding) bool { return gone(f.Run) })
	seen.DeleteFunc(tx, id, ttl, tainted)
	r.deleteRuns(tx, session.Chat, derived)
	r.config.Files.DiscardAttachments(tx, files)
	return made, stopped
}

// derivedFrom returns a run, those that started after it until the next upload,
// and any later one that read its files.
func derivedFrom(tx *storage.Tx, source agent.Run, tainted func(agent.Seen) bool) []string {
	derived, all, following := []string{source.ID}, sessionRuns.All(tx, source.SessionID), true
	for _, id := range all[slices.Index(all, source.ID)+1:] {
		run, _ := Load(tx, id)
		following = following && len(run.Input.Uploads) == 0
		if following && !run.Started.IsZero() ||
			slices.ContainsFunc(run.Steps, func(s agent.Step) bool { return s.Result != nil && tainted(s.Result.Seen) }) {
			derived = append(derived, id)
		}
	}
	return derived
}
