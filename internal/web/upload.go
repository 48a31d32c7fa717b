package web

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"

	"nightjar/agent"
	"nightjar/agent/runner"
	"nightjar/internal/feature"
	"nightjar/internal/files"
	"nightjar/internal/i18n"
	"nightjar/storage"
)

const (
	// tickets is keyed by an upload link's token, and expires with it.
	tickets storage.Table[ticket] = "upload"
	// UploadLife is how long a link can begin uploads.
	UploadLife = 30 * time.Minute

	uploadsPerLink = 20
	// uploadSilence is how long an upload may send nothing.
	uploadSilence = 2 * time.Minute
)

type ticket struct {
	SessionID string      `json:"session_id"`
	Input     agent.Input `json:"input"`
	Expires   time.Time   `json:"expires"`
	Used      int         `json:"used"`
}

// UploadLink adds a link to the transaction, and returns it with the record that holds
// its input. Each file sent to it starts a run with that.
func UploadLink(tx *storage.Tx, publicURL *url.URL, sessionID string, input agent.Input) (address string, _ storage.Key) {
	token := rand.Text()
	tickets.Put(tx, token, ticket{SessionID: sessionID, Input: input, Expires: time.Now().Add(UploadLife)}, UploadLife)
	return uploadAddress(publicURL, token), tickets.Key(token)
}

// uploadAddress ends in a slash, so that curl -T adds the file's name.
func uploadAddress(publicURL *url.URL, token string) string {
	return publicURL.JoinPath("u", token).String() + "/"
}

// Uploads takes files that are too large for the chat.
type Uploads struct {
	Records   storage.Records
	Files     *files.Store
	PublicURL *url.URL
	Limit     int64
	Chats     feature.Chats
	// Session returns the one that a run of the input would be in.
	Session func(*storage.Tx, agent.Input) string
}

// Mount serves the page at GET /u/{token}/, and takes files at PUT /u/{token}/{name}.
func (u Uploads) Mount(mux *http.ServeMux) {
	mux.HandleFunc("GET /u/{token}/{$}", u.page)
	mux.HandleFunc("PUT /u/{token}/{name...}", u.put)
}

// honours reports whether a ticket's user still has access, and its question has not been forgotten.
func (u Uploads) honours(tx *storage.Tx, t ticket) bool {
	return u.Chats.Allowed(tx, t.Input) && runner.Exists(tx, t.SessionID)
}

// redeem counts uses of a link. It returns files.ErrGone if the link no longer works.
func (u Uploads) redeem(r *http.Request, uses int) (t ticket, err error) {
	token := r.PathValue("token")
	err = storage.Update(r.Context(), u.Records, func(tx *storage.Tx) error {
		t, _ = tickets.Get(tx, token)
		if time.Until(t.Expires) < time.Second || t.Used >= uploadsPerLink || !u.honours(tx, t) {
			return files.ErrGone
		}
		t.Used += uses
		if uses > 0 {
			tickets.Put(tx, token, t, time.Until(t.Expires))
		}
		return nil
	})
	return t, err
}

func (u Uploads) page(w http.ResponseWriter, r *http.Request) {
	nonce := rand.Text()
	Guard(w, "default-src 'none'; style-src 'unsafe-inline'; img-src data:; connect-src 'self'; frame-ancestors 'none'; script-src 'nonce-"+nonce+"'")
	if _, err := u.redeem(r, 0); err != nil {
		Refuse(w, r, err, "/upload")
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	_ = pages()[i18n.English].ExecuteTemplate(w, "upload.html", struct { // Only the connection can fail.
		Nonce, Address, Limit string
		Bytes                 int64
	}{nonce, uploadAddress(u.PublicURL, r.PathValue("token")), i18n.Size(u.Limit), u.Limit})
}

func (u Uploads) put(w http.ResponseWriter, r *http.Request) {
	Guard(w, sandbox)
	status, text := u.receive(w, r)
	http.Error(w, text, status)
}

func (u Uploads) receive(w http.ResponseWriter, r *http.Request) (status int, text string) {
	tooLarge := fmt.Sprintf("The limit is %s. Compress the file, or cut out the hours that matter.", i18n.Size(u.Limit))
	if r.ContentLength > u.Limit {
		return http.StatusRequestEntityTooLarge, tooLarge
	}
	t, err := u.redeem(r, 1)
	if errors.Is(err, files.ErrGone) {
		return http.StatusNotFound, "This link has expired. Send /upload in the chat for a new one."
	} else if err != nil {
		return http.StatusServiceUnavailable, storageDown
	}

	// The file is deleted with the session that it joins, which /new may have changed.
	var session agent.Session
	if storage.Do(r.Context(), u.Records, func(tx *storage.Tx) { session.ID = u.Session(tx, t.Input) }) != nil {
		return http.StatusServiceUnavailable, storageDown
	}
	body := impatient{http.MaxBytesReader(w, r.Body, u.Limit), http.NewResponseController(w)}
	stored, err := u.Files.Attach(r.Context(), session, r.PathValue("name"), body)
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		return http.StatusRequestEntityTooLarge, tooLarge
	} else if failure, unreadable := errors.AsType[*agent.Failure](err); unreadable {
		return http.StatusUnprocessableEntity, fmt.Sprintf("The file was not stored: %v.", failure)
	} else if err != nil {
		return http.StatusServiceUnavailable, fmt.Sprintf("The file was not stored: %v.", err)
	}

	t.Input.Uploads = []agent.Upload{{Name: stored.Name, Size: stored.Size, Key: stored.ID, Stored: &stored}}
	var taken bool
	if storage.Do(context.WithoutCancel(r.Context()), u.Records, func(tx *storage.Tx) {
		tx.Replicate()
		taken = u.honours(tx, t) && u.Chats.Submit(tx, t.Input)
		if !taken {
			u.Files.DiscardAttachments(tx, []agent.Attachment{stored})
		}
	}) != nil {
		return http.StatusServiceUnavailable, storageDown
	} else if !taken {
		return http.StatusConflict, "The file was not taken: the chat's queue is full, the conversation was deleted, or your access has ended."
	}
	return http.StatusCreated, fmt.Sprintf("Received %s (%s). The answer comes in the chat.", stored.Name, i18n.Size(stored.Size))
}

// impatient is a request's body that fails once its sender has fallen silent.
type impatient struct {
	body       io.Reader
	connection *http.ResponseController
}

func (i impatient) Read(p []byte) (int, error) {
	_ = i.connection.SetReadDeadline(time.Now().Add(uploadSilence)) // Without one, the read just waits.
	return i.body.Read(p)
}
