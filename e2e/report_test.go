package e2e

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/chromedp/chromedp"

	"nightjar/internal/testkit/browsertest"
	"nightjar/internal/testkit/modeltest"
)

func TestAReportReadsOnAPhoneAndItsCitationsOpen(t *testing.T) {
	w := embedded(t)
	w.serve()
	markdown, err := json.Marshal("A deploy shrank the pool [api.log:40].\n\n## Detail\n\n" + browsertest.Injection)
	w.must(err)
	w.model.Script(
		modeltest.Tool("analyze_log", analyzeCall),
		modeltest.Tool("create_report", fmt.Sprintf(
			`{"title":"Pool too small","markdown":%s,"paths":["api.log"],"compare":{"path":"api.log","split_at":"02:02:01"}}`, markdown)),
		modeltest.Text("Done."))
	w.chat.Upload("api.log", fmt.Appendf(incident(), "2026-03-03T02:04:01Z WARN %s\n", browsertest.Injection), "report please")

	page := browsertest.Open(w, linkPattern.FindString(w.chat.Await("/r/").Text))
	w.inOrder(page.Text(".overview"), "WRITTEN BY THE MODEL", "A deploy shrank the pool", "began", "02:02:02", "Errors", "60", "241 lines")
	equal(w, "the overview is on the first screen",
		browsertest.Eval[float64](page, `document.querySelector(".overview").getBoundingClientRect().bottom`) < browsertest.Height, true)
	w.inOrder(page.Text("main"), "Timeline", browsertest.Injection, "Before and after", "Errors\t0\t60", "no free connection", browsertest.Injection)

	w.has(page.Text("#lines-1"), "pool size lowered to 2 by <script>deploy</script>")
	w.lacks(page.Text("#lines-1"), "order 7039")
	page.Do(chromedp.Click(chromedp.CSS("a.cite")), chromedp.WaitVisible(chromedp.CSS(".passage:target")))
	w.inOrder(page.Text("#lines-1"), "order 7039", "pool size lowered", "order 7041")
	page.Check()
}
