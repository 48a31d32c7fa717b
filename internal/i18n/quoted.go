package i18n

import (
	"regexp"

	"nightjar/internal/logs/pattern"
	"nightjar/internal/logs/quote"
)

// leftOutMark matches what stands for some lines of an excerpt: "… 3 lines left out".
var leftOutMark = regexp.MustCompile(`… ([\d,]+) lines? left out`)

// Quoted is a log's text, or a pattern, as the engine quotes it. Only the engine's own marks are translated.
func Quoted(text string) Text {
	if text == pattern.Other {
		return Text{text, "（其他消息，超出了模式数量的上限）"}
	}
	chinese := quote.CutMark.ReplaceAllString(text, "…［已截去 $1 字节］")
	return Text{text, leftOutMark.ReplaceAllString(chinese, "… 省略 $1 行")}
}

// Clip returns a quoted text in printable form, cut visibly if it is over limit bytes.
func (l Language) Clip(limit int, text string) string {
	if text != pattern.Other {
		text = quote.Recut(text, limit)
	}
	return Quoted(text).In(l)
}
