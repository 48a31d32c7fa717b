package app

import (
	"context"
	"fmt"
	"strconv"

	"nightjar/agent"
	"nightjar/agent/tools"
	"nightjar/internal/connect/source"
	"nightjar/internal/feature/runbook"
	"nightjar/internal/i18n"
	"nightjar/storage"
)

func (a *App) sources() (all []source.Source) {
	for _, settings := range a.Config.Sources.All {
		all = append(all, source.New(settings))
	}
	return all
}

// onCallTools returns those for sources and runbooks, as far as any are set up.
func (a *App) onCallTools() (all []agent.Tool) {
	if sources := a.sources(); len(sources) > 0 {
		// A pull ends itself before its call is ended, so that what it has is kept.
		all = tools.Sources{All: sources, Reader: a.reader, IsOwner: a.isOwner, PullTime: a.Config.Limits.Tool * 3 / 4}.Tools()
	}
	if a.Config.RunbookDir != "" {
		all = append(all, runbook.Tool(a.Config.RunbookDir))
	}
	return all
}

func (a *App) isOwner(ctx context.Context, user string) (is bool, err error) {
	if !a.serving {
		return true, nil
	}
	err = storage.Do(ctx, a.Records, func(tx *storage.Tx) {
		owner := a.owner(tx)
		is = owner != 0 && user == strconv.FormatInt(owner, 10)
	})
	return is && err == nil, err
}

func checkSource(ctx context.Context, s source.Source) (string, error) {
	found, err := s.Check(ctx)
	if err != nil {
		return "", fmt.Errorf("%s (%s): %w. Check its entry in NIGHTJAR_SOURCES_FILE", s.Name, s.Kind, err)
	}
	return fmt.Sprintf("%s (%s) answers. %s", s.Name, s.Kind, found), nil
}

func (a *App) checkRunbooks(context.Context) (string, error) {
	all, err := runbook.List(a.Config.RunbookDir)
	if err != nil {
		return "", fmt.Errorf("NIGHTJAR_RUNBOOKS_DIR: %w", err)
	} else if len(all) == 0 {
		return "", warning("NIGHTJAR_RUNBOOKS_DIR holds no Markdown file")
	}
	return i18n.Plural(len(all), "runbook") + " in " + a.Config.RunbookDir, nil
}
