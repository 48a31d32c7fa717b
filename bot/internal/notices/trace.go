package notices

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"nightjar/agent"
	"nightjar/internal/observe/trace"
)

// Runs, traces and the dashboard.
var (
	NoRuns        = Text{"There are no such runs here.", "这里没有这样的运行。"}
	NoSuchRun     = Text{"There is no run with that id here. /runs lists them.", "这里没有这个编号的运行。发送 /runs 查看列表。"}
	LongerID      = Text{"Give more of the run's id. /runs lists them.", "请提供更完整的运行编号。发送 /runs 查看列表。"}
	UnknownStatus = Text{"Send /runs alone, or with one of: queued, running, waiting_approval, completed, failed, stopped.", "请单独发送 /runs，或加上其中之一：queued、running、waiting_approval、completed、failed、stopped。"}
	TracesUnread  = Text{"I can't read the runs just now. Try again shortly.", "暂时无法读取运行记录，请稍后再试。"}
	Dashboard     = Text{"This link opens the dashboard for %d minutes. It shows everyone's runs, so keep it to yourself:\n%s", "此链接可在 %d 分钟内打开仪表盘。其中有所有人的运行记录，请勿转发：\n%s"}
	NoDashboard   = Text{"The dashboard needs NIGHTJAR_PUBLIC_URL. Until that is set, use /runs and /trace.", "仪表盘需要设置 NIGHTJAR_PUBLIC_URL。在此之前请使用 /runs 和 /trace。"}

	howToTrace = Text{"/trace %s shows what happened in the first.", "发送 /trace %s 查看第一条的经过。"}
	byUser     = Text{"%s · user %s", "%s · 用户 %s"}
	waitingFor = Text{"Waiting for %s, %s so far.", "正在等待%s，已等 %s。"}
	leftOut    = Text{"… %d more; nightjar runs has them all …", "…… 另有 %d 条，可用 nightjar runs 查看全部 ……"}
	turnSize   = Text{"%d messages, %s tokens in, %s out", "%d 条消息，输入 %s tokens，输出 %s"}
	tryNumber  = Text{"try %d", "第 %d 次尝试"}
	runLayout  = Text{"2 Jan 15:04", "1月2日 15:04"}
)

var chineseStatuses = map[agent.Status]string{
	agent.StatusQueued: "排队中", agent.StatusRunning: "运行中", agent.StatusWaiting: "等待批准",
	agent.StatusCompleted: "已完成", agent.StatusFailed: "失败", agent.StatusStopped: "已停止",
}

var chineseWaits = map[trace.Awaited]string{
	trace.ForTurn: "前面的消息", trace.ForUpload: "上传", trace.ForApproval: "批准", trace.ForTool: "工具", trace.ForModel: "模型",
}

// chineseFacts has the kinds that a chat is shown. The rest are bookkeeping.
var chineseFacts = map[agent.EventKind]string{
	agent.EventModelStart: "正在调用模型", agent.EventModelEnd: "模型", agent.EventToolStart: "正在运行工具", agent.EventToolEnd: "工具",
	agent.EventCompaction: "压缩对话", agent.FactApprovalAsked: "请求批准", agent.FactRunLeft: "运行中断",
	agent.FactMemoryRecalled: "读取记忆", agent.FactMemorySaved: "保存记忆", agent.FactAnswer: "已给出回答",
	agent.EventKind(agent.StepUpload): "上传", agent.EventKind(agent.StepApproval): "批准结果", agent.EventKind(agent.StepObjection): "回答被退回",
}

// Runs lists runs for a reader, and names the user of each that is another's.
func Runs(runs []trace.Summary, reader string, zone *time.Location) Text {
	if len(runs) == 0 {
		return NoRuns
	}
	var lines []Text
	for _, run := range runs {
		lines = append(lines, summary(run, run.ShortID(), reader, zone), Text{})
	}
	return Lines(append(lines, howToTrace.With(runs[0].ShortID()))...)
}

func summary(run trace.Summary, id, reader string, zone *time.Location) Text {
	status := Text{string(run.Status), chineseStatuses[run.Status]}
	head := Verbatim("%s · %s · %s · %s").With(id, status, date(run.Submitted.In(zone), runLayout), trace.Span(run.Duration))
	if run.User != reader {
		head = byUser.With(head, run.User)
	}
	var note Text
	if w := run.Waiting; w != nil {
		name := strings.TrimRight(" "+brief(w.Name), " ")
		note = waitingFor.With(Text{string(w.For) + name, chineseWaits[w.For] + name}, trace.Span(w.Duration))
	} else if run.Code != "" {
		note = Verbatim("%s: %s").With(run.Code, cause(&agent.Failure{Code: run.Code, Cause: brief(run.Cause)}))
	}
	return Lines(head, Verbatim("“"+brief(run.Title)+"”"), note)
}

// Trace says what happened in a run: its turns, and its tools with their arguments and errors.
func Trace(t trace.Trace, reader string, zone *time.Location) Text {
	const first, last = 5, 20
	var lines []Text
	for _, line := range t.Timeline() {
		if chineseFacts[line.Kind] != "" {
			lines = append(lines, fact(line))
		}
	}
	if extra := len(lines) - first - last; extra > 1 {
		lines = slices.Replace(lines, first, first+extra, leftOut.With(extra))
	}
	return Lines(summary(t.Summary, t.ID, reader, zone), Text{}, Lines(lines...))
}

func fact(line trace.Line) Text {
	label := brief(line.Label())
	text := Verbatim("+%s %s").With(trace.Span(line.Offset), Text{label, strings.TrimSpace(chineseFacts[line.Kind] + " " + brief(line.Model+line.Tool))})
	add := func(known bool, part Text) {
		if known {
			text = Verbatim("%s · %s").With(text, part)
		}
	}
	add(line.Duration > 0, Verbatim(line.Took()))
	add(line.Try > 1, tryNumber.With(line.Try))
	add(line.Usage != agent.Usage{}, turnSize.With(line.Messages, trace.Number(line.Usage.Input), trace.Number(line.Usage.Output)))
	add(line.Finish != "", Verbatim(brief(line.Finish)))
	add(line.Detail != "" && line.Code == "" && line.Kind != agent.EventToolEnd && line.Kind != agent.FactAnswer, Verbatim(brief(line.Detail)))
	text = Lines(text, Verbatim(brief(line.Arguments)))
	if line.Code != "" {
		text = Lines(text, Verbatim("⚠ "+brief(cmp.Or(line.Detail, string(line.Code)))))
	}
	return text
}

// brief puts masked text on one short line.
func brief(text string) string {
	return agent.Clip(trace.OneLine(text), 240)
}
