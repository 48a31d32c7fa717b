package bot

import (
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
	shelves storage.Table[shelf] = "delivered"

	maxShelf     = 200
	filesPerPage = 8
)

type shelf struct {
	// Artifacts has the newest first.
	Artifacts []agent.Artifact `json:"artifacts"`
}

// delivered returns the conversation's artifacts that have not expired.
func (p place) delivered() []agent.Artifact {
	s, _ := shelves.Get(p.tx, p.conversation())
	return slices.DeleteFunc(s.Artifacts, func(a agent.Artifact) bool { return a.Expired() })
}

func (p place) shelve(artifacts []agent.Artifact) {
	life := time.Second
	for _, a := range artifacts {
		life = max(life, time.Until(a.Expires))
	}
	shelves.Put(p.tx, p.conversation(), shelf{artifacts[:min(len(artifacts), maxShelf)]}, life)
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

// deliver returns the message that brings an artifact: a photo, or a link if there can be one, or else the file.
func (b *Bot) deliver(p place, artifact agent.Artifact) outbox.Group {
	failure := p.text(notices.NotSent.With(artifact.Name)).With(row(p.button(notices.Retry, verbFile, artifact.ID)))
	document := outbox.Entry{Artifact: &artifact, Instead: &failure[0]}
	if artifact.Kind == agent.KindPicture {
		return outbox.Group{{Artifact: &artifact, Photo: true, Instead: &document}}
	}
	if b.config.PublicURL != nil {
		return p.text(notices.Link(artifact, web.Link(p.tx, b.config.PublicURL, artifact), artifact.Expires))
	}
	if address, expires := b.config.Presign(artifact); address != "" {
		return p.text(notices.Link(artifact, address, expires))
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
		buttons := row(in.button(i18n.Verbatim(a.Name), verbFile, a.ID))
		if web.Linked(in.tx, a) {
			buttons = append(buttons, in.button(notices.Revoke, verbRevoke, a.ID))
		}
		lines, rows = append(lines, notices.File(a.File, zone)), append(rows, buttons)
	}
	if len(lines) == 0 {
		lines = append(lines, notices.NoFiles)
	} else if max(len(sent), len(made)) > skip+filesPerPage {
		lines = append(lines, i18n.Text{}, notices.MoreFiles.With(skip/filesPerPage+2))
	}
	in.say(i18n.Lines(lines...), rows...)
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
	t.onShelf(id, func(artifact agent.Artifact) { t.send(t.deliver(t.place, artifact)) })
}

func (t tapping) revoke(id string) {
	t.onShelf(id, func(artifact agent.Artifact) {
		web.Revoke(t.tx, artifact)
		t.say(notices.Revoked.With(artifact.Name))
	})
}
