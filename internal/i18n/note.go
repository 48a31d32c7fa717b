package i18n

import (
	"cmp"
	"errors"
	"time"

	"github.com/dustin/go-humanize"

	"nightjar/agent"
	"nightjar/internal/logs/note"
	"nightjar/internal/logs/unpack"
)

// Note words a remark of the log engine. The English is part of analyze --json.
func Note(n note.Note) Text {
	if n.Code == note.Binary || n.Code == note.NotText {
		return New("not read: %s", "未读取：%s").With(reason(n))
	}
	return reason(n)
}

// reason is a note as it follows "was not read".
func reason(n note.Note) Text {
	count := int(n.Count)
	switch n.Code {
	case note.TooLarge:
		return New("past a limit: it unpacks to more than %s (NIGHTJAR_MAX_UNPACKED)", "超出上限：解压后超过 %s（NIGHTJAR_MAX_UNPACKED）").With(Size(n.Count))
	case note.TooDeep:
		return New("past a limit: archives are nested more than %d deep", "超出上限：压缩包嵌套超过 %d 层").With(count)
	case note.DeepJSON:
		return New("past a limit: it has JSON that is nested more than %s deep", "超出上限：其中的 JSON 嵌套超过 %s 层").With(Number(count))
	case note.TooManyMembers:
		return New("past a limit: it has more than %s members", "超出上限：其中的文件超过 %s 个").With(Number(count))
	case note.Binary:
		return New("binary or encrypted data, or UTF-16 without a byte order mark, which is read if its encoding is named as utf-16le",
			"是二进制或加密数据，或是没有字节序标记的 UTF-16（指明编码 utf-16le 即可读取）")
	case note.NotText:
		return notText(n.Detail)
	case note.NotOpening:
		return New("cannot be unpacked: %s", "无法解压：%s").With(n.Detail)
	case note.Encrypted:
		return New("it needs a password; send it unpacked, or packed without one", "需要密码；请解压后发送，或不加密码重新压缩")
	case note.UnknownMethod:
		return New("it was zipped by a rare method, such as Deflate64 or LZMA; send it as .gz or .7z", "zip 使用了少见的压缩方法（如 Deflate64 或 LZMA）；请改用 .gz 或 .7z 发送")
	case note.SplitArchive:
		return New("it is one part of a split archive; send the archive as one file", "这是分卷压缩包的一部分；请压缩成单个文件后发送")
	case note.LargeWindow:
		return New("past a limit: it was packed with a dictionary or window of more than %s; pack it with the usual settings",
			"超出上限：压缩时使用的字典或窗口超过 %s；请用默认设置重新压缩").With(humanize.IBytes(uint64(n.Count)))
	case note.LargeWorkbook:
		return New("past a limit: the workbook holds more than %s of text; save the sheet as CSV", "超出上限：工作簿中的文本超过 %s；请把工作表另存为 CSV").
			With(humanize.IBytes(uint64(n.Count)))
	case note.NoIndex:
		return New("the zip has lost its end: what it still holds was read, and more files may be missing", "zip 的结尾已丢失：剩余的内容已读取，但可能还缺少其他文件")
	case note.Garbled:
		return New("%s not in %s, the first at line %s, so some letters show as �; name the file's encoding, such as gbk or windows-1252, to read them",
			"有 %s不是 %s 编码，最早在第 %s 行，部分文字显示为 �；指明文件的编码（如 gbk 或 big5）即可正确读取").
			With(Line.Count(count), cmp.Or(n.Detail, "UTF-8"), Number(n.Line))
	case note.DamagedArchive:
		return New("damaged archive, not read to its end: %s", "压缩包已损坏，没有读完：%s").With(n.Detail)
	case note.Damaged:
		return New("damaged, read only to line %s: %s", "文件已损坏，只读到第 %s 行：%s").With(Number(count), n.Detail)
	case note.LongLines:
		return New("%s read only to the limit of %s a line", "有 %s只读到每行 %s 的上限").With(Line.Count(count), humanize.IBytes(unpack.MaxLine))
	case note.Empty:
		return New("empty", "空文件")
	case note.SharedLines:
		return New("JSON records that share a line are numbered as if each began a new one", "同一行中的多条 JSON 记录按各占一行编号")
	case note.InvalidJSON:
		return New("%s of invalid JSON kept as text, the first at line %s", "有 %s不是有效的 JSON，已按文本处理，最早在第 %s 行").With(Line.Count(count), Number(n.Line))
	case note.BrokenRecords:
		return New("%s cut short or malformed, the first at line %s; the others are not affected", "有 %s不完整或格式有误，最早在第 %s 行；其他记录不受影响").
			With(Record.Count(count), Number(n.Line))
	case note.TitleRows:
		return New("%s above the table's header taken for its title, and not counted as rows", "表头上方的 %s被视为标题，未计入数据").With(Line.Count(count))
	case note.TotalRow:
		return New("line %s was taken for the table's total, and is not counted as a row", "第 %s 行被视为表格的合计行，未计入数据").With(Number(n.Line))
	case note.AssumedNumber:
		return New("the decimal mark is not certain: %s at line %s was read as %s; to be sure, save the numbers without thousands marks",
			"小数点不确定：第 %[2]s 行的 %[1]s 按 %[3]s 读取；保存时去掉千位分隔符即可确定").With(n.Detail, Number(n.Line), n.Read)
	case note.OtherLines:
		return New("%s damaged or not in the file's format, the first at line %s: kept as text, with no level", "有 %s已损坏或不符合该文件的格式，最早在第 %s 行：已按文本保留，没有级别").
			With(Event.Count(count), Number(n.Line))
	case note.Untimed:
		return New("%s with no readable time: counted, but not on the timeline", "有 %s没有可读的时间：已计数，但不在时间线上").With(Event.Count(count))
	case note.LevelsFromStatus:
		return New("levels come from status codes: 5xx is error, 4xx is warn", "级别来自状态码：5xx 为错误，4xx 为警告")
	case note.AssumedYear:
		return New("times have no year: assumed to start in %d", "时间没有年份：假定始于 %d 年").With(n.Date.Year())
	case note.AssumedDate:
		return New("times have no date: assumed to start on %s", "时间没有日期：假定始于 %s").With(n.Date.Format(time.DateOnly))
	case note.AssumedOrder:
		first := New("2 January 2006", "2006年1月2日").Date(n.Date)
		return New("the order of day and month is not certain: the first date was read as %s", "日和月的顺序不确定：第一个日期按 %s 读取").With(first)
	case note.VagueZone:
		return New("times name their zone as CST, IST or AST, each of which stands for several: assumed %s", "时间的时区写作 CST、IST 或 AST，各自可指多个时区：假定为 %s").With(n.Detail)
	case note.UnknownScale:
		return New("%s with a level that is a number on an unknown scale: counted with no level", "有 %s的级别是含义不明的数字：按无级别计数").With(Event.Count(count))
	case note.AssumedZone:
		return New("times have no zone: assumed %s", "时间没有时区：假定为 %s").With(n.Detail)
	}
	return Verbatim(string(n.Code))
}

