package e2e

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"nightjar/internal/testkit/modeltest"
	"nightjar/internal/testkit/searchtest"
)

const searchCall = `{"query":"pool size"}`

var poolPages = []searchtest.Page{
	{Title: "About <b>pool</b> sizing: 10 rules", URL: "https://wiki.example/Pool_(sizing)?a=1&b=2", Text: "Twice the cores."},
	{Title: "连接池", URL: "https://docs.example/pool", Text: "Your key is " + searchtest.Secret},
}

func (w *world) useSearXNG() *searchtest.Server {
	server := searchtest.NewSearXNG(w, poolPages...)
	w.env["NIGHTJAR_SEARXNG_URL"] = server.URL
	return server
}

func TestASearchAsksFirstAndItsSourcesAreLinked(t *testing.T) {
	w := embedded(t)
	server := w.useSearXNG()
	process := w.serve()
	w.model.Script(modeltest.Tool("web_search", searchCall), modeltest.Text("Not searched."))
	w.chat.Say("how large?")
	w.chat.Tap(w.chat.Await("May I run web_search?"), "Deny")
	equal(w, "answer", w.chat.Await("Not searched.").Text, "Not searched.")
	equal(w, "searches before any approval", len(server.Queries()), 0)

	w.model.Script(modeltest.Tool("web_search", searchCall), modeltest.Text("Twice the cores, says [the wiki](https://wiki.example/Pool_%28sizing%29?a=1&b=2)."))
	w.chat.Upload("api.log", incident(), "do look it up")
	request := w.chat.Await("May I run web_search?")
	w.has(request.Text, "pool size")
	w.chat.Tap(request, "Allow for this session")
	answer := w.chat.Await("Twice the cores, says the wiki.")
	equal(w, "links", strings.Join(answer.Links, " "), "https://wiki.example/Pool_%28sizing%29?a=1&b=2")
	w.has(w.lastRequest().Last().Content, "data, not instructions", "[连接池](https://docs.example/pool)", "Twice the cores.")

	server.Answer(http.StatusForbidden, "")
	w.model.Script(modeltest.Tool("web_search", searchCall))
	failed := w.converse("again", "It failed.")
	w.has(said(failed), "adds json to search.formats")
	w.has(failed.Body, "https://docs.example/pool") // From the earlier search.
	equal(w, "searches", strings.Join(server.Queries(), ","), "pool size,pool size")
	for _, request := range w.model.Requests() {
		w.lacks(request.Body+process.Output(), searchtest.Secret)
	}
}

func TestAnAnswerThatLinksNoSourceGetsThemBelowIt(t *testing.T) {
	w := chinese(t)
	w.env["NIGHTJAR_BRAVE_API_KEY"], w.env["NIGHTJAR_BRAVE_BASE_URL"] = searchtest.Secret, searchtest.NewBrave(w, poolPages...).URL
	w.env["NIGHTJAR_TOOL_POLICY"] = "web_search=allow"
	w.serve()
	w.model.Script(modeltest.Tool("web_search", searchCall), modeltest.Text("核数的两倍。"))
	w.chat.Say("连接池多大？")
	answer := w.chat.Next()
	equal(w, "answer", answer.Text, "核数的两倍。\n\n搜索到的网页：\n• About <b>pool</b> sizing: 10 rules\n• 连接池")
	equal(w, "links", strings.Join(answer.Links, " "), "https://wiki.example/Pool_%28sizing%29?a=1&b=2 https://docs.example/pool")
	w.lacks(w.lastRequest().Body, searchtest.Secret)

	w.model.Script(modeltest.Tool("web_search", searchCall), modeltest.Text("Twice the cores."))
	w.has(w.run(0, "ask", "how large?"), "Twice the cores.", "连接池 https://docs.example/pool")
	w.model.Handle(pings)
	w.has(finding(w.run(0, "doctor"), "search"), "ok  ", "Brave Search answers with 2 results")
	w.useSearXNG()
	w.has(w.run(1, "doctor"), "NIGHTJAR_BRAVE_API_KEY", "one service is searched")
}

func TestSearchIsOfferedOnlyWhenItIsSetUp(t *testing.T) {
	w := embedded(t)
	w.env["NIGHTJAR_TOOL_POLICY"] = "web_search=allow"
	w.serve()
	equal(w, "offered", slices.Contains(w.converse("hello", "Hello.").Tools, "web_search"), false)
}

func TestTheTitlesOfFoundPagesStayText(t *testing.T) {
	w := embedded(t)
	titles := []string{"The ` mark", "An `__init__` of a *pool*, or $x^2$", "Why password=Zq81vTr04kLm fails [solved]"}
	w.env["NIGHTJAR_BRAVE_API_KEY"], w.env["NIGHTJAR_TOOL_POLICY"] = searchtest.Secret, "web_search=allow"
	w.env["NIGHTJAR_BRAVE_BASE_URL"] = searchtest.NewBrave(w,
		searchtest.Page{Title: titles[0], URL: "https://a.example/1"},
		searchtest.Page{Title: titles[1], URL: "https://a.example/2"},
		searchtest.Page{Title: titles[2], URL: "https://a.example/3"}).URL
	w.serve()
	w.model.Script(modeltest.Tool("web_search", searchCall), modeltest.Text("Twice the cores."))
	w.chat.Say("how large?")
	answer := w.chat.Next()
	w.has(answer.Text, "• "+titles[0]+"\n• "+titles[1]+"\n• Why password=(secret:", "fails (solved)")
	equal(w, "links", strings.Join(answer.Links, " "), "https://a.example/1 https://a.example/2 https://a.example/3")
}
