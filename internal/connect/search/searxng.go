package search

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"strings"
)

// SearXNG returns the instance at an address, which may hold a user and a password, and may end in /search.
func SearXNG(base *url.URL) Service {
	address := base
	if path.Base(base.Path) != "search" {
		address = endpoint(base, "search")
	}
	advice := map[int]string{
		http.StatusUnauthorized:    "the owner checks the user and the password in NIGHTJAR_SEARXNG_URL",
		http.StatusForbidden:       "the owner adds json to search.formats in its settings.yml",
		http.StatusTooManyRequests: "the owner turns off server.limiter in its settings.yml",
	}
	return Service{Name: "SearXNG", find: func(ctx context.Context, query string) ([]Result, error) {
		r := request{address: address, query: url.Values{"q": {query}, "format": {"json"}}, header: http.Header{}, advice: advice}
		reply, err := get[searxngReply](ctx, r)
		if err != nil {
			return nil, err
		}
		return reply.results()
	}}
}

type searxngReply struct {
	Results []struct {
		Title   string `json:"title"`
		URL     string `json:"url"`
		Content string `json:"content"`
	} `json:"results"`
	// Unresponsive holds pairs of an engine and its trouble.
	Unresponsive [][]string `json:"unresponsive_engines"`
}

// results fails if there are none because engines failed, which must not pass for "nothing was found".
func (r searxngReply) results() (all []Result, _ error) {
	if r.Results == nil {
		return nil, errNoList
	}
	if len(r.Results) == 0 && len(r.Unresponsive) > 0 {
		var troubles []string
		for _, pair := range r.Unresponsive {
			troubles = append(troubles, strings.Join(pair, ": "))
		}
		return nil, fmt.Errorf("its engines did not answer (%s)", oneLine(strings.Join(troubles, ", "), maxSnippet))
	}
	for _, found := range r.Results {
		all = append(all, Result{Title: found.Title, URL: found.URL, Snippet: found.Content})
	}
	return all, nil
}