// Explain returns an error of the log engine with its note in English. It still is err.
func Explain(err error) error {
	source, named := errors.AsType[*unpack.SourceError](err)
	why, noted := errors.AsType[note.Note](err)
	if !named || !noted {
		return err
	}
	return &unpack.SourceError{Name: source.Name, Err: worded{why}}
}

type worded struct{ note.Note }

func (w worded) Error() string { return Note(w.Note).String() }
func (w worded) Unwrap() error { return w.Note }

// Blocked returns the reading of a file that err ended, with the reason as a code if it has one.
func Blocked(file string, lines int, err error) agent.Reading {
	if source, named := errors.AsType[*unpack.SourceError](err); named {
		err = source.Err
	}
	reading := agent.Reading{File: file, Lines: lines, Gap: err.Error()}
	if why, noted := errors.AsType[note.Note](err); noted {
		reading.Gap = Note(why).String()
		reading.Obstacle = agent.Obstacle{Code: string(why.Code), Count: why.Count, Detail: why.Detail}
	}
	return reading
}

// gap says what ended a reading.
func gap(r agent.Reading) Text {
	const maxReason = 200
	why := r.Obstacle
	if why.Code == "" {
		return Verbatim(agent.Clip(r.Gap, maxReason))
	}
	return reason(note.Note{Code: note.Code(why.Code), Count: why.Count, Detail: agent.Clip(why.Detail, maxReason)})
}
