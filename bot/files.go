package bot

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"nightjar/agent"
	"nightjar/agent/runner"
	"nightjar/bot/internal/notices"
	"nightjar/bot/internal/outbox"
	"nightjar/internal/i18n"
	"nightjar/internal/web"
	"nightjar/storage"
)

const (
	// shelves is keyed by conversation, and expires with its last artifact. It
	// outlives the sessions, since delivered files do.
	shelves storage.Expendable[shelf] = "delivered"

	maxShelf     = 200
	filesPerPage = 8
)

type shelf struct {
	// Artifacts has the newest first.
	Artifacts []agent.Artifact `json:"artifacts"`
}

// delivered returns the conversation's artifacts that have not expired.
func (p place) delivered() []agent.Artifact { return deliveredTo(p.tx, p.conversation()) }

func deliveredTo(tx *storage.Tx, conversation string) []agent.Artifact {
	s, _ := shelves.Get(tx, conversation)
	return slices.DeleteFunc(s.Artifacts, func(a agent.Artifact) bool { return a.Expired() })
}

func (p place) shelve(artifacts []agent.Artifact) {
	life := time.Second
	for _, a := range artifacts {
		life = max(life, time.Until(a.Expires))
	}
	shelves.Put(p.tx, p.conversation(), shelf{artifacts[:min(len(artifacts), maxShelf)]}, life)
	p.noteShelf(time.Now().Add(life))
}

// erase takes the selected artifacts off the shelf, and ends their links.
func (p place) erase(selected func(agent.Artifact) bool) {
	all := p.delivered()
	for _, artifact := range all {
		if selected(artifact) {
			web.Revoke(p.tx, artifact)
		}
	}
	p.shelve(slices.DeleteFunc(all, selected))
}

// deliver returns the message that brings an artifact: media as what they are, and anything
// else as a link if there can be one, or else as the file.
func (b *Bot) deliver(p place, artifact agent.Artifact, zone *time.Location) outbox.Group {
	failure := p.text(notices.NotSent.With(artifact.Name)).With(row(p.button(notices.Retry, verbFile, artifact.ID)))
	document := outbox.Entry{Artifact: &artifact, Instead: &failure[0]}
	switch artifact.Kind {
	case agent.KindPicture, agent.KindVideo, agent.KindAudio:
		return outbox.Group{{Artifact: &artifact, Shown: true, Instead: &document}}
	case agent.KindDocument:
		return outbox.Group{document}
	case agent.KindReport, agent.KindFile:
	}
	if b.config.PublicURL != nil {
		return b.link(p, artifact, zone)
	}
	if address, expires := b.config.Presign(artifact); address != "" {
		return p.text(notices.Link(artifact, address, i18n.Expiry(expires, zone)))
	}
	group := outbox.Group{document}
	if p.to.Chat == b.access.Owner(p.tx) && once(p.tx, "how-to-link", 0) {
		group = append(group, p.text(notices.HowToLink)...)
	}
	return group
}

func (in incoming) listFiles(argument string) {
	var sent []agent.Attachment
	for _, session := range in.runner.Sessions(in.tx, in.conversation()) {
		sent = append(sent, slices.DeleteFunc(runner.Attachments(in.tx, session.ID), func(a agent.Attachment) bool { return a.Expired() })...)
	}
	slices.SortStableFunc(sent, func(a, b agent.Attachment) int { return b.Created.Compare(a.Created) })
	made, zone := in.delivered(), in.input().Location()
	number, _ := strconv.ParseUint(argument, 10, 8) // Anything else means the first page.
	skip := max(0, int(number)-1) * filesPerPage

	var lines []i18n.Text
	var rows [][]outbox.Button
	for i, a := range page(sent, skip) {
		if i == 0 {
			lines = append(lines, notices.Attachments)
		}
		lines = append(lines, notices.File(a.File, zone))
	}
	for i, a := range page(made, skip) {
		if i == 0 {
			lines = append(lines, i18n.Text{}, notices.Artifacts)
		}
		text, buttons := in.shelfEntry(made, a, zone)
		lines, rows = append(lines, text), append(rows, buttons)
	}
	if len(lines) == 0 {
		lines = append(lines, notices.NoFiles)
	} else if max(len(sent), len(made)) > skip+filesPerPage {
		lines = append(lines, i18n.Text{}, notices.MoreFiles.With(skip/filesPerPage+2))
	}
	in.say(i18n.Lines(lines...), rows...)
}

// shelfEntry returns an artifact's lines and buttons in /files.
func (p place) shelfEntry(all []agent.Artifact, a agent.Artifact, zone *time.Location) (i18n.Text, []outbox.Button) {
	number, count := namesakes(all, a)
	labelled, isLinked := a.File, web.Linked(p.tx, a)
	labelled.Name = shelfLabel(all, a)
	text, revoke := notices.File(labelled, zone), notices.Revoke
	if count > 1 {
		standing := notices.OlderVersion
		if number == count {
			standing = notices.NewestVersion
		} else if isLinked {
			standing = notices.OpenVersion
		}
		text = i18n.Verbatim("\n   ").Join(text, standing.With(i18n.DayAndTime.Date(a.Created.In(zone))))
		revoke = notices.RevokeVersion.With(number)
	}
	buttons := row(p.button(i18n.Verbatim(labelled.Name), verbFile, a.ID))
	if isLinked {
		buttons = append(buttons, p.button(revoke, verbRevoke, a.ID))
	}
	return text, buttons
}

// namesakes counts the artifacts of one's name, and gives its number among them. The oldest is 1.
func namesakes(all []agent.Artifact, artifact agent.Artifact) (number, count int) {
	for _, a := range slices.Backward(all) {
		if a.Name == artifact.Name {
			count++
		}
		if a.ID == artifact.ID {
			number = count
		}
	}
	return number, count
}

// shelfLabel tells an artifact from its namesakes: "#2 outage.html". The number leads, since a button cuts off the end.
func shelfLabel(all []agent.Artifact, artifact agent.Artifact) string {
	if number, count := namesakes(all, artifact); count > 1 {
		return fmt.Sprintf("#%d %s", number, artifact.Name)
	}
	return artifact.Name
}

func page[T agent.Attachment | agent.Artifact](all []T, skip int) []T {
	return all[min(len(all), skip):min(len(all), skip+filesPerPage)]
}

// onShelf hands an artifact of the conversation to handle, or says that it is gone.
func (t tapping) onShelf(id string, handle func(agent.Artifact)) {
	all := t.delivered()
	i := slices.IndexFunc(all, func(a agent.Artifact) bool { return a.ID == id })
	if i < 0 {
		t.toast(notices.FileGone)
		return
	}
	t.toast(i18n.Text{})
	handle(all[i])
}

func (t tapping) resend(id string) {
	t.onShelf(id, func(artifact agent.Artifact) { t.send(t.deliver(t.place, artifact, t.input().Location())) })
}
