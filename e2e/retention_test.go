package e2e

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"testing"
	"time"

	"nightjar/internal/testkit/modeltest"
	"nightjar/internal/testkit/servertest"
	"nightjar/storage/diskstore"
)

func TestAReportAndItsEvidenceOutliveTheUpload(t *testing.T) {
	onBoth(t, func(w *world) {
		process := w.serve()
		w.model.Script(modeltest.Tool("analyze_log", analyzeCall), modeltest.Tool("create_report", logReportCall), modeltest.Text("Done."))
		w.chat.Upload("api.log", incident(), "what broke?")
		link := w.chat.Await("/r/")

		process.Kill()
		w.expireAttachments()
		w.env["NIGHTJAR_ATTACHMENT_RETENTION"] = "1ms"
		w.serve()
		w.model.Script(modeltest.Tool("search_log", `{"path":"api.log","query":"pool"}`), modeltest.Text("I found nothing."))
		w.chat.Say("look again")
		w.chat.Await("I found nothing.")
		w.has(w.lastRequest().Last().Content, "expired")
		w.inOrder(w.transcript(), "api.log was not read: the file has expired", "I found nothing.")
		w.inOrder(w.page(link), `href="#lines-1"`, `id="lines-1"`, "order 7039", "pool size lowered to 2", "order 7041")

		// An upload that is still in storage is not read past its time either.
		w.model.Script(modeltest.Tool("read_file", `{"path":"late.log"}`), modeltest.Text("It looks fine."))
		w.chat.Upload("late.log", []byte("2026-03-03T02:00:00Z INFO up\n"), "and this?")
		w.chat.Await("It looks fine.")
		w.has(w.lastRequest().Last().Content, "late.log expired")
		w.inOrder(w.transcript(), "late.log has expired", "It looks fine.")
	})
}

// expireAttachments does now what the hourly sweep, or the bucket's lifecycle rule, does after days.
func (w *world) expireAttachments() {
	const name = "nightjar-attachments"
	if w.minio == nil {
		folder, err := diskstore.Open(filepath.Join(w.env["NIGHTJAR_DATA_DIR"], name), time.Nanosecond)
		w.must(err)
		w.must(errors.Join(folder.Sweep(), folder.Close()))
		return
	}
	for _, key := range w.minio.Keys(name) {
		w.must(w.bucket(name).DeletePrefix(w.Context(), key))
	}
}

func TestAFileThatWasDeletedInStorageIsStoredAgain(t *testing.T) {
	onBoth(t, func(w *world) {
		w.serve()
		read := func(name string) {
			w.model.Script(modeltest.Tool("read_file", `{"path":"`+name+`"}`), modeltest.Text("Read it."))
			w.chat.Upload("api.log", incident(), "read")
			w.chat.Await("Read it.")
			w.has(said(w.lastRequest()), `[Attached: "`+name+`"]`)
			w.has(w.lastRequest().Last().Content, "pool size lowered")
		}
		read("api.log")
		w.expireAttachments()
		read("api (2).log")
		read("api (2).log")
	})
}

func TestTwoBotsOnOneMinIOKeepTheirOwnRetention(t *testing.T) {
	w := servers(t)
	w.model.Handle(pings)
	w.env["MINIO_ATTACHMENT_BUCKET"], w.env["MINIO_ARTIFACT_BUCKET"] = "acme-uploads", "acme-reports"
	w.serve()
	w.reported("what broke?")
	equal(w, "reports in the named bucket", len(w.minio.Keys("acme-reports")), 2)

	first := maps.Clone(w.env)
	w.env["TELEGRAM_BOT_TOKEN"], w.env["NIGHTJAR_ATTACHMENT_RETENTION"] = "42:made-up", "1d"
	w.env["NIGHTJAR_HTTP_ADDR"] = fmt.Sprint("127.0.0.1:", servertest.FreePort(w))
	w.telegram.AllowRefusals()
	w.has(w.run(1, "serve"), "Telegram refused it") // By then it has set its rules.
	w.has(finding(w.run(1, "doctor"), "attachments"), "ok  ", "acme-uploads", "1 days")
	w.env = first
	w.has(finding(w.run(0, "doctor"), "attachments"), "ok  ", "7 days")
}
