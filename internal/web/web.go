// Package web serves artifacts at unguessable links, and the health check.
package web

import (
	"context"
	"crypto/rand"
	_ "embed"
	"errors"
	"io"
	"log/slog"
	"mime"
	"net/http"
	"net/url"
	"time"

	"nightjar/agent"
	"nightjar/internal/files"
	"nightjar/storage"
)

// links is keyed by a link's token, and expires with its artifact.
const links storage.Table[agent.Artifact] = "link"

// policy lets a page style itself and nothing else: no script, form or request.
const policy = "sandbox allow-popups allow-popups-to-escape-sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'"

//go:embed gone.html
var gonePage string

// Link adds a link to the transaction. It works, on any replica, until the artifact expires.
func Link(tx *storage.Tx, publicURL *url.URL, artifact agent.Artifact) string {
	token := rand.Text()
	links.Put(tx, token, artifact, max(time.Until(artifact.Expires), time.Second))
	return publicURL.JoinPath("r", token).String()
}

// Handler serves GET /r/{token} and GET /healthz.
func Handler(records storage.Records, store *files.Store) *http.ServeMux {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "ok\n") })
	mux.HandleFunc("GET /r/{token}", func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", policy)
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "no-referrer")
		header.Set("X-Robots-Tag", "noindex, nofollow")
		header.Set("Cache-Control", "private, no-cache")

		artifact, blob, err := open(r.Context(), records, store, r.PathValue("token"))
		switch {
		case errors.Is(err, files.ErrGone):
			header.Set("Content-Type", "text/html; charset=utf-8")
			w.WriteHeader(http.StatusNotFound)
			_, _ = io.WriteString(w, gonePage)
		case err != nil:
			slog.Error("a link could not be served", "artifact", artifact.ID)
			http.Error(w, "Nightjar cannot reach its storage. Try again shortly.", http.StatusServiceUnavailable)
		default:
			defer blob.Close()
			header.Set("Content-Type", artifact.MediaType)
			header.Set("Content-Disposition", mime.FormatMediaType("inline", map[string]string{"filename": artifact.Name}))
			http.ServeContent(w, r, "", artifact.Created, blob)
		}
	})
	return mux
}

// open's error may hold the token, so it must not be logged.
func open(ctx context.Context, records storage.Records, store *files.Store, token string) (artifact agent.Artifact, _ storage.Blob, _ error) {
	err := storage.Update(ctx, records, func(tx *storage.Tx) error {
		var found bool
		if artifact, found = links.Get(tx, token); !found {
			return files.ErrGone
		}
		return nil
	})
	if err != nil {
		return artifact, nil, err
	}
	blob, err := store.OpenArtifact(ctx, artifact)
	return artifact, blob, err
}
