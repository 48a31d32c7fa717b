package bot

import (
	"crypto/rand"
	"slices"
	"strings"
	"time"

	"nightjar/agent"
	"nightjar/agent/runner"
	"nightjar/bot/internal/notices"
	"nightjar/bot/internal/outbox"
	"nightjar/internal/feature/schedule"
	"nightjar/internal/files"
	"nightjar/internal/i18n"
	"nightjar/storage"
)

const (
	// lateStop is how long after a run's end a stop phrase is still about that run.
	lateStop = 30 * time.Second
	// An upload among so many last runs, and so recent, may be the wrong file.
	wrongFileRuns, wrongFileAge = 5, 15 * time.Minute
	// withdrawalLife keeps a stray tap from undoing days of conversation.
	withdrawalLife = time.Hour

	// offers holds, for repeatLife, the words after a stop phrase that a button can ask.
	offers storage.Expendable[agent.Input] = "offer"
)

// stopPhrase is /stop for a text that opens with a stop phrase, during a run or just
// after one. "Wrong file" alone counts for as long as there is one to withdraw, since it
// takes a while to read an answer. stopPhrase reports whether the text was a stop.
func (in incoming) stopPhrase(text string) bool {
	rest, ok := parseStop(text)
	if !ok {
		return false
	}
	if in.runner.Work(in.tx, in.session()).Active == nil {
		last, late := in.justEnded()
		stopsLast := late && !in.mayMeanSchedule(text, last)
		_, hasUpload := in.lastUpload(nil)
		onlySaysWrongFile := rest != "" && questionIn(rest) == ""
		disownsUpload := hasUpload && onlySaysWrongFile
		if !stopsLast && !disownsUpload {
			return false
		}
	}
	in.stop(rest)
	return true
}

// mayMeanSchedule reports whether a stop phrase that comes after a run is likelier to be about
// a schedule, and so for the model: "cancel it" once one is set, or "stop it" once one has fired.
func (in incoming) mayMeanSchedule(text string, last agent.Run) bool {
	fits := cancelPattern.MatchString(text) || last.Input.Task == agent.TaskScheduled
	return fits && fileNames(last) == "" && len(schedule.Entries(in.tx, in.home)) > 0
}

// justEnded returns the last run that was worked on, if it has only just ended.
func (in incoming) justEnded() (agent.Run, bool) {
	for _, run := range runner.Recent(in.tx, in.session(), 1+in.config.Runner.MaxQueued) {
		if !run.Started.IsZero() {
			return run, time.Since(run.Ended) <= lateStop
		}
	}
	return agent.Run{}, false
}

// stop ends the runs that the person controls, and offers what may be wanted next.
func (in incoming) stop(rest string) {
	work := in.runner.Work(in.tx, in.session())
	stopped := in.runner.Stop(in.tx, in.session(), in.controls)
	var group outbox.Group
	if len(stopped) > 0 {
		group = in.text(notices.Stopped(stopped, len(stopped) <= len(work.Queued))).Ending(stopped[0].ID)
		group[0].Urgent = true
	} else if work.Active != nil {
		in.say(notices.NotYours)
		return
	} else if last, late := in.justEnded(); late && last.Status != agent.StatusStopped {
		group = in.text(notices.TooLate.With(notices.Quote(last)))
	} else if group = in.text(notices.Idle); rest == "" {
		in.send(group)
		return
	}

	var withdraw, ask []outbox.Button
	if run, found := in.lastUpload(stopped); found {
		group = group.Then(in.text(notices.WrongFile.With(fileNames(run))))
		withdraw = row(in.button(notices.Withdraw, verbWithdraw, run.ID))
	}
	if question := questionIn(rest); question != "" {
		id, input := rand.Text(), in.input()
		input.Text = question
		offers.Put(in.tx, id, input, repeatLife)
		in.runner.Tie(in.tx, in.session(), offers.Key(id))
		ask = row(in.button(notices.AskRest.With(agent.Clip(runner.Title(input), 40)), verbAsk, id))
	}
	in.send(group.With(ask, withdraw))
}

// lastUpload returns the person's recent run whose files may be the wrong ones.
func (in incoming) lastUpload(stopped []agent.Run) (agent.Run, bool) {
	for _, run := range runner.Recent(in.tx, in.session(), wrongFileRuns+len(stopped)) {
		dropped := run.Over() && run.Started.IsZero() && (len(stopped) == 0 || run.ID != stopped[0].ID)
		if fileNames(run) != "" && !dropped && in.controls(run) && time.Since(run.Submitted) < wrongFileAge {
			return run, true
		}
	}
	return agent.Run{}, false
}

// fileNames lists the files that came with a run.
func fileNames(run agent.Run) string {
	var names []string
	for _, upload := range run.Input.Uploads {
		if upload.Kind != agent.UploadVoice {
			names = append(names, agent.Clip(upload.Name, 100))
		}
	}
	return agent.Clip(strings.Join(names, ", "), 500)
}

// stopDraft is Telegram's own stop button, which tells nothing of the user.
func (in incoming) stopDraft(draftID int) {
	if active := in.runner.Work(in.tx, in.session()).Active; active != nil && outbox.DraftID(active.ID) == draftID && in.allowed() {
		in.language = originOf(active.Input).Language
		in.stop("")
	}
}

// vacate stops all of a session's runs and says so, unless some are not the
// person's to stop. It reports whether the session is now idle.
func (in incoming) vacate(sessionID string) bool {
	if slices.ContainsFunc(in.runner.Work(in.tx, sessionID).Runs(in.tx), func(run agent.Run) bool { return !in.controls(run) }) {
		in.say(notices.Busy)
		return false
	}
	in.sayStopped(in.runner.Stop(in.tx, sessionID, runner.Everything))
	return true
}

func (in incoming) sayStopped(stopped []agent.Run) {
	if len(stopped) > 0 {
		in.send(in.text(notices.Stopped(stopped, false)).Ending(stopped[0].ID))
	}
}

func (t tapping) withdraw(run agent.Run) {
	if time.Since(run.Submitted) > withdrawalLife {
		t.stale()
		return
	}
	taken, ok := t.runner.Withdraw(t.tx, run, t.controls)
	if !ok {
		t.toast(notices.OthersUsedIt)
		return
	}
	t.sayStopped(taken.Stopped)
	t.erase(func(a agent.Artifact) bool {
		return slices.ContainsFunc(taken.Artifacts, func(made agent.Artifact) bool { return made.ID == a.ID })
	})
	for _, artifact := range taken.Artifacts {
		files.DiscardArtifact(t.tx, artifact)
	}
	t.becomes(i18n.Lines(notices.Withdrawn.With(fileNames(run)), t.keptQuestion(run)))
}

// keptQuestion says how to send a file for the question that is held for a run, if there is one.
func (p place) keptQuestion(run agent.Run) i18n.Text {
	switch {
	case run.Input.Question == "":
		return i18n.Text{}
	case p.private():
		return notices.KeptAsking
	}
	return notices.KeptInGroup
}

func (t tapping) askRest(id string) {
	switch input, found := offers.Get(t.tx, id); {
	case !found || input.Chat != t.home:
		t.stale()
	case !t.owns(input.User):
		t.toast(notices.NotYours)
	default:
		offers.Delete(t.tx, id)
		t.done()
		t.enqueue(t.tx, input)
	}
}
