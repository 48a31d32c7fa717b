package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"nightjar/agent"
	"nightjar/internal/evidence"
	"nightjar/internal/files"
	"nightjar/internal/logs"
	"nightjar/internal/report"
)

type createReportInput struct {
	Title         string            `json:"title" jsonschema:"A short title. The same title again makes a new version."`
	Markdown      string            `json:"markdown" jsonschema:"Your text. Its first paragraph is the conclusion, in two or three sentences."`
	Paths         []string          `json:"paths,omitempty" jsonschema:"The logs that it covers, which you have read. Leave out for a plain document."`
	Compare       *compareLogsInput `json:"compare,omitempty" jsonschema:"If you compared, the arguments of compare_logs, to show before and after."`
	MaskAddresses bool              `json:"mask_addresses,omitempty" jsonschema:"Hide e-mail and IP addresses, if the user asks for that."`
}

func createReport(store *files.Store) agent.Tool {
	return agent.NewTool("create_report",
		"Make an HTML report, which the user receives after your answer. "+
			"Counts, a timeline and the patterns of the logs in paths are added for you, and so are the lines that you cite.",
		func(ctx context.Context, scope agent.Scope, in createReportInput) (agent.Output, error) {
			store := *store
			if in.MaskAddresses {
				store.LogOptions.Mask = store.Masker().WithAddresses()
			}
			document, problems, err := in.document(ctx, &store, scope.Session)
			if err != nil {
				return agent.Output{}, err
			}
			artifact, err := saveReport(ctx, &store, scope, document)
			if err != nil {
				return agent.Output{}, err
			}
			output := saved(artifact, "made the report")
			if problems != "" {
				output.Model += "\nThese citations failed their check, and are marked as unverified:\n" + problems
				// Only a run's last version is delivered, so the user never sees the faulty one.
				if !slices.ContainsFunc(scope.Session.Artifacts, func(a agent.Artifact) bool { return a.RunID == scope.RunID && a.Name == artifact.Name }) {
					output.Model += "\nRead the lines, or correct or drop each citation and quote, and call create_report once more with the same title."
				}
			}
			return output, nil
		})
}

// document also returns what is wrong with the citations, if anything.
func (in createReportInput) document(ctx context.Context, store *files.Store, session agent.Session) (report.Document, string, error) {
	if c := in.Compare; c != nil {
		in.Paths = append(in.Paths, c.Path, cmp.Or(c.OtherPath, c.Path))
	}
	if strings.TrimSpace(in.Markdown) == "" && len(in.Paths) == 0 {
		return report.Document{}, "", errors.New("the report would be empty: give markdown, paths or both")
	}
	entries, err := store.FindAll(session, in.Paths)
	if err != nil {
		return report.Document{}, "", err
	}
	log := logs.Log{Options: store.LogOptions}
	var covered []string
	for _, entry := range entries {
		if !evidence.WasRead(session, entry.Name) {
			return report.Document{}, "", fmt.Errorf("%s has not been read, so the report cannot cover it; call analyze_log on it, or leave it out", entry.Name)
		}
		log.Sources, covered = append(log.Sources, entry.Source()), append(covered, entry.Name)
	}

	checked := evidence.Verify(ctx, store, session, in.Markdown)
	document := report.Document{Title: in.Title, Markdown: checked.Text, Passages: checked.Passages}
	if covered = append(covered, checked.Files...); len(covered) > 0 {
		_, document.Warning = evidence.Cover(ctx, store, session, session.Seen, append(covered, evidence.Failed(session)...))
	}
	if len(entries) > 0 {
		log.Analysis, err = store.Analyze(ctx, entries...)
	}
	if document.Analysis = log.Analysis; err == nil && in.Compare != nil {
		c, before, after, err := in.Compare.compare(ctx, store, session, log)
		if err != nil {
			return document, "", err
		}
		document.Comparison = &report.Comparison{Comparison: c, BeforeFile: before.File, AfterFile: after.File}
	}
	return document, checked.Problems, err
}

func saveReport(ctx context.Context, store *files.Store, scope agent.Scope, document report.Document) (agent.Artifact, error) {
	document.Created, document.Mask = time.Now().In(cmp.Or(store.LogOptions.Zone, time.UTC)), store.Masker()
	var page strings.Builder
	if err := report.Write(&page, document); err != nil {
		return agent.Artifact{}, err
	}
	return store.SaveReport(ctx, scope, document.Mask.Text(document.Title), page.String(), document.Markdown)
}
