package e2e

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"nightjar/internal/testkit/modeltest"
	tg "nightjar/internal/testkit/telegramtest"
)

// picture is enough of a PNG file to be taken for one.
func picture(name string) []byte { return []byte("\x89PNG\r\n\x1a\n" + name) }

// busy starts a run that answers once the function that it returns is called.
func (w *world) busy(chat *tg.Chat, question string, then ...modeltest.Reply) (release func()) {
	gate := make(chan struct{})
	if len(then) == 0 {
		then = []modeltest.Reply{modeltest.Text("Done with that.")}
	}
	w.model.Script(append([]modeltest.Reply{modeltest.After(gate, then[0])}, then[1:]...)...)
	chat.Say(question)
	for !strings.Contains(w.model.Next().Last().Content, strings.TrimPrefix(question, w.mention(""))) {
	}
	return func() { close(gate) }
}

func TestAnAlbumIsOneRunWithEachCaption(t *testing.T) {
	onBoth(t, func(w *world) {
		w.serve()
		for album, item := range map[string]func(string) tg.Option{
			"photos":    func(name string) tg.Option { return tg.Photo(picture(name)) },
			"documents": func(name string) tg.Option { return tg.Document(name+".png", picture(name)) },
		} {
			w.model.Script(modeltest.Text("Seen " + album))
			w.telegram.WaitConfirmed(w.chat.Say("before", item("1"), tg.Album(album)))
			w.telegram.Batch(func() {
				w.chat.Say("during", item("2"), tg.Album(album))
				w.chat.Say("after", item("3"), tg.Album(album))
			})
			w.chat.Await("Seen " + album)
			last := w.lastRequest().Last()
			w.has(last.Content, "before [with file 1, ", "]\nduring [with file 2, ", "]\nafter [with file 3, ")
			var order string
			for _, image := range last.Images {
				order += string(image.Data[len(image.Data)-1:])
			}
			equal(w, "order of the pictures", order, "123")
		}
		equal(w, "requests", len(w.model.Requests()), 2)
		w.lacks(w.transcript(), "Queued")
	})
}

func TestAForwardAndItsCommentAreOneRunAndSoIsASplitPaste(t *testing.T) {
	w := embedded(t)
	w.model.Handle(func(request modeltest.Request) modeltest.Reply {
		if text := question(request); strings.Contains(text, "disk full") || strings.Contains(text, "Caused by") {
			return modeltest.Text("Whole.")
		}
		return modeltest.Stall("")
	})
	w.serve()
	w.telegram.Batch(func() {
		w.chat.Say("how bad?")
		w.chat.Say("/new\ndisk full on db-7, password=made-up-password", tg.Forwarded("Alerts"))
	})
	equal(w, "first message", w.chat.Next().Text, "Whole.")
	w.has(said(w.lastRequest()), "user: how bad?\n[Forwarded from \"Alerts\"]\n/new\ndisk full on db-7, password=[secret:")

	trace := strings.Repeat("\tat com.shop.Cart.total(Cart.java:12)\n", 260)[1:] + "Caused by: a cycle"
	w.telegram.Batch(func() {
		w.chat.Say(trace[:4096])
		w.chat.Say(trace[4096:8192])
		w.chat.Say(trace[8192:])
	})
	equal(w, "second message", w.chat.Next().Text, "Whole.")
	w.has(w.lastRequest().Last().Content, trace, "paste.txt")

	w.telegram.Batch(func() {
		w.chat.Say(trace[:3000])
		w.chat.Say("abort: disk full")
	})
	equal(w, "after a last piece that reads like a stop", w.chat.Next().Text, "Whole.")
	w.chat.Say("Stop, wrong file")
	w.chat.Tap(w.chat.Next(), "Wrong file")
	w.model.Script(modeltest.Text("No paste."))
	w.chat.Upload("right.txt", []byte("text"), "")
	w.chat.Await("No paste.")
	w.lacks(question(w.lastRequest()), "Cart.java")
}

