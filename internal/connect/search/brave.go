package search

import (
	"cmp"
	"context"
	"html"
	"net/http"
	"net/url"
	"strconv"
)

// Brave returns the Brave Search API, or a gateway to it if base is not nil.
func Brave(key string, base *url.URL) Service {
	address := endpoint(cmp.Or(base, &url.URL{Scheme: "https", Host: "api.search.brave.com"}), "res/v1/web/search")
	const checkKey = "the owner checks NIGHTJAR_BRAVE_API_KEY"
	advice := map[int]string{
		http.StatusUnauthorized: checkKey, http.StatusForbidden: checkKey, http.StatusUnprocessableEntity: checkKey,
		http.StatusTooManyRequests: "the plan's rate or quota is used up",
	}
	return Service{Name: "Brave Search", find: func(ctx context.Context, query string) (all []Result, _ error) {
		r := request{
			address: address, advice: advice,
			query:  url.Values{"q": {query}, "count": {strconv.Itoa(maxResults)}, "text_decorations": {"false"}},
			header: http.Header{"X-Subscription-Token": {key}, "Accept": {"application/json"}},
		}
		reply, err := get[braveReply](ctx, r)
		if err != nil {
			return nil, err
		}
		for _, found := range reply.Web.Results {
			all = append(all, Result{Title: html.UnescapeString(found.Title), URL: found.URL, Snippet: html.UnescapeString(found.Description)})
		}
		return all, nil
	}}
}

// braveReply has no Web if nothing was found.
type braveReply struct {
	Web struct {
		Results []struct {
			Title       string `json:"title"`
			URL         string `json:"url"`
			Description string `json:"description"`
		} `json:"results"`
	} `json:"web"`
}
