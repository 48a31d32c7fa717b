package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"nightjar/internal/testkit/browsertest"
	"nightjar/internal/testkit/modeltest"
	tg "nightjar/internal/testkit/telegramtest"
)

func TestOnlyTheOwnerOpensTheDashboardAndOnlyForAWhile(t *testing.T) {
	w := servers(t)
	w.env["TELEGRAM_ALLOWED_USERS"] += fmt.Sprint(",", bob)
	group, private := w.group().As(owner), w.telegram.Chat(bob)
	process := w.serve()
	private.Say("/dashboard")
	private.Await("Only the bot's owner")
	group.Say("/dashboard")
	group.Await("in a private chat")
	ask := func() tg.Message {
		w.chat.Say("/dashboard")
		return w.chat.Await("for 15 minutes")
	}

	link := ask()
	status, header, _ := w.open(link)
	equal(w, "status", status, http.StatusOK)
	w.has(fmt.Sprint(header), "default-src 'none'", "no-referrer", "no-store")
	equal(w, "a guessed link", w.status(tg.Message{Text: link.Text + "A"}), http.StatusNotFound)
	equal(w, "an unknown run", w.status(tg.Message{Text: link.Text + "?run=12345678"}), http.StatusNotFound)
	token := link.Text[strings.LastIndex(link.Text, "/")+1:]
	w.lacks(process.Output(), token)
	key := w.redis.CLI("KEYS", "*"+token)
	equal(w, "the link expires within 15 minutes", w.redis.CLI("EXPIRE", key, "901", "GT"), "1")
	w.redis.CLI("PEXPIREAT", key, "1")
	equal(w, "an expired link", w.status(link), http.StatusNotFound)

	link = ask()
	w.shutDown(process)
	w.env["TELEGRAM_ALLOWED_USERS"] = fmt.Sprint(bob, ",", owner)
	w.serve()
	equal(w, "the link of a former owner", w.status(link), http.StatusNotFound)
}

func TestTheDashboardLeadsFromAFailureToItsWaterfall(t *testing.T) {
	w := embedded(t)
	w.env["NIGHTJAR_TRACE_REQUESTS"] = "true"
	process := w.serve()
	w.traced(process, w.chat, "hello", modeltest.Text("Hi."))
	w.traced(process, w.chat, browsertest.Injection, modeltest.Tool("read_file", fmt.Sprintf(`{"path":%q}`, browsertest.Injection+strings.Repeat("long", 60))),
		modeltest.Fail(http.StatusServiceUnavailable, "busy", 0), modeltest.Fail(http.StatusBadRequest, "no "+browsertest.Injection, 0))
	w.chat.Say("/dashboard")

	page := browsertest.Open(t, linkPattern.FindString(w.chat.Await("opens the dashboard").Text))
	page.Check()
	w.inOrder(page.Text("#recent"), "<script>", "failed", "hello", "completed")
	w.has(page.Text("#failed"), "1 × model_refused", "no "+browsertest.Injection)
	w.has(page.Text("#tools"), "read_file\t1\t1")
	equal(w, "the chart has a column", browsertest.Eval[bool](page, `[...document.querySelectorAll(".chart i")].some(i => i.offsetHeight > 50)`), true)

	page.Do(chromedp.Click(chromedp.CSS("#failed .runs a")), chromedp.WaitVisible(chromedp.CSS(".waterfall")))
	browsertest.Eval[bool](page, `[...document.querySelectorAll("details")].every(d => d.open = true)`)
	page.Check()
	w.inOrder(page.Text(".waterfall"), "queued", "model test-model", "[system]", "tool read_file", "<script>", "HTTP 503", "try 2", "run end")
	equal(w, "the bars step to the right, within their tracks", browsertest.Eval[bool](page, `{
		const bars = [...document.querySelectorAll(".track i")].map(i => i.getBoundingClientRect()), track = document.querySelector(".track").getBoundingClientRect()
		bars.every((b, i) => b.left >= (bars[i-1] ?? track).left && b.right <= track.right + 5) && bars.at(-1).left > track.right - 20 }`), true)

	page.Do(chromedp.Click(chromedp.CSS(`nav a[href="?status=failed"]`)), chromedp.WaitVisible(chromedp.CSS(".filters")))
	page.Check()
	w.lacks(page.Text(".runs"), "hello")
}
