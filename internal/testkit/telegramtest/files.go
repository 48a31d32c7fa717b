package telegramtest

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"strings"
)

type file struct {
	id   string
	kind string // document, photo or voice
	name string
	data []byte
	size int // as Telegram states it
}

// Local makes this a Bot API server in --local mode: getFile has no size limit and gives
// an absolute path on disk, which holds the token, and nothing can be downloaded.
func (s *Server) Local() {
	dir := filepath.Join(s.t.TempDir(), s.Token)
	s.change(func() { s.localDir = dir })
}

func (s *Server) store(f *file, size int) {
	f.id, f.size = fmt.Sprintf("file_%d", len(s.files)), size
	s.files[f.id] = f
	if f.kind == "photo" {
		s.files[f.thumbnail().id] = f.thumbnail()
	}
}

func (f *file) thumbnail() *file {
	return &file{id: f.id + "_small", kind: f.kind, data: []byte("?"), size: 1}
}

func (f *file) identity() string {
	return fmt.Sprintf(`"file_id":%q,"file_unique_id":"unique_%[1]s","file_size":%[2]d`, f.id, f.size)
}

// json returns the file as a message's field, after a comma.
func (f *file) json() string {
	switch f.kind {
	case "photo":
		return fmt.Sprintf(`,"photo":[{%s,"width":90,"height":60},{%s,"width":1280,"height":853}]`, f.thumbnail().identity(), f.identity())
	case "voice":
		return fmt.Sprintf(`,"voice":{%s,"duration":3,"mime_type":"audio/ogg"}`, f.identity())
	}
	return fmt.Sprintf(`,"document":{%s%s}`, f.identity(), optional("file_name", f.name))
}

func (f *file) path() string {
	switch f.kind {
	case "photo":
		return "photos/" + f.id + ".jpg"
	case "voice":
		return "voice/" + f.id + ".oga"
	}
	return "documents/" + f.id
}

func (s *Server) getFile(r *request) (string, *Fault) {
	f := s.files[r.params["file_id"]]
	switch {
	case f == nil:
		return "", badRequest("invalid file_id")
	case f.size > maxDownload && s.localDir == "":
		return "", badRequest("file is too big")
	}
	place := f.path()
	if s.localDir != "" {
		place = filepath.Join(s.localDir, place)
		if _, err := os.Stat(place); err != nil {
			if err := errors.Join(os.MkdirAll(filepath.Dir(place), 0o700), os.WriteFile(place, f.data, 0o600)); err != nil {
				return "", badRequest(err.Error())
			}
		}
	}
	return fmt.Sprintf(`{%s,"file_path":%s}`, f.identity(), quote(place)), nil
}

func (s *Server) download(w http.ResponseWriter, r *request) *Fault {
	id, _, _ := strings.Cut(path.Base(r.filePath), ".")
	s.mu.Lock()
	f, local := s.files[id], s.localDir != ""
	s.mu.Unlock()
	if local || f == nil || f.path() != r.filePath || f.size > maxDownload {
		return notFound
	}
	w.Header().Set("Content-Type", "application/octet-stream")
	w.Header().Set("Content-Length", fmt.Sprint(len(f.data)))
	_, _ = w.Write(f.data)
	return nil
}
