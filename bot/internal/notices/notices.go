// Package notices holds all that the bot says in its own voice.
package notices

import (
	"fmt"
	"strings"
	"time"

	"nightjar/agent"
	"nightjar/agent/runner"
	"nightjar/internal/files"
)

// Notices with nothing to fill in.
const (
	Welcome agent.Notice = "I'm Nightjar. Ask me anything, or send a log file and ask what broke: " +
		"I read all of it, and answer with a report."
	Paired         agent.Notice = "You are now this bot's owner. Nobody else can use it."
	Idle           agent.Notice = "Nothing is running."
	NewSession     agent.Notice = "New conversation. Earlier messages and files are set aside."
	UnknownCommand agent.Notice = "I don't know that command. /help lists the ones I do."
	Unreadable     agent.Notice = "I haven't read that message: I can only read text and files. " +
		"Type it out, or attach it as a file."
	StepLimit agent.Notice = "This answer is partial: I reached my step limit. Ask me to go on if you need more."
	Truncated agent.Notice = "This answer was cut short by the model's output limit. Ask me to go on for the rest."
	HowToLink agent.Notice = "To get links in place of files, set NIGHTJAR_PUBLIC_URL to an address of " +
		"this server that your phone can reach."
)

func notice(format string, args ...any) agent.Notice {
	return agent.Notice(fmt.Sprintf(format, args...))
}

// Command is an entry of the menu.
type Command struct{ Name, Description string }

// Commands is the menu.
var Commands = []Command{
	{"stop", "Stop the current work and drop the queue"},
	{"status", "Show what is running and what is waiting"},
	{"new", "Start a new conversation"},
	{"help", "Show what I can do"},
}

// Help says how the bot is used.
func Help() agent.Notice {
	menu := ""
	for _, command := range Commands {
		menu += fmt.Sprintf("/%s: %s\n", command.Name, command.Description)
	}
	return notice("%s\n\n%s\nMessages that you send while I work wait their turn. Just saying \"stop\" stops me too.", Welcome, menu)
}

// Stranger tells someone who is not allowed what to pass on to the owner.
func Stranger(user int64) agent.Notice {
	return notice("This is a private bot. To get in, give its owner your Telegram id: %d", user)
}

// Queued tells a message its place.
func Queued(ahead runner.Work) agent.Notice {
	return notice("Queued, %d ahead. %s", 1+len(ahead.Queued), activity(*ahead.Active))
}

// QueueFull refuses a message.
func QueueFull(waiting int) agent.Notice {
	return notice("I haven't taken that message: the queue is full, with %s waiting. "+
		"Send it again in a moment, or /stop to clear the queue.", count(waiting, "message"))
}

// Status describes a session's work.
func Status(work runner.Work) agent.Notice {
	if work.Active == nil {
		return Idle
	}
	waiting := "Nothing is queued."
	if len(work.Queued) > 0 {
		waiting = fmt.Sprintf("Queued: %s.", count(len(work.Queued), "message"))
	}
	return notice("%s\n%s\nRun %s", activity(*work.Active), waiting, work.Active.ID)
}

func activity(run agent.Run) string {
	if run.Status == agent.StatusQueued {
		return fmt.Sprintf("About to start on %s.", quote(run))
	}
	doing := "waiting for the model"
	if upload, ok := run.PendingUpload(); ok {
		doing = "receiving " + upload.Name
	} else if call, ok := run.PendingCall(); ok {
		doing = "running " + agent.Clip(call.Name, 60)
	}
	return fmt.Sprintf("Working on %s: %s (%s so far).", quote(run), doing, time.Since(run.Started).Round(time.Second))
}

// Stopped says what a stop ended: the active run, then those that were queued.
func Stopped(runs []agent.Run) agent.Notice {
	const named = 5
	if len(runs) == 0 {
		return Idle
	}
	dropped := runs[1:]
	if len(dropped) == 0 {
		return notice("Stopped %s. Nothing was queued.", quote(runs[0]))
	}
	text := fmt.Sprintf("Stopped %s, and dropped %s:", quote(runs[0]), count(len(dropped), "queued message"))
	for _, run := range dropped[:min(len(dropped), named)] {
		text += "\n• " + quote(run)
	}
	if len(dropped) > named {
		text += fmt.Sprintf("\n• and %d more", len(dropped)-named)
	}
	return agent.Notice(text)
}

// Failed gives the cause of a run's failure, and its id.
func Failed(run agent.Run) agent.Notice {
	return notice("I couldn't finish: %s.\nRun %s", cause(run.Failure), run.ID)
}

// EngineOnly gives the log engine's findings, and says why there is no more.
func EngineOnly(run agent.Run) agent.Notice {
	return notice("%s\n\nThat is the log engine's summary. I can't say more, because %s.\nRun %s",
		strings.TrimSpace(run.Findings()), cause(run.Failure), run.ID)
}

// UploadFailed names a file that a run had to do without.
func UploadFailed(failure *agent.Failure) agent.Notice { return notice("%s.", cause(failure)) }

func cause(failure *agent.Failure) string { return strings.TrimRight(failure.Cause, ". ") }

// TooBig completes a sentence about a file that Telegram will not hand over.
func TooBig(size, limit int64) agent.Notice {
	return notice("it is %.1f MB, and Telegram lets bots download only %d MB. "+
		"Compress it (zip or gzip), or cut out the hours that matter, and send it again", float64(size)/(1<<20), limit>>20)
}

// Link delivers an artifact. The address stands as text, since Telegram drops a
// link to a host that it finds odd.
func Link(artifact agent.Artifact, address string, expires time.Time) agent.Notice {
	return notice("%s\n%s\nAnyone with this link can open it until %s.", Caption(artifact), address, expires.Format("2 Jan 2006"))
}

// Caption names an artifact.
func Caption(artifact agent.Artifact) agent.Notice {
	if artifact.Kind == agent.KindReport {
		return notice("Report: %s", strings.TrimSuffix(artifact.Name, ".html"))
	}
	return notice("File: %s (%s)", artifact.Name, files.Size(artifact.Size))
}

// NotSent stands in for an artifact that could not be delivered.
func NotSent(artifact agent.Artifact) agent.Notice {
	return notice("I made %s, but couldn't send it. Ask me to make it again.", artifact.Name)
}

func quote(run agent.Run) string { return "“" + runner.Title(run.Input) + "”" }

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
