package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"nightjar/internal/testkit/modeltest"
	tg "nightjar/internal/testkit/telegramtest"
)

func TestAnApprovalOutlivesARestartWorksOnceAndSpendsNoTime(t *testing.T) {
	onBoth(t, func(w *world) {
		recorded := w.useMCP()
		w.env["NIGHTJAR_LEASE"], w.env["NIGHTJAR_MAX_CONCURRENT_RUNS"] = "2s", "1"
		w.env["TELEGRAM_ALLOWED_USERS"] += ",2"
		w.telegram.AllowRefusals("not modified")
		process := w.serve()
		w.model.Script(modeltest.Calls(
			modeltest.Call{Name: "lab__record", Arguments: "{\"text\":\"rm <a> ``` \u202e\"}"}, modeltest.Call{Name: "lab__record", Arguments: `{"text":"second"}`}))
		w.chat.Say("clean up")
		request := w.chat.Await("May I run lab__record?")
		w.has(request.Text, "15 min", "\"text\": \"rm <a> ``` \\u202e\"")
		w.chat.Say("well?")
		w.has(w.chat.Await("Queued").Text, "“clean up” is waiting for approval")
		repeated := w.chat.Await("May I run")

		other := w.telegram.Chat(2) // The one worker is free.
		w.model.Script(modeltest.Text("Free."))
		other.Say("hello")
		forged := other.Await("Free.")
		forged.Buttons = request.Buttons
		other.Say("/status")
		other.Await("Nothing is running")
		w.settle()
		process.Kill()
		w.serve()
		w.has(other.Tap(forged, "Allow"), "no longer applies")
		equal(w, "before the approval", recorded(), "")

		w.model.Script(modeltest.Text("Half done."), modeltest.Text("Next."))
		w.chat.Tap(repeated, "Allow")
		second := w.chat.Await(`"second"`)
		w.has(w.chat.Tap(request, "Allow"), "no longer applies")
		w.chat.Tap(second, "Deny")
		w.chat.Await("Next.")
		equal(w, "what ran", recorded(), "rm <a> ``` \u202e\n")
		w.has(w.model.Requests()[2].Last().Content, "the user denied this call")
	})
}

func TestSilenceDeniesAndAParkedRunSpendsNoneOfItsLimit(t *testing.T) {
	w := embedded(t)
	w.env["NIGHTJAR_TOOL_POLICY"], w.env["NIGHTJAR_APPROVAL_TIMEOUT"], w.env["NIGHTJAR_RUN_TIMEOUT"] = "write_file=ask,edit_file=deny", "5s", "4s"
	w.serve()
	long := fmt.Sprintf(`{"path":"a.txt","content":"%send"}`, strings.Repeat("word ", 2000))
	w.model.Script(modeltest.Tool("write_file", long), modeltest.Tool("edit_file", `{}`), modeltest.Text("Not written."))
	w.chat.Say("write")
	file := w.chat.AwaitFile("arguments.json")
	w.has(string(file.File)+fmt.Sprint(file.Labels()), "word end", "Allow")
	w.chat.Await("Nobody answered in time, so I didn't run write_file")
	w.chat.Await("Not written.")
	w.has(said(w.lastRequest()), "nobody approved", "there is no such tool")
	w.lacks(strings.Join(w.lastRequest().Tools, " "), "edit_file")

	w.env["NIGHTJAR_TOOL_POLICY"] = "edit_files=deny"
	w.has(w.run(1, "ask", "hi"), "NIGHTJAR_TOOL_POLICY", `no tool named "edit_files"`)
}

func (w *world) site() string {
	server := httptest.NewServer(http.HandlerFunc(func(response http.ResponseWriter, request *http.Request) {
		if request.URL.Path == "/api.log" {
			_, _ = response.Write(incident())
		} else {
			_, _ = io.WriteString(response, "<html><h1>Runbook</h1><p>Restart the <b>pool</b>.</html>")
		}
	}))
	w.Cleanup(server.Close)
	return server.URL
}

func fetches(address string) modeltest.Reply {
	return modeltest.Tool("fetch_url", fmt.Sprintf(`{"url":%q}`, address))
}

func TestAGrantBindsTheUserTheToolTheHostAndTheSession(t *testing.T) {
	w := embedded(t)
	group, site, elsewhere := w.group(), w.site(), w.site()
	w.env["NIGHTJAR_FETCH_PRIVATE"] = "true"
	w.serve()
	asks := func(chat *tg.Chat, text string, first ...modeltest.Reply) tg.Message {
		w.model.Script(append(first, fetches(site))...)
		chat.Say(w.mention(text))
		return chat.Await("May I run fetch_url?")
	}
	request := asks(group, "fetch")
	w.has(group.As(bob).Tap(request, "Allow"), "Only whoever asked")
	w.model.Script(fetches(site+"/api.log"), modeltest.Tool("analyze_log", analyzeCall), fetches(elsewhere), modeltest.Text("Fetched."))
	group.Tap(request, "Allow for this session")
	group.As(owner).Tap(group.Await(elsewhere), "Deny")
	w.has(group.Await("Fetched.").Text, "240 of 240 lines")
	w.has(said(w.lastRequest()), "# Runbook", "Restart the **pool**", "no free connection")
	asks(group.As(bob), "me too")

	w.model.Script(fetches(site), modeltest.Tool("schedule", `{"text":"later","in":"1s"}`), modeltest.Text("Set."), fetches(site))
	w.chat.Say("fetch, and again later")
	w.chat.Tap(w.chat.Await("May I run"), "Allow for this session")
	w.chat.Await("Set.")
	w.chat.Await("May I run") // A schedule inherits no grant.
	w.chat.Say("/new")
	w.chat.Await("Stopped “later”")
	asks(w.chat, "in a new session")
}

func TestAskPromptsOnTheTerminalAndPrivateAddressesAreRefused(t *testing.T) {
	w := embedded(t)
	site := w.site()
	w.model.Script(fetches(site), fetches(site), modeltest.Text("No luck."))
	w.stdin = "y\n"
	w.has(w.run(0, "ask", "fetch it"), "approve fetch_url", site, "Run it?", "No luck.")
	requests := w.model.Requests()
	w.has(requests[1].Last().Content, "private")
	w.has(requests[2].Last().Content, "denied")
	w.lacks(requests[2].Body, "Runbook")
}
