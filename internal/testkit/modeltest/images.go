package modeltest

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
)

// Sketch is a request for a picture.
type Sketch struct {
	Model, Prompt, Size string
	// Format is the response_format, if any.
	Format string
	// Original is the picture to change, if any.
	Original []byte
}

// Draw has f answer later requests for pictures. Until then there are no such endpoints.
func (s *Server) Draw(f func(Sketch) Reply) {
	s.set(func() { s.draw = f })
}

// Picture answers a Sketch, with a count of the tokens in and out unless both are zero.
func Picture(data []byte, input, output int) Reply {
	usage := ""
	if input+output > 0 {
		usage = fmt.Sprintf(`,"usage":{"input_tokens":%d,"output_tokens":%d,"total_tokens":%d}`, input, output, input+output)
	}
	return Fail(http.StatusOK, fmt.Sprintf(`{"created":1,"data":[{"b64_json":%q}]%s}`, base64.StdEncoding.EncodeToString(data), usage), 0)
}

// PictureAt answers a Sketch with a link.
func PictureAt(address string) Reply {
	return Fail(http.StatusOK, `{"created":1,"data":[{"url":`+quote(address)+`}]}`, 0)
}

// sketchParser returns a request's fields and its picture, or why it is refused.
type sketchParser func(*http.Request) (fields map[string]string, original []byte, why string)

func (s *Server) drawing(parse sketchParser, hr *http.Request, body []byte, draw func(Sketch) Reply) Reply {
	hr.Body = io.NopCloser(bytes.NewReader(body))
	fields, original, why := parse(hr)
	if why = cmp.Or(why, checkSketch(fields)); why != "" {
		return s.refuse(http.StatusBadRequest, "invalid_value", why)
	}
	sketch := Sketch{fields["model"], fields["prompt"], fields["size"], fields["response_format"], original}
	switch traits, known := s.traits(sketch.Model); {
	case !known:
		return s.unknownModel(sketch.Model)
	case traits.GPTImage && sketch.Format != "":
		s.set(func() { s.refused++ })
		return failure(http.StatusBadRequest, "unknown_parameter", "Unknown parameter: 'response_format'.")
	}
	return draw(sketch)
}

func checkSketch(fields map[string]string) (why string) {
	for name, value := range fields {
		if !slices.Contains([]string{"model", "prompt", "size", "response_format"}, name) {
			return "Unknown parameter: '" + name + "'."
		} else if value == "" {
			return "Invalid '" + name + "': empty string."
		}
	}
	if fields["prompt"] == "" {
		return missing("prompt")
	}
	return ""
}

func parseGeneration(hr *http.Request) (fields map[string]string, _ []byte, why string) {
	if hr.Header.Get("Content-Type") != "application/json" || json.NewDecoder(hr.Body).Decode(&fields) != nil {
		why = "We could not parse the JSON body of your request."
	}
	return fields, nil, why
}

func parseEdit(hr *http.Request) (fields map[string]string, original []byte, why string) {
	file, header, err := hr.FormFile("image")
	if err != nil {
		return nil, nil, missing("image")
	}
	defer file.Close()
	original, _ = io.ReadAll(file) // it is in memory
	declared := header.Header.Get("Content-Type")
	if !slices.Contains([]string{"image/jpeg", "image/png", "image/webp"}, declared) || declared != http.DetectContentType(original) {
		return nil, nil, "Invalid file 'image': unsupported mimetype ('" + declared + "')."
	}
	fields = map[string]string{}
	for name := range hr.MultipartForm.Value {
		fields[name] = hr.FormValue(name)
	}
	return fields, original, ""
}

func (s *Server) listModels() Reply {
	var names, entries []string
	s.set(func() { names = slices.Sorted(maps.Keys(s.models)) })
	for _, name := range append(names, s.Model) {
		entries = append(entries, `{"object":"model","id":`+quote(name)+`}`)
	}
	return Fail(http.StatusOK, `{"object":"list","data":[`+strings.Join(entries, ",")+`]}`, 0)
}
