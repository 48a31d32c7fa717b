package runner

import (
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"nightjar/agent"
	"nightjar/storage"
)

// Current returns the session that a conversation points at, if it has one.
func (r *Runner) Current(tx *storage.Tx, conversationID string) (sessionID string, found bool) {
	current, found := conversations.Get(tx, r.conversationKey(conversationID))
	if found {
		_, found = sessions.Get(tx, current.Session)
	}
	return current.Session, found
}

// Open points a conversation at a new session. It does not stop the old one.
func (r *Runner) Open(tx *storage.Tx, conversationID string) (sessionID string) {
	session := head{Session: agent.Session{ID: uuid.NewString()}}
	r.putSession(tx, session)
	r.Switch(tx, conversationID, session.ID)
	return session.ID
}

// Continue returns a conversation's session, opening one if it has none.
func (r *Runner) Continue(tx *storage.Tx, conversationID string) (sessionID string) {
	sessionID, found := r.Current(tx, conversationID)
	if !found {
		return r.Open(tx, conversationID)
	}
	r.Switch(tx, conversationID, sessionID)
	return sessionID
}

// Switch points a conversation at a session. It does not stop the one that it leaves.
func (r *Runner) Switch(tx *storage.Tx, conversationID, sessionID string) {
	key := r.conversationKey(conversationID)
	c, _ := conversations.Get(tx, key)
	if left, _ := soundSessions.Get(tx, c.Session); left.Title != "" {
		c.Earlier = slices.Insert(c.Earlier, 0, left.ID)
	}
	c.Earlier = slices.DeleteFunc(c.Earlier, func(id string) bool { return id == sessionID })
	conversations.Put(tx, key, conversation{sessionID, c.Earlier[:min(len(c.Earlier), maxSessions-1)]}, r.config.Retention)
}

// Sessions returns those of a conversation in which something was said, without
// their lists, the most recently used first.
func (r *Runner) Sessions(tx *storage.Tx, conversationID string) (all []agent.Session) {
	c, _ := conversations.Get(tx, r.conversationKey(conversationID))
	for _, id := range append([]string{c.Session}, c.Earlier...) {
		if session, _ := soundSessions.Get(tx, id); session.Title != "" {
			all = append(all, session.Session)
		}
	}
	return all
}

// Attachments returns a session's, oldest first.
func Attachments(tx *storage.Tx, sessionID string) []agent.Attachment {
	return attachments.All(tx, sessionID)
}

// Load returns a run with its steps.
func Load(tx *storage.Tx, runID string) (agent.Run, bool) {
	run, found := runs.Get(tx, runID)
	if !run.Started.IsZero() {
		run.Steps = steps.All(tx, runID)
	}
	return run, found
}

// Live reports whether a run exists and is being worked on.
func Live(tx *storage.Tx, runID string) bool {
	run, _ := runs.Get(tx, runID)
	return run.Status == agent.StatusRunning
}

// Queued reports whether a run exists and has not been started.
func Queued(tx *storage.Tx, runID string) bool {
	run, _ := runs.Get(tx, runID)
	return run.Status == agent.StatusQueued
}

// Recent returns a session's last n runs, without their steps, the newest first.
func Recent(tx *storage.Tx, sessionID string, n int) (recent []agent.Run) {
	for _, id := range slices.Backward(sessionRuns.Range(tx, sessionID, -n, -1)) {
		if run, found := runs.Get(tx, id); found {
			recent = append(recent, run)
		}
	}
	return recent
}

// questionLife is how long a held question waits for its file.
const questionLife = time.Hour

// Hold keeps a question for the session's next file, in case that comes with none.
func (r *Runner) Hold(tx *storage.Tx, sessionID, question string) {
	if session, found := sessions.Get(tx, sessionID); found {
		session.Question, session.QuestionUntil = question, time.Now().Add(questionLife)
		r.putSession(tx, session)
	}
}

// answered returns the input with the held question, if that is its place. Any file ends the wait.
func (h *head) answered(input agent.Input) agent.Input {
	if len(input.Uploads) > 0 && input.Uploads[0].Kind == "" {
		if input.Question == "" && time.Now().Before(h.QuestionUntil) {
			input.Question, input.Text = h.Question, strings.TrimSpace(h.Question+"\n"+input.Text)
		}
		h.Question, h.QuestionUntil = "", time.Time{}
	}
	return input
}

// Note tells a session's later runs of something that happened outside any run.
func (r *Runner) Note(tx *storage.Tx, sessionID, text string) {
	if session, found := sessions.Get(tx, sessionID); found {
		keep(r, tx, agent.Run{SessionID: sessionID}, digests, maxDigest, finding{Text: text})
		r.putSession(tx, session)
	}
}

// load adds its lists to a session's record.
func (r *Runner) load(tx *storage.Tx, session agent.Session, input agent.Input) agent.Session {
	session.Messages = messagesOf(histories.Range(tx, session.ID, -r.historyLimit(), -1))
	for _, line := range digests.All(tx, session.ID) {
		session.Digest = append(session.Digest, line.Text)
	}
	session.Attachments, session.Artifacts = attachments.All(tx, session.ID), artifacts.All(tx, session.ID)
	session.Seen, session.Memories = seen.All(tx, session.ID), r.recall(tx, input)
	return session
}

// historyLimit is even, so that history always starts with a question.
func (r *Runner) historyLimit() int { return r.config.MaxMessages / 2 * 2 }
