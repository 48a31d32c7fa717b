package web

import (
	"crypto/rand"
	"maps"
	"net/url"
	"time"

	"nightjar/agent"
	"nightjar/internal/i18n"
	"nightjar/storage"
)

const (
	// tickets is keyed by an upload link's token. A ticket outlasts its link by ticketGrace
	// after each write, so that a file which began in time can end.
	tickets     storage.Table[ticket] = "upload"
	ticketGrace                       = 10 * time.Minute

	// UploadLife is how long a link can begin uploads.
	UploadLife     = 30 * time.Minute
	uploadsPerLink = 20
)

// ticket is what an upload link stands for, and what has come through it.
type ticket struct {
	SessionID string      `json:"session_id"`
	Input     agent.Input `json:"input"`
	Expires   time.Time   `json:"expires"`
	// Used counts the files that were taken.
	Used int `json:"used"`
	// Run is the one that took the last file. The next file joins it, unless it has begun.
	Run string `json:"run,omitempty"`
	// Taken has the run of each file, by the digest of its name and content.
	Taken map[string]string `json:"taken,omitempty"`
	// Arriving has the transfers under way, each with the time at which it is given up unless renewed.
	Arriving map[string]time.Time `json:"arriving,omitempty"`
}

// UploadLink adds a link to the transaction, and returns it with its expiry and the record that
// holds its input. Files that are sent to it together start one run with that.
func UploadLink(tx *storage.Tx, publicURL *url.URL, sessionID string, input agent.Input) (address string, expires time.Time, _ storage.Key) {
	token, t := rand.Text(), ticket{SessionID: sessionID, Input: input, Expires: time.Now().Add(UploadLife)}
	t.save(tx, token)
	return uploadAddress(publicURL, token), t.Expires, tickets.Key(token)
}

// uploadAddress ends in a slash, so that curl -T adds the file's name.
func uploadAddress(publicURL *url.URL, token string) string {
	return publicURL.JoinPath("u", token).String() + "/"
}

// loadTicket returns a ticket without the transfers that a dead process left in it.
func loadTicket(tx *storage.Tx, token string) (ticket, bool) {
	t, found := tickets.Get(tx, token)
	if t.Taken == nil {
		t.Taken = map[string]string{}
	}
	if t.Arriving == nil {
		t.Arriving = map[string]time.Time{}
	}
	maps.DeleteFunc(t.Arriving, func(_ string, until time.Time) bool { return time.Now().After(until) })
	return t, found
}

func (t ticket) save(tx *storage.Tx, token string) {
	tickets.Put(tx, token, t, max(time.Until(t.Expires), 0)+ticketGrace)
}

func (t ticket) expired() bool { return !time.Now().Before(t.Expires) }

func (t ticket) full() bool { return t.Used+len(t.Arriving) >= uploadsPerLink }

func (t ticket) language() i18n.Language { return i18n.LanguageOf(t.Input.Language) }

// due is when the link's run may begin: after a pause, and not while a file is arriving.
func (t ticket) due(pause time.Duration) time.Time {
	due := time.Now().Add(pause)
	for _, until := range t.Arriving {
		if until.After(due) {
			due = until
		}
	}
	return due
}
