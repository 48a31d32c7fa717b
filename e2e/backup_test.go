package e2e

import (
	"database/sql"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"nightjar/internal/testkit/modeltest"
	"nightjar/internal/testkit/servertest"
	tg "nightjar/internal/testkit/telegramtest"
	_ "nightjar/storage/sqlitestore" // For its driver.
)

// These follow "Backup and restore" in docs/deployment.md.

func (w *world) shutDown(process *servertest.Process) {
	process.Signal(syscall.SIGTERM)
	process.Wait()
}

func (w *world) copyFolder(to, from string) {
	w.must(os.RemoveAll(to))
	w.must(os.CopyFS(to, os.DirFS(from)))
}

// restored checks that a report's link, its run, the history and the upload are all back.
func (w *world) restored(report tg.Message) {
	w.Helper()
	defer w.shutDown(w.serve())
	w.has(w.page(report), "no free connection")
	w.has(w.run(0, "runs"), "what broke?")
	w.model.Script(modeltest.Tool("read_file", `{"path":"api.log","start_line":40,"end_line":40}`))
	w.has(w.converse("and line 40?", "All is back.").Body, "what broke?", "pool size lowered to 2")
}

func TestALiveCopyOfTheDataFolderRestores(t *testing.T) {
	w := embedded(t)
	process := w.serve()
	report := w.reported("what broke?")
	w.settle()

	data, backup := w.env["NIGHTJAR_DATA_DIR"], t.TempDir()
	db, err := sql.Open("sqlite", filepath.Join(data, "nightjar.db")+"?_pragma=busy_timeout(10000)")
	w.must(err)
	_, err = db.Exec("VACUUM INTO ?", filepath.Join(backup, "nightjar.db"))
	w.must(err)
	w.must(db.Close())
	for _, folder := range []string{"nightjar-attachments", "nightjar-artifacts"} {
		w.copyFolder(filepath.Join(backup, folder), filepath.Join(data, folder))
	}

	process.Kill()
	w.copyFolder(data, backup)
	w.restored(report)
}

func TestCopiesOfRedisAndMinIORestore(t *testing.T) {
	w := servers(t)
	process := w.serve()
	report := w.reported("what broke?")
	w.shutDown(process)

	snapshot, redisCopy, minioCopy := t.TempDir(), t.TempDir(), t.TempDir()
	w.redis.CLI("--rdb", filepath.Join(snapshot, "dump.rdb"))
	redisData := strings.TrimPrefix(w.redis.CLI("CONFIG", "GET", "dir"), "dir\n")
	marks, _ := filepath.Glob(filepath.Join(w.dir, "..", "*", ".minio.sys")) // A test's folders lie side by side.
	minioData := filepath.Dir(marks[0])
	w.shutDown(w.redis.Process)
	w.minio.Kill()
	w.copyFolder(redisCopy, redisData)
	w.copyFolder(minioCopy, minioData)
	w.must(os.RemoveAll(redisData))

	w.copyFolder(minioData, minioCopy)
	w.minio.Restart()
	w.useRedis(servertest.StartRedis(t, "--dir", redisCopy))
	w.restored(report)

	w.useRedis(servertest.StartRedis(t, "--dir", snapshot, "--appendonly", "no"))
	w.redis.CLI("CONFIG", "SET", "appendonly", "yes")
	w.restored(report)
}
