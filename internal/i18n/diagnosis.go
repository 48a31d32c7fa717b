package i18n

import (
	"nightjar/internal/logs"
	"nightjar/internal/logs/diagnose"
	"nightjar/internal/logs/note"
)

// Verdict says whether anything failed. It claims nothing about what was not read.
func Verdict(f *diagnose.Findings) Text {
	hasJobs := len(f.Jobs) > 0
	switch {
	case f.Verdict == diagnose.Failure && hasJobs && f.Jobs[0].Outcome == diagnose.Failure:
		return New("The run failed.", "这次运行失败了。")
	case f.Verdict == diagnose.Failure:
		return New("Something failed.", "发生了故障。")
	case f.Events == 0:
		return New("Unclear: there is no event to judge by.", "不确定：没有可供判断的事件。")
	case f.Verdict == diagnose.Unclear && len(f.Suspects) == 0 && !f.Complete():
		return New("Unclear: what was read shows no failure, but not all was read.", "不确定：已读部分没有故障，但没有读完。")
	case f.Verdict == diagnose.Unclear && len(f.Suspects) == 0:
		return New("Unclear: nothing says whether it worked or failed.", "不确定：没有内容表明成功还是失败。")
	case f.Verdict == diagnose.Unclear:
		return New("Unclear: there are signs of trouble, but none proves a failure.", "不确定：有异常迹象，但不足以证明发生了故障。")
	case hasJobs && len(f.Jobs) == len(f.Files):
		return New("No failure found: the run passed.", "未发现故障：这次运行成功了。")
	case f.Levels.Failures() > 0:
		return New("No failure found. Its errors (%s) look everyday: few, steady, or only at start-up.",
			"未发现故障。其中的错误（%s 条）像是日常现象：数量少、频率稳定，或只出现在启动时。").With(Number(f.Levels.Failures()))
	}
	return New("No failure found.", "未发现故障。")
}

// Reasons says why a line is suspected, and then what speaks against it.
func Reasons(s diagnose.Suspect) (all []Text) {
	for _, r := range s.Reasons {
		words := grounds[r.Ground]
		if len(r.Sources) > 0 {
			words = words.With(someOf(r.Sources))
		}
		all = append(all, words)
	}
	return all
}

func someOf(names []string) Text {
	const most = 2
	var named []Text
	for _, name := range names[:min(len(names), most)] {
		named = append(named, Source(name))
	}
	if len(names) > most {
		return New("%s and %d more", "%s 等另外 %d 个").With(List(named...), len(names)-most)
	}
	return List(named...)
}

var grounds = map[diagnose.Ground]Text{
	diagnose.Announced:    New("announces an error", "明确报错"),
	diagnose.FailureWords: New("worded as a failure", "措辞像是失败"),
	diagnose.DoubtWords:   New("may mean a failure", "可能表示失败"),
	diagnose.GraveWords:   New("a grave kind of failure", "属于严重故障"),
	diagnose.Located:      New("names a place in a file", "指出了文件中的位置"),
	diagnose.OnlyWarns:    New("but only a warning", "但只是警告"),

	diagnose.FailedTest:      New("a failed test", "失败的测试"),
	diagnose.FirstFailedTest: New("the first to fail", "最先失败"),
	diagnose.InFailedTest:    New("written by a failed test", "出自失败的测试"),
	diagnose.InFailingStep:   New("in the failing step", "在失败的步骤中"),
	diagnose.NearExit:        New("near the exit", "靠近退出处"),
	diagnose.LastWords:       New("among the last lines before the exit", "是退出前的最后几行"),
	diagnose.OpensTrouble:    New("the first of a run of errors", "是一连串错误的第一条"),
	diagnose.Echo:            New("but only sums up", "但只是总结"),
	diagnose.StackFrame:      New("but only a stack frame", "但只是栈帧"),
	diagnose.Repeated:        New("but like others here", "但与其他条目类似"),
	diagnose.Beside:          New("but beside a likelier line", "但紧邻更可疑的行"),
	diagnose.Outlived:        New("but its step passed", "但所在步骤成功了"),
	diagnose.AfterExit:       New("but after the exit", "但在退出之后"),

	diagnose.FatalLevel:   New("logged as fatal", "级别为致命"),
	diagnose.ErrorLevel:   New("logged as an error", "级别为错误"),
	diagnose.WarningLevel: New("logged as a warning", "级别为警告"),
	diagnose.OnlyInfo:     New("but only logged as info", "但级别只是信息"),
	diagnose.OnlyStatus:   New("but a status code does not say why", "但状态码不说明原因"),
	diagnose.Overshadowed: New("but an error of the same moment says more", "但同一时刻的错误更能说明问题"),
	diagnose.HasTrace:     New("has a stack trace", "带有堆栈"),
	diagnose.Many:         New("comes often", "次数多"),
	diagnose.Surge:        New("rose suddenly", "突然增多"),
	diagnose.Persistent:   New("there all along", "一直存在"),
	diagnose.Prominent:    New("a large share of its log", "占其日志的很大比例"),
	diagnose.Ongoing:      New("goes on to the end", "一直持续到最后"),
	diagnose.EndsLog:      New("ends its log", "是其日志的结尾"),
	diagnose.FirstToFail:  New("first to fail", "最先出错"),
	diagnose.Named:        New("its source is named by the errors of %s", "%s 的错误提到了它的来源"),
	diagnose.FellSilent:   New("its source's last line as the failure began", "是故障开始时其来源的最后一行"),
	diagnose.CameBack: New("its source fell silent as the failure began and starts here with no word of stopping, as after a crash or a kill",
		"其来源在故障开始时不再有日志，在此处未经停止就重新启动，像是崩溃或被杀"),
	diagnose.StoppedBefore: New("a stop just before the failure", "故障前不久的停止"),
	diagnose.NewBefore:     New("new just before the failure", "故障前不久首次出现"),
	diagnose.ChangeBefore:  New("a change just before the failure", "故障前不久的变更"),
	diagnose.BlamesOther:   New("but it points at %s", "但它指向 %s"),
	diagnose.FollowsOther:  New("but %s failed or stopped earlier", "但 %s 更早出错或停止"),
	diagnose.StartUp:       New("but only at start-up", "但只出现在启动时"),
	diagnose.Everyday:      New("but steady and seldom", "但频率低且稳定"),
	diagnose.SameSource:    New("but its source has likelier lines", "但同一来源有更可疑的行"),
	diagnose.CloseBefore:   New("only moments before", "相隔极短"),
	diagnose.Mute:          New("all that its program logged", "是该程序仅有的日志"),
	diagnose.Shared:        New("but several services log it alike", "但多个服务都有同样的记录"),
}

