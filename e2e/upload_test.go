package e2e

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"nightjar/internal/testkit/modeltest"
	"nightjar/internal/testkit/servertest"
)

// uploadAddress asks for an upload link.
func (w *world) uploadAddress(question string) string {
	w.Helper()
	w.chat.Say("/upload " + question)
	return linkPattern.FindString(w.chat.Await("curl -T").Text)
}

// slowPut begins an upload, whose status comes once the sender is closed.
func (w *world) slowPut(route string) (sender io.WriteCloser, status <-chan int) {
	body, sender := io.Pipe()
	answered := make(chan int, 1)
	go func() {
		code, _ := w.request(http.MethodPut, route, body)
		answered <- code
	}()
	return sender, answered
}

// logFiles writes a small log for each name, and returns their paths.
func (w *world) logFiles(names ...string) (paths []string) {
	for _, name := range names {
		path := filepath.Join(w.dir, name)
		w.must(os.WriteFile(path, incident(), 0o600))
		paths = append(paths, path)
	}
	return paths
}

// shell runs a command line as a user would paste it, and returns what it printed.
func (w *world) shell(line string) string {
	w.Helper()
	curl := servertest.Program(w, "curl")
	return w.command(servertest.Program(w, "sh"), "-c", fmt.Sprintf("curl() { %s -sS \"$@\"; }; %s", curl, line))
}

// behindNginx puts a real nginx at the public URL, which has the given path. Call it before serve.
func (w *world) behindNginx(path, directives string) {
	location := fmt.Sprintf("location %s/ { proxy_pass http://%s/; %s }", path, w.env["NIGHTJAR_HTTP_ADDR"], directives)
	w.env["NIGHTJAR_PUBLIC_URL"] = servertest.StartNginx(w, location) + path
}

// manualsNginx returns the directives that the manual gives for nginx, but for proxy_pass.
func (w *world) manualsNginx() string {
	manual, err := os.ReadFile("../docs/deployment.md")
	w.must(err)
	return regexp.MustCompile("(?s)```nginx\n.*?proxy_pass .*?;(.*?)}").FindStringSubmatch(string(manual))[1]
}

// attached is how the model is told of files.
func attached(names ...string) (text string) {
	for _, name := range names {
		text += fmt.Sprintf("\n[Attached: %q]", name)
	}
	return text
}

func TestAnUploadLinkTakesLargeFilesThroughNginxUpToTheLimit(t *testing.T) {
	onBoth(t, func(w *world) {
		group := w.group()
		w.env["NIGHTJAR_MAX_UPLOAD"] = "25MB"
		w.behindNginx("", w.manualsNginx())
		w.serve()
		group.Say("/upload")
		w.lacks(group.Await("private chat").Text, "/u/")
		w.chat.Say("/upload what broke?")
		offer := w.chat.Await("curl -T")
		address := linkPattern.FindString(offer.Text)

		large := bytes.Repeat([]byte("a line of text\n"), 1_500_000) // Over Telegram's 20 MB.
		w.must(os.WriteFile(filepath.Join(w.dir, "app.log"), large, 0o600))
		w.model.Script(modeltest.Text("From curl."))
		w.has(w.shell(regexp.MustCompile(`curl -T.*`).FindString(offer.Text)), "Received app.log (23 MB)")
		w.chat.Await("From curl.")
		equal(w, "question", question(w.lastRequest()), "what broke?"+attached("app.log"))

		w.must(os.WriteFile(filepath.Join(w.dir, "huge.log"), slices.Concat(large, large[:2_500_001]), 0o600))
		w.has(w.shell("curl -T - "+address+"piped.log < huge.log"), "The limit is 25 MB")
		route := strings.TrimPrefix(address, w.env["NIGHTJAR_PUBLIC_URL"])
		status, text := w.request(http.MethodPut, route+"huge.log", bytes.NewReader(slices.Concat(large, large)), "Expect", "100-continue")
		equal(w, "status past the limit", status, http.StatusRequestEntityTooLarge)
		w.has(text, "25 MB")
		status, _ = w.request(http.MethodPut, "/u/GUESSED/a.log", strings.NewReader("x"))
		equal(w, "status of a guessed link", status, http.StatusNotFound)
		equal(w, "requests", len(w.model.Requests()), 1)
	})
}

func TestEachWayToSendWithCurlWorksOrSaysWhatToType(t *testing.T) {
	t.Parallel()
	for line, names := range map[string][]string{
		`curl -T "{a.log,b.log,c.log}" URL/`:               {"a.log", "b.log", "c.log"},
		`curl -T - URL/journal.log < a.log`:                {"journal.log"},
		`curl -T a.log URL`:                                {"upload.log"},
		`curl --data-binary @a.log URL/named.log`:          {"named.log"},
		`curl -F file=@a.log -F file=@b.log URL`:           {"a.log", "b.log"},
		`curl -d @a.log URL/`:                              nil, // It strips the line breaks.
		`curl --data-binary a.log URL/ -: -F f=a.log URL/`: nil, // They send the name alone.
	} {
		t.Run(line, func(t *testing.T) {
			w := embedded(t)
			w.behindNginx("/nightjar", w.manualsNginx())
			w.serve()
			w.logFiles("a.log", "b.log", "c.log")
			address := w.uploadAddress("why?")
			if names != nil {
				w.model.Script(modeltest.Text("Read."))
			}
			printed := w.shell(strings.ReplaceAll(line, "URL", strings.TrimSuffix(address, "/")))
			if names == nil {
				equal(w, "hints", strings.Count(printed, "curl -T app.log "+address), strings.Count(line, "URL"))
				equal(w, "files", len(w.storedFiles("")), 0)
				return
			}
			for _, name := range names {
				w.has(printed, "Received "+name+" (13 kB)")
			}
			w.chat.Await("Read.")
			equal(w, "question", question(w.lastRequest()), "why?"+attached(names...))
		})
	}
}

