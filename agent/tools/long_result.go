package tools

import (
	"context"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"nightjar/agent"
	"nightjar/internal/analysis"
	"nightjar/internal/i18n"
)

// KeepingLongResults has some tools save a result that is too long to show, where the loop would cut it.
func KeepingLongResults(reader *analysis.Reader, all []agent.Tool) []agent.Tool {
	for i, tool := range all {
		all[i].Run = func(ctx context.Context, scope agent.Scope, arguments string) (agent.Output, error) {
			output, err := tool.Run(ctx, scope, arguments)
			if err != nil || len(output.Model) <= pageBudget {
				return output, err
			}
			return keep(ctx, reader, scope, tool.Name+".txt", output)
		}
	}
	return all
}

// keep saves a result as a file, and shows a preview in its place.
func keep(ctx context.Context, reader *analysis.Reader, scope agent.Scope, name string, long agent.Output) (agent.Output, error) {
	file, err := reader.Files.Attach(ctx, scope.Session, name, strings.NewReader(long.Model))
	if err != nil {
		return agent.Output{}, fmt.Errorf("the call was made, but its result is too long to show and could not be saved: %w", err)
	}
	scope.Session = scope.Session.With(agent.Step{Attachment: &file})
	shown, _ := preview(ctx, reader, scope, file.Name) // The file stands without one.
	shown.Model += fmt.Sprintf("\n[The result (%s) is too long to show, and is saved whole as %q, for the file and log tools.]", i18n.Size(file.Size), file.Name)
	shown.User = fmt.Sprintf("%s; its result is saved as %s", long.User, file.Name)
	shown.Attachments, shown.Artifacts = []agent.Attachment{file}, long.Artifacts
	return shown, nil
}

// preview gives the digest of a log, and the first page of anything else.
func preview(ctx context.Context, reader *analysis.Reader, scope agent.Scope, name string) (agent.Output, error) {
	ctx, done := reader.Jobs.Begin(ctx)
	defer done()
	reader = reader.For(scope.Input)
	entry, err := reader.Files.Find(scope.Session, name)
	if err != nil {
		return agent.Output{}, err
	}
	tool := readFile(reader)
	if log, err := reader.Analyze(ctx, entry); err == nil && log.Analysis.IsLog() {
		tool = analyzeLog(reader, nil)
	}
	return tool.Run(ctx, scope, fmt.Sprintf(`{"path":%s}`, gjson.AppendJSONString(nil, name)))
}
