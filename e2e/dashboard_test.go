package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"nightjar/internal/i18n"
	"nightjar/internal/observe/trace"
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

func TestTheDashboardsFiguresAgreeWhileRunsAreOpen(t *testing.T) {
	w := embedded(t)
	w.useMCP()
	w.env["TELEGRAM_ALLOWED_USERS"] += fmt.Sprint(",", bob)
	w.env["NIGHTJAR_PRICES"], w.env["NIGHTJAR_CURRENCY"] = w.model.Model+"=2/10", "EUR"
	process := w.serve()
	long := "why did " + strings.Repeat("the checkout and ", 60) + "the till fail?"
	asked := w.traced(process, w.chat, long, modeltest.Text("The pool."))
	compacted := w.traced(process, w.chat, "/compact", modeltest.Text("A summary."))
	w.model.Script(modeltest.Tool("lab__record", `{"text":"x"}`))
	w.chat.Say("record it")
	w.chat.Await("May I run")
	w.chat.Say("and then this")
	w.busy(w.telegram.Chat(bob), "think")
	w.chat.Say("/dashboard")
	address := linkPattern.FindString(w.chat.Await("opens the dashboard").Text)

	page := browsertest.Open(t, address)
	page.Check()
	w.has(strings.Join(strings.Fields(page.Text(".numbers")), " "), "2 completed 0 failed 0 stopped 1 running 1 waiting for approval 1 queued")
	w.has(page.Text("#models"), "Cost, EUR")
	browsertest.Eval[bool](page, `document.querySelector("#usage details").open = true`)
	w.has(page.Text("#usage table"), "Cost, EUR", "\t4\t")

	summary := printed[trace.Trace](w, "runs", compacted)
	if summary.Tokens() == 0 {
		w.Error("/compact has no tokens")
	}
	page.Do(chromedp.Navigate(address + "?run=" + compacted))
	w.has(page.Text("header"), i18n.Number(summary.Tokens())+" tokens")
	page.Do(chromedp.Navigate(address + "/?run=" + asked))
	equal(w, "the question", page.Text("#question"), long)
	page.Check()
}

func TestTheDashboardsListsComeInPages(t *testing.T) {
	w := embedded(t)
	const runs = 53 // Each is another user's, since one chat's messages are paced.
	for i := range runs {
		w.env["TELEGRAM_ALLOWED_USERS"] += fmt.Sprint(",", i+1)
	}
	process := w.serve()
	for i := range int64(runs) {
		w.traced(process, w.telegram.Chat(i+1), fmt.Sprintf("question %d.", i), modeltest.Text("Yes."))
	}
	w.chat.Say("/dashboard")
	page := browsertest.Open(t, linkPattern.FindString(w.chat.Await("opens the dashboard").Text)+"?status=completed")
	listed := page.Text(".runs")
	page.Do(chromedp.Click(chromedp.CSS("[rel=next]")), chromedp.WaitVisible(chromedp.CSS("[rel=prev]")))
	page.Check()
	w.lacks(page.Text(".pager"), "Older")
	equal(w, "the filter", page.Text("[aria-current]"), "completed")
	listed += page.Text(".runs")
	for i := range runs {
		equal(w, fmt.Sprint("listings of run ", i), strings.Count(listed, fmt.Sprintf("question %d.", i)), 1)
	}
}
