package e2e

import (
	"testing"

	"golang.org/x/text/encoding/charmap"

	"nightjar/internal/testkit/modeltest"
	"nightjar/internal/testkit/telegramtest"
)

func cyrillicLog(w *world) []byte {
	content, err := charmap.Windows1251.NewEncoder().Bytes([]byte("2025-03-01T10:00:05Z INFO up\n2025-03-01T10:00:06Z ERROR диск заполнен\n"))
	w.must(err)
	return content
}

func TestOneTapNamesAFilesEncoding(t *testing.T) {
	w := embedded(t)
	w.telegram.Introduce(telegramtest.User{ID: owner, Language: "ru"})
	process := w.serve()
	w.model.Script(modeltest.Tool("analyze_log", analyzeCall), modeltest.Text("Something failed."))
	w.chat.Upload("api.log", cyrillicLog(w), "what broke?")
	notice := w.chat.Await("api.log has 1 line in an encoding that is not known")
	w.has(w.lastRequest().Last().Content, "1 line not in UTF-8")

	w.model.Script(modeltest.Tool("analyze_log", analyzeCall), modeltest.Text("It is `диск заполнен` [api.log:2]."))
	w.chat.Tap(notice, "Read as Cyrillic (1251)")
	w.lacks(w.chat.Await("It is").Text, "unverified", "encoding")
	w.has(w.lastRequest().Last().Content, "диск заполнен")

	process.Kill()
	w.serve()
	w.model.Script(modeltest.Tool("search_log", `{"path":"api.log","query":"диск"}`), modeltest.Text("Once."))
	w.chat.Say("how often?")
	w.chat.Await("Once.")
	w.has(w.lastRequest().Last().Content, "диск заполнен")
}

func TestTheModelCanNameAFilesEncoding(t *testing.T) {
	w := embedded(t)
	w.serve()
	w.model.Script(
		modeltest.Tool("read_file", `{"path":"api.log"}`), modeltest.Tool("read_file", `{"path":"api.log","encoding":"russian"}`),
		modeltest.Tool("read_file", `{"path":"api.log","encoding":"cp1251"}`), modeltest.Text("It is `диск заполнен` [api.log:2]."))
	w.chat.Upload("api.log", cyrillicLog(w), "this is from an old Russian Windows")
	w.lacks(w.chat.Await("It is").Text, "unverified", "encoding")
	requests := w.model.Requests()
	w.has(requests[1].Last().Content, "1 line here not in UTF-8")
	w.has(requests[2].Last().Content, "not a known encoding", "windows-1251")
	w.has(requests[3].Last().Content, "диск заполнен")
}
