package e2e

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"

	"nightjar/internal/testkit/browsertest"
	"nightjar/internal/testkit/modeltest"
	tg "nightjar/internal/testkit/telegramtest"
)

// choose picks files on the upload page.
func choose(page *browsertest.Page, paths ...string) {
	browsertest.Eval[string](page, `document.querySelector("[role=status]").textContent = ""`)
	page.Do(chromedp.SetUploadFiles(chromedp.CSS("input"), paths))
}

// outcomeOf waits until the upload page is done, and returns what it says of it all.
func outcomeOf(page *browsertest.Page) string {
	page.Do(chromedp.WaitVisible(chromedp.CSS("[role=status]")))
	page.Check()
	return page.Text("[role=status]")
}

func TestFilesChosenTogetherOnAPhoneAreOneRun(t *testing.T) {
	w := embedded(t)
	w.behindNginx("/nightjar", "") // By default, it passes a file on only once it has all of it.
	w.serve()
	w.chat.Say("/timezone Asia/Tokyo")
	w.chat.Say("/upload what broke? " + browsertest.Injection)
	offer := w.chat.Await("curl -T").Text
	address := linkPattern.FindString(offer)

	page := browsertest.Open(w, strings.TrimSuffix(address, "/"))
	equal(w, "the question", page.Text("#question"), "what broke? "+browsertest.Injection)
	w.has(page.Text("#terms"), "2.0 GB", regexp.MustCompile(`until \d.* JST`).FindString(offer)+".", "JST")
	w.has(page.Text("main"), "| curl -T - "+address+"journal.log")

	paths := w.logFiles("a <b> 错 #1?.log", "empty.log", "db.log", strings.Repeat("long", 12)+".log")
	w.must(os.Truncate(paths[1], 0))
	w.model.Script(modeltest.Text("From the page."))
	choose(page, paths...)
	w.has(outcomeOf(page), "Not every file arrived")
	w.inOrder(page.Text("ul"), "a <b> 错 #1?.log", "Received", "empty.log is empty", "db.log", "Received")
	w.has(page.Text(".failed"), "empty.log")
	w.chat.Await("From the page.")
	w.has(question(w.lastRequest()), attached("a b 错 #1?.log", "db.log", strings.Repeat("long", 12)+".log"))

	choose(page, paths[2])
	w.has(outcomeOf(page), "Done")
	w.settle()
	equal(w, "runs", len(w.model.Requests()), 1)
}

func TestAnUploadIsCancelledAndWhatHadArrivedIsRead(t *testing.T) {
	w := embedded(t)
	w.behindNginx("", w.manualsNginx())
	w.serve()
	page := browsertest.Open(w, w.uploadAddress("why?"))
	_, err := chromedp.Call(page.Context, network.EmulateNetworkConditionsByRule, network.EmulateNetworkConditionsByRuleParams{
		MatchedNetworkConditions: []*network.Conditions{{DownloadThroughput: -1, UploadThroughput: 200_000}},
	})
	w.must(err)
	paths := w.logFiles("small.log", "large.log", "last.log")
	w.must(os.Truncate(paths[1], 100<<20))
	choose(page, paths...)
	page.Do(chromedp.WaitVisible(chromedp.CSS(".sent + .sending progress:not([value='0'])")))

	w.model.Script(modeltest.Text("Just the one."))
	page.Do(chromedp.Click(chromedp.CSS("#cancel")))
	w.has(outcomeOf(page), "Not every file arrived")
	w.inOrder(page.Text("ul"), "small.log", "Received", "large.log", "Cancelled", "last.log", "Cancelled")
	w.chat.Await("Just the one.")
	equal(w, "question", question(w.lastRequest()), "why?"+attached("small.log"))
	w.lacks(fmt.Sprint(w.storedFiles("")), ".partial-")
}

func TestTheUploadPageSaysWhyAFileDidNotArrive(t *testing.T) {
	w := embedded(t)
	w.env["NIGHTJAR_MAX_UPLOAD"] = "5MB"
	w.behindNginx("", `if ($uri ~ portal) { return 200 "<h1>Sign in</h1>"; }`) // Its own limit is 1 MB by default.
	process := w.serve()
	w.converse("hello", "Hi.")
	page := browsertest.Open(w, w.uploadAddress(""))
	fails := func(name string, size int64, reason ...string) {
		w.Helper()
		path := w.logFiles(name)[0]
		w.must(os.Truncate(path, size))
		choose(page, path)
		equal(w, "outcome", outcomeOf(page), "Nothing arrived.")
		w.has(page.Text("li.failed"), append(reason, name)...)
	}
	fails("huge.log", 6<<20, "over the limit of 5.0 MB")
	fails("large.log", 2<<20, "too large for the proxy", "413")
	fails("portal.log", 100, "a sign-in page")
	w.chat.Say("/forget")
	w.chat.Tap(w.chat.Await("Delete “"), "Delete")
	fails("late.log", 2<<20, "Send /upload")
	process.Kill()
	fails("down.log", 100, "Nightjar is not answering", "502")
	w.lacks(page.Text("main"), "<h1>", "nginx")
}

func TestTheUploadPageMasksTheQuestion(t *testing.T) {
	w := embedded(t)
	w.serve()
	page := w.page(tg.Message{Text: w.uploadAddress("is " + w.model.Key + " in these logs?")})
	w.has(page, " in these logs?")
	w.lacks(page, w.model.Key)
}

func TestTheUploadPageSpeaksTheUsersLanguage(t *testing.T) {
	w := embedded(t)
	w.telegram.Introduce(tg.User{ID: owner, Language: "zh-hans"})
	w.serve()
	address := w.uploadAddress("支付为什么失败？")
	page := browsertest.Open(w, address)
	equal(w, "lang", browsertest.Eval[string](page, "document.documentElement.lang"), "zh-Hans")
	paths := w.logFiles("支付.log", "空.log")
	w.must(os.Truncate(paths[1], 0))
	w.model.Script(modeltest.Text("连接池太小。"))
	choose(page, paths...)
	w.has(outcomeOf(page), "部分文件未送达")
	w.has(page.Text("main"), "支付为什么失败？", "已收到", "空.log 是空的", "有效期至", "月")
	equal(w, "English words", regexp.MustCompile(`\b[A-Za-z]+ [a-z]{2,} [a-z]+\b`).FindString(page.Text("main")), "")
	w.chat.Await("连接池太小。")
	w.has(w.shell(fmt.Sprint("curl -T 空.log ", address)), "是空的")
}
