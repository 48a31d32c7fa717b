package openai

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"io"
	"mime/multipart"
	"net/http"
	"net/textproto"
	"strings"
	"time"

	api "github.com/sashabaranov/go-openai"
	"github.com/tidwall/gjson"

	"nightjar/agent"
)

const (
	// tokensPerPicture is what one counts as if its provider reports no tokens.
	tokensPerPicture = 4000
	// maxJSONReply has room for a picture of 30 MB, in base64.
	maxJSONReply = 41 << 20
)

var (
	errNoPicture  = errors.New("its reply held no picture")
	errLargeReply = errors.New("its reply was too large")
	errNotJSON    = errors.New("its reply was not JSON")
)

// Draw implements agent.ImageModel. An error is an *agent.Failure.
func (m *Model) Draw(ctx context.Context, request agent.ImageRequest) (agent.Drawing, error) {
	started := time.Now()
	reply, err := m.askForPicture(ctx, request)
	// Most models give a link unless they are asked for the bytes. OpenAI's newer ones refuse to be asked.
	if r, refused := errors.AsType[*refusal](err); refused && r.ofRequest() && r.mentions("response_format") {
		m.noImageFormat.Store(true)
		reply, err = m.askForPicture(ctx, request)
	}
	if err != nil {
		return agent.Drawing{}, m.failure(err, false)
	}
	data, err := base64.StdEncoding.DecodeString(reply.Get("data.0.b64_json").Str)
	drawing := agent.Drawing{Data: data, URL: reply.Get("data.0.url").Str}
	if err != nil || len(data) == 0 && drawing.URL == "" {
		return agent.Drawing{}, m.failure(errNoPicture, false)
	}
	usage := cmp.Or(mediaUsage(reply.Get("usage")), agent.Usage{Output: tokensPerPicture})
	agent.Spending{Model: m.config.Model, Usage: usage, Duration: time.Since(started)}.Charge(ctx)
	return drawing, nil
}

func (m *Model) askForPicture(ctx context.Context, request agent.ImageRequest) (gjson.Result, error) {
	fields := map[string]string{"model": m.config.Model, "prompt": request.Prompt}
	if request.Size != "" {
		fields["size"] = request.Size
	}
	if !m.noImageFormat.Load() {
		fields["response_format"] = api.CreateImageResponseFormatB64JSON
	}
	if request.Original == nil {
		body, _ := json.Marshal(fields) // Strings always encode.
		return m.call(ctx, http.MethodPost, "/images/generations", "application/json", body)
	}
	contentType, body := imageForm(fields, *request.Original)
	return m.call(ctx, http.MethodPost, "/images/edits", contentType, body)
}

// imageForm is written here because the library's always has a size and a response_format, even empty.
// Writes to memory cannot fail.
func imageForm(fields map[string]string, image agent.Image) (contentType string, _ []byte) {
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	for name, value := range fields {
		_ = form.WriteField(name, value)
	}
	file, _ := form.CreatePart(textproto.MIMEHeader{
		"Content-Disposition": {multipart.FileContentDisposition("image", strings.Replace(image.MediaType, "/", ".", 1))},
		"Content-Type":        {image.MediaType},
	})
	_, _ = file.Write(image.Data)
	_ = form.Close()
	return form.FormDataContentType(), body.Bytes()
}

// Listed reports whether the provider has the model in its list, which costs nothing to ask.
// An error is an *agent.Failure.
func (m *Model) Listed(ctx context.Context) (bool, error) {
	reply, err := m.call(ctx, http.MethodGet, "/models", "application/json", nil)
	if err != nil {
		return false, m.failure(err, false)
	}
	for _, id := range reply.Get("data.#.id").Array() {
		if id.Str == m.config.Model || id.Str == "models/"+m.config.Model { // The second is Gemini's.
			return true, nil
		}
	}
	return false, nil
}

// call makes a request whose reply is one piece of JSON.
func (m *Model) call(ctx context.Context, method, path, contentType string, body []byte) (gjson.Result, error) {
	request, err := http.NewRequestWithContext(ctx, method, m.config.BaseURL+path, bytes.NewReader(body))
	if err != nil {
		return gjson.Result{}, err
	}
	request.Header.Set("Content-Type", contentType)
	if m.config.APIKey != "" {
		request.Header.Set("Authorization", "Bearer "+m.config.APIKey)
	}
	response, err := m.transport.Do(request)
	if err != nil {
		return gjson.Result{}, err
	}
	defer response.Body.Close()
	var reply strings.Builder
	switch size, err := io.Copy(&reply, io.LimitReader(response.Body, maxJSONReply)); {
	case err != nil:
		return gjson.Result{}, errCut
	case size == maxJSONReply:
		return gjson.Result{}, errLargeReply
	case !gjson.Valid(reply.String()):
		return gjson.Result{}, errNotJSON
	case gjson.Get(reply.String(), "error").Type != gjson.Null:
		return gjson.Result{}, newRefusal(0, reply.String())
	}
	return gjson.Parse(reply.String()), nil
}
