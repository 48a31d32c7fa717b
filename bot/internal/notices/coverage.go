package notices

import "regexp"

// coverageSentences has the Chinese for each sentence in which the runtime says what was read.
var coverageSentences = []struct {
	english *regexp.Regexp
	chinese string
}{
	{wholeLine(`Read ([\d,]+) of ([\d,]+) lines? in ([\d,]+) files?\.`), "已读取 ${3} 个文件，共 ${2} 行中的 ${1} 行。"},
	{wholeLine(`Read ([\d,]+) lines? in ([\d,]+) files?; the rest was not read\.`), "已读取 ${2} 个文件的 ${1} 行，其余没有读取。"},
	{wholeLine(`The model read only ([\d,]+) of the ([\d,]+) lines? of (.+)\.`), "模型只读了 ${3} 的 ${2} 行中的 ${1} 行。"},
	{wholeLine(`The model read only ([\d,]+) lines? of (.+), which has more\.`), "模型只读了 ${2} 的 ${1} 行，其余没有读。"},
	{wholeLine(`(.+) has expired, so it could not be read\. Send it again\.`), "${1} 已过期，无法读取。请重新发送。"},
	{wholeLine(`(.+) was read only in part \(([\d,]+) lines?\): (.+)\.`), "${1} 只读取了一部分（${2} 行）：${3}。"},
	{wholeLine(`(.+) was not read(: .+)?\.`), "${1} 没有读取${2}。"},
}

func wholeLine(pattern string) *regexp.Regexp { return regexp.MustCompile(`(?m)^` + pattern + `$`) }

// Coverage is a run's Coverage or Warning. A sentence that has no translation stays in English.
func Coverage(english string) Text {
	text := Verbatim(english)
	for _, sentence := range coverageSentences {
		text.zh = sentence.english.ReplaceAllString(text.zh, sentence.chinese)
	}
	return text
}
