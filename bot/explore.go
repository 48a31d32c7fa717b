package bot

import (
	"slices"

	"nightjar/agent"
	"nightjar/bot/internal/notices"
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
		address, pass := explore.Link(in.tx, in.config.PublicURL, sessionID, in.input())
		in.runner.Tie(in.tx, sessionID, pass)
		in.say(notices.ExplorerLink.With(i18n.Duration(explore.Life), address))
	}
}

func (t tapping) explore(run agent.Run) {
	t.toast(i18n.Text{})
	t.offerExplorer(run.SessionID)
}

// readLogs reports whether a run read any line of a file.
func readLogs(run agent.Run) bool {
	return slices.ContainsFunc(run.Steps, func(step agent.Step) bool {
		return step.Result != nil && slices.ContainsFunc(step.Result.Seen.Files, func(r agent.Reading) bool { return r.Lines > 0 })
	})
}
