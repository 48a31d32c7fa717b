package web

import (
	"bufio"
	"bytes"
	"cmp"
	"crypto/rand"
	"errors"
	"io"
	"mime"
	"net/http"
	"net/url"
	"time"

	"nightjar/agent"
	"nightjar/agent/runner"
	"nightjar/internal/files"
	"nightjar/internal/i18n"
	"nightjar/storage"
)

const (
	// uploadSilence is how long an upload may send nothing.
	uploadSilence = 2 * time.Minute
	// A run waits shortPause for another file, as curl sends them, and longPause for one that was announced.
	shortPause, longPause = 2 * time.Second, time.Minute
	// answerHeader tells the page that an answer is Nightjar's, and not a proxy's.
	answerHeader = "X-Nightjar-Upload"
	unnamedFile  = "upload.log"
	// lineBreakWithin is how far into a posted file the first line break is looked for.
	lineBreakWithin  = 1 << 20
	maxShownQuestion = 600
)

// Inbox is the chat that uploaded files go to.
type Inbox interface {
	// Allowed reports whether an input that was set up earlier may run now.
	Allowed(tx *storage.Tx, input agent.Input) bool
	// Session returns the one that a run of the input would be in.
	Session(tx *storage.Tx, input agent.Input) string
	// Gather adds an input's uploads to a run that has not begun, or else submits the input.
	// It returns the run that has them, or reports that the queue had no room.
	Gather(tx *storage.Tx, runID string, input agent.Input) (takenBy string, ok bool)
	// Postpone sets when a run may begin, unless it has.
	Postpone(tx *storage.Tx, runID string, due time.Time)
}

// Uploads takes files that are too large for the chat.
type Uploads struct {
	Records   storage.Records
	Files     *files.Store
	PublicURL *url.URL
	Limit     int64
	Inbox     Inbox
	// Mask hides the secrets in the question that the page shows.
	Mask func(string) string
}

// Mount serves the page at GET /u/{token}/, and takes files by PUT or POST at /u/{token}/{name}.
// The name and the last slash may be left out. The page adds ?more=true or false to say whether
// another file follows, and calls DELETE /u/{token}/more if that one never arrives.
func (u Uploads) Mount(mux *http.ServeMux) {
	MountLink(mux, "/u/", "/upload", u.page)
	for _, path := range []string{"/u/{token}", "/u/{token}/{name...}"} {
		mux.HandleFunc("PUT "+path, u.receive)
		mux.HandleFunc("POST "+path, u.receive)
	}
	mux.HandleFunc("DELETE /u/{token}/more", u.noMore)
}

// honours reports whether a ticket's user still has access, and its question has not been forgotten.
func (u Uploads) honours(tx *storage.Tx, t ticket) bool {
	return u.Inbox.Allowed(tx, t.Input) && runner.Exists(tx, t.SessionID)
}

// open returns a request's ticket, and files.ErrGone if its link no longer works.
func (u Uploads) open(r *http.Request) (t ticket, err error) {
	err = storage.Update(r.Context(), u.Records, func(tx *storage.Tx) error {
		t, _ = loadTicket(tx, r.PathValue("token"))
		if t.expired() || !u.honours(tx, t) {
			return files.ErrGone
		}
		return nil
	})
	return t, err
}

type uploadPage struct {
	Nonce, Address, Question, AnswerHeader string
	Expires                                i18n.Text
	Limit                                  string
	LimitBytes                             int64
	FilesLeft                              int
}

