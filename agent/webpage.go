package agent

import (
	"slices"
	"strings"
)

// Under an answer come so many of each search's pages, and so many in all.
const pagesPerSearch, maxPages = 3, 9

// WebPage is one that a search found. Its URL has no parentheses.
type WebPage struct {
	Title string `json:"title"`
	URL   string `json:"url"`
}

// inLabel keeps a title's brackets, or those of a masked secret in it, from ending a link.
var inLabel = strings.NewReplacer("[", "(", "]", ")")

// Markdown is a link to the page.
func (p WebPage) Markdown() string { return "[" + inLabel.Replace(p.Title) + "](" + p.URL + ")" }

// UnlinkedPages returns the best pages that the run's searches found, if its answer links
// none of them. A channel shows them, so that what rests on the web can always be checked.
func (r Run) UnlinkedPages() (best []WebPage) {
	for _, step := range r.Steps {
		if step.Result == nil {
			continue
		}
		for rank, page := range step.Result.Pages {
			if strings.Contains(r.Answer, page.URL) {
				return nil
			}
			if rank < pagesPerSearch && !slices.Contains(best, page) {
				best = append(best, page)
			}
		}
	}
	return best[max(0, len(best)-maxPages):]
}
