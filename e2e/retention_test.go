package e2e

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"nightjar/internal/testkit/modeltest"
	"nightjar/storage/diskstore"
	"nightjar/storage/miniostore"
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
	bucket, err := miniostore.Open(w.Context(), miniostore.Config{Endpoint: w.minio.URL, AccessKey: w.minio.AccessKey, SecretKey: w.minio.SecretKey}, name, time.Hour)
	w.must(err)
	_, session, _ := strings.Cut(w.redis.CLI("keys", "*attachments:*"), "attachments:")
	w.must(bucket.DeletePrefix(w.Context(), session+"/"))
}
