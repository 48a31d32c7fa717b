package mcp

import (
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"path"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"nightjar/agent"
	"nightjar/internal/files"
	"nightjar/internal/i18n"
)

// maxMedia is how many files one result can bring, since each is a message in the chat.
const maxMedia = 10

// textOf writes a result for the model, with keep's words for each file in it.
func textOf(result *sdk.CallToolResult, keep func(files.Media) string) string {
	var parts []string
	for _, content := range result.Content {
		part := "[Content of an unknown kind was left out.]"
		switch c := content.(type) {
		case *sdk.TextContent:
			part = c.Text
		case *sdk.ResourceLink:
			part = c.Name + ": " + c.URI
		case *sdk.ImageContent:
			part = keep(files.Media{Content: c.Data})
		case *sdk.AudioContent:
			part = keep(files.Media{Content: c.Data, Sound: true})
		case *sdk.EmbeddedResource:
			if r := c.Resource; r != nil && r.Blob != nil {
				part = keep(files.Media{Title: stemOf(r.URI), Content: r.Blob, Sound: strings.HasPrefix(r.MIMEType, "audio/")})
			} else if r != nil {
				part = r.Text
			}
		}
		parts = append(parts, part)
	}
	if parts == nil && result.StructuredContent != nil {
		structured, _ := json.Marshal(result.StructuredContent) // It came from JSON.
		return string(structured)
	}
	return strings.Join(parts, "\n")
}

// stemOf gives "Q3 sales" for "file:///out/Q3%20sales.pdf", and nothing if there is no path.
func stemOf(uri string) string {
	address, err := url.Parse(uri)
	if err != nil {
		return ""
	}
	_, name := path.Split(address.Path)
	return strings.TrimSuffix(name, path.Ext(name))
}

func leaveOut(files.Media) string { return "[A file was left out.]" }

// keeper makes artifacts of the files in one result.
type keeper struct {
	files *files.Store
	scope agent.Scope
	kept  []agent.Artifact
}

// keep tells the model what became of a file. A failure costs only that file, since the call has been made.
func (k *keeper) keep(ctx context.Context, media files.Media) string {
	if len(k.kept) == maxMedia {
		return fmt.Sprintf("[A file was left out: one result can bring %d. Tell the user.]", maxMedia)
	}
	artifact, err := k.files.SaveMedia(ctx, k.scope, media)
	if err != nil {
		return fmt.Sprintf("[A file was left out: %v. Tell the user.]", err)
	}
	k.kept = append(k.kept, artifact)
	k.scope.Session = k.scope.Session.With(agent.Step{Result: &agent.ToolResult{Artifacts: []agent.Artifact{artifact}}})
	access := "You have not seen or heard it."
	if artifact.TextSize > 0 {
		access = "read_file gives its text."
	}
	return fmt.Sprintf("[Saved as %q (%s, %s). The user gets it after your answer. %s]", artifact.Name, artifact.Kind, i18n.Size(artifact.Size), access)
}
