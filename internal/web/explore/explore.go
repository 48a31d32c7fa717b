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
	// Life is how long a link works.
	Life = time.Hour
	// passes is keyed by a link's token, and expires with it.
	passes storage.Table[pass] = "explore"

	policy = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
	// keptOverviews is how many searches are remembered, so that their further pages need no new count.
	keptOverviews = 16
)

type pass struct {
	SessionID string `json:"session_id"`
	// Input says who asked, where, and how they read.
	Input agent.Input `json:"input"`
	// Files has the ids of the attachments. Later ones are left out, so that an address keeps its meaning.
	Files   []string  `json:"files"`
	Expires time.Time `json:"expires"`
}

// Logs returns the attachments of a session that may be logs.
func Logs(tx *storage.Tx, sessionID string) []agent.Attachment {
	return slices.DeleteFunc(runner.Attachments(tx, sessionID), func(a agent.Attachment) bool {
		kind, _, _ := strings.Cut(a.MediaType, "/")
		return a.Expired() || kind == "image" || kind == "audio" || kind == "video"
	})
}

// Link adds to the transaction a link to the session's Logs, for the user of an input. It returns it with its record.
func Link(tx *storage.Tx, publicURL *url.URL, sessionID string, input agent.Input) (address string, _ storage.Key) {
	p, token := pass{SessionID: sessionID, Input: input, Expires: time.Now().Add(Life)}, rand.Text()
	for _, a := range Logs(tx, sessionID) {
		p.Files = append(p.Files, a.ID)
	}
	passes.Put(tx, token, p, Life)
	return publicURL.JoinPath("x", token).String(), passes.Key(token)
}

// Explorer serves the links. Its pages differ in their query alone, so their links hold no token.
type Explorer struct {
	Records storage.Records
	Reader  *analysis.Reader
	Chats   feature.Chats

	overviews *lru.Cache[string, *query.Overview]
}

// Mount serves GET /x/{token}.
func (x Explorer) Mount(mux *http.ServeMux) {
	x.overviews, _ = lru.New[string, *query.Overview](keptOverviews) // Only a size below one fails.
	web.MountLink(mux, "/x/", "/explore", x.serve)
}

func (x Explorer) serve(w http.ResponseWriter, r *http.Request) {
	web.Guard(w, policy)
	w.Header().Set("Cache-Control", "no-store")
	ctx, done := x.Reader.Jobs.Begin(r.Context())
	defer done()
	token := r.PathValue("token")
	held, entries, err := x.admit(ctx, token)
	var body []byte
	if err == nil {
		body, err = x.render(ctx, held, entries, r.URL.Query())
	}
	if err == nil { // The link may have died while the logs were read.
		_, _, err = x.admit(ctx, token)
	}
	if err != nil {
		x.sweep(ctx, held, err)
		web.Refuse(w, r, err, "/explore")
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	_, _ = w.Write(body)
}

func (x Explorer) render(ctx context.Context, held pass, entries []files.Entry, values url.Values) ([]byte, error) {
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

// admit returns a link's files, and has their index deleted once it is no longer used. It returns
// files.ErrGone if the link has expired, its user has lost access, or any of its files was deleted.
func (x Explorer) admit(ctx context.Context, token string) (held pass, entries []files.Entry, err error) {
	err = storage.Update(ctx, x.Records, func(tx *storage.Tx) error {
		held, _ = passes.Get(tx, token)
		if time.Now().After(held.Expires) || !x.Chats.Allowed(tx, held.Input) {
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
		analysis.DiscardIndexes(tx, held.SessionID, time.Now().Add(Life))
		entries, err = x.Reader.Files.FindAll(session, names)
		return err
	})
	return held, entries, err
}

// sweep deletes an index that was still being written when its files were deleted.
func (x Explorer) sweep(ctx context.Context, held pass, why error) {
	if errors.Is(why, files.ErrGone) && held.SessionID != "" {
		// Failing this, it goes within the hour.
		_ = storage.Do(ctx, x.Records, func(tx *storage.Tx) { analysis.DiscardIndexes(tx, held.SessionID, time.Now()) })
	}
}

//go:embed *.html *.css
var sources embed.FS

// layouts are parsed on first use, since most processes never show one.
var layouts = sync.OnceValue(func() map[i18n.Language]*template.Template {
	all := map[i18n.Language]*template.Template{}
	for _, language := range []i18n.Language{i18n.English, i18n.Chinese} {
		layout := template.New("page.html").Funcs(language.Funcs()).Funcs(formats)
		all[language] = template.Must(template.Must(layout.ParseFS(sources, "*")).ParseFS(report.Style, "*.css"))
	}
	return all
})
