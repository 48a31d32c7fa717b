// Package notices holds all that the bot says in its own voice, in English and
// Simplified Chinese.
package notices

import (
	"cmp"
	"regexp"
	"strings"
	"time"

	"nightjar/agent"
	"nightjar/agent/runner"
	"nightjar/internal/feature/schedule"
	"nightjar/internal/feature/usage"
	"nightjar/internal/i18n"
)

// Help says how the bot is used.
func Help(owner bool) i18n.Text {
	lines, groups := []i18n.Text{welcome, {}}, [][]Command{Menu, Further}
	if owner {
		groups = append(groups, Owners)
	}
	for _, group := range groups {
		for _, command := range group {
			lines = append(lines, i18n.Verbatim("/%s: %s").With(command.Name, command.Text))
		}
		lines = append(lines, i18n.Text{})
	}
	return i18n.Lines(append(lines, helpFoot)...)
}

// Start greets someone who is new.
func Start() i18n.Text {
	return i18n.Lines(welcome, i18n.Text{}, helpFoot, i18n.New("/help has the rest.", "更多用法见 /help。"))
}

// Queued tells a message its place.
func Queued(ahead runner.Work) i18n.Text {
	return queued.With(1+len(ahead.Queued), activity(*ahead.Active))
}

// Status describes a session's work.
func Status(work runner.Work) i18n.Text {
	if work.Active == nil {
		return Idle
	}
	waiting := noneQueued
	if len(work.Queued) > 0 {
		waiting = someQueued.With(i18n.Message.Count(len(work.Queued)))
	}
	return i18n.Lines(activity(*work.Active), waiting, runID.With(work.Active.ID))
}

func activity(run agent.Run) i18n.Text {
	switch run.Status {
	case agent.StatusQueued:
		return aboutTo.With(Quote(run))
	case agent.StatusWaiting:
		return awaiting.With(Quote(run))
	}
	doing := thinking
	if upload, ok := run.PendingUpload(); ok {
		doing = receiving.With(upload.Name)
	} else if call, ok := run.PendingCall(); ok {
		doing = running.With(agent.Clip(call.Name, 70))
	}
	elapsed := time.Since(run.Started).Round(time.Second)
	if elapsed < time.Second {
		return justStarted.With(Quote(run), doing)
	}
	return working.With(Quote(run), doing, i18n.Duration(elapsed))
}

// Stopped says what a stop ended, and whether it left others' runs alone.
func Stopped(runs []agent.Run, othersLeft bool) i18n.Text {
	const named = 5
	first, rest := Quote(runs[0]), runs[1:]
	if len(rest) == 0 && othersLeft {
		return stoppedOwn.With(first)
	} else if len(rest) == 0 {
		return stopped.With(first)
	}
	lines := []i18n.Text{dropped.With(first, i18n.Message.Count(len(rest)))}
	for _, run := range rest[:min(len(rest), named)] {
		lines = append(lines, i18n.Verbatim("• "+Quote(run)))
	}
	if len(rest) > named {
		lines = append(lines, andMore.With(len(rest)-named))
	}
	return i18n.Lines(lines...)
}

// Failed gives the cause of a run's failure and its id, with what the log engine found or the run did.
func Failed(run agent.Run) i18n.Text {
	text := failed.With(i18n.Failure(run.Failure))
	if findings := run.Findings(); findings != "" {
		text = i18n.Lines(i18n.Verbatim(strings.TrimSpace(findings)), i18n.Text{}, engineOnly.With(i18n.Failure(run.Failure)))
	} else if run.Input.Task == agent.TaskScheduled {
		text = i18n.Lines(scheduled.With(run.Input.Text), i18n.Text{}, text)
	}
	var done []i18n.Text
	for _, step := range run.Steps {
		if result := step.Result; step.Kind == agent.StepTool && result.Status == agent.ToolOK && run.Findings() == "" {
			done = append(done, i18n.Verbatim("• %s").With(i18n.Work(*result, 150)))
		}
	}
	if len(done) > 0 {
		text = i18n.Lines(text, doneSoFar, i18n.Lines(done[max(0, len(done)-5):]...))
	}
	return i18n.Lines(text, runID.With(run.ID))
}

// Unread says that a run did without one of its uploads, and why.
func Unread(run agent.Run, failure *agent.Failure) i18n.Text {
	for _, upload := range run.Input.Uploads {
		if failure.Code == agent.CodeTooBig && upload.Name == failure.File {
			return tooBig.With(upload.Name, float64(upload.Size)/(1<<20))
		}
	}
	if failure.Code == agent.CodeNoVision {
		return blind
	}
	return notReceived.With(i18n.Failure(failure))
}

// Approval asks for a decision on a call.
func Approval(call agent.ToolCall, within time.Duration) i18n.Text {
	return approval.With(call.Name, i18n.Duration(within))
}

// Link delivers an artifact. The address stands as text, since Telegram drops a
// link to a host that it finds odd.
func Link(artifact agent.Artifact, address string, expires i18n.Text) i18n.Text {
	caption := file.With(artifact.Name, i18n.Size(artifact.Size))
	if artifact.Kind == agent.KindReport {
		caption = report.With(cmp.Or(artifact.Title, artifact.Name))
	}
	return link.With(caption, address, expires)
}

// File is a line of /files.
func File(f agent.File, zone *time.Location) i18n.Text {
	return keptUntil.With(f.Name, i18n.Size(f.Size), i18n.Expiry(f.Expires, zone))
}

// Schedule says what an entry asks and when.
func Schedule(entry schedule.Entry) i18n.Text {
	zone, text := entry.Input.Location(), i18n.Verbatim(entry.Input.Text)
	if entry.Input.Watch != nil {
		text = i18n.New("%s (I'll write only if something is new)", "%s（有新情况才通知）").With(text)
	}
	if entry.Cron == "" {
		return once.With(text, Instant(entry.Next.In(zone)), zone)
	}
	return recurring.With(text, Instant(entry.Next.In(zone)), zone, rhythm(entry.Cron))
}

// rhythm puts the common cron rules in words.
func rhythm(cron string) i18n.Text {
	for pattern, words := range map[string]i18n.Text{
		`\* \* \* \*`: hourly, `\d+ \* \* \*`: daily, `\d+ \* \* (1-5|mon-fri)`: weekdays, `\d+ \* \* \w+`: weekly, `\d+ \d+ \* \*`: monthly,
	} {
		if fits, _ := regexp.MatchString(`(?i)^\d+ `+pattern+`$`, cron); fits {
			return words
		}
	}
	return byCron.With(cron)
}

// Usage is a line of /usage.
func Usage(period i18n.Text, total usage.Total, currency string) i18n.Text {
	text := tokens.With(period, i18n.Number(total.Input), i18n.Number(total.Output))
	if total.Unpriced == total.Tokens() {
		return text
	}
	text = cost.With(text, i18n.Money(total.Cost)+" "+currency)
	if total.Unpriced > 0 {
		return partlyPriced.With(text, i18n.Number(total.Unpriced))
	}
	return text
}

// Instant writes a date and time of day.
func Instant(t time.Time) i18n.Text { return instantLayout.Date(t) }

// Quote names a run by its input.
func Quote(run agent.Run) string { return "“" + runner.Title(run.Input) + "”" }
