package tools

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"nightjar/agent"
	"nightjar/internal/i18n"
)

type listFilesInput struct {
	Skip int `json:"skip,omitempty" jsonschema:"To continue a long list."`
}

func listFiles() agent.Tool {
	tool := agent.NewReadOnlyTool("list_files",
		"List this conversation's attachments (sent by the user) and artifacts (made by you), newest first.",
		func(_ context.Context, scope agent.Scope, in listFilesInput) (agent.Output, error) {
			var rows []string
			for _, a := range slices.Backward(scope.Session.Attachments) {
				rows = append(rows, fileRow(a.File, "attachment", a.Summary))
			}
			for _, a := range slices.Backward(agent.LatestVersions(scope.Session.Artifacts)) {
				rows = append(rows, fileRow(a.File, "artifact", string(a.Kind)+", "+i18n.Size(a.Size)))
			}
			var page strings.Builder
			fmt.Fprintf(&page, "Files: %d\n", len(rows))
			for i := max(0, in.Skip); i < len(rows); i++ {
				if page.Len() > pageBudget {
					fmt.Fprintf(&page, "[More follow: call again with skip=%d.]", i)
					break
				}
				page.WriteString(rows[i])
			}
			return agent.Output{Model: page.String(), User: fmt.Sprintf("files listed: %d", len(rows))}, nil
		})
	tool.Orients = true
	return tool
}

func fileRow(file agent.File, origin, summary string) string {
	state := "kept until"
	if file.Expired() {
		state = "expired on"
	}
	return fmt.Sprintf("%s: %q (%s; %s %s)\n", origin, file.Name, summary, state, file.Expires.Format("2006-01-02"))
}
