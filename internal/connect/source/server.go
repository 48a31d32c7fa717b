package source

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
	"sync"

	"github.com/cenkalti/backoff/v5"
	"github.com/tidwall/gjson"

	"nightjar/agent"
	"nightjar/internal/config"
)

const (
	// maxReply bounds one page of JSON.
	maxReply = 64 << 20
	tries    = 3
)

var errLargeReply = fmt.Errorf("one reply of the source is over %d MiB", maxReply>>20)

// server is a source's HTTP API. Its errors hold neither its address nor a path of this host.
type server struct {
	settings config.LogSource
	client   func() (*http.Client, error)
}

func newServer(settings config.LogSource) server {
	return server{settings, sync.OnceValues(func() (*http.Client, error) { return newClient(settings.CAFile) })}
}

// newClient returns one that follows no redirect, since it would take the source's headers along.
func newClient(caFile string) (*http.Client, error) {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	if caFile != "" {
		roots := x509.NewCertPool()
		certificates, err := os.ReadFile(caFile)
		if err != nil || !roots.AppendCertsFromPEM(certificates) {
			return nil, errors.New(`the source's "ca_file" cannot be read, or holds no PEM certificate`)
		}
		transport.TLSClientConfig = &tls.Config{RootCAs: roots}
	}
	return &http.Client{Transport: transport, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}, nil
}

// refusal is a reply whose status is not a success.
type refusal struct {
	status int
	reason string
}

func (r *refusal) Error() string {
	return strings.TrimSuffix(fmt.Sprintf("the source answered %d %s: %s", r.status, http.StatusText(r.status), r.reason), ": ")
}

// refusedWith reports whether the server refused with a status, and with some words in its reason.
func refusedWith(err error, status int, words string) bool {
	r, ok := errors.AsType[*refusal](err)
	return ok && r.status == status && strings.Contains(r.reason, words)
}

// open returns the body of a GET, which it repeats while the server is busy.
func (s server) open(ctx context.Context, path string, query url.Values) (io.ReadCloser, error) {
	return backoff.Retry(ctx, func() (io.ReadCloser, error) {
		body, err := s.send(ctx, http.MethodGet, path, query, nil)
		r, refused := errors.AsType[*refusal](err)
		isBusy := refused && (r.status == http.StatusTooManyRequests || r.status >= http.StatusBadGateway)
		if err != nil && !isBusy {
			return nil, backoff.Permanent(err)
		}
		return body, err
	}, backoff.WithMaxTries(tries))
}

// get decodes the JSON of a GET.
func get[Reply any](ctx context.Context, s server, path string, query url.Values) (Reply, error) {
	return decode[Reply](s.open(ctx, path, query))
}

func decode[Reply any](body io.ReadCloser, err error) (reply Reply, _ error) {
	if err != nil {
		return reply, err
	}
	defer body.Close()
	data, err := io.ReadAll(io.LimitReader(body, maxReply+1))
	switch {
	case err != nil:
		return reply, err
	case len(data) > maxReply:
		return reply, errLargeReply
	case json.Unmarshal(data, &reply) != nil:
		return reply, errors.New(`the reply is not that of this kind of source; the owner checks its "url" and "kind"`)
	}
	return reply, nil
}

// send makes one request, with a body of JSON if there is one.
func (s server) send(ctx context.Context, method, path string, query url.Values, body []byte) (io.ReadCloser, error) {
	client, err := s.client()
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, method, s.settings.URL, bytes.NewReader(body))
	if err != nil {
		return nil, discreet(err)
	}
	request.URL.Path = strings.TrimSuffix(request.URL.Path, "/") + path
	request.URL.RawQuery = strings.Trim(request.URL.RawQuery+"&"+query.Encode(), "&")
	if body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	if err := s.authorize(request); err != nil {
		return nil, err
	}
	response, err := client.Do(request)
	if err != nil {
		return nil, discreet(err)
	}
	if response.StatusCode/100 != 2 {
		defer response.Body.Close()
		start, _ := io.ReadAll(io.LimitReader(response.Body, 64<<10)) // The status says enough without it.
		return nil, &refusal{response.StatusCode, withoutCredential(reasonIn(start), request)}
	}
	return discreetBody{response.Body}, nil
}

// discreetBody is one whose errors are discreet.
type discreetBody struct{ io.ReadCloser }

func (b discreetBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = discreet(err)
	}
	return n, err
}

// authorize reads a token's file each time, since Kubernetes replaces it.
func (s server) authorize(request *http.Request) error {
	if s.settings.TokenFile != "" {
		token, err := os.ReadFile(s.settings.TokenFile)
		if err != nil {
			return fmt.Errorf(`the source's "token_file" cannot be read: %w`, errors.Unwrap(err))
		}
		request.Header.Set("Authorization", "Bearer "+strings.TrimSpace(string(token)))
	}
	for name, value := range s.settings.Headers {
		request.Header.Set(name, string(value))
	}
	return nil
}

// reasonIn finds the words in the body of a refusal. A page of HTML has none worth showing.
func reasonIn(body []byte) string {
	reason := strings.TrimSpace(string(body))
	if gjson.Valid(reason) {
		found := gjson.GetMany(reason, "error.root_cause.0.reason", "message", "error")
		reason = cmp.Or(found[0].Str, found[1].Str, found[2].String(), reason)
	} else if strings.HasPrefix(reason, "<") {
		return ""
	}
	return strings.Join(strings.Fields(reason), " ")
}

// withoutCredential shortens a reason, after it has hidden what a server may have repeated from the request.
func withoutCredential(reason string, request *http.Request) string {
	if _, credential, _ := strings.Cut(request.Header.Get("Authorization"), " "); credential != "" {
		reason = strings.ReplaceAll(reason, credential, "[secret]")
	}
	return agent.Clip(reason, 400)
}

// discreet takes the addresses out of a network error.
func discreet(err error) error {
	if request, ok := errors.AsType[*url.Error](err); ok {
		err = request.Err
	}
	if lookup, ok := errors.AsType[*net.DNSError](err); ok {
		err = errors.New(lookup.Err)
	} else if socket, ok := errors.AsType[*net.OpError](err); ok {
		err = socket.Err
	}
	return fmt.Errorf("the connection to the source failed: %w", err)
}
