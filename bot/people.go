package bot

import (
	"cmp"
	"strconv"

	"nightjar/agent/runner"
	"nightjar/bot/internal/access"
	"nightjar/bot/internal/notices"
	"nightjar/bot/internal/outbox"
	"nightjar/internal/feature/alert"
	"nightjar/internal/feature/schedule"
	"nightjar/internal/i18n"
)

// turnAway lets in someone who brings a good code, and tells anyone else once how to get in.
func (in incoming) turnAway(command, argument string) {
	switch {
	case in.private() && command == "start" && in.access.Redeem(in.tx, access.Member{ID: in.user, Name: in.name}, argument):
		if in.isOwner() {
			in.say(i18n.Lines(notices.Paired, i18n.Text{}, notices.Start()))
			return
		}
		in.say(notices.Start())
		owner, _ := people.Get(in.tx, idText(in.access.Owner(in.tx)))
		newPlace(in.tx, outbox.Address{Chat: in.access.Owner(in.tx)}, owner.Language).say(notices.Joined.With(in.name, in.user))
	case !once(in.tx, "stranger:"+idText(in.to.Chat), strangerLife):
	case in.private():
		in.say(notices.Stranger.With(in.user))
	default:
		in.say(notices.StrangeGroup.With(in.to.Chat))
	}
}

func (in incoming) invite(argument string) {
	switch id, err := strconv.ParseInt(argument, 10, 64); {
	case argument == "":
		owner, _ := people.Get(in.tx, idText(in.user))
		owner.Language = in.language
		people.Put(in.tx, idText(in.user), owner, 0)
		in.say(notices.Invitation.With(in.invitation(in.tx)))
	case err != nil || id == 0:
		in.say(notices.NotAnID)
	default:
		access.Add(in.tx, access.Member{ID: id})
		in.say(notices.Invited.With(id))
	}
}

func (in incoming) allowGroup(string) {
	switch {
	case !in.isOwner():
		in.say(notices.OwnerOnly)
	case in.private():
		in.say(notices.GroupOnly)
	default:
		if !in.allowed() {
			access.Add(in.tx, access.Member{ID: in.to.Chat, Name: in.title})
		}
		in.say(notices.GroupAllowed.With(in.username))
	}
}

func (in incoming) listPeople(string) {
	text, rows := in.roster()
	in.say(text, rows...)
}

func (in incoming) roster() (text i18n.Text, rows [][]outbox.Button) {
	lines := []i18n.Text{notices.People}
	for _, id := range in.access {
		if id != in.user {
			lines = append(lines, notices.InSettings.With(id))
		}
	}
	for _, member := range access.Members(in.tx) {
		name := cmp.Or(member.Name, idText(member.ID))
		lines = append(lines, i18n.Verbatim("• %s (%d)").With(cmp.Or(member.Name, "?"), member.ID))
		rows = append(rows, row(in.button(notices.Remove.With(name), verbRemove, idText(member.ID))))
	}
	if len(lines) == 1 {
		lines[0] = notices.Nobody
	}
	stranded, revokes := in.strandedRoster()
	return i18n.Lines(append(lines, stranded...)...), append(rows, revokes...)
}

// removeMember ends someone's access, and with it their schedules and current work.
func (t tapping) removeMember(argument string) {
	id, _ := strconv.ParseInt(argument, 10, 64) // Zero is nobody's.
	if !t.isOwner() {
		t.toast(notices.OwnerOnly)
		return
	}
	if !access.Remove(t.tx, id) {
		t.toast(notices.Stale)
		return
	}
	if theirs := newPlace(t.tx, outbox.Address{Chat: id}, ""); !t.allows(t.tx, id) {
		theirs.shelve(theirs.delivered()) // A shelf may be older than the list of them.
		schedule.Delete(t.tx, theirs.home, func(schedule.Entry) bool { return true })
		alert.RevokeAll(t.tx, theirs.home)
		session, _ := t.runner.Current(t.tx, theirs.conversation())
		t.runner.Stop(t.tx, session, runner.Everything)
	}
	text, rows := t.roster()
	t.becomes(i18n.Lines(notices.Removed.With(id), text), rows...)
}
