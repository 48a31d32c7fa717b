package tools

import (
	"context"
	"errors"
	"fmt"

	"nightjar/agent"
	"nightjar/internal/analysis"
	"nightjar/internal/i18n"
)

type writeFileInput struct {
	Path    string `json:"path" jsonschema:"A file name, with no folder."`
	Content string `json:"content" jsonschema:"The whole text of the file."`
}

func writeFile(reader *analysis.Reader) agent.Tool {
	return agent.NewTool("write_file",
		"Write a text file for the user, who receives it after your answer. Writing a name again makes a new version.",
		func(ctx context.Context, scope agent.Scope, in writeFileInput) (agent.Output, error) {
			return saveText(ctx, reader, scope, in.Path, in.Content, "wrote")
		})
}

func saveText(ctx context.Context, reader *analysis.Reader, scope agent.Scope, name, text, verb string) (agent.Output, error) {
	if text == "" {
		return agent.Output{}, errors.New("the file would be empty, and an empty file cannot be delivered")
	}
	artifact, err := reader.Files.SaveText(ctx, scope, name, text)
	if err != nil {
		return agent.Output{}, err
	}
	return saved(artifact, verb), nil
}

// saved is the output of a tool that made an artifact.
func saved(artifact agent.Artifact, verb string) agent.Output {
	return agent.Output{
		Model: fmt.Sprintf("Saved as %q (%s). The user receives it after your answer; write no link to it.",
			artifact.Name, i18n.Size(artifact.Size)),
		User:      verb + " " + artifact.Name,
		Artifacts: []agent.Artifact{artifact},
	}
}