func TestRepliesBringTheirContextAndRichMessagesAreRead(t *testing.T) {
	w := embedded(t)
	w.model.Handle(func(modeltest.Request) modeltest.Reply { return modeltest.Text("Alpha, then beta.") })
	w.serve()
	ask := func(text string, options ...tg.Option) string {
		w.chat.Say(text, options...)
		w.chat.Await("Alpha")
		return question(w.lastRequest())
	}
	file := w.chat.Upload("notes.txt", []byte("text"), "keep this")
	answer := w.chat.Await("Alpha")

	equal(w, "a quote", ask("why?", tg.ReplyTo(answer.ID), tg.Quote("beta")), "why?\n[In reply to \"the assistant\", who wrote:]\nbeta")
	w.has(ask("again", tg.ReplyTo(file)), "keep this", `[Attached: "notes.txt"]`)
	equal(w, "downloads", w.telegram.Calls("download"), 1)
	equal(w, "/new as a caption", ask("/new what is this?", tg.Document("new.txt", []byte("x"))), "what is this?\n[Attached: \"new.txt\"]")
	w.has(ask("see", tg.Fields(`"entities":[{"type":"text_link","offset":0,"length":3,"url":"https://grafana.example/d/1"}]`)), "https://grafana.example/d/1")
	w.has(ask("and here", tg.ReplyTo(file)), `[Attached: "notes.txt"]`)
	equal(w, "a rich message", ask("one\ntwo", tg.Rich()), "one\ntwo")

	w.chat.Send(`"rich_message":{"blocks":[{"type":"heading","size":1,"text":["Disk ",{"type":"bold","text":"full"}]},` +
		`{"type":"table","cells":[[{"text":"host"},{"text":"use"}],[{"text":"db-7"},{"text":"99%"}]]}]}`)
	w.chat.Await("Alpha")
	equal(w, "a rich table", question(w.lastRequest()), "Disk full\nhost | use\ndb-7 | 99%")
}

func TestAFileOverTheLimitGetsAWayForwardAndKeepsItsQuestion(t *testing.T) {
	w := embedded(t)
	w.telegram.AllowRefusals("file is too big")
	w.serve()
	w.chat.Upload("huge.log", nil, "why slow?", tg.Size(35<<20))
	notice := w.chat.Next()
	w.has(notice.Text, "huge.log", "35.0 MB", "20 MB", "Compress", "cut out the hours", "/u/", "curl -T")
	w.has(said(w.converse("ping", "pong")), "why slow?", `not received, so unread: "huge.log"`)

	w.model.Script(modeltest.Text("The pool."), modeltest.Text("Another."))
	w.chat.Upload("small.txt", []byte("text"), "", tg.ReplyTo(notice.ID))
	w.chat.Await("The pool.")
	w.has(question(w.lastRequest()), "why slow?\n[In reply to", "[Attached: \"small.txt\"]")
	w.lacks(w.lastRequest().Body, "/u/")
	w.chat.Upload("other.txt", []byte("text"), "")
	w.chat.Await("Another.")
	equal(w, "the next question", question(w.lastRequest()), `[Attached: "other.txt"]`)
}

func TestALocalBotAPIServerHasNoLimit(t *testing.T) {
	w := embedded(t)
	w.telegram.Local()
	w.serve()
	w.model.Script(modeltest.Tool("analyze_log", analyzeCall), modeltest.Text("The pool."))
	w.chat.Upload("api.log", incident(), "what broke?", tg.Size(35<<20))
	w.has(w.chat.Await("The pool.").Text, "240 of 240 lines")
}

func TestEveryUploadGetsAReadableNameOfItsOwnAndIsReadByContent(t *testing.T) {
	w := embedded(t)
	w.serve()
	var calls []modeltest.Call
	var citations string
	w.telegram.Batch(func() {
		for i, names := range [][2]string{
			{"журнал оплаты (2).log"}, {"错误 日志.txt"}, {"app.log"}, {"app.log", "app (2).log"}, {"../x.log", "x.log"}, {"syslog"}, {"app.log.1"}, {"worker.out"},
		} {
			w.chat.Upload(names[0], fmt.Appendf(nil, "2026-03-03T02:00:00Z ERROR fault-%d\n", i), "", tg.Album("logs"))
			name := cmp.Or(names[1], names[0])
			calls = append(calls, modeltest.Call{Name: "search_log", Arguments: fmt.Sprintf(`{"path":%q,"level":"error"}`, name)})
			citations += fmt.Sprintf("`fault-%d` [%s:1]\n\n", i, name)
		}
		w.model.Script(modeltest.Calls(calls...), modeltest.Text(citations))
	})
	answer := w.chat.Await("fault-0").Text
	w.has(answer, "Read 8 of 8 lines in 8 files")
	w.lacks(answer, "unverified")
	w.lacks(strings.Join(w.storedFiles(""), " "), "log", "журнал", "错误", "worker")

	w.failing("download", &tg.Fault{Reset: true})
	w.chat.Upload("lost.log", incident(), "and this?")
	w.has(w.chat.Next().Text, `"lost.log" was not stored or read`)
	equal(w, "requests", len(w.model.Requests()), 2)
}

