// Package web serves artifacts at unguessable links, and takes large uploads.
package web

import (
	_ "embed"
	"errors"
	"io"
	"net/http"

	"nightjar/internal/files"
)

// sandbox lets a page style itself and nothing else: no script, form or request.
const sandbox = "sandbox allow-popups allow-popups-to-escape-sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'"

const storageDown = "Nightjar cannot reach its storage. Try again shortly."

//go:embed gone.html
var gonePage string

// Guard sets the headers of a page whose address is its only protection.
func Guard(w http.ResponseWriter, policy string) {
	header := w.Header()
	header.Set("Content-Security-Policy", policy)
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Referrer-Policy", "no-referrer")
	header.Set("X-Robots-Tag", "noindex, nofollow")
	header.Set("Cache-Control", "private, no-cache")
}

// Refuse says that a link has expired, for files.ErrGone, or else that storage is
// down. The error may hold the link's token, so it is neither shown nor logged.
func Refuse(w http.ResponseWriter, err error) {
	if !errors.Is(err, files.ErrGone) {
		http.Error(w, storageDown, http.StatusServiceUnavailable)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(http.StatusNotFound)
	_, _ = io.WriteString(w, gonePage)
}
