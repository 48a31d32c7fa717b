package bot

import (
	"slices"

	"nightjar/agent"
	"nightjar/bot/internal/notices"
	"nightjar/bot/internal/outbox"
	"nightjar/internal/files"
	"nightjar/internal/i18n"
)

func (in incoming) newSession(question string) {
	if in.startAfresh() && question != "" {
		in.ask(question, "")
	}
}

// startAfresh opens a new session, and reports whether the person could.
func (in incoming) startAfresh() bool {
	vacated := false
	if isDamaged := in.tx.Attempt(func() { vacated = in.vacate(in.session()) }); isDamaged {
		vacated = true
	}
	if vacated {
		in.runner.Open(in.tx, in.conversation())
		in.say(notices.NewSession)
	}
	return vacated
}

func (in incoming) compact(string) {
	if _, found := in.find(in.session()); found {
		in.ask("/compact", agent.TaskCompact)
	} else {
		in.say(notices.NoSession)
	}
}

// find returns one of the conversation's sessions.
func (in incoming) find(id string) (agent.Session, bool) {
	all := in.runner.Sessions(in.tx, in.conversation())
	if i := slices.IndexFunc(all, func(s agent.Session) bool { return s.ID == id }); i >= 0 {
		return all[i], true
	}
	return agent.Session{}, false
}

func (in incoming) listSessions(string) {
	var rows [][]outbox.Button
	for _, session := range in.runner.Sessions(in.tx, in.conversation()) {
		if session.ID == in.session() {
			session.Title = "▸ " + session.Title
		}
		rows = append(rows, row(in.button(i18n.Verbatim(session.Title), verbSwitch, session.ID)))
	}
	if len(rows) == 0 {
		in.say(notices.NoSession)
		return
	}
	in.say(notices.Sessions, rows...)
}

func (t tapping) switchSession(id string) {
	switch session, found := t.find(id); {
	case !found:
		t.toast(notices.Stale)
	case id == t.session() || t.vacate(t.session()):
		t.runner.Switch(t.tx, t.conversation(), id)
		t.toast(i18n.Text{})
		t.say(notices.Continuing.With(session.Title))
	default:
		t.toast(i18n.Text{})
	}
}

func (in incoming) askToForget(string) {
	switch session, found := in.find(in.session()); {
	case !in.manages():
		in.say(notices.OwnerOnly)
	case !found:
		in.say(notices.NoSession)
	default:
		var erase []outbox.Button
		if slices.ContainsFunc(in.delivered(), func(a agent.Artifact) bool { return a.SessionID == session.ID }) {
			erase = row(in.button(notices.DeleteReports, verbErase, session.ID))
		}
		in.say(notices.AskForget.With(session.Title), row(in.button(notices.Delete, verbForget, session.ID), in.button(notices.Keep, verbKeep, "")), erase)
	}
}

func (t tapping) forget(id string, reports bool) {
	if _, found := t.find(id); !found {
		t.stale()
		return
	}
	t.tx.Attempt(func() { t.vacate(id) })
	t.runner.Forget(t.tx, id)
	files.DiscardSession(t.tx, id)
	made := func(a agent.Artifact) bool { return a.SessionID == id }
	switch {
	case reports:
		t.erase(made)
		files.DiscardArtifacts(t.tx, id)
		t.becomes(notices.Erased)
	case slices.ContainsFunc(t.delivered(), made):
		t.becomes(i18n.Lines(notices.Forgot, notices.ReportsStay))
	default:
		t.becomes(notices.Forgot)
	}
}
