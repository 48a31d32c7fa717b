package notices

import "regexp"

// coverageSentences has the Chinese for each sentence in which the runtime says what was read.
var coverageSentences = [][2]string{
	{`Read ([\d,]+) of ([\d,]+) lines? in ([\d,]+) files?\.`, "已读取 ${3} 个文件，共 ${2} 行中的 ${1} 行。"},
	{`Read ([\d,]+) lines? in ([\d,]+) files?; the rest was not read\.`, "已读取 ${2} 个文件的 ${1} 行，其余没有读取。"},
	{`The model read only ([\d,]+) of the ([\d,]+) lines? of (.+)\.`, "模型只读了 ${3} 的 ${2} 行中的 ${1} 行。"},
	{`The model read only ([\d,]+) lines? of (.+), which has more\.`, "模型只读了 ${2} 的 ${1} 行，其余没有读。"},
	{`(.+) has expired, so it could not be read\. Send it again\.`, "${1} 已过期，无法读取。请重新发送。"},
	{`(.+) was read only in part \(([\d,]+) lines?\): (.+)\.`, "${1} 只读取了一部分（${2} 行）：${3}。"},
	{`(.+) was not read(: .+)?\.`, "${1} 没有读取${2}。"},
}

// Coverage is a run's Coverage or Warning. A sentence that has no translation stays in English.
func Coverage(english string) Text {
	if english == "" {
		return Text{}
	}
	text := Verbatim(english)
	for _, sentence := range coverageSentences {
		text.zh = regexp.MustCompile(`(?m)^`+sentence[0]+`$`).ReplaceAllString(text.zh, sentence[1])
	}
	return text
}
