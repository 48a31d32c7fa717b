package bot

import (
	"fmt"
	"strings"

	"github.com/go-telegram/bot/models"

	"nightjar/agent"
	"nightjar/agent/runner"
	"nightjar/bot/internal/notices"
	"nightjar/bot/internal/outbox"
	"nightjar/internal/i18n"
	"nightjar/storage"
)

// A button's data is a verb, a colon and an argument. Buttons stay in chats for
// good, so a verb never changes its meaning. A client can send any data, so each
// handler checks that its argument belongs to the chat.
const (
	verbSteer, verbCancel, verbRetry, verbEvidence = "now", "cancel", "retry", "evidence"
	verbReadAs                                     = "read"
	verbExplore                                    = "explore"
	verbWithdraw, verbAsk                          = "wrong", "ask"
	verbAllow, verbGrant, verbDeny                 = "allow", "grant", "deny"
	verbSwitch, verbForget, verbErase, verbKeep    = "session", "forget", "erase", "keep"
	verbFile, verbRevoke                           = "file", "revoke"
	verbRevokeOutdated, verbRevokeStranded         = "outdated", "stranded"
	verbRemove, verbModel                          = "remove", "model"
	verbUnlearn, verbUnschedule                    = "unlearn", "unschedule"
	verbRestoreFact, verbRestoreSchedule           = "relearn", "reschedule"
	verbMute, verbUnhook                           = "mute", "unhook"
)

var verbs = map[string]func(t tapping, argument string){
	verbSteer:           onOwnRun(tapping.steer),
	verbCancel:          onOwnRun(tapping.cancel),
	verbRetry:           onOwnRun(tapping.retry),
	verbWithdraw:        onOwnRun(tapping.withdraw),
	verbEvidence:        onRun(tapping.showEvidence),
	verbExplore:         onRun(tapping.explore),
	verbReadAs:          tapping.readAs,
	verbAsk:             tapping.askRest,
	verbAllow:           decide(runner.Allow),
	verbGrant:           decide(runner.AllowForSession),
	verbDeny:            decide(runner.Deny),
	verbSwitch:          tapping.switchSession,
	verbForget:          managing(func(t tapping, id string) { t.forget(id, false) }),
	verbErase:           managing(func(t tapping, id string) { t.forget(id, true) }),
	verbKeep:            managing(func(t tapping, _ string) { t.becomes(notices.Kept) }),
	verbFile:            tapping.resend,
	verbRevoke:          managing(tapping.revoke),
	verbRevokeOutdated:  managing(tapping.revokeOutdated),
	verbRevokeStranded:  tapping.revokeStranded,
	verbRemove:          tapping.removeMember,
	verbModel:           managing(tapping.chooseModel),
	verbUnlearn:         tapping.unlearn,
	verbUnschedule:      tapping.unschedule,
	verbRestoreFact:     tapping.restoreFact,
	verbRestoreSchedule: tapping.restoreSchedule,
	verbMute:            managing(tapping.mute),
	verbUnhook:          tapping.unhook,
}

// tapping is a tap on a button. Each handler answers it once, through toast.
type tapping struct {
	incoming
	query string
	// message is the one that has the button.
	message int
}

// tap carries out a tap, and reports whether it came from a chat.
func (b *Bot) tap(tx *storage.Tx, query *models.CallbackQuery) bool {
	var to outbox.Address
	if message := query.Message.Message; message != nil {
		to = addressOf(message)
	} else if old := query.Message.InaccessibleMessage; old != nil {
		to = outbox.Address{Chat: old.Chat.ID, ReplyTo: old.MessageID}
	} else {
		return false
	}
	t := tapping{b.incoming(tx, to, query.From), query.ID, to.ReplyTo}
	verb, argument, _ := strings.Cut(query.Data, ":")
	switch handle, known := verbs[verb]; {
	case !t.allowed() || t.private() && t.user != to.Chat:
		t.toast(notices.NoAccess)
	case !known:
		t.toast(notices.Stale)
	default:
		handle(t, argument)
	}
	return true
}

// toast answers the tap, and makes any edits to the button's message.
func (t tapping) toast(text i18n.Text, edits ...outbox.Entry) {
	t.reply(append(outbox.Group{{Tap: t.query, Plain: text.In(t.language)}}, edits...))
}

// done takes the buttons off the message.
func (t tapping) done() { t.toast(i18n.Text{}, outbox.Entry{Edit: t.message}) }

// stale is done for a button whose moment has passed.
func (t tapping) stale() { t.toast(notices.Stale, outbox.Entry{Edit: t.message}) }

// becomes replaces the message, and its buttons.
func (t tapping) becomes(text i18n.Text, rows ...[]outbox.Button) {
	t.replace(t.text(text)[:1].With(rows...))
}

func (t tapping) replace(edit outbox.Group) {
	edit[0].Edit = t.message
	t.toast(i18n.Text{}, edit...)
}

func managing(handle func(tapping, string)) func(tapping, string) {
	return func(t tapping, argument string) {
		if t.manages() {
			handle(t, argument)
		} else {
			t.toast(notices.OwnerOnly)
		}
	}
}

// onRun is for a button whose argument is one of the chat's runs.
func onRun(handle func(tapping, agent.Run)) func(tapping, string) {
	return func(t tapping, id string) {
		if run, found := runner.Load(t.tx, id); found && run.Input.Chat == t.home {
			handle(t, run)
		} else {
			t.stale()
		}
	}
}

// onOwnRun is onRun for the asker and the owner alone.
func onOwnRun(handle func(tapping, agent.Run)) func(tapping, string) {
	return onRun(func(t tapping, run agent.Run) {
		if t.controls(run) {
			handle(t, run)
		} else {
			t.toast(notices.NotYours)
		}
	})
}

func (t tapping) steer(run agent.Run) {
	switch active := t.runner.Work(t.tx, run.SessionID).Active; {
	case run.Status == agent.StatusQueued && active != nil && !t.controls(*active):
		t.toast(notices.NotYours)
	case t.runner.Steer(t.tx, run):
		outbox.Replaced(t.tx, run.ID)
		t.becomes(notices.Steering.With(notices.Quote(run)))
	default:
		t.toast(notices.NotQueued, outbox.Entry{Edit: t.message})
	}
}

func (t tapping) cancel(run agent.Run) {
	outbox.Replaced(t.tx, run.ID)
	if len(t.runner.Stop(t.tx, run.SessionID, func(r agent.Run) bool { return r.ID == run.ID })) == 0 {
		t.toast(notices.NotQueued, outbox.Entry{Edit: t.message})
		return
	}
	t.replace(t.text(notices.Cancelled.With(notices.Quote(run))).Ending(run.ID))
}

func (t tapping) retry(run agent.Run) {
	if run.Status != agent.StatusFailed || !once(t.tx, "retry:"+run.ID, repeatLife) {
		t.stale()
		return
	}
	for i := range run.Input.Uploads {
		run.Input.Uploads[i].Retried = true
	}
	t.done()
	t.enqueue(t.tx, run.Input)
}

func (t tapping) showEvidence(run agent.Run) {
	t.toast(i18n.Text{})
	var group outbox.Group
	for _, excerpt := range run.Evidence {
		var lines strings.Builder
		for i, line := range excerpt.Lines {
			fmt.Fprintf(&lines, "%d: %s\n", excerpt.From+i, i18n.Quoted(line).In(t.language))
		}
		group = group.Then(t.text(i18n.Verbatim(excerpt.File))).Then(outbox.Code(strings.TrimSuffix(lines.String(), "\n")))
	}
	t.reply(group)
}
