package bot

import (
	"encoding/json"
	"slices"

	"nightjar/agent"
	"nightjar/bot/internal/access"
	"nightjar/bot/internal/notices"
	"nightjar/bot/internal/outbox"
	"nightjar/internal/feature/memory"
	"nightjar/internal/feature/schedule"
	"nightjar/internal/i18n"
	"nightjar/storage"
)

// buttonsPerRow is how many short labels fit a phone.
const buttonsPerRow = 4

// Tools is ToolsFor a bot with no Config.Allowed.
func Tools() []agent.Tool { return ToolsFor(nil) }

// ToolsFor returns the tools that keep something for later: facts and schedules. The commit that
// saves or changes one also shows it in the chat, with a button to undo it. allowed is Config.Allowed.
func ToolsFor(allowed []int64) []agent.Tool {
	owns := func(tx *storage.Tx, asker agent.Input, user string) bool {
		isAnonymous := asker.User == idText(0)
		return !isAnonymous && (asker.User == user || asker.User == idText(access.List(allowed).Owner(tx)))
	}
	origin := func(asker agent.Input) json.RawMessage { return originOf(asker).bare().encode() }
	return []agent.Tool{
		memory.Tool(memory.Chat{Owns: owns, Announce: announceFact}),
		schedule.Tool(schedule.Chat{Origin: origin, Owns: owns, Announce: announceSchedule}),
	}
}

func announceFact(tx *storage.Tx, asker agent.Input, change memory.Change) {
	switch p := placeOf(tx, asker); {
	case change.Old.Text == "":
		p.offerUndo(notices.Remembered.With(change.New.Text), verbUnlearn, change.New.ID)
	case change.New.Text == "":
		p.offerUndo(notices.Unlearned.With(change.Old.Text), verbRestoreFact, change.New.ID)
	default:
		p.offerUndo(notices.Corrected.With(change.New.Text, change.Old.Text), verbRestoreFact, change.New.ID)
	}
}

func announceSchedule(tx *storage.Tx, asker agent.Input, change schedule.Change) {
	switch p := placeOf(tx, asker); {
	case change.Old == nil:
		p.offerUndo(notices.ScheduleSet.With(notices.Schedule(*change.New)), verbUnschedule, change.New.ID)
	case change.New == nil:
		p.offerUndo(notices.Unscheduled.With(notices.Schedule(*change.Old)), verbRestoreSchedule, change.ID)
	default:
		p.offerUndo(notices.Rescheduled.With(notices.Schedule(*change.New), notices.Schedule(*change.Old)), verbRestoreSchedule, change.ID)
	}
}

func (p place) offerUndo(text i18n.Text, verb, id string) {
	group := p.text(text).With(row(p.button(notices.Undo, verb, id)))
	group[0].Silent = true
	p.send(group)
}

func (in incoming) listMemories(string) {
	lines, buttons := []i18n.Text{notices.Memories}, []outbox.Button{}
	for i, fact := range memory.Facts(in.tx, in.home) {
		lines = append(lines, i18n.Verbatim("%d. %s").With(i+1, fact.Text))
		buttons = append(buttons, in.button(notices.DeleteNumber.With(i+1), verbUnlearn, fact.ID))
	}
	in.sayList(lines, buttons, notices.NoMemories)
}

func (in incoming) listSchedules(string) {
	lines, buttons := []i18n.Text{}, []outbox.Button{}
	for i, entry := range schedule.Entries(in.tx, in.home) {
		lines = append(lines, i18n.Verbatim("%d. %s\n").With(i+1, notices.Schedule(entry)))
		buttons = append(buttons, in.button(notices.CancelNumber.With(i+1), verbUnschedule, entry.ID))
	}
	in.sayList(lines, buttons, notices.NoSchedules)
}

func (in incoming) sayList(lines []i18n.Text, buttons []outbox.Button, empty i18n.Text) {
	if len(buttons) == 0 {
		lines = []i18n.Text{empty}
	}
	in.say(i18n.Lines(lines...), slices.Collect(slices.Chunk(buttons, buttonsPerRow))...)
}

func (t tapping) unlearn(id string) {
	facts := memory.Facts(t.tx, t.home)
	switch i := slices.IndexFunc(facts, func(f memory.Fact) bool { return f.ID == id }); {
	case i < 0:
		t.toast(notices.Stale)
	case !t.owns(facts[i].User):
		t.toast(notices.NotYours)
	default:
		memory.Delete(t.tx, t.home, func(f memory.Fact) bool { return f.ID == id })
		t.toast(i18n.Text{})
		t.say(notices.Unlearned.With(facts[i].Text))
	}
}

func (t tapping) unschedule(id string) {
	entries := schedule.Entries(t.tx, t.home)
	switch i := slices.IndexFunc(entries, func(e schedule.Entry) bool { return e.ID == id }); {
	case i < 0:
		t.toast(notices.Stale)
	case !t.owns(entries[i].Input.User):
		t.toast(notices.NotYours)
	default:
		schedule.Delete(t.tx, t.home, func(e schedule.Entry) bool { return e.ID == id })
		t.toast(i18n.Text{})
		t.say(notices.Unscheduled.With(entries[i].Input.Text))
	}
}

func (t tapping) restoreFact(id string) {
	switch change, found := memory.Undoable(t.tx, t.home, id); {
	case !found:
		t.toast(notices.Stale)
	case !t.owns(change.New.User):
		t.toast(notices.NotYours)
	default:
		memory.Undo(t.tx, t.home, change)
		t.becomes(notices.FactRestored.With(change.Old.Text))
	}
}

func (t tapping) restoreSchedule(id string) {
	switch change, found := schedule.Undoable(t.tx, t.home, id); {
	case !found:
		t.toast(notices.Stale)
	case !t.owns(change.Old.Input.User):
		t.toast(notices.NotYours)
	default:
		if restored, ok := schedule.Undo(t.tx, t.home, change); ok {
			t.becomes(notices.ScheduleBack.With(notices.Schedule(restored)))
		} else {
			t.toast(notices.SchedulesFull)
		}
	}
}
