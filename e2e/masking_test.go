package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"nightjar/internal/mask"
	"nightjar/internal/testkit/modeltest"
	"nightjar/internal/testkit/telegramtest"
)

// leaky returns a log, and the secrets in it. Lines 243 to 245 are a private key.
func (w *world) leaky() (log []byte, secrets []string) {
	keyLine := strings.Repeat("MadeUpKey0", 7)[:64]
	return fmt.Appendf(incident(), `2026-03-03T02:04:01Z ERROR 192.0.2.7 cannot reach postgres://app:made-up-pass@db/shop for bob@example.com
2026-03-03T02:04:02Z ERROR retry with password=made-up-pass and Authorization: Bearer made-up-bearer-1, as %s
-----BEGIN PRIVATE KEY-----
%s
-----END PRIVATE KEY-----
2026-03-03T02:04:03Z FATAL giving up
`, w.model.Key, keyLine), append(w.secrets(), "made-up-pass", "made-up-bearer", keyLine[:20])
}

func TestNoSecretOfAFileReachesAnyOutput(t *testing.T) {
	onBoth(t, func(w *world) {
		process := w.serve()
		log, secrets := w.leaky()
		w.model.Script(
			modeltest.Tool("analyze_log", analyzeCall),
			modeltest.Tool("search_log", `{"path":"api.log","query":"retry","context":2}`),
			modeltest.Tool("count_log", `{"path":"api.log","by":"password"}`),
			modeltest.Tool("read_file", `{"path":"api.log","start_line":244}`),
			modeltest.Tool("create_report", `{"title":"Down","markdown":"No database [api.log:241-242].","paths":["api.log"]}`),
			modeltest.Text("No database [api.log:241]."))
		w.chat.Upload("api.log", log, "what broke?")
		page := w.page(w.chat.Await("/r/"))
		request := w.lastRequest()
		w.lacks(request.Body+page+w.transcript()+process.Output(), secrets...)
		w.has(said(request), "<file_data>", "244: [secret:", "246: 2026-03-03T02:04:03Z FATAL", "192.0.2.7", "bob@example.com")

		_, afterUser, _ := strings.Cut(said(request), "postgres://app:")
		name := mask.Placeholder.FindString(afterUser)
		w.has(page, "postgres://app:"+name+"@db", "password="+name)

		process.Kill()
		w.serve()
		w.model.Script(modeltest.Tool("read_file", `{"path":"api.log","start_line":242}`), modeltest.Text("The same."))
		w.chat.Say("look again")
		w.chat.Await("The same.")
		w.has(w.lastRequest().Last().Content, "password="+name)
	})
}

func TestAddressesAreMaskedInOneReportOrEverywhere(t *testing.T) {
	w := embedded(t)
	process := w.serve()
	log, _ := w.leaky()
	addresses := []string{"192.0.2.7", "bob@example.com"}
	report := func(masked bool) string {
		w.model.Script(modeltest.Tool("analyze_log", analyzeCall), modeltest.Tool("create_report", fmt.Sprintf(
			`{"title":"192.0.2.7 is down","markdown":"\"192.0.2.7 cannot reach\" [api.log:241]","paths":["api.log"],"mask_addresses":%t}`, masked)), modeltest.Text("Done."))
		w.chat.Upload("api.log", log, "report please")
		link := w.chat.Await("/r/")
		return link.Text + w.page(link)
	}
	private := report(true)
	w.lacks(private, slices.Concat(addresses, []string{"192-0-2-7", "<mark>"})...)
	w.has(private, "[ip:", "[email:")
	w.has(report(false), addresses...)

	process.Kill()
	w.env["NIGHTJAR_MASK_ADDRESSES"] = "true"
	w.serve()
	w.model.Script(modeltest.Tool("analyze_log", analyzeCall), modeltest.Text("Again."))
	w.chat.Say("look again")
	w.chat.Await("Again.")
	result := w.lastRequest().Last().Content
	w.lacks(result, addresses...)
	w.has(result, mask.Placeholder.FindString(private)+" cannot reach")
}

func TestNeitherTheBotsLinksNorACutArgumentReachTheModel(t *testing.T) {
	w := embedded(t)
	w.model.Handle(func(modeltest.Request) modeltest.Reply { return modeltest.Text("Seen.") })
	w.serve()
	w.chat.Say("/dashboard")
	dashboard := w.chat.Await("/d/")
	w.chat.Say("what is this?", telegramtest.ReplyTo(dashboard.ID))
	w.chat.Await("Seen.")
	w.has(w.lastRequest().Body, "opens the dashboard")
	w.lacks(w.lastRequest().Body, linkPattern.FindString(dashboard.Text))

	for _, padding := range []int{80, 470} { // Wherever the digest cuts it.
		w.model.Script(modeltest.Tool("read_file", `{"path":"a","note":"`+strings.Repeat("x", padding)+` postgres://app:made-up-`+strings.Repeat("z", 60)+`@db"}`))
		w.chat.Say("read")
		w.chat.Await("Seen.")
	}
	digest := w.converse("why did that fail?", "Bad arguments.").Last().Content
	w.has(digest, "read_file: failed", "postgres://app:[secret:")
	w.lacks(digest, "made-up-")
}

func TestATablesPasswordsAreMaskedHoweverItArrives(t *testing.T) {
	w := embedded(t)
	w.serve()
	const table = "User name,Password,Sign-in URL\nann,madeupword,https://a.example\n"
	w.model.Script(
		modeltest.Tool("read_file", `{"path":"users.csv"}`),
		modeltest.Tool("edit_file", `{"path":"users.csv","old_string":"Password","new_string":"Word"}`),
		modeltest.Tool("create_report", `{"title":"Users","markdown":"One user [users.csv:2].","paths":["users.csv"]}`),
		modeltest.Text("One user."))
	w.chat.Upload("users.csv", []byte(table), "who is there?")
	page := w.page(w.chat.Await("/r/"))
	w.has(said(w.lastRequest()), "2: ann,[secret:", "this would uncover")
	w.lacks(w.lastRequest().Body+page, "madeupword")

	pasted := w.converse("and here?\n"+table, "The same.")
	w.has(pasted.Last().Content, "ann,[secret:")
	w.lacks(pasted.Body+w.run(0, "runs"), "madeupword")
}
