package telegramtest

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"net/url"
	"strconv"
	"strings"
)

// request is a call with its parameters read from the query and from a JSON, form or multipart body.
type request struct {
	ctx       context.Context
	token     string
	method    string
	filePath  string            // of a download
	params    map[string]string // nested values are JSON
	uploads   map[string]upload
	malformed error
}

type upload struct {
	name string
	data []byte
}

// readRequest fails only if the body does not arrive.
func readRequest(hr *http.Request) (*request, error) {
	body, err := io.ReadAll(hr.Body)
	if err != nil {
		return nil, err
	}
	r := &request{ctx: hr.Context(), params: map[string]string{}, uploads: map[string]upload{}}
	if path, ok := strings.CutPrefix(hr.URL.Path, "/file/bot"); ok {
		r.method = "download"
		r.token, r.filePath, _ = strings.Cut(path, "/")
	} else {
		r.token, r.method, _ = strings.Cut(strings.TrimPrefix(hr.URL.Path, "/bot"), "/")
	}
	kind, options, _ := mime.ParseMediaType(hr.Header.Get("Content-Type"))
	switch {
	case len(body) == 0:
	case kind == "application/json":
		err = r.readJSON(body)
	case kind == "application/x-www-form-urlencoded":
		err = r.readForm(string(body))
	case kind == "multipart/form-data":
		err = r.readParts(multipart.NewReader(bytes.NewReader(body), options["boundary"]))
	}
	r.malformed = errors.Join(err, r.readForm(hr.URL.RawQuery))
	return r, nil
}

func (r *request) readJSON(body []byte) error {
	var fields map[string]json.RawMessage
	err := json.Unmarshal(body, &fields)
	for name, raw := range fields {
		value := string(raw)
		_ = json.Unmarshal(raw, &value) // unquotes a string and leaves anything else as JSON
		r.params[name] = value
	}
	return err
}

func (r *request) readForm(form string) error {
	values, err := url.ParseQuery(form)
	for name := range values {
		r.params[name] = values.Get(name)
	}
	return err
}

func (r *request) readParts(parts *multipart.Reader) error {
	for {
		part, err := parts.NextPart()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		data, err := io.ReadAll(part)
		if err != nil {
			return err
		}
		if part.FileName() == "" {
			r.params[part.FormName()] = string(data)
		} else {
			r.uploads[part.FormName()] = upload{part.FileName(), data}
		}
	}
}

func (r *request) threadID() int { return int(r.number("message_thread_id")) }

// number is 0 for a parameter that is absent or not a number.
func (r *request) number(name string) int64 {
	n, _ := strconv.ParseInt(r.params[name], 10, 64)
	return n
}