// Turn names what happened to a source.
func Turn(link diagnose.Link) Text {
	switch link.Turn {
	case diagnose.Failed:
		return New("fails", "出错")
	case diagnose.Changed:
		return New("changes", "变更")
	case diagnose.Restarted:
		return New("restarts (a change)", "重启（变更）")
	case diagnose.Stopped:
		return New("stops", "停止")
	case diagnose.Recovered:
		return New("recovers", "恢复")
	case diagnose.Calmed:
		return New("fails for the last time", "最后一次出错")
	case diagnose.Novel:
		return New("says something new", "出现新消息")
	case diagnose.WentSilent:
		if link.Until.IsZero() {
			return New("falls silent after", "此后不再有日志")
		}
		return New("is silent for about %s", "约 %s没有日志").With(Duration(link.Until.Sub(link.Time)))
	}
	return Verbatim(string(link.Turn))
}

// Skew warns of a file that seems to be in another zone than the rest.
func Skew(s diagnose.Skew) Text {
	words := New("%s names no zone, and seems to be %d h ahead of the other files. If so, the order of events across files is wrong until it is given its own zone.",
		"%s 没有注明时区，似乎比其他文件快 %d 小时。若是如此，在为它指定时区之前，跨文件的先后顺序是错的。")
	if s.Hours < 0 {
		words = New("%s names no zone, and seems to be %d h behind the other files. If so, the order of events across files is wrong until it is given its own zone.",
			"%s 没有注明时区，似乎比其他文件慢 %d 小时。若是如此，在为它指定时区之前，跨文件的先后顺序是错的。")
	}
	return words.With(s.File, max(s.Hours, -s.Hours))
}

// Values lists what stood most often in one place of a message: "from: 10.0.0.1 ×276, 10.0.0.2 ×46 (of 14)".
func Values(v diagnose.Values) Text {
	times := Verbatim("%s ×%s")
	if v.Estimated {
		times = New("%s about ×%s", "%s 约 ×%s")
	}
	var parts []Text
	for _, value := range v.Top {
		parts = append(parts, times.With(value.Text, Number(value.Count)))
	}
	if v.Distinct > len(v.Top) {
		parts = append(parts, Verbatim("…"))
	}
	if v.After == "" {
		return List(parts...)
	}
	return New("%s: %s", "%s：%s").With(v.After, List(parts...))
}

// Guesses says what of the dates was not in the files: "year and zone guessed". It is empty if nothing was.
func Guesses(a *logs.Analysis) Text {
	var guessed []Text
	for _, part := range guessedParts {
		if a.HasNote(part.code) {
			guessed = append(guessed, part.name)
		}
	}
	if len(guessed) == 0 {
		return Text{}
	}
	return New("%s guessed", "%s是猜测的").With(New(" and ", "和").Join(guessed...))
}

var guessedParts = []struct {
	code note.Code
	name Text
}{
	{note.AssumedYear, New("year", "年份")},
	{note.AssumedDate, New("date", "日期")},
	{note.AssumedOrder, New("day-month order", "日月顺序")},
	{note.AssumedZone, New("zone", "时区")},
}

// Outcome says how a job went.
func Outcome(job diagnose.Job) Text {
	switch job.Outcome {
	case diagnose.Failure:
		return New("%s failed", "%s 失败了").With(job.File)
	case diagnose.NoFailure:
		return New("%s passed", "%s 成功了").With(job.File)
	}
	return New("%s states no outcome", "%s 没有说明结果").With(job.File)
}

// Likeliest introduces the first suspect.
func Likeliest(verdict diagnose.Verdict) Text {
	if verdict == diagnose.Failure {
		return New("Likeliest cause (a guess):", "最可能的原因（推测）：")
	}
	return New("Likeliest cause, if anything failed (a guess):", "如果确有故障，最可能的原因（推测）：")
}
