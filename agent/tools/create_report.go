package tools

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"nightjar/agent"
	"nightjar/internal/files"
	"nightjar/internal/report"
)

type createReportInput struct {
	Title    string   `json:"title" jsonschema:"A short title. The same title again makes a new version."`
	Markdown string   `json:"markdown" jsonschema:"Your text, conclusion first."`
	Paths    []string `json:"paths,omitempty" jsonschema:"The logs that it covers. Leave out for a plain document."`
}

func createReport(store *files.Store) agent.Tool {
	return agent.NewTool("create_report",
		"Make an HTML report, which the user receives after your answer. "+
			"Counts, a timeline and the patterns of the logs in paths are added for you.",
		func(ctx context.Context, scope agent.Scope, in createReportInput) (agent.Output, error) {
			if strings.TrimSpace(in.Markdown) == "" && len(in.Paths) == 0 {
				return agent.Output{}, errors.New("the report would be empty: give markdown, paths or both")
			}
			document := report.Document{Title: in.Title, Markdown: in.Markdown}
			entries, err := findAll(store, scope.Session, in.Paths)
			if err == nil && len(entries) > 0 {
				document.Analysis, err = store.Analyze(ctx, entries...)
			}
			if err != nil {
				return agent.Output{}, err
			}
			artifact, err := saveReport(ctx, store, scope, document)
			if err != nil {
				return agent.Output{}, err
			}
			return saved(artifact, "made the report"), nil
		})
}

// findAll returns each file once, however often it or its members are named.
func findAll(store *files.Store, session agent.Session, paths []string) ([]files.Entry, error) {
	var entries []files.Entry
	for _, path := range paths {
		entry, err := store.Find(session, path)
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(entries, func(e files.Entry) bool { return e.ID == entry.ID }) {
			entries = append(entries, entry)
		}
	}
	return entries, nil
}

func saveReport(ctx context.Context, store *files.Store, scope agent.Scope, document report.Document) (agent.Artifact, error) {
	document.Created = time.Now()
	var page strings.Builder
	if err := report.Write(&page, document); err != nil {
		return agent.Artifact{}, err
	}
	return store.SaveReport(ctx, scope, document.Title, page.String(), document.Markdown)
}