func TestAVoiceNoteIsTranscribedShownAndAnswered(t *testing.T) {
	w := embedded(t)
	process := w.serve()
	w.chat.Say("", tg.Voice([]byte("OggS")))
	equal(w, "with no transcriber", w.chat.Next().Text, "I haven't heard that: no transcriber is set up for voice notes. Please type it.")
	w.settle()
	process.Kill()

	w.env["NIGHTJAR_TRANSCRIBE_MODEL"] = "ears"
	w.model.Offer("ears", modeltest.Traits{})
	w.model.Transcribe(func(r modeltest.Recording) string { return r.Model + " heard " + string(r.Data) })
	w.model.Handle(echo)
	w.serve()
	w.chat.Say("", tg.Voice([]byte("OggS")))
	equal(w, "transcript", w.chat.Await("I heard").Text, "I heard: “ears heard OggS”")
	w.chat.Await("re: [Voice note] ears heard OggS")
}

func TestAPictureGoesToTheVisionModelOrIsSaidToBeUnseen(t *testing.T) {
	w := embedded(t)
	w.model.Offer(w.model.Model, modeltest.Traits{TextOnly: true})
	w.model.Offer("eyes", modeltest.Traits{})
	process := w.serve()
	w.model.Script(modeltest.Text("Describe it."), modeltest.Text("A spike."))
	w.chat.Say("what is this?", tg.Photo(picture("chart")))
	w.has(w.chat.Next().Text, "can't see images", "Describe it.")
	w.has(w.lastRequest().Last().Content, "could not be shown")
	w.settle()
	process.Kill()

	w.env["NIGHTJAR_VISION_MODEL"] = "eyes"
	w.serve()
	w.chat.Say("and now?", tg.Photo(picture("chart")))
	equal(w, "answer", w.chat.Await("spike").Text, "A spike.")
	equal(w, "model and pictures", fmt.Sprint(w.lastRequest().Model, len(w.lastRequest().Last().Images)), "eyes1")
	next := w.converse("thanks", "Welcome.")
	equal(w, "the next model", next.Model, w.model.Model)
	w.lacks(next.Body, "image_url")
}

// pdf is a document of one page, with this content stream.
func pdf(content string) []byte {
	document, index := "%PDF-1.4\n", "xref\n0 5\n0000000000 65535 f \n"
	for i, object := range []string{
		"<< /Type /Catalog /Pages 2 0 R >>", "<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
		"<< /Type /Page /Parent 2 0 R /Contents 4 0 R /Resources << /Font << /F1 << /Subtype /Type1 /BaseFont /Helvetica >> >> >> >>",
		fmt.Sprintf("<< /Length %d >>\nstream\n%s\nendstream", len(content), content),
	} {
		index += fmt.Sprintf("%010d 00000 n \n", len(document))
		document += fmt.Sprintf("%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	return fmt.Appendf(nil, "%s%strailer\n<< /Size 5 /Root 1 0 R >>\nstartxref\n%d\n%%%%EOF\n", document, index, len(document))
}

func TestAPDFsTextIsReadAndAScanIsSaidToBeUnread(t *testing.T) {
	onBoth(t, func(w *world) {
		w.serve()
		w.model.Script(modeltest.Tool("read_file", `{"path":"runbook.pdf"}`), modeltest.Text("Restart it."))
		w.chat.Upload("runbook.pdf", pdf("BT /F1 12 Tf 20 700 Td (Restart the pool) Tj 0 -14 Td (Then wait) Tj ET"), "summarise")
		equal(w, "answer", w.chat.Next().Text, "Restart it.")
		w.has(w.lastRequest().Last().Content, "2: Restart the pool\n3: Then wait")

		// Its first object is said to lie inside itself, which overflows the library's stack.
		recursive := "%PDF-1.5\n%" + strings.Repeat("x", 120) + "\n2 0 obj\n<< /Type /XRef /Size 3 /W [1 2 1] /Root 1 0 R /Length 12 >>\nstream\n" +
			"\x00\x00\x00\x00\x02\x00\x01\x00\x01\x00\x83\x00\nendstream\nendobj\nstartxref\n131\n%%EOF\n"
		for _, data := range [][]byte{pdf("0 0 10 10 re f"), pdf("")[:200], []byte(recursive)} {
			w.chat.Upload("scan.pdf", data, "summarise")
			refusal := w.chat.Next()
			w.has(refusal.Text, "scan.pdf", "no text can be read")
			equal(w, "buttons", len(refusal.Buttons), 0)
		}
		if w.minio == nil {
			equal(w, "the readable PDF, its text and their analysis at most", len(w.storedFiles("attachments")) <= 3, true)
		}
		w.has(said(w.converse("well?", "Unread.")), `unread: "scan.pdf"`)
	})
}
