package e2e

import (
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"nightjar/internal/testkit/modeltest"
)

// remains names the files under the world's folder that hold a text.
func (w *world) remains(text string) (paths []string) {
	w.must(filepath.WalkDir(w.dir, func(path string, _ fs.DirEntry, _ error) error {
		if data, _ := os.ReadFile(path); strings.Contains(string(data), text) {
			paths = append(paths, path)
		}
		return nil
	}))
	return paths
}

func TestForgetLeavesNothingEvenAfterACrash(t *testing.T) {
	const private = "wombat"
	w := embedded(t)
	w.env["TMPDIR"] = w.dir
	process := w.serve()
	w.model.Script(modeltest.Tool("read_file", `{"path":"a.log"}`), modeltest.Text("It is the "+private+"."))
	w.chat.Upload("a.log", []byte(strings.Repeat("a "+private+" was here\n", 500)), "who is the "+private+"?")
	w.chat.Await("It is the")
	w.chat.Say("stop, ask the " + private)
	w.chat.Say("/upload more of the " + private)
	link := w.chat.Await("curl -T")
	w.settle()

	// One upload is cut short by the crash, and a temporary file is left.
	body, sender := io.Pipe()
	defer sender.Close()
	request, err := http.NewRequest(http.MethodPut, linkPattern.FindString(link.Text)+"b.log", body)
	w.must(err)
	go func() {
		if response, err := http.DefaultClient.Do(request); err == nil {
			_ = response.Body.Close()
		}
	}()
	for !strings.Contains(fmt.Sprint(w.remains(private)), ".partial-") {
		_, err := io.WriteString(sender, strings.Repeat(private+"\n", 1000))
		w.must(err)
	}
	process.Kill()
	w.must(os.WriteFile(filepath.Join(w.env["NIGHTJAR_DATA_DIR"], "tmp", "copy"), []byte(private), 0o600))
	// A session lists its last 500 attachments. An earlier one is a file in its folder that no record names.
	folder := filepath.Dir(filepath.Join(w.dir, w.storedFiles("attachments")[0]))
	w.must(os.WriteFile(filepath.Join(folder, "unlisted"), []byte(private), 0o600))

	process = w.serve()
	w.chat.Say("/forget")
	question := w.chat.Await("Delete “")
	w.settle()
	w.chat.Tap(question, "Delete")
	process.Await(`deleted from storage.*/\n`)
	equal(w, "status of the upload link", w.status(link), http.StatusNotFound)
	process.Kill()
	equal(w, "files that hold the text", strings.Join(w.remains(private), " "), "")
}

func TestForgottenTextLeavesRedisAppendOnlyFileEvenAfterACrash(t *testing.T) {
	const private = "wombat"
	w := servers(t)
	w.redis.CLI("CONFIG", "SET", "rdbcompression", "no")
	files := filepath.Join(strings.Fields(w.redis.CLI("CONFIG", "GET", "dir"))[1], "append*")
	isOnDisk := func() bool { return w.shell(fmt.Sprintf("grep -rls %s %s || true", private, files)) != "" }
	process := w.serve()
	w.converse("who is the "+private+"?", "It is the "+private+".")
	w.chat.Say("/forget")
	w.chat.Tap(w.chat.Await("Delete “"), "Delete")
	process.Await(`deleted from storage.*/\n`)
	w.settle()
	process.Kill()
	equal(w, "the text is in the file at first", isOnDisk(), true)

	w.serve().Await("rewriting its append-only file")
	w.redis.Await("AOF rewrite finished successfully")
	for isOnDisk() { // Redis removes the old parts in the background.
		w.must(w.Context().Err())
	}
}

func TestAnUploadIsForgottenWithTheSessionThatItJoined(t *testing.T) {
	w := servers(t)
	process := w.serve()
	w.converse("first", "One.")
	w.chat.Say("/upload")
	route := strings.TrimPrefix(linkPattern.FindString(w.chat.Await("curl -T").Text), w.env["NIGHTJAR_PUBLIC_URL"])
	w.chat.Say("/new")
	w.chat.Await("New conversation")
	w.model.Script(modeltest.Tool("analyze_log", analyzeCall), modeltest.Text("Two."))
	w.request(http.MethodPut, route+"api.log", strings.NewReader(string(incident())))
	w.chat.Await("Two.")
	current := w.redis.CLI("HGET", w.keyOf("conversation"), "session")
	stored := strings.Join(w.minio.Keys("nightjar-attachments"), " ")
	equal(w, "files of the new session", strings.Count(stored, current), 2)

	w.chat.Say("/forget")
	w.chat.Tap(w.chat.Await("Delete “"), "Delete")
	process.Await(`deleted from storage.*/\n`)
	equal(w, "files left", len(w.minio.Keys("nightjar-attachments")), 0)
}
