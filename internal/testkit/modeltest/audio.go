package modeltest

import (
	"bytes"
	"cmp"
	"io"
	"net/http"
	"path"
	"slices"
	"strings"
)

// Recording is a file that was sent to be transcribed.
type Recording struct {
	Model    string
	FileName string
	Data     []byte
}

// Transcribe has f turn later recordings into text. Until then there is no such endpoint.
func (s *Server) Transcribe(f func(Recording) string) {
	s.set(func() { s.transcribe = f })
}

func (s *Server) transcription(hr *http.Request, body []byte, transcribe func(Recording) string) Reply {
	hr.Body = io.NopCloser(bytes.NewReader(body))
	file, header, err := hr.FormFile("file")
	if err != nil {
		return s.refuse(http.StatusBadRequest, "invalid_value", missing("file"))
	}
	defer file.Close()
	data, _ := io.ReadAll(file) // it is in memory
	recording := Recording{hr.FormValue("model"), header.Filename, data}
	traits, known := s.traits(recording.Model)
	if !known {
		return s.unknownModel(recording.Model)
	}
	format := strings.TrimPrefix(path.Ext(recording.FileName), ".")
	if !slices.Contains(strings.Fields("flac m4a mp3 mp4 mpeg mpga ogg wav webm"), format) {
		return s.refuse(http.StatusBadRequest, "unsupported_value", "Unsupported file format "+format)
	}
	return Fail(http.StatusOK, `{"text":`+quote(transcribe(recording))+`,"usage":`+cmp.Or(traits.SpeechUsage, "null")+`}`, 0)
}
