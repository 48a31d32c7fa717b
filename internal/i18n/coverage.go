package i18n

import (
	"nightjar/agent"
	"nightjar/internal/logs"
	"nightjar/internal/logs/unpack"
)

// Extent says how much was read for an answer. It is empty if no log was.
func Extent(e agent.Extent) Text {
	switch {
	case e == agent.Extent{}:
		return Text{}
	case e.Total == 0:
		return New("Read %s in %s; the rest was not read.", "已读取 %[2]s的 %[1]s，其余没有读取。").With(Line.Count(e.Lines), File.Count(e.Files))
	}
	return New("Read %s of %s in %s.", "已读取 %[3]s，共 %[2]s中的 %[1]s 行。").With(Number(e.Lines), Line.Count(e.Total), File.Count(e.Files))
}

// Shortfalls says what was not read, a file a line.
func Shortfalls(all []agent.Shortfall) Text {
	const maxListed = 5
	var lines []Text
	for _, s := range all {
		lines = append(lines, shortfall(s))
	}
	return FirstLines(lines, maxListed)
}

func shortfall(s agent.Shortfall) Text {
	switch blocked := s.Kind == agent.ShortfallBlocked; {
	case s.Kind == agent.ShortfallExpired:
		return New("%s has expired, so it could not be read. Send it again.", "%s 已过期，无法读取。请重新发送。").With(s.File)
	case s.Kind == agent.ShortfallPulled:
		return PullGaps(s.File, s.Pull)
	case s.Kind == agent.ShortfallGarbled:
		return New("%s has %s in an encoding that is not known, so some letters were read as �. Name its encoding to have them read.",
			"%s 有 %s的编码未知，部分文字被读成了 �。指明编码即可正确读取。").With(s.File, Line.Count(s.Garbled))
	case blocked && s.Lines > 0:
		return New("%s was read only in part (%s): %s.", "%s 只读取了一部分（%s）：%s。").With(s.File, Line.Count(s.Lines), gap(s.Reading))
	case blocked:
		return New("%s was not read: %s.", "%s 没有读取：%s。").With(s.File, gap(s.Reading))
	case s.Lines == 0:
		return New("%s was not read.", "%s 没有读取。").With(s.File)
	case s.Total == 0:
		return New("The model read only %s of %s, which has more.", "模型只读了 %[2]s 的 %[1]s，其余没有读。").With(Line.Count(s.Lines), s.File)
	}
	return New("The model read only %s of the %s of %s.", "模型只读了 %[3]s 的 %[2]s中的 %[1]s 行。").With(Number(s.Lines), Line.Count(s.Total), s.File)
}

// Coverage says in a few words how much of its files an analysis read.
func Coverage(a *logs.Analysis) Text {
	where := File.Count(len(a.Files))
	if len(a.Files) == 1 {
		where = Verbatim(a.Files[0].Name)
	}
	if !a.Complete() {
		return New("PARTLY READ: %s of %s", "只读取了一部分：%[2]s，%[1]s").With(Line.Count(a.Lines), where)
	}
	return New("Read all %s of %s", "已读完 %[2]s，共 %[1]s").With(Line.Count(a.Lines), where)
}

// Gaps says what an analysis did not read and why, a file a line. It is empty if all was read.
func Gaps(a *logs.Analysis) Text {
	var lines []Text
	for _, file := range a.Files {
		if why, found := file.Gap(); found {
			lines = append(lines, New("%s: %s", "%s：%s").With(file.Name, Note(why)))
		}
	}
	return Lines(lines...)
}

// State names how far a file was read.
func State(state unpack.State) Text {
	switch state {
	case unpack.Empty:
		return New("empty", "空文件")
	case unpack.Damaged:
		return New("damaged", "已损坏")
	case unpack.Skipped:
		return New("skipped", "已跳过")
	}
	return New("read", "已读取")
}
