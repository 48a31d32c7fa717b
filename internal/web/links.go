package web

import (
	"crypto/rand"
	"mime"
	"net/http"
	"net/url"
	"time"

	"nightjar/agent"
	"nightjar/internal/files"
	"nightjar/storage"
)

// Both expire with their artifact.
const (
	// links is keyed by a link's token.
	links storage.Table[agent.Artifact] = "link"
	// tokens is keyed by the artifact's id.
	tokens storage.Table[linkToken] = "link-of"
)

type linkToken struct {
	Token string `json:"token"`
}

// Link returns an artifact's link, making one if it has none. It works on any
// replica, until the artifact expires or the link is revoked.
func Link(tx *storage.Tx, publicURL *url.URL, artifact agent.Artifact) string {
	link, found := tokens.Get(tx, artifact.ID)
	if life := max(time.Until(artifact.Expires), time.Second); !found {
		link.Token = rand.Text()
		links.Put(tx, link.Token, artifact, life)
		tokens.Put(tx, artifact.ID, link, life)
	}
	return publicURL.JoinPath("r", link.Token).String()
}

// Linked reports whether an artifact has a link that works.
func Linked(tx *storage.Tx, artifact agent.Artifact) bool {
	_, found := tokens.Get(tx, artifact.ID)
	return found
}

// Revoke ends an artifact's link for good, if it has one.
func Revoke(tx *storage.Tx, artifact agent.Artifact) {
	if link, found := tokens.Get(tx, artifact.ID); found {
		links.Delete(tx, link.Token)
		tokens.Delete(tx, artifact.ID)
	}
}

// MountArtifacts serves GET /r/{token}.
func MountArtifacts(mux *http.ServeMux, records storage.Records, store *files.Store) {
	MountLink(mux, "/r/", "/files", func(w http.ResponseWriter, r *http.Request) {
		Guard(w, sandbox)
		var artifact agent.Artifact // If there is no such link, one that has expired.
		var blob storage.Blob
		err := storage.Do(r.Context(), records, func(tx *storage.Tx) { artifact, _ = links.Get(tx, r.PathValue("token")) })
		if err == nil {
			blob, err = store.OpenArtifact(r.Context(), artifact)
		}
		if err != nil {
			Refuse(w, r, err, "/files")
			return
		}
		defer blob.Close()
		w.Header().Set("Content-Type", artifact.MediaType)
		w.Header().Set("Content-Disposition", mime.FormatMediaType("inline", map[string]string{"filename": artifact.Name}))
		http.ServeContent(w, r, "", artifact.Created, blob)
	})
}
