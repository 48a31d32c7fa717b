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
	"nightjar/internal/files"
	"nightjar/internal/observe/trace"
)

// Help says how the bot is used.
func Help(owner bool) Text {
	lines, groups := []Text{welcome, {}}, [][]Command{Menu, Further}
	if owner {
		groups = append(groups, Owners)
	}
	for _, group := range groups {
		for _, command := range group {
			lines = append(lines, Verbatim("/%s: %s").With(command.Name, command.Text))
		}
		lines = append(lines, Text{})
	}
	return Lines(append(lines, helpFoot)...)
}

// Start greets someone who is new.
func Start() Text {
	return Lines(welcome, Text{}, helpFoot, Text{"/help has the rest.", "更多用法见 /help。"})
}

// Queued tells a message its place.
func Queued(ahead runner.Work) Text { return queued.With(1+len(ahead.Queued), activity(*ahead.Active)) }

// Status describes a session's work.
func Status(work runner.Work) Text {
	if work.Active == nil {
		return Idle
	}
	waiting := noneQueued
	if len(work.Queued) > 0 {
		waiting = someQueued.With(countMessages(len(work.Queued)))
	}
	return Lines(activity(*work.Active), waiting, runID.With(work.Active.ID))
}

func activity(run agent.Run) Text {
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
	return working.With(Quote(run), doing, time.Since(run.Started).Round(time.Second))
}

// Stopped says what a stop ended, and whether it left others' runs alone.
func Stopped(runs []agent.Run, othersLeft bool) Text {
	const named = 5
	first, rest := Quote(runs[0]), runs[1:]
	if len(rest) == 0 && othersLeft {
		return stoppedOwn.With(first)
	} else if len(rest) == 0 {
		return stopped.With(first)
	}
	lines := []Text{dropped.With(first, countMessages(len(rest)))}
	for _, run := range rest[:min(len(rest), named)] {
		lines = append(lines, Verbatim("• "+Quote(run)))
	}
	if len(rest) > named {
		lines = append(lines, andMore.With(len(rest)-named))
	}
	return Lines(lines...)
}

// Failed gives the cause of a run's failure and its id, with what the log engine found or the run did.
func Failed(run agent.Run) Text {
	text := failed.With(cause(run.Failure))
	if findings := run.Findings(); findings != "" {
		text = Lines(Verbatim(strings.TrimSpace(findings)), Text{}, engineOnly.With(cause(run.Failure)))
	} else if run.Input.Task == agent.TaskScheduled {
		text = Lines(scheduled.With(run.Input.Text), Text{}, text)
	}
	var done []string
	for _, step := range run.Steps {
		if result := step.Result; step.Kind == agent.StepTool && result.Status == agent.ToolOK && run.Findings() == "" {
			done = append(done, "\n• "+agent.Clip(result.Tool+": "+strings.Join(strings.Fields(result.User), " "), 150))
		}
	}
	if len(done) > 0 {
		text = Lines(text, doneSoFar.With(strings.Join(done[max(0, len(done)-5):], "")))
	}
	return Lines(text, runID.With(run.ID))
}

// chineseCauses stand before a failure's own words, which hold its details.
var chineseCauses = map[agent.Code]string{
	agent.CodeNoModel:       "尚未配置模型",
	agent.CodeModelDown:     "模型暂时不可用",
	agent.CodeModelSilent:   "模型长时间没有响应",
	agent.CodeModelRefused:  "模型拒绝了请求",
	agent.CodeModelKey:      "模型服务商拒绝了 API 密钥",
	agent.CodeModelCredit:   "模型账户余额不足",
	agent.CodeModelUnknown:  "服务商没有这个模型",
	agent.CodeOverflow:      "内容超出了模型的上下文长度",
	agent.CodeEmptyAnswer:   "模型两次给出空回答",
	agent.CodeRunTimeout:    "超过了时间上限",
	agent.CodeUploadFailed:  "文件没有保存，也没有读取",
	agent.CodeUnreadable:    "文件无法读取",
	agent.CodeLongSummary:   "模型写不出足够短的摘要",
	agent.CodeDailyCap:      "今天的用量已达上限，UTC 0 点重置",
	agent.CodeOutOfAttempts: "任务多次被中断",
}

func cause(failure *agent.Failure) Text {
	words := strings.TrimRight(failure.Cause, ". ")
	return Text{words, cmp.Or(chineseCauses[failure.Code], "出错了") + "（" + words + "）"}
}

// Unread says that a run did without one of its uploads, and why.
func Unread(run agent.Run, failure *agent.Failure) Text {
	for _, upload := range run.Input.Uploads {
		if failure.Code == agent.CodeTooBig && upload.Name == failure.File {
			return tooBig.With(upload.Name, float64(upload.Size)/(1<<20))
		}
	}
	if failure.Code == agent.CodeNoVision {
		return blind
	}
	return notReceived.With(strings.TrimRight(failure.Cause, ". "))
}

// Approval asks for a decision on a call.
func Approval(call agent.ToolCall, within time.Duration) Text {
	return approval.With(call.Name, strings.Replace(within.String(), "m0s", "m", 1))
}

// Link delivers an artifact. The address stands as text, since Telegram drops a
// link to a host that it finds odd.
func Link(artifact agent.Artifact, address string, expires time.Time) Text {
	caption := file.With(artifact.Name, files.Size(artifact.Size))
	if artifact.Kind == agent.KindReport {
		caption = report.With(cmp.Or(artifact.Title, artifact.Name))
	}
	return link.With(caption, address, date(expires, dayLayout))
}

// File is a line of /files.
func File(f agent.File, zone *time.Location) Text {
	return keptUntil.With(f.Name, files.Size(f.Size), date(f.Expires.In(zone), dayLayout))
}

// Schedule says what an entry asks and when.
func Schedule(entry schedule.Entry) Text {
	zone := entry.Input.Location()
	if entry.Cron == "" {
		return once.With(entry.Input.Text, Instant(entry.Next.In(zone)), zone)
	}
	return recurring.With(entry.Input.Text, Instant(entry.Next.In(zone)), zone, rhythm(entry.Cron))
}

// rhythm puts the common cron rules in words.
func rhythm(cron string) Text {
	for pattern, words := range map[string]Text{
		`\* \* \* \*`: hourly, `\d+ \* \* \*`: daily, `\d+ \* \* (1-5|mon-fri)`: weekdays, `\d+ \* \* \w+`: weekly, `\d+ \d+ \* \*`: monthly,
	} {
		if fits, _ := regexp.MatchString(`(?i)^\d+ `+pattern+`$`, cron); fits {
			return words
		}
	}
	return byCron.With(cron)
}

// Usage is a line of /usage.
func Usage(period Text, total usage.Total) Text {
	text := tokens.With(period, trace.Number(total.Input), trace.Number(total.Output))
	if total.Unpriced == total.Tokens() {
		return text
	}
	if text = cost.With(text, trace.Money(total.Cost)); total.Unpriced > 0 {
		return partlyPriced.With(text, trace.Number(total.Unpriced))
	}
	return text
}

// Instant writes a date and time of day.
func Instant(t time.Time) Text { return date(t, instantLayout) }

func date(t time.Time, layout Text) Text { return Text{t.Format(layout.en), t.Format(layout.zh)} }

// Quote names a run by its input.
func Quote(run agent.Run) string { return "“" + runner.Title(run.Input) + "”" }

func countMessages(n int) Text {
	if n == 1 {
		return oneMessage.With(n)
	}
	return messages.With(n)
}
