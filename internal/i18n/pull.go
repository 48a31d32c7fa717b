package i18n

import (
	"time"

	"nightjar/agent"
)

// PullWindow says which times a pull asked for.
func PullWindow(p *agent.Pull) Text {
	return New("%s to %s", "%s 至 %s").With(p.From.Format(time.DateTime), pullTime(p, p.To))
}

// PullGaps says what a file lacks of the window that it was pulled for.
func PullGaps(file string, p *agent.Pull) Text {
	head := New("%s is only part of what %s has for %s:", "%s 只是 %s 在 %s 的部分日志：").With(file, p.Source, PullWindow(p))
	return Lines(head, PullGapList(p))
}

// PullGapList says what a pull left out, a gap a line.
func PullGapList(p *agent.Pull) Text {
	const maxListed = 4
	var gaps []Text
	for _, gap := range p.Gaps {
		gaps = append(gaps, Verbatim("• %s").With(pullGap(p, gap)))
	}
	return FirstLines(gaps, maxListed)
}

func pullGap(p *agent.Pull, gap agent.Gap) Text {
	var why Text
	switch gap.Kind {
	case agent.GapUnreached:
		return New("Not pulled at all: %s.", "完全没有拉取：%s。").With(gap.Part)
	case agent.GapPartial:
		return New("The source says that its reply is incomplete: %s.", "日志源表示结果不完整：%s。").With(gap.Detail)
	case agent.GapCrowded:
		return New("Lines at %s may be missing: the source gives only %s for one instant.", "%s 的日志可能有缺失：日志源对同一时刻最多返回 %s。").
			With(pullTime(p, gap.At), Line.Count(int(gap.Count)))
	case agent.GapRotated:
		return New("The log of %s begins only at %s; older lines may have been rotated away.", "%s 的日志从 %s 才开始，更早的可能已被轮转。").
			With(gap.Part, pullTime(p, gap.At))
	case agent.GapRestarted:
		return New("%s had restarted before, and the cluster has kept no log from before %s.", "%s 此前已重启过，集群没有保留 %s 之前的日志。").
			With(gap.Part, pullTime(p, gap.At))
	case agent.GapSize:
		why = New("The pull stopped at its limit of %s.", "拉取达到 %s 的上限后停止。").With(Size(gap.Count))
	case agent.GapTime:
		why = New("The pull stopped at its limit of %s.", "拉取达到 %s的时限后停止。").With(Duration(time.Duration(gap.Count) * time.Second))
	default:
		why = New("Reading failed: %s.", "读取失败：%s。").With(gap.Detail)
	}
	if !gap.At.IsZero() {
		why = New("%s It covers only %s to %s.", "%s实际只覆盖 %s 至 %s。").With(why, p.From.Format(time.DateTime), pullTime(p, gap.At))
	}
	if gap.Part != "" {
		return New("%s: %s", "%s：%s").With(gap.Part, why)
	}
	return why
}

// pullTime writes a time at the offset that the pull's window has.
func pullTime(p *agent.Pull, t time.Time) string {
	return t.In(time.FixedZone(p.From.Zone())).Format(time.DateTime + " UTC" + offsetLayout(p.From))
}

func offsetLayout(t time.Time) string {
	if _, offset := t.Zone(); offset == 0 {
		return ""
	}
	return "-07:00"
}