func TestARunWaitsForAFileThatIsStillArriving(t *testing.T) {
	w := embedded(t)
	w.serve()
	route := strings.TrimPrefix(w.uploadAddress("why?"), w.env["NIGHTJAR_PUBLIC_URL"])
	sender, slow := w.slowPut(route + "slow.log")
	for !strings.Contains(fmt.Sprint(w.remains("slowly")), ".partial-") {
		_, err := io.WriteString(sender, strings.Repeat("slowly\n", 1000))
		w.must(err)
	}
	w.request(http.MethodPut, route+"quick.log?more=false", bytes.NewReader(incident()))
	w.chat.Await("Received quick.log")
	w.settle()

	w.model.Script(modeltest.Text("Both."))
	w.must(sender.Close())
	equal(w, "status", <-slow, http.StatusCreated)
	w.chat.Await("Both.")
	equal(w, "question", question(w.lastRequest()), "why?"+attached("quick.log", "slow.log"))
}

func TestAnEmptyFileIsRefusedAndARepeatedOneTakenOnce(t *testing.T) {
	w := embedded(t)
	process := w.serve()
	route := strings.TrimPrefix(w.uploadAddress("why?"), w.env["NIGHTJAR_PUBLIC_URL"])
	put := func(name string, content []byte, want int) string {
		w.Helper()
		status, text := w.request(http.MethodPut, route+name+"?more=false", bytes.NewReader(content))
		equal(w, "status of "+name, status, want)
		return text
	}
	for range 21 { // More than a link takes: a refusal uses none of it up.
		w.has(put("empty.log", nil, http.StatusUnprocessableEntity), "empty.log is empty")
	}

	w.model.Script(modeltest.After(make(chan struct{}), modeltest.Text("Never.")))
	put("api.log", incident(), http.StatusCreated)
	equal(w, "question", question(w.model.Next()), "why?"+attached("api.log"))
	w.has(put("api.log", incident(), http.StatusOK), "had arrived already")
	process.Await("deleted from storage")
	equal(w, "files", len(w.storedFiles("")), 1)

	w.chat.Say("/stop")
	w.chat.Await("Stopped")
	w.model.Script(modeltest.Text("Again."), modeltest.Text("Longer."))
	put("api.log", incident(), http.StatusCreated)
	w.chat.Await("Again.")
	put("api.log", append(incident(), "one more line\n"...), http.StatusCreated)
	w.chat.Await("Longer.")
}

func TestAFileThatBeganInTimeEndsAfterItsLinkHasExpired(t *testing.T) {
	w := servers(t)
	w.serve()
	route := strings.TrimPrefix(w.uploadAddress("why?"), w.env["NIGHTJAR_PUBLIC_URL"])
	sender, slow := w.slowPut(route + "slow.log")
	for begun := false; !begun; begun = strings.Contains(w.redis.CLI("HKEYS", w.keyOf("upload")), "arriving") {
		_, err := sender.Write(incident())
		w.must(err)
	}
	w.redis.CLI("HSET", w.keyOf("upload"), "expires", "2020-01-01T00:00:00Z")
	page, _ := w.request(http.MethodGet, route, nil)
	late, text := w.request(http.MethodPut, route+"late.log", bytes.NewReader(incident()))
	w.has(text, "Send /upload")

	w.model.Script(modeltest.Text("In time."))
	w.must(sender.Close())
	equal(w, "statuses", [3]int{page, late, <-slow}, [3]int{http.StatusNotFound, http.StatusNotFound, http.StatusCreated})
	w.chat.Await("In time.")
}

func TestALinkTakesTwentyFiles(t *testing.T) {
	w := embedded(t)
	w.serve()
	w.model.Handle(echo)
	address := w.uploadAddress("")
	for i := range 21 {
		w.logFiles(fmt.Sprint(i, ".log"))
	}
	printed := w.shell(`curl -T "[0-20].log" ` + address)
	equal(w, "files received", strings.Count(printed, "Received"), 20)
	w.has(printed, "has taken its 20 files. Send /upload")
}

func TestAnUploadThatIsStoppedInTheQueueIsDeleted(t *testing.T) {
	w := embedded(t)
	process := w.serve()
	w.busy(w.chat, "think")
	w.chat.Say("/upload")
	route := strings.TrimPrefix(linkPattern.FindString(w.chat.Await("curl -T").Text), w.env["NIGHTJAR_PUBLIC_URL"])
	scan, _ := w.request(http.MethodPut, route+"scan.pdf", bytes.NewReader(pdf("")))
	log, _ := w.request(http.MethodPut, route+"api.log", bytes.NewReader(incident()))
	equal(w, "statuses, and files", [3]int{scan, log, len(w.storedFiles(""))}, [3]int{http.StatusUnprocessableEntity, http.StatusCreated, 1})
	w.chat.Say("/stop")
	process.Await("(?s)(deleted from storage.*){2}")
	equal(w, "files", len(w.storedFiles("")), 0)
}
