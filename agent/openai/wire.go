package openai

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"
)

const (
	maxEvent     = 16 << 20
	maxErrorBody = 64 << 10
)

var (
	errCut      = errors.New("its reply broke off")
	errNoStream = errors.New("its reply was not an event stream; the owner checks OPENAI_BASE_URL")
)

// exchange reaches past the library for one request. The library's messages lack
// fields that providers want back, its reader of streams hides keep-alive comments
// and loses errors, and its transcripts have no usage.
type exchange struct {
	messages []message // unless nil, they replace the request's
	body     io.Reader
	copied   *bytes.Buffer // unless nil, it gets what the library reads
}

type exchangeKey struct{}

func (x *exchange) in(ctx context.Context) context.Context {
	return context.WithValue(ctx, exchangeKey{}, x)
}

// transport serves a request's exchange, and turns an HTTP error into a *refusal.
type transport struct{ client *http.Client }

func newTransport() transport {
	pool := http.DefaultTransport.(*http.Transport).Clone()
	pool.MaxIdleConnsPerHost = 32
	return transport{&http.Client{Transport: pool}}
}

func (t transport) Do(request *http.Request) (*http.Response, error) {
	x, reached := request.Context().Value(exchangeKey{}).(*exchange)
	if reached && x.messages != nil {
		if err := setMessages(request, x.messages); err != nil {
			return nil, err
		}
	}
	response, err := t.client.Do(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode >= http.StatusBadRequest {
		defer response.Body.Close()
		body, _ := io.ReadAll(io.LimitReader(response.Body, maxErrorBody)) // The status is enough to go on.
		r := newRefusal(response.StatusCode, string(body))
		r.retryAfter = max(r.retryAfter, retryAfter(response.Header))
		return nil, r
	}
	if reached && x.copied != nil {
		response.Body = struct {
			io.Reader
			io.Closer
		}{io.TeeReader(response.Body, x.copied), response.Body}
	} else if reached {
		x.body = response.Body
	}
	return response, nil
}

func setMessages(request *http.Request, messages []message) (err error) {
	var fields map[string]json.RawMessage
	if err := json.NewDecoder(request.Body).Decode(&fields); err != nil {
		return err
	}
	if fields["messages"], err = json.Marshal(messages); err != nil {
		return err
	}
	body, err := json.Marshal(fields)
	request.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
	request.Body, request.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	return err
}

// read hands each event to take, until the stream ends. Only a finish reason
// or [DONE] shows that a stream is whole, however cleanly the connection closed.
func (x *exchange) read(out *assembly, take func(event gjson.Result) error) error {
	var (
		stray    strings.Builder // what came instead of events
		streamed bool
		previous string
		lines    = bufio.NewScanner(x.body)
	)
	lines.Buffer(nil, maxEvent)
	for lines.Scan() {
		line := strings.TrimSpace(lines.Text())
		data, isData := strings.CutPrefix(line, "data:")
		data = strings.TrimSpace(data)
		switch {
		case isData && data == "[DONE]":
			return out.ended()
		case isData && data != "":
			streamed = true
			if !gjson.Valid(data) {
				return errCut
			}
			event := gjson.Parse(data)
			if event.Get("error").Type != gjson.Null {
				return newRefusal(0, data)
			}
			if err := take(event); err != nil {
				return err
			}
		case line != "" || previous == "": // A blank line that ends no event is a keep-alive too.
			out.delta("")
			if !strings.HasPrefix(line, ":") && !strings.HasPrefix(line, "event:") && stray.Len() < maxEvent {
				stray.WriteString(line)
			}
		}
		previous = line
	}
	if streamed || stray.Len() == 0 {
		return out.whole()
	}
	return readPlain(stray.String(), out)
}

// readPlain takes what a server sent in place of a stream: an error, or the whole reply.
func readPlain(body string, out *assembly) error {
	reply := gjson.Parse(body)
	switch {
	case reply.Get("error").Type != gjson.Null:
		return newRefusal(0, body)
	case !reply.Get("choices").Exists():
		return errNoStream
	case !gjson.Valid(body):
		return errCut
	}
	if err := out.takeChunk(reply); err != nil {
		return err
	}
	return out.ended()
}
