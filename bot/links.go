package bot

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"nightjar/agent"
	"nightjar/bot/internal/notices"
	"nightjar/bot/internal/outbox"
	"nightjar/internal/i18n"
	"nightjar/internal/web"
	"nightjar/storage"
)

// shelved has the one key allChats, and expires with its last entry. It says which conversations
// have a shelf and until when, so that links can be found after their chat has lost its access.
const shelved storage.Expendable[map[string]time.Time] = "delivered-to"

const (
	allChats = "all"
	// shelvedSlack spares most deliveries a write to that shared record.
	shelvedSlack = 30 * 24 * time.Hour
)

// noteShelf records that the conversation has a shelf until some time.
func (p place) noteShelf(until time.Time) {
	stored, _ := shelved.Get(p.tx, allChats)
	if stored[p.conversation()].After(until) {
		return
	}
	all := map[string]time.Time{}
	maps.Copy(all, stored)
	maps.DeleteFunc(all, func(_ string, end time.Time) bool { return time.Now().After(end) })
	all[p.conversation()] = until.Add(shelvedSlack)
	last := slices.MaxFunc(slices.Collect(maps.Values(all)), time.Time.Compare)
	shelved.Put(p.tx, allChats, all, time.Until(last))
}

// link returns the message with an artifact's link. It warns if an earlier version's is open,
// since a revision may have been made to take something out.
func (b *Bot) link(p place, artifact agent.Artifact, zone *time.Location) outbox.Group {
	text := notices.Link(artifact, web.Link(p.tx, b.config.PublicURL, artifact), i18n.Expiry(artifact.Expires, zone))
	if len(p.outdatedLinks(artifact)) == 0 {
		return p.text(text)
	}
	return p.text(i18n.Lines(text, notices.OutdatedLink)).With(row(p.button(notices.RevokeOutdated, verbRevokeOutdated, artifact.ID)))
}

// outdatedLinks returns the earlier versions of an artifact whose links are open.
func (p place) outdatedLinks(artifact agent.Artifact) []agent.Artifact {
	return slices.DeleteFunc(p.delivered(), func(a agent.Artifact) bool {
		isEarlierVersion := a.SessionID == artifact.SessionID && a.Name == artifact.Name && a.Created.Before(artifact.Created)
		return !isEarlierVersion || !web.Linked(p.tx, a)
	})
}

func (t tapping) revoke(id string) {
	t.onShelf(id, func(artifact agent.Artifact) {
		web.Revoke(t.tx, artifact)
		t.say(notices.Revoked.With(shelfLabel(t.delivered(), artifact)))
	})
}

func (t tapping) revokeOutdated(id string) {
	t.onShelf(id, func(artifact agent.Artifact) {
		for _, outdated := range t.outdatedLinks(artifact) {
			web.Revoke(t.tx, outdated)
		}
		t.say(notices.RevokedOutdated.With(artifact.Name))
	})
}

// strandedLinks returns, by chat, the open links of those who no longer have access, and so cannot revoke them.
func (in incoming) strandedLinks() map[int64][]agent.Artifact {
	stranded := map[int64][]agent.Artifact{}
	conversations, _ := shelved.Get(in.tx, allChats)
	for conversation := range conversations {
		home, _, _ := strings.Cut(conversation, "/")
		chat, _ := strconv.ParseInt(home, 10, 64) // idText wrote it.
		if in.allows(in.tx, chat) {
			continue
		}
		for _, artifact := range deliveredTo(in.tx, conversation) {
			if web.Linked(in.tx, artifact) {
				stranded[chat] = append(stranded[chat], artifact)
			}
		}
	}
	return stranded
}

// strandedRoster is the part of /people that offers to revoke the strandedLinks.
func (in incoming) strandedRoster() (lines []i18n.Text, rows [][]outbox.Button) {
	stranded := in.strandedLinks()
	for _, chat := range slices.Sorted(maps.Keys(stranded)) {
		lines = append(lines, notices.StrandedLinks.With(chat, len(stranded[chat])))
		rows = append(rows, row(in.button(notices.RevokeStranded.With(chat), verbRevokeStranded, idText(chat))))
	}
	return lines, rows
}

func (t tapping) revokeStranded(argument string) {
	if !t.isOwner() {
		t.toast(notices.OwnerOnly)
		return
	}
	chat, _ := strconv.ParseInt(argument, 10, 64) // Zero is nobody's.
	links := t.strandedLinks()[chat]
	if len(links) == 0 {
		t.toast(notices.Stale)
		return
	}
	for _, artifact := range links {
		web.Revoke(t.tx, artifact)
	}
	text, rows := t.roster()
	t.becomes(i18n.Lines(notices.RevokedStranded.With(chat), text), rows...)
}
