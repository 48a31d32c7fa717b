// Package explore serves a conversation's logs, whole and masked, at a link that lasts an hour.
package explore

import (
	"bytes"
	"context"
	"crypto/rand"
	"embed"
	"errors"
	"html/template"
	"log/slog"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"nightjar/agent"
	"nightjar/agent/runner"
	"nightjar/internal/analysis"
	"nightjar/internal/feature"
	"nightjar/internal/files"
	"nightjar/internal/i18n"
	"nightjar/internal/logs/query"
	"nightjar/internal/report"
	"nightjar/internal/web"
	"nightjar/storage"
)

const (
	// life is how long a link works.
	life = time.Hour
	// passes is keyed by a link's token, and expires with it.
	passes storage.Table[pass] = "explore"

	policy = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
	// keptOverviews is how many searches are remembered, so that their further pages need no new count.
	keptOverviews = 16
	leaveTimeout  = 2 * time.Second
)

type pass struct {
	SessionID string `json:"session_id"`
	// Input says who asked, where, and how they read.
	Input agent.Input `json:"input"`
	// Files has the ids of the attachments. Later ones are left out, so that an address keeps its meaning.
	Files   []string  `json:"files"`
	Expires time.Time `json:"expires"`
	// Claimed says that a replica has set out to prepare its first view.
	Claimed bool `json:"claimed,omitempty"`
}

// Logs returns the attachments of a session that may be logs.
func Logs(tx *storage.Tx, sessionID string) []agent.Attachment {
	return slices.DeleteFunc(runner.Attachments(tx, sessionID), func(a agent.Attachment) bool {
		kind, _, _ := strings.Cut(a.MediaType, "/")
		return a.Expired() || kind == "image" || kind == "audio" || kind == "video"
	})
}

// Link adds to the transaction a link to the session's Logs, for the user of an input.
// It returns it with its expiry and its record.
func Link(tx *storage.Tx, publicURL *url.URL, sessionID string, input agent.Input) (address string, expires time.Time, _ storage.Key) {
	p, token := pass{SessionID: sessionID, Input: input, Expires: time.Now().Add(life)}, rand.Text()
	for _, a := range Logs(tx, sessionID) {
		p.Files = append(p.Files, a.ID)
	}
	passes.Put(tx, token, p, life)
	analysis.DiscardIndexes(tx, sessionID, p.Expires) // In case the process dies with one just written.
	tx.Publish(linksTopic, token)
	return publicURL.JoinPath("x", token).String(), p.Expires, passes.Key(token)
}

// Explorer serves the links. Its pages differ in their query alone, so their links hold no token.
type Explorer struct {
	records storage.Records
	reader  *analysis.Reader
	chats   feature.Chats

	overviews *lru.Cache[string, *query.Overview]
	// preparing is the latest, which may be done.
	preparing atomic.Pointer[preparation]
}

// New returns an explorer, which is to be mounted and served.
func New(records storage.Records, reader *analysis.Reader, chats feature.Chats) *Explorer {
	overviews, _ := lru.New[string, *query.Overview](keptOverviews) // Only a size below one fails.
	return &Explorer{records: records, reader: reader, chats: chats, overviews: overviews}
}

// Mount serves GET /x/{token}.
func (x *Explorer) Mount(mux *http.ServeMux) { web.MountLink(mux, "/x/", "/explore", x.answer) }

func (x *Explorer) answer(w http.ResponseWriter, r *http.Request) {
	web.Guard(w, policy)
	token := r.PathValue("token")
	x.awaitPreparation(r.Context(), token)
	body, err := x.view(r.Context(), token, r.URL.Query())
	if err != nil {
		web.Refuse(w, r, err, "/explore")
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	_, _ = w.Write(body)
}

// view renders a page of a link, as one log job.
func (x *Explorer) view(ctx context.Context, token string, values url.Values) (body []byte, err error) {
	ctx, done := x.reader.Jobs.Begin(ctx)
	defer done()
	held, entries, err := x.admit(ctx, token)
	if err == nil {
		body, err = x.render(ctx, held, entries, values)
	}
	if err == nil { // The link may have died while the logs were read.
		_, _, err = x.admit(ctx, token)
	}
	x.leave(ctx, held, err)
	return body, err
}

func (x *Explorer) render(ctx context.Context, held pass, entries []files.Entry, values url.Values) ([]byte, error) {
	var body bytes.Buffer
	p, err := x.load(ctx, held, entries, values)
	if err == nil {
		err = layouts()[i18n.LanguageOf(held.Input.Language)].Execute(&body, p)
	}
	if err != nil && ctx.Err() == nil && !errors.Is(err, files.ErrGone) {
		slog.Warn("the explorer could not show a page", "error", err)
	}
	return body.Bytes(), err
}

// admit returns a link's files, and writes nothing. It returns files.ErrGone if the
// link has expired, its user has lost access, or any of its files was deleted.
func (x *Explorer) admit(ctx context.Context, token string) (held pass, entries []files.Entry, err error) {
	err = storage.Update(ctx, x.records, func(tx *storage.Tx) error {
		held, _ = passes.Get(tx, token)
		if time.Now().After(held.Expires) || !x.chats.Allowed(tx, held.Input) {
			return files.ErrGone
		}
		session := agent.Session{Attachments: Logs(tx, held.SessionID)}
		var names []string
		for _, a := range session.Attachments {
			if slices.Contains(held.Files, a.ID) {
				names = append(names, a.Name)
			}
		}
		if len(names) < max(len(held.Files), 1) {
			return files.ErrGone
		}
		entries, err = x.reader.Files.FindAll(session, names)
		return err
	})
	return held, entries, err
}

// leave has the session's index deleted once it is no longer used, also if the reader has gone.
// For a dead link that is now, since it may have been written after its files were deleted.
func (x *Explorer) leave(ctx context.Context, held pass, outcome error) {
	if held.SessionID == "" {
		return
	}
	at := time.Now().Add(life)
	if errors.Is(outcome, files.ErrGone) {
		at = time.Now()
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), leaveTimeout)
	defer cancel()
	// Failing this, it goes at the time that was set before.
	_ = storage.Do(ctx, x.records, func(tx *storage.Tx) { analysis.DiscardIndexes(tx, held.SessionID, at) })
}

//go:embed *.html *.css
var sources embed.FS

// layouts are parsed on first use, since most processes never show one.
var layouts = sync.OnceValue(func() map[i18n.Language]*template.Template {
	all := map[i18n.Language]*template.Template{}
	for _, language := range []i18n.Language{i18n.English, i18n.Chinese} {
		layout := template.New("page.html").Funcs(language.Funcs()).Funcs(formats).Funcs(template.FuncMap{"clip": language.Clip})
		all[language] = template.Must(template.Must(layout.ParseFS(sources, "*")).ParseFS(report.Style, "*.css"))
	}
	return all
})
