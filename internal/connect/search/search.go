// Package search asks the owner's choice of web search service.
package search

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/cenkalti/backoff/v5"

	"nightjar/agent"
)

const (
	// The limits of a query are Brave's.
	maxQueryLength, maxQueryWords = 400, 50

	maxResults = 8
	// These three, in bytes, keep all results within one tool result.
	maxTitle, maxURL, maxSnippet = 150, 700, 500

	maxReply = 4 << 20
	timeout  = 30 * time.Second
	tries    = 3
)

var errNoList = errors.New("the reply is not a list of results; the owner checks the service's URL")

// client follows no redirect, since it would take the key along.
var client = &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

// Result is a page that was found. Its texts are plain, and of one line.
type Result struct {
	Title, URL, Snippet string
}

// Service is one that can be searched. Its errors hold neither its address nor its key.
type Service struct {
	Name string
	find func(ctx context.Context, query string) ([]Result, error)
}

// Search returns the best results that are web pages, each once.
func (s Service) Search(ctx context.Context, query string) ([]Result, error) {
	words := strings.Fields(query)
	query = strings.Join(words, " ")
	if len(words) == 0 || len(words) > maxQueryWords || utf8.RuneCountInString(query) > maxQueryLength {
		return nil, fmt.Errorf("a query takes 1 to %d words, and %d characters at most", maxQueryWords, maxQueryLength)
	}
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("no answer within %s", timeout))
	defer cancel()
	found, err := s.find(ctx, query)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", s.Name, err)
	}
	var results []Result
	for _, raw := range found {
		result, isPage := tidy(raw)
		isNew := !slices.ContainsFunc(results, func(r Result) bool { return r.URL == result.URL })
		if isPage && isNew && len(results) < maxResults {
			results = append(results, result)
		}
	}
	return results, nil
}

// inURL keeps an address from ending a Markdown link.
var inURL = strings.NewReplacer("(", "%28", ")", "%29", " ", "%20")

func tidy(r Result) (_ Result, isPage bool) {
	address, err := url.Parse(r.URL)
	if err != nil || address.Scheme != "http" && address.Scheme != "https" || address.Host == "" {
		return Result{}, false
	}
	r.Title = oneLine(cmp.Or(strings.TrimSpace(r.Title), address.Host), maxTitle)
	r.URL, r.Snippet = inURL.Replace(r.URL), oneLine(r.Snippet, maxSnippet)
	return r, len(r.URL) <= maxURL
}

func oneLine(text string, limit int) string {
	return agent.Clip(strings.Join(strings.Fields(text), " "), limit)
}

func endpoint(base *url.URL, path string) *url.URL {
	address := *base
	address.Path = strings.TrimSuffix(base.Path, "/") + "/" + path
	return &address
}

// request is a GET that is answered with JSON.
type request struct {
	address *url.URL
	query   url.Values
	header  http.Header
	// advice says, by status, what a refusal means for this service.
	advice map[int]string
}

// get repeats a request while the service is busy, and decodes its reply.
func get[Reply any](ctx context.Context, r request) (reply Reply, _ error) {
	body, err := backoff.Retry(ctx, func() ([]byte, error) { return r.send(ctx) }, backoff.WithMaxTries(tries))
	if err == nil && json.Unmarshal(body, &reply) != nil {
		err = errNoList
	}
	return reply, err
}

func (r request) send(ctx context.Context) ([]byte, error) {
	address := *r.address
	address.RawQuery = strings.TrimPrefix(address.RawQuery+"&"+r.query.Encode(), "&")
	call := &http.Request{Method: http.MethodGet, URL: &address, Header: r.header}
	response, err := client.Do(call.WithContext(ctx))
	if err != nil {
		return nil, unreachable(err)
	}
	defer response.Body.Close()
	if status := response.StatusCode; status != http.StatusOK {
		refusal := fmt.Errorf("it answered %d %s%s", status, http.StatusText(status), r.adviceOn(status))
		if isBusy := status == http.StatusTooManyRequests || status >= http.StatusBadGateway; isBusy {
			return nil, refusal
		}
		return nil, backoff.Permanent(refusal)
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, maxReply))
	if err != nil {
		return nil, unreachable(err)
	}
	return body, nil
}

func (r request) adviceOn(status int) string {
	if advice, found := r.advice[status]; found {
		return "; " + advice
	}
	if status < http.StatusBadRequest || status == http.StatusNotFound {
		return "; the owner checks the service's URL"
	}
	return ""
}

// unreachable gives the reason of a network error, without the addresses around it.
func unreachable(err error) error {
	if lookup, ok := errors.AsType[*net.DNSError](err); ok {
		err = errors.New(lookup.Err)
	}
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return backoff.Permanent(fmt.Errorf("the connection failed: %w", err))
}
