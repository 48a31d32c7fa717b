package app

import (
	"context"

	"nightjar/agent"
	"nightjar/agent/tools"
	"nightjar/internal/connect/search"
	"nightjar/internal/i18n"
)

func (a *App) searchService() (_ search.Service, isSetUp bool) {
	switch c := a.Config.Search; {
	case c.SearXNG != nil:
		return search.SearXNG(c.SearXNG), true
	case c.BraveKey != "":
		return search.Brave(c.BraveKey, c.BraveURL), true
	}
	return search.Service{}, false
}

// searchTools returns web_search, if a service is set up.
func (a *App) searchTools() []agent.Tool {
	if service, isSetUp := a.searchService(); isSetUp {
		return []agent.Tool{tools.WebSearch(a.reader, service)}
	}
	return nil
}

func (a *App) checkSearch(ctx context.Context) (string, error) {
	service, _ := a.searchService()
	results, err := service.Search(ctx, "nightjar")
	if err != nil {
		return "", err
	} else if len(results) == 0 {
		return "", warning(service.Name + " answers, but found nothing for a common word")
	}
	return service.Name + " answers with " + i18n.Plural(len(results), "result"), nil
}
