package config

import "net/url"

// Search is where web_search asks: at most one of SearXNG and Brave.
type Search struct {
	SearXNG  *url.URL
	BraveKey string
	// BraveURL is nil for Brave's own.
	BraveURL *url.URL
}

func (s *source) search() Search {
	search := Search{
		SearXNG:  s.webURL("NIGHTJAR_SEARXNG_URL"),
		BraveKey: s.text("NIGHTJAR_BRAVE_API_KEY"),
		BraveURL: s.webURL("NIGHTJAR_BRAVE_BASE_URL"),
	}
	if search.SearXNG != nil && search.BraveKey != "" {
		s.wrong("NIGHTJAR_BRAVE_API_KEY", "unset it or NIGHTJAR_SEARXNG_URL, since one service is searched")
	}
	if search.BraveURL != nil && search.BraveKey == "" {
		s.wrong("NIGHTJAR_BRAVE_API_KEY", "set it, since NIGHTJAR_BRAVE_BASE_URL is set")
	}
	return search
}
