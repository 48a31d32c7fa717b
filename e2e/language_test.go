package e2e

import (
	"bytes"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"nightjar/internal/testkit/modeltest"
	tg "nightjar/internal/testkit/telegramtest"
)

func chinese(t *testing.T) *world {
	w := embedded(t)
	w.telegram.Introduce(tg.User{ID: owner, Language: "zh-hans"})
	return w
}

// englishPhrase matches two words in a row, which no name of a file or a setting has.
var englishPhrase = regexp.MustCompile(`\b[A-Za-z]+ [a-z]{2,}\b`)

func (w *world) isChinese(text string, parts ...string) {
	w.Helper()
	w.has(text, parts...)
	equal(w, "English in "+text, englishPhrase.FindString(text), "")
}

func TestWhyAnUploadWasNotReadIsToldInChineseAndStoredInEnglish(t *testing.T) {
	w := chinese(t)
	w.serve()
	w.chat.Upload("scan.pdf", pdf("0 0 10 10 re f"), "总结")
	w.isChinese(w.chat.Next().Text, "scan.pdf", "扫描件")
	w.chat.Upload("wall.png", append([]byte("\x89PNG\r\n\x1a\n"), make([]byte, 11<<20)...), "看看")
	w.isChinese(w.chat.Next().Text, "wall.png", "图片最大为 10 MB")
	w.chat.Say("/runs")
	w.isChinese(w.chat.Next().Text, "扫描件", "图片最大为 10 MB")

	w.chat.Say("/upload")
	route := strings.TrimPrefix(linkPattern.FindString(w.chat.Await("curl -T").Text), w.env["NIGHTJAR_PUBLIC_URL"])
	large := append(pdf(""), make([]byte, 50e6)...)
	_, refusal := w.request(http.MethodPut, route+"book.pdf", bytes.NewReader(large))
	w.isChinese(refusal, "PDF 最大为 50 MB")
	w.has(w.run(0, "runs", "--json"), `"upload_unreadable"`, "no text can be read from this PDF", "one message can hold 10 pictures")
}

func TestWhatAFailedRunHadDoneIsToldInChinese(t *testing.T) {
	w := chinese(t)
	w.serve()
	w.model.Script(modeltest.Tool("write_file", `{"path":"notes.md","content":"一"}`), modeltest.Text(""), modeltest.Text(""))
	w.chat.Say("记下来")
	w.isChinese(w.chat.Await("空回答").Text, "写入文件：notes.md")
}

func TestAnUnverifiedCitationIsMarkedInChinese(t *testing.T) {
	w := chinese(t)
	w.serve()
	wrong := modeltest.Text("连接池变小了 [api.log:999]。")
	w.model.Script(modeltest.Tool("analyze_log", analyzeCall), wrong, wrong)
	w.chat.Upload("api.log", incident(), "怎么了")
	w.has(w.chat.Await("连接池变小了").Text, "[api.log:999]（未经核实）")
}

func TestTheExplorerSpeaksItsUsersLanguageAndZone(t *testing.T) {
	w := chinese(t)
	w.serve()
	w.chat.Say("/timezone Asia/Shanghai")
	w.withLogs(w.chat)
	link := w.explorer(w.chat)
	w.has(w.page(link), `lang="zh-Hans"`, "241 条事件", "2026年3月3日 10:00:01", "发生了故障", "<b>信息</b>")
	w.has(w.view(link, "?level=error"), "错误 ×", "<b>错误</b>")
	w.has(w.view(link, "?file=api.log&line=122"), "<b>错误</b>")
}

func TestWithoutAModelAChineseUserGetsAChineseSummaryAndReport(t *testing.T) {
	w := chinese(t)
	delete(w.env, "OPENAI_MODEL")
	delete(w.env, "OPENAI_API_KEY")
	w.serve()
	w.chat.Upload("api.log", incident(), "")
	summary := w.chat.Await("最可能的原因")
	w.has(strings.Join(summary.Labels(), ","), "浏览日志")
	w.has(summary.Text, "60 条错误")
	w.has(w.page(w.chat.Await("/r/")), `lang="zh-Hans"`, "发生了故障")
}

func TestAScheduledReportIsInItsUsersLanguage(t *testing.T) {
	w := chinese(t)
	w.serve()
	w.model.Script(modeltest.Tool("schedule", `{"text":"report","in":"1s"}`), modeltest.Text("Set."),
		modeltest.Tool("create_report", `{"title":"T","markdown":"All is well."}`), modeltest.Text("Done."))
	w.chat.Say("report in a second")
	w.has(w.page(w.chat.Await("/r/")), `lang="zh-Hans"`)
}

func TestWhatIsCutFromALongLineIsToldInChinese(t *testing.T) {
	w := chinese(t)
	delete(w.env, "OPENAI_MODEL")
	delete(w.env, "OPENAI_API_KEY")
	w.serve()
	line := "2026-03-03T02:00:00Z FATAL failed note=" + strings.Repeat("wide", 2000) + " end\n"
	w.chat.Upload("a.log", []byte(line+line), "")
	summary, report := w.chat.Next().Text, w.page(w.chat.Await("/r/"))
	link := w.explorer(w.chat)
	for _, page := range []string{report, w.page(link), w.view(link, "?q=end"), w.view(link, "?file=a.log&line=1")} {
		w.has(page, "已截去")
		w.lacks(page+summary, "bytes cut")
	}
}
