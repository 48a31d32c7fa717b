// Package searchtest has strict fakes of web search services. Each refuses what the real one refuses.
package searchtest

import (
	"encoding/json"
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"unicode/utf8"
)

// Secret is Brave's key, and the password of the user "bot" at the proxy in front of SearXNG.
const Secret = "BSA7kq2-search-secret"

// Page is what a search finds, if its query has the word "pool" or "nightjar".
type Page struct{ Title, URL, Text string }

// Server is either service.
type Server struct {
	URL string

	pages   []Page
	mu      sync.Mutex
	queries []string
	faults  []http.HandlerFunc
}

// NewSearXNG starts one under the path /searx, behind basic authentication. Its URL has both.
func NewSearXNG(t testing.TB, pages ...Page) *Server {
	s := &Server{pages: pages}
	s.URL = strings.Replace(s.start(t, "GET /searx/search", s.searxng), "//", "//bot:"+Secret+"@", 1) + "/searx/"
	return s
}

// NewBrave starts one.
func NewBrave(t testing.TB, pages ...Page) *Server {
	s := &Server{pages: pages}
	s.URL = s.start(t, "GET /res/v1/web/search", s.brave)
	return s
}

func (s *Server) start(t testing.TB, route string, serve http.HandlerFunc) string {
	mux := http.NewServeMux()
	mux.HandleFunc(route, func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		s.queries = append(s.queries, r.FormValue("q"))
		answer := serve
		if len(s.faults) > 0 {
			answer, s.faults = s.faults[0], s.faults[1:]
		}
		s.mu.Unlock()
		answer(w, r)
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return server.URL
}

// Answer sets the reply to one more of the next requests.
func (s *Server) Answer(status int, body string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults = append(s.faults, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Location", r.URL.String()) // For a redirect.
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	})
}

// Queries returns those of all requests so far.
func (s *Server) Queries() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.queries)
}

func (s *Server) find(query string) []Page {
	if strings.Contains(query, "pool") || strings.Contains(query, "nightjar") {
		return s.pages
	}
	return nil
}

type result map[string]string

func (s *Server) searxng(w http.ResponseWriter, r *http.Request) {
	switch user, password, _ := r.BasicAuth(); {
	case user != "bot" || password != Secret:
		http.Error(w, "Unauthorized", http.StatusUnauthorized)
	case r.FormValue("format") != "json":
		fmt.Fprint(w, "<!DOCTYPE html><title>SearXNG</title>")
	case r.FormValue("q") == "":
		http.Error(w, `{"error": "No query"}`, http.StatusBadRequest)
	default:
		results := []result{}
		for _, page := range s.find(r.FormValue("q")) {
			results = append(results, result{"title": page.Title, "url": page.URL, "content": page.Text, "engine": "wikipedia"})
		}
		encoded, _ := json.Marshal(results) // Strings always encode.
		fmt.Fprintf(w, `{"results": %s, "answers": [], "unresponsive_engines": []}`, encoded)
	}
}

func (s *Server) brave(w http.ResponseWriter, r *http.Request) {
	query := r.FormValue("q")
	count, _ := strconv.Atoi(r.FormValue("count"))
	isInvalid := query == "" || utf8.RuneCountInString(query) > 400 || len(strings.Fields(query)) > 50 || count > 20
	if r.Header.Get("X-Subscription-Token") != Secret || isInvalid {
		http.Error(w, `{"type": "ErrorResponse"}`, http.StatusUnprocessableEntity)
		return
	}
	var results []result
	for _, page := range s.find(query) {
		text := html.EscapeString(page.Text)
		if r.FormValue("text_decorations") != "false" {
			text = "<strong>" + text + "</strong>"
		}
		results = append(results, result{"title": page.Title, "url": page.URL, "description": text})
	}
	if results == nil {
		fmt.Fprint(w, `{"type": "search"}`)
		return
	}
	encoded, _ := json.Marshal(results) // Strings always encode.
	fmt.Fprintf(w, `{"type": "search", "web": {"results": %s}}`, encoded)
}
