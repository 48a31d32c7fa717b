package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"nightjar/agent"
	"nightjar/internal/analysis"
	"nightjar/internal/evidence"
	"nightjar/internal/files"
	"nightjar/internal/i18n"
	"nightjar/internal/logs/diagnose"
	"nightjar/internal/logs/query"
	"nightjar/internal/report"
)

type createReportInput struct {
	Title         string         `json:"title" jsonschema:"A short title. The same title again makes a new version."`
	Markdown      string         `json:"markdown" jsonschema:"Your text. Its first paragraph is the conclusion, in two or three sentences."`
	Paths         []string       `json:"paths,omitempty" jsonschema:"The logs that it covers, which you have read. Leave out for a plain document."`
	Compare       *comparedInput `json:"compare,omitempty" jsonschema:"If you compared, the arguments of compare_logs, to show before and after."`
	Charts        []string       `json:"charts,omitempty" jsonschema:"The file names of charts to show."`
	MaskAddresses bool           `json:"mask_addresses,omitempty" jsonschema:"Hide e-mail and IP addresses, if the user asks for that."`
	zonesInput
}

// comparedInput is compareLogsInput without the descriptions, which the model has already.
type comparedInput struct {
	Path      string `json:"path"`
	OtherPath string `json:"other_path,omitempty"`
	SplitAt   string `json:"split_at,omitempty"`
	From      string `json:"from,omitempty"`
	To        string `json:"to,omitempty"`
	OtherFrom string `json:"other_from,omitempty"`
	OtherTo   string `json:"other_to,omitempty"`
	zonesInput
}

func createReport(reader *analysis.Reader) agent.Tool {
	return agent.NewTool("create_report",
		"Make an HTML report, which the user receives after your answer. "+
			"Counts, a timeline and the patterns of the logs in paths are added for you, and so are the lines that you cite.",
		func(ctx context.Context, scope agent.Scope, in createReportInput) (agent.Output, error) {
			reader := *reader
			if in.MaskAddresses {
				reader.Mask = reader.Mask.WithAddresses()
			}
			document, problems, err := in.document(ctx, &reader, scope)
			if err != nil {
				return agent.Output{}, err
			}
			if document.Pictures, err = in.pictures(ctx, reader.Files, scope.Session); err != nil {
				return agent.Output{}, err
			}
			artifact, err := saveReport(ctx, &reader, scope, document)
			if err != nil {
				return agent.Output{}, err
			}
			output := saved(artifact, "made the report")
			if problems != "" {
				output.Model += "\nThese citations and figures failed their check, and are marked as unverified:\n" + problems
				// Only a run's last version is delivered, so the user never sees the faulty one.
				if !slices.ContainsFunc(scope.Session.Artifacts, func(a agent.Artifact) bool { return a.RunID == scope.RunID && a.Name == artifact.Name }) {
					output.Model += "\n" + evidence.Remedy + " Then call create_report once more with the same title."
				}
			}
			return output, nil
		})
}

// document also returns what is wrong with the citations and figures, if anything.
func (in createReportInput) document(ctx context.Context, reader *analysis.Reader, scope agent.Scope) (report.Document, string, error) {
	session := scope.Session
	if c := in.Compare; c != nil {
		in.Paths = append(in.Paths, c.Path, cmp.Or(c.OtherPath, c.Path))
		in.Zones = append(in.Zones, c.Zones...)
	}
	if strings.TrimSpace(in.Markdown) == "" && len(in.Paths) == 0 {
		return report.Document{}, "", errors.New("the report would be empty: give markdown, paths or both")
	}
	entries, err := reader.Files.FindAll(session, in.Paths)
	if err != nil {
		return report.Document{}, "", err
	}
	var covered []string
	for _, entry := range entries {
		if !evidence.WasRead(session, entry.Name) {
			return report.Document{}, "", fmt.Errorf("%s has not been read, so the report cannot cover it; call analyze_log on it, or leave it out", entry.Name)
		}
		covered = append(covered, entry.Name)
	}

	checked := evidence.Verify(ctx, reader, scope, in.Markdown)
	document := report.Document{Title: in.Title, Markdown: checked.Text, Passages: checked.Passages}
	covered = append(covered, checked.Files...)
	if len(covered) > 0 {
		_, shortfalls := evidence.Cover(ctx, reader, session, session.Seen, append(covered, evidence.Failed(session)...))
		document.Warning = i18n.Shortfalls(shortfalls).In(reader.Language)
	}
	if len(entries) > 0 {
		document.Findings, document.Comparison, err = in.examine(ctx, reader, session, entries)
	}
	return document, checked.Problems, err
}

func (in createReportInput) examine(ctx context.Context, reader *analysis.Reader, session agent.Session, entries []files.Entry) (*diagnose.Findings, *query.Comparison, error) {
	log, err := reader.AnalyzeIn(ctx, in.Zones, entries...)
	if err != nil || in.Compare == nil {
		return log.Findings, nil, err
	}
	before, after, err := compareLogsInput(*in.Compare).filters(reader.Files, session, log)
	if err != nil {
		return nil, nil, err
	}
	comparison, err := query.Compare(ctx, log.Log, before, after)
	return log.Findings, &comparison, err
}

func (in createReportInput) pictures(ctx context.Context, store *files.Store, session agent.Session) (pictures []report.Picture, _ error) {
	if in.MaskAddresses && len(in.Charts) > 0 {
		return nil, errors.New("addresses cannot be hidden in a chart that is already drawn: leave out charts")
	}
	for _, artifact := range agent.LatestVersions(session.Artifacts) {
		if artifact.Kind != agent.KindPicture || !slices.Contains(in.Charts, artifact.Name) {
			continue
		}
		blob, err := store.OpenArtifact(ctx, artifact)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", artifact.Name, err)
		}
		content, err := io.ReadAll(blob)
		blob.Close()
		if err != nil {
			return nil, err
		}
		pictures = append(pictures, report.Picture{Caption: artifact.Title, Content: content})
	}
	if len(pictures) < len(in.Charts) {
		return nil, errors.New("charts takes the names under which chart saved them, each once; list_files shows those")
	}
	return pictures, nil
}

func saveReport(ctx context.Context, reader *analysis.Reader, scope agent.Scope, document report.Document) (agent.Artifact, error) {
	document.Created, document.Mask = time.Now().In(reader.Options().Location()), reader.Mask
	document.Language = reader.Language
	var page strings.Builder
	if err := report.Write(&page, document); err != nil {
		return agent.Artifact{}, err
	}
	return reader.Files.SaveReport(ctx, scope, document.Mask.Text(document.Title), page.String(), document.Markdown)
}
