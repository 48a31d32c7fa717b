package bot

import (
	"slices"

	"nightjar/agent"
	"nightjar/bot/internal/notices"
	"nightjar/bot/internal/outbox"
	"nightjar/internal/i18n"
	"nightjar/internal/web/explore"
)

// offerExplorer gives a link to a session's logs. In a group all who see it have access, and could ask for any line.
func (in incoming) offerExplorer(sessionID string) {
	switch {
	case in.config.PublicURL == nil:
		in.say(notices.NoExplorer)
	case len(explore.Logs(in.tx, sessionID)) == 0:
		in.say(notices.NothingToExplore)
	default:
		address, expires, pass := explore.Link(in.tx, in.config.PublicURL, sessionID, in.input())
		in.runner.Tie(in.tx, sessionID, pass)
		in.say(notices.ExplorerLink.With(i18n.Expiry(expires, in.input().Location()), address))
	}
}

func (t tapping) explore(run agent.Run) {
	t.toast(i18n.Text{})
	t.offerExplorer(run.SessionID)
}

// exploreButton is nil unless the run read some line of a file, and there can be a link.
func (b *Bot) exploreButton(p place, run agent.Run) []outbox.Button {
	hasRead := slices.ContainsFunc(run.Steps, func(step agent.Step) bool {
		return step.Result != nil && slices.ContainsFunc(step.Result.Seen.Files, func(r agent.Reading) bool { return r.Lines > 0 })
	})
	if !hasRead || b.config.PublicURL == nil {
		return nil
	}
	return row(p.button(notices.Explore, verbExplore, run.ID))
}
