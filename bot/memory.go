package bot

import (
	"encoding/json"
	"slices"

	"nightjar/agent"
	"nightjar/bot/internal/notices"
	"nightjar/bot/internal/outbox"
	"nightjar/internal/feature/memory"
	"nightjar/internal/feature/schedule"
	"nightjar/internal/i18n"
	"nightjar/storage"
)

// buttonsPerRow is how many short labels fit a phone.
const buttonsPerRow = 4

// Tools returns those that keep something for later: facts and schedules. The
// commit that saves one also shows it in the chat, with a button to undo it.
func Tools() []agent.Tool {
	announce := func(tx *storage.Tx, input agent.Input, text i18n.Text, verb, id string) {
		p := placeOf(tx, input)
		group := p.text(text).With(row(p.button(notices.Undo, verb, id)))
		group[0].Silent = true
		p.send(group)
	}
	return []agent.Tool{
		memory.Tool(func(tx *storage.Tx, input agent.Input, fact memory.Fact) {
			announce(tx, input, notices.Remembered.With(fact.Text), verbUnlearn, fact.ID)
		}),
		schedule.Tool(func(input agent.Input) json.RawMessage { return originOf(input).bare().encode() }, func(tx *storage.Tx, entry schedule.Entry) {
			announce(tx, entry.Input, notices.ScheduleSet.With(notices.Schedule(entry)), verbUnschedule, entry.ID)
		}),
	}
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
