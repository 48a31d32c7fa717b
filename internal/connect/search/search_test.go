package search_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"nightjar/internal/connect/search"
	"nightjar/internal/testkit/searchtest"
)

func parsed(t *testing.T, address string) *url.URL {
	u, err := url.Parse(address)
	if err != nil {
		t.Fatal(err)
	}
	return u
}

func TestResultsAreWebPagesThatALinkCanHold(t *testing.T) {
	pages := []searchtest.Page{
		{Title: "Pools [draft]\n 1", URL: "https://wiki.example/Pool_(computing)", Text: "It's  <shared>\n& reused"},
		{Title: "Again", URL: "https://wiki.example/Pool_(computing)"},
		{Title: "A torrent", URL: "magnet:?xt=urn:btih:1"},
		{Title: "Too long", URL: "https://long.example/" + strings.Repeat("x", 1000)},
		{URL: "http://bare.example/"},
	}
	for i := range 30 {
		pages = append(pages, searchtest.Page{Title: "More", URL: fmt.Sprint("https://more.example/", i)})
	}
	want := []search.Result{
		{Title: "Pools [draft] 1", URL: "https://wiki.example/Pool_%28computing%29", Snippet: "It's <shared> & reused"},
		{Title: "bare.example", URL: "http://bare.example/"},
	}
	searxng := searchtest.NewSearXNG(t, pages...).URL
	for _, service := range []search.Service{
		search.SearXNG(parsed(t, searxng)), search.SearXNG(parsed(t, searxng+"search")),
		search.Brave(searchtest.Secret, parsed(t, searchtest.NewBrave(t, pages...).URL)),
	} {
		results, err := service.Search(t.Context(), "pool & 连接池")
		if err != nil || len(results) != 8 {
			t.Fatalf("%s gave %d results, %v", service.Name, len(results), err)
		}
		if diff := cmp.Diff(want, results[:2]); diff != "" {
			t.Errorf("%s (-want +got):\n%s", service.Name, diff)
		}
		if results, err := service.Search(t.Context(), "qzx"); len(results) > 0 || err != nil {
			t.Errorf("%s gave %v, %v for a word that no page has", service.Name, results, err)
		}
	}
}

func TestAFailureNamesItsFixAndNoAddress(t *testing.T) {
	server := searchtest.NewSearXNG(t)
	fails := func(service search.Service, query, want string) {
		t.Helper()
		_, err := service.Search(t.Context(), query)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "127.0.0.1") {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	service := search.SearXNG(parsed(t, server.URL))
	for _, c := range []struct {
		status     int
		body, want string
	}{
		{http.StatusForbidden, "", "adds json to search.formats"},
		{http.StatusFound, "", "302 Found; the owner checks the service's URL"},
		{http.StatusOK, "<html>", "not a list of results"},
		{http.StatusOK, `{"status": "ok"}`, "not a list of results"},
		{http.StatusOK, `{"results": [], "unresponsive_engines": [["google", "CAPTCHA"]]}`, "did not answer (google: CAPTCHA)"},
	} {
		server.Answer(c.status, c.body)
		fails(service, "pool", c.want)
	}
	fails(service, " ", "1 to 50 words")
	fails(service, strings.Repeat("池", 401), "400 characters")
	fails(search.Brave("stale", parsed(t, searchtest.NewBrave(t).URL)), "pool", "NIGHTJAR_BRAVE_API_KEY")

	hangsUp := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	defer hangsUp.Close()
	fails(search.SearXNG(parsed(t, hangsUp.URL)), "pool", "the connection failed")
}

func TestABusyServiceIsAskedAgain(t *testing.T) {
	server := searchtest.NewBrave(t, searchtest.Page{Title: "Pools", URL: "https://wiki.example/"})
	server.Answer(http.StatusTooManyRequests, "")
	if results, err := search.Brave(searchtest.Secret, parsed(t, server.URL)).Search(t.Context(), "pool"); len(results) != 1 {
		t.Errorf("got %v, %v", results, err)
	}
}
