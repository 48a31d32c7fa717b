package notices

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"nightjar/agent"
	"nightjar/internal/i18n"
	"nightjar/internal/observe/trace"
)

// Runs, traces and the dashboard.
var (
	NoRuns        = i18n.New("There are no such runs here.", "这里没有这样的运行。")
	NoSuchRun     = i18n.New("There is no run with that id here. /runs lists them.", "这里没有这个编号的运行。发送 /runs 查看列表。")
	LongerID      = i18n.New("Give more of the run's id. /runs lists them.", "请提供更完整的运行编号。发送 /runs 查看列表。")
	UnknownStatus = i18n.New("Send /runs alone, or with one of: queued, running, waiting_approval, completed, failed, stopped.", "请单独发送 /runs，或加上其中之一：queued、running、waiting_approval、completed、failed、stopped。")
	TracesUnread  = i18n.New("I can't read the runs just now. Try again shortly.", "暂时无法读取运行记录，请稍后再试。")
	Dashboard     = i18n.New("This link opens the dashboard for %d minutes, until %s. It shows everyone's runs, so keep it to yourself:\n%s", "此链接可在 %d 分钟内（%s 前）打开仪表盘。其中有所有人的运行记录，请勿转发：\n%s")
	NoDashboard   = i18n.New("The dashboard needs NIGHTJAR_PUBLIC_URL. Until that is set, use /runs and /trace.", "仪表盘需要设置 NIGHTJAR_PUBLIC_URL。在此之前请使用 /runs 和 /trace。")

	howToTrace = i18n.New("/trace %s shows what happened in the first.", "发送 /trace %s 查看第一条的经过。")
	byUser     = i18n.New("%s · user %s", "%s · 用户 %s")
	waitingFor = i18n.New("Waiting for %s, %s so far.", "正在等待%s，已等 %s。")
	leftOut    = i18n.New("… %d more; nightjar runs has them all …", "…… 另有 %d 条，可用 nightjar runs 查看全部 ……")
	turnSize   = i18n.New("%d messages, %s", "%d 条消息，%s")
	callSize   = i18n.New("%s tokens in, %s out", "输入 %s tokens，输出 %s")
	tryNumber  = i18n.New("try %d", "第 %d 次尝试")
	runLayout  = i18n.New("2 Jan 15:04", "1月2日 15:04")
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
	agent.EventCompaction: "压缩对话", agent.EventSideCall: "辅助模型", agent.FactApprovalAsked: "请求批准", agent.FactRunLeft: "运行中断",
	agent.FactMemoryRecalled: "读取记忆", agent.FactMemorySaved: "保存记忆", agent.FactAnswer: "已给出回答",
	agent.EventKind(agent.StepUpload): "上传", agent.EventKind(agent.StepApproval): "批准结果", agent.EventKind(agent.StepObjection): "回答被退回",
}

// Runs lists runs for a reader, and names the user of each that is another's.
func Runs(runs []trace.Summary, reader string, zone *time.Location) i18n.Text {
	if len(runs) == 0 {
		return NoRuns
	}
	var lines []i18n.Text
	for _, run := range runs {
		lines = append(lines, summary(run, run.ShortID(), reader, zone), i18n.Text{})
	}
	return i18n.Lines(append(lines, howToTrace.With(runs[0].ShortID()))...)
}

func summary(run trace.Summary, id, reader string, zone *time.Location) i18n.Text {
	status := i18n.New(string(run.Status), chineseStatuses[run.Status])
	head := i18n.Verbatim("%s · %s · %s · %s").With(id, status, runLayout.Date(run.Submitted.In(zone)), i18n.Duration(run.Duration))
	if run.User != reader {
		head = byUser.With(head, run.User)
	}
	var note i18n.Text
	if w := run.Waiting; w != nil {
		name := strings.TrimRight(" "+brief(w.Name), " ")
		note = waitingFor.With(i18n.New(string(w.For)+name, chineseWaits[w.For]+name), i18n.Duration(w.Duration))
	} else if run.Failure != nil {
		failure := *run.Failure
		failure.Cause, failure.Detail, failure.File = brief(failure.Cause), brief(failure.Detail), brief(failure.File)
		note = i18n.Verbatim("%s: %s").With(run.Code, i18n.Failure(&failure))
	}
	return i18n.Lines(head, i18n.Verbatim("“"+brief(run.Title)+"”"), note)
}

// Trace says what happened in a run: its turns, and its tools with their arguments and errors.
func Trace(t trace.Trace, reader string, zone *time.Location) i18n.Text {
	const first, last = 5, 20
	var lines []i18n.Text
	for _, line := range t.Timeline() {
		if chineseFacts[line.Kind] != "" {
			lines = append(lines, fact(line))
		}
	}
	if extra := len(lines) - first - last; extra > 1 {
		lines = slices.Replace(lines, first, first+extra, leftOut.With(extra))
	}
	return i18n.Lines(summary(t.Summary, t.ID, reader, zone), i18n.Text{}, i18n.Lines(lines...))
}

func fact(line trace.Line) i18n.Text {
	label := brief(line.Label())
	text := i18n.Verbatim("+%s %s").With(i18n.Duration(line.Offset), i18n.New(label, strings.TrimSpace(chineseFacts[line.Kind]+" "+brief(line.Model+line.Tool))))
	add := func(known bool, part i18n.Text) {
		if known {
			text = i18n.Verbatim("%s · %s").With(text, part)
		}
	}
	add(line.Duration > 0, i18n.Duration(line.Duration))
	add(line.Try > 1, tryNumber.With(line.Try))
	size := callSize.With(i18n.Number(line.Usage.Input), i18n.Number(line.Usage.Output))
	if line.Kind != agent.EventSideCall {
		size = turnSize.With(line.Messages, size)
	}
	add(line.Usage != agent.Usage{}, size)
	add(line.Finish != "", i18n.Verbatim(brief(line.Finish)))
	add(line.Detail != "" && line.Code == "" && line.Kind != agent.EventToolEnd && line.Kind != agent.FactAnswer, i18n.Verbatim(brief(line.Detail)))
	text = i18n.Lines(text, i18n.Verbatim(brief(line.Arguments)))
	if line.Code != "" {
		text = i18n.Lines(text, i18n.Verbatim("⚠ "+brief(cmp.Or(line.Detail, string(line.Code)))))
	}
	return text
}

// brief puts masked text on one short line.
func brief(text string) string {
	return agent.Clip(trace.OneLine(text), 240)
}
