package runner

import (
	"slices"
	"strings"

	"nightjar/agent"
	"nightjar/storage"
)

// Tie has a record that holds something of a session deleted when that is forgotten.
func (r *Runner) Tie(tx *storage.Tx, sessionID string, key storage.Key) {
	if session, found := sessions.Get(tx, sessionID); found {
		keep(r, tx, agent.Run{SessionID: sessionID}, tied, maxTied, key)
		r.putSession(tx, session)
	}
}

// Exists reports whether a session has neither expired nor been forgotten.
func Exists(tx *storage.Tx, sessionID string) bool {
	_, found := sessions.Get(tx, sessionID)
	return found
}

// Forget stops a session and deletes it, with its history, runs, attachments and tied records.
// Its artifacts have been delivered, and are left to the caller.
func (r *Runner) Forget(tx *storage.Tx, sessionID string) {
	tx.Attempt(func() { r.Stop(tx, sessionID, Everything) })
	session, _ := soundSessions.Get(tx, sessionID)
	sessionRuns.DropDamaged(tx, sessionID, r.config.Retention)
	r.deleteRuns(tx, session.Chat, sessionRuns.All(tx, sessionID))
	tx.Attempt(func() { r.config.Files.DiscardAttachments(tx, attachments.All(tx, sessionID)) })
	tied.DropDamaged(tx, sessionID, r.config.Retention)
	for _, key := range tied.All(tx, sessionID) {
		key.Delete(tx)
	}
	for _, list := range sessionLists {
		list.Delete(tx, sessionID)
	}
	sessions.Delete(tx, sessionID)
}

func (r *Runner) deleteRuns(tx *storage.Tx, chat string, ids []string) {
	tx.Scrub()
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

// Withdrawal is what Withdraw took back.
type Withdrawal struct {
	// Artifacts have left the session. The caller deletes them.
	Artifacts []agent.Artifact
	Stopped   []agent.Run
}

// Withdraw takes back the files that came with a run, and all that was derived
// from them. The run's question is held for the next file. It does nothing, and
// returns false, unless all the runs that it would delete are selected.
func (r *Runner) Withdraw(tx *storage.Tx, source agent.Run, selected func(agent.Run) bool) (w Withdrawal, ok bool) {
	id, ttl, files := source.SessionID, r.config.Retention, source.Attachments()
	sessions.Get(tx, id) // Before its lists, so that a change to them is noticed.
	named := func(path string) bool {
		name, _, _ := strings.Cut(path, "/")
		return slices.ContainsFunc(files, func(a agent.Attachment) bool { return a.Name == name })
	}
	tainted := func(s agent.Seen) bool {
		return slices.ContainsFunc(s.Lines, func(s agent.Span) bool { return named(s.File) }) ||
			slices.ContainsFunc(s.Files, func(r agent.Reading) bool { return named(r.File) })
	}
	var derived []string
	folded, history := false, histories.All(tx, id)
	for _, run := range derivedFrom(tx, source, tainted) {
		if derived = append(derived, run.ID); !selected(run) {
			return w, false
		}
		folded = folded || run.Over() && run.Exchange() != nil && !slices.ContainsFunc(history, func(s said) bool { return s.Run == run.ID })
	}
	gone := func(runID string) bool { return slices.Contains(derived, runID) }

	w.Stopped = r.Stop(tx, id, func(run agent.Run) bool { return gone(run.ID) })
	session, _ := sessions.Get(tx, id)
	if folded {
		session.Summary = ""
	}
	session.Revision++
	r.putSession(tx, session)
	r.Hold(tx, id, source.Input.Question)

	w.Artifacts = slices.DeleteFunc(artifacts.All(tx, id), func(a agent.Artifact) bool { return !gone(a.RunID) })
	artifacts.DeleteFunc(tx, id, ttl, func(a agent.Artifact) bool { return gone(a.RunID) })
	attachments.DeleteFunc(tx, id, ttl, func(a agent.Attachment) bool { return named(a.Name) })
	histories.DeleteFunc(tx, id, ttl, func(s said) bool { return gone(s.Run) })
	digests.DeleteFunc(tx, id, ttl, func(f finding) bool { return gone(f.Run) })
	seen.DeleteFunc(tx, id, ttl, tainted)
	sessionRuns.DeleteFunc(tx, id, ttl, gone)
	r.deleteRuns(tx, session.Chat, derived)
	r.config.Files.DiscardAttachments(tx, files)
	return w, true
}

// derivedFrom returns the runs that had a run's files, those that started after
// one of them until the next upload, and any other that read the files.
func derivedFrom(tx *storage.Tx, source agent.Run, tainted func(agent.Seen) bool) (derived []agent.Run) {
	files, since := source.Attachments(), source.Submitted
	for _, file := range files { // A retry or a reply brings a file that an earlier run stored.
		if file.Created.Before(since) {
			since = file.Created
		}
	}
	var later []agent.Run
	for _, id := range slices.Backward(sessionRuns.All(tx, source.SessionID)) {
		run, _ := Load(tx, id)
		if !run.Started.IsZero() && run.Over() && run.Ended.Before(since) {
			break
		}
		later = append(later, run)
	}
	following := false
	for _, run := range slices.Backward(later) {
		had := run.ID == source.ID || slices.ContainsFunc(run.Attachments(), func(a agent.Attachment) bool {
			return slices.ContainsFunc(files, func(f agent.Attachment) bool { return f.ID == a.ID })
		})
		following = had || following && len(run.Input.Uploads) == 0
		if had || following && !run.Started.IsZero() ||
			slices.ContainsFunc(run.Steps, func(s agent.Step) bool { return s.Result != nil && tainted(s.Result.Seen) }) {
			derived = append(derived, run)
		}
	}
	return derived
}
