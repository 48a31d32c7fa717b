// Package web serves artifacts at unguessable links, and takes large uploads.
package web

import (
	"embed"
	"errors"
	"html/template"
	"net/http"
	"sync"

	"golang.org/x/text/language"

	"nightjar/internal/files"
	"nightjar/internal/i18n"
)

// sandbox lets a page style itself and nothing else: no script, form or request.
const sandbox = "sandbox allow-popups allow-popups-to-escape-sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'"

//go:embed *.html
var sources embed.FS

// pages are parsed on first use, since most processes never show one.
var pages = sync.OnceValue(func() map[i18n.Language]*template.Template {
	parsed := map[i18n.Language]*template.Template{}
	for _, spoken := range []i18n.Language{i18n.English, i18n.Chinese} {
		parsed[spoken] = template.Must(template.New("").Funcs(spoken.Funcs()).ParseFS(sources, "*.html"))
	}
	return parsed
})

// Guard sets the headers of a page whose address is its only protection. No cache
// may keep it, since it would outlive a revoked link there.
func Guard(w http.ResponseWriter, policy string) {
	header := w.Header()
	header.Set("Content-Security-Policy", policy)
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Referrer-Policy", "no-referrer")
	header.Set("X-Robots-Tag", "noindex, nofollow")
	header.Set("Cache-Control", "no-store")
}

// MountLink serves a page at prefix/{token}, with or without a last slash. Any other
// address under the prefix is a dead link, for which the command gives a new one.
func MountLink(mux *http.ServeMux, prefix, command string, page http.HandlerFunc) {
	mux.HandleFunc("GET "+prefix+"{token}", page)
	mux.HandleFunc("GET "+prefix+"{token}/{$}", page)
	mux.HandleFunc("GET "+prefix, func(w http.ResponseWriter, r *http.Request) {
		Guard(w, sandbox)
		Refuse(w, r, files.ErrGone, command)
	})
}

// Refuse says, for files.ErrGone, that a link is dead and which command gives a new one, such
// as "/files". For any other error it says that storage is down. The error may hold the link's
// token, so it is neither shown nor logged.
func Refuse(w http.ResponseWriter, r *http.Request, err error, command string) {
	page, status := "down.html", http.StatusServiceUnavailable
	if errors.Is(err, files.ErrGone) {
		page, status = "gone.html", http.StatusNotFound
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_ = pages()[browserLanguage(r)].ExecuteTemplate(w, page, command) // Only the connection can fail.
}

// browserLanguage is for a reader of whom there is no record: the first of ours that the browser asks for.
func browserLanguage(r *http.Request) i18n.Language {
	wanted, _, _ := language.ParseAcceptLanguage(r.Header.Get("Accept-Language")) // A bad header asks for none.
	for _, tag := range wanted {
		if base, _ := tag.Base(); base.String() == "en" || base.String() == string(i18n.Chinese) {
			return i18n.LanguageOf(base.String())
		}
	}
	return i18n.English
}
