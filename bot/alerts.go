package bot

import (
	"cmp"
	"fmt"
	"net/url"
	"strings"
	"time"

	"nightjar/agent"
	"nightjar/bot/internal/notices"
	"nightjar/bot/internal/outbox"
	"nightjar/internal/feature/alert"
	"nightjar/internal/i18n"
	"nightjar/storage"
)

// mutable is how many of a card's names get buttons.
const mutable = 3

const alertmanagerLines = `receivers:
  - name: nightjar
    webhook_configs:
      - url: %s
        http_config:
          authorization:
            credentials: %s`

// offerAlerts gives the owner the conversation's URL, or revokes that. Whoever has it can
// start runs as the owner, so it is never shown in a group.
func (in incoming) offerAlerts(argument string) {
	switch {
	case !in.isOwner():
		in.say(notices.OwnerOnly)
	case argument == "":
		in.sendHook()
	case !strings.EqualFold(argument, "off"):
		in.say(notices.AlertsUsage)
	case alert.Revoke(in.tx, in.conversation()):
		in.say(notices.AlertsRevoked)
	default:
		in.say(notices.NoAlerts)
	}
}

func (in incoming) sendHook() {
	input := in.input()
	to := outbox.Address{Chat: in.to.Chat, Thread: in.to.Thread}
	input.Speaker, input.Origin = "", origin{Address: to, Language: in.language, Tag: in.tag}.encode()
	token := alert.Open(in.tx, in.conversation(), input)

	private, where := in.place, notices.ThisChat
	if !in.private() {
		in.say(notices.AlertsInPrivate.With(in.username))
		private, where = newPlace(in.tx, outbox.Address{Chat: in.user}, in.language), notices.GroupOrTopic(in.title, in.to.Thread)
	}
	base := cmp.Or(in.config.PublicURL, &url.URL{Scheme: "http", Host: in.config.HTTPAddr})
	group := private.text(notices.AlertsURL.With(where, alert.Address(base, token))).
		Then(private.text(notices.ForAlertmanager)).Then(outbox.Code(fmt.Sprintf(alertmanagerLines, alert.Address(base, ""), token))).
		Then(private.text(notices.ForOtherMonitors)).Then(outbox.Code("curl -d 'Test alert' " + alert.Address(base, token)))
	if in.config.PublicURL == nil {
		group = group.Then(private.text(notices.AlertsLocalOnly))
	}
	// The mark keeps an old button from revoking a newer URL.
	private.send(group.With(row(private.button(notices.RevokeURL, verbUnhook, in.conversation()+":"+alert.Mark(token)))))
}

func (t tapping) unhook(argument string) {
	conversation, mark, _ := strings.Cut(argument, ":")
	switch {
	case !t.isOwner():
		t.toast(notices.OwnerOnly)
	case alert.RevokeMarked(t.tx, conversation, mark):
		t.becomes(notices.AlertsRevoked)
	default:
		t.stale()
	}
}

// ShowAlerts sends a card's message, or updates it. The session's later runs learn of it too.
func (b *Bot) ShowAlerts(tx *storage.Tx, input agent.Input, card alert.Card) {
	p := placeOf(tx, input)
	owner, _ := people.Get(tx, input.User)
	input.Zone = owner.Zone
	text := notices.Alerts(card, input.Location())
	group := p.text(text)[:1]
	for i, g := range card.Groups[:min(len(card.Groups), mutable)] {
		group = group.With(p.muteButtons(card, i, g))
	}
	outbox.Put(tx, p.to, "alert:"+card.ID, group[0])

	if !card.Shown {
		session := b.runner.Continue(tx, p.conversation())
		b.runner.Tie(tx, session, card.Key())
		b.runner.Note(tx, session, "the chat was shown this alert: "+agent.Clip(text.String(), 600))
	} else if session, found := b.runner.Current(tx, p.conversation()); found && card.Tally().Firing == 0 {
		b.runner.Note(tx, session, "the alert is over: "+agent.Clip(text.String(), 300))
	}
}

func (p place) muteButtons(card alert.Card, index int, g alert.Group) []outbox.Button {
	button := func(label i18n.Text, hours int) outbox.Button {
		return p.button(label, verbMute, fmt.Sprintf("%s %d %d", card.ID, index, hours))
	}
	isMuted, name := time.Now().Before(g.MutedUntil), notices.AlertName(agent.Clip(g.Name, 30))
	switch {
	case len(card.Groups) > 1 && isMuted:
		return row(button(notices.UnmuteNamed.With(name), 0))
	case len(card.Groups) > 1:
		return row(button(notices.MuteNamed.With(name), 1))
	case isMuted:
		return row(button(notices.Unmute, 0))
	}
	return row(button(notices.MuteHours.With(1), 1), button(notices.MuteHours.With(24), 24))
}

func (t tapping) mute(argument string) {
	var card string
	var group, hours int
	_, err := fmt.Sscan(argument, &card, &group, &hours)
	if err != nil || hours < 0 || hours > 24 || !alert.Mute(t.tx, t.conversation(), card, group, time.Duration(hours)*time.Hour) {
		t.stale()
		return
	}
	t.toast(i18n.Text{})
}

// Investigate starts a run about alerts, with no word of the queue, and returns its id. That is "" if there is no room.
func (b *Bot) Investigate(tx *storage.Tx, input agent.Input) (runID string) {
	p := placeOf(tx, input)
	owner, _ := people.Get(tx, input.User)
	input.Zone, input.Model = owner.Zone, b.chosenModel(p)
	run, _, _ := b.runner.Submit(tx, b.runner.Continue(tx, p.conversation()), input)
	return run.ID
}
