package bot

import (
	"regexp"
	"strings"

	"nightjar/agent"
	"nightjar/bot/internal/notices"
)

// commands is by name. None waits for a run.
var commands = map[string]func(in incoming, argument string){
	"start":     func(in incoming, _ string) { in.say(notices.Start()) },
	"help":      func(in incoming, _ string) { in.say(notices.Help(in.isOwner())) },
	"status":    func(in incoming, _ string) { in.say(notices.Status(in.runner.Work(in.tx, in.session()))) },
	"stop":      incoming.stop,
	"new":       incoming.newSession,
	"sessions":  incoming.listSessions,
	"forget":    incoming.askToForget,
	"compact":   incoming.compact,
	"files":     incoming.listFiles,
	"explore":   func(in incoming, _ string) { in.offerExplorer(in.session()) },
	"upload":    incoming.offerUpload,
	"timezone":  incoming.timezone,
	"model":     incoming.model,
	"usage":     incoming.usage,
	"memory":    incoming.listMemories,
	"schedules": incoming.listSchedules,
	"alerts":    incoming.offerAlerts,
	"runs":      incoming.listRuns,
	"trace":     incoming.showTrace,
	"dashboard": ownerOnly(incoming.offerDashboard),
	"invite":    ownerOnly(incoming.invite),
	"people":    ownerOnly(incoming.listPeople),
	"allow":     incoming.allowGroup,
}

// ownerOnly keeps a command to the owner, in private.
func ownerOnly(command func(incoming, string)) func(incoming, string) {
	return func(in incoming, argument string) {
		switch {
		case !in.isOwner():
			in.say(notices.OwnerOnly)
		case !in.private():
			in.say(notices.PrivateOnly)
		default:
			command(in, argument)
		}
	}
}

var commandPattern = regexp.MustCompile(`(?s)^\s*/(\w+)(?:@(\w+))?(?:[\s,!]+(.*)|\.?)$`)

// parseCommand returns a command's name, in lower case, or "" if text is not a
// command for this bot.
func parseCommand(text, username string) (name, argument string) {
	match := commandPattern.FindStringSubmatch(text)
	if match == nil || match[2] != "" && !strings.EqualFold(match[2], username) {
		return "", ""
	}
	return strings.ToLower(match[1]), strings.TrimSpace(match[3])
}

// command carries out a command, and reports whether it was one.
func (in incoming) command(name, argument string) bool {
	if command, known := commands[name]; known {
		command(in, argument)
		return true
	}
	if name == "" || argument != "" { // Such as "/tmp is full".
		return false
	}
	in.say(notices.UnknownCommand)
	return true
}

// ask submits a text that came by way of a command or a button.
func (in incoming) ask(text string, task agent.Task) {
	input := in.input()
	input.Text, input.Task = text, task
	in.enqueue(in.tx, input)
}
