package bot

import (
	"slices"
	"strings"
	"time"

	"nightjar/agent"
	"nightjar/bot/internal/notices"
	"nightjar/bot/internal/outbox"
	"nightjar/internal/i18n"
)

// garbledFiles returns the files of the session in which a run met an encoding that it did not know.
func garbledFiles(run agent.Run) (names []string) {
	for _, s := range run.Shortfalls {
		name, _, _ := strings.Cut(s.File, "/")
		if s.Kind == agent.ShortfallGarbled && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// encodingButtons offers the encodings that are likely for the asker, a row each.
func encodingButtons(p place, run agent.Run) (rows [][]outbox.Button) {
	for _, e := range i18n.LikelyEncodings(originOf(run.Input).Tag) {
		rows = append(rows, row(p.button(notices.ReadAs.With(e.Label), verbReadAs, run.ID+":"+e.Name)))
	}
	return rows
}

// readAs asks a run's question again, with an encoding for its garbled files. The buttons stay, in case it is the wrong one.
func (t tapping) readAs(argument string) {
	id, encoding, _ := strings.Cut(argument, ":")
	onOwnRun(func(t tapping, run agent.Run) {
		names := garbledFiles(run)
		offered := i18n.LikelyEncodings(originOf(run.Input).Tag)
		isOffered := slices.ContainsFunc(offered, func(e i18n.Encoding) bool { return e.Name == encoding })
		current, _ := t.runner.Current(t.tx, t.conversation())
		if len(names) == 0 || !isOffered || current != run.SessionID {
			t.stale()
			return
		}
		t.toast(i18n.Text{})
		if isDoubleTap := !once(t.tx, "read-as:"+argument, 10*time.Second); isDoubleTap {
			return
		}
		input := agent.Input{
			Text: notices.ReadAgain.With(strings.Join(names, ", "), encoding).In(t.language), Encodings: map[string]string{},
			User: run.Input.User, Chat: run.Input.Chat, Speaker: run.Input.Speaker, Zone: run.Input.Zone, Origin: originOf(run.Input).bare().encode(),
		}
		for _, name := range names {
			input.Encodings[name] = encoding
		}
		t.enqueue(t.tx, input)
	})(t, id)
}