func (u Uploads) page(w http.ResponseWriter, r *http.Request) {
	nonce := rand.Text()
	Guard(w, "default-src 'none'; style-src 'unsafe-inline'; img-src data:; connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'; script-src 'nonce-"+nonce+"'")
	t, err := u.open(r)
	if err == nil && t.Used >= uploadsPerLink {
		err = files.ErrGone
	}
	if err != nil {
		Refuse(w, r, err, "/upload")
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	_ = pages()[t.language()].ExecuteTemplate(w, "upload.html", uploadPage{ // Only the connection can fail.
		Nonce: nonce, AnswerHeader: answerHeader,
		Address:  uploadAddress(u.PublicURL, r.PathValue("token")),
		Question: agent.Clip(u.Mask(t.Input.Question), maxShownQuestion),
		Expires:  i18n.Expiry(t.Expires, t.Input.Location()),
		Limit:    i18n.Size(u.Limit), LimitBytes: u.Limit,
		FilesLeft: uploadsPerLink - t.Used,
	})
}

// receive answers in plain text, for curl and the page alike.
func (u Uploads) receive(w http.ResponseWriter, r *http.Request) {
	Guard(w, sandbox)
	w.Header().Set(answerHeader, "1")
	var said answer
	language := browserLanguage(r)
	switch t, err := u.open(r); {
	case errors.Is(err, files.ErrGone):
		said = linkDead
	case err != nil:
		said = storageDown
	default:
		r.Body = impatient{r.Body, http.NewResponseController(w)}
		language, said = t.language(), u.takeBody(r)
	}
	http.Error(w, said.text.In(language), said.status)
}

func (u Uploads) takeBody(r *http.Request) answer {
	kind, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")) // Any other type is a file's own.
	name := cmp.Or(r.PathValue("name"), unnamedFile)
	switch {
	case kind == "multipart/form-data":
		return u.takeForm(r)
	case r.ContentLength > u.Limit:
		return tooLarge.with(i18n.Size(u.Limit))
	case kind == "application/x-www-form-urlencoded" && r.Method == http.MethodPost:
		// curl posts both -d and --data-binary as this type, but -d has taken the line breaks out.
		body := bufio.NewReaderSize(r.Body, lineBreakWithin)
		if head, _ := body.Peek(lineBreakWithin); !bytes.Contains(head, []byte("\n")) {
			return u.howToSend(r)
		}
		return u.take(r, name, body)
	}
	return u.take(r, name, r.Body)
}

// takeForm takes each file of a form, as curl -F and a browser with no script send them.
// Its answer has a line for each, and the status of the worst.
func (u Uploads) takeForm(r *http.Request) (all answer) {
	form, err := r.MultipartReader()
	if err != nil {
		return u.howToSend(r)
	}
	for range uploadsPerLink + 1 {
		part, err := form.NextPart()
		switch {
		case err == io.EOF && all.status != 0: // A wrapped EOF is a form that was cut short.
			return all
		case err != nil || part.FileName() == "":
			return all.and(u.howToSend(r))
		}
		said := u.take(r, part.FileName(), part)
		all = all.and(said)
		if said.refuses() && said.status != unusable {
			return all.and(restNotRead)
		}
	}
	return all.and(restNotRead)
}

func (u Uploads) howToSend(r *http.Request) answer {
	return notAFile.with(uploadAddress(u.PublicURL, r.PathValue("token")))
}

// pause is how long a run waits for the file after this request's.
func pause(r *http.Request) time.Duration {
	switch r.URL.Query().Get("more") {
	case "true":
		return longPause
	case "false":
		return 0
	}
	return shortPause
}

// noMore lets a run begin that waits for an announced file.
func (u Uploads) noMore(w http.ResponseWriter, r *http.Request) {
	Guard(w, sandbox)
	_ = storage.Do(r.Context(), u.Records, func(tx *storage.Tx) { // Failing this, it begins after longPause.
		if t, found := loadTicket(tx, r.PathValue("token")); found {
			u.Inbox.Postpone(tx, t.Run, t.due(0))
		}
	})
	w.WriteHeader(http.StatusNoContent)
}

// impatient is a request's body that fails once its sender has fallen silent.
type impatient struct {
	io.ReadCloser
	connection *http.ResponseController
}

func (i impatient) Read(p []byte) (int, error) {
	_ = i.connection.SetReadDeadline(time.Now().Add(uploadSilence)) // Without one, the read just waits.
	return i.ReadCloser.Read(p)
}
