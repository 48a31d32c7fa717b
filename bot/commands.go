package bot

import (
	"regexp"
	"strings"

	"nightjar/agent"
	"nightjar/bot/internal/notices"
)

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

// command carries out a command, and reports whether it was one. None waits for a run.
func (in incoming) command(name, argument string) bool {
	switch name {
	case "start", "help":
		in.say(notices.Help())
	case "status":
		session, _ := in.runner.Current(in.tx, in.conversation())
		in.say(notices.Status(in.runner.Work(in.tx, session)))
	case "stop":
		if !in.stop() {
			in.say(notices.Idle)
		}
	case "new":
		in.stop()
		session := in.runner.Open(in.tx, in.conversation())
		in.say(notices.NewSession)
		if argument != "" && in.message.Document == nil {
			_, _, _ = in.runner.Submit(in.tx, session, agent.Input{Text: argument, ReplyTo: in.address().String()}) // Its queue is empty.
		}
	default:
		if name == "" || argument != "" { // Such as "/tmp is full".
			return false
		}
		in.say(notices.UnknownCommand)
	}
	return true
}

// stop ends the conversation's work and says so. It reports whether there was any.
func (in incoming) stop() bool {
	session, _ := in.runner.Current(in.tx, in.conversation())
	stopped := in.runner.Stop(in.tx, session)
	if len(stopped) > 0 {
		in.say(notices.Stopped(stopped))
	}
	return len(stopped) > 0
}

// stopPattern is a stop phrase, then a break. A mark that joins words, as in
// "stop.sh", "stop-words" or "stop:8080", is no break.
var stopPattern = regexp.MustCompile(`(?i)^\s*(?:` +
	`(?:(?:please|ok|okay|no|wait)[,\s]+)?(?:stop|cancel|abort|halt)(?:\s+(?:it|that|this|now|please|stop))*` +
	`|(?:请|先|快)*(?:停+|停止|停下来?|暂停|取消)(?:一下|下)?吧?` +
	`)[\t\p{Zs}]*(?:$|[\r\n,;!?…，。；：！？、～—–\p{So}]|[.:~-]+(?:$|[^\w/.:-])|\.\.)`)

func isStopPhrase(text string) bool { return stopPattern.MatchString(text) }
