package mcp

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"nightjar/agent"
	"nightjar/internal/files"
)

// adapt makes the agent's tools of a server's. None is ReadOnly: a server's hint is only its own word.
func (s *server) adapt(listed []*sdk.Tool) (tools []agent.Tool, names []string) {
	slices.SortStableFunc(listed, func(a, b *sdk.Tool) int { return cmp.Compare(a.Name, b.Name) })
	for _, tool := range listed {
		name := toolName(s.Name, tool.Name)
		if slices.Contains(names, name) {
			continue
		}
		schema, _ := json.Marshal(tool.InputSchema) // It came from JSON.
		run := func(ctx context.Context, scope agent.Scope, arguments string) (agent.Output, error) {
			return s.run(ctx, scope, tool.Name, arguments)
		}
		adapted := agent.NewRawTool(name, cmp.Or(tool.Description, tool.Title), parameters(schema), run)
		adapted.Outside = true
		tools, names = append(tools, adapted), append(names, name)
	}
	return tools, names
}

const maxName = 64

var (
	plainServer = regexp.MustCompile(`^[A-Za-z](?:_?[A-Za-z0-9-])*$`)
	notInName   = regexp.MustCompile(`^[^A-Za-z]|[^\w-]`)
)

// toolName is server__tool, with a hash if that had to be altered or could be another server's.
// It depends on no other tool, since policies and grants go by name.
func toolName(server, tool string) string {
	name := server + "__" + tool
	valid := notInName.ReplaceAllString(name, "_")
	if valid == name && len(name) <= maxName && plainServer.MatchString(server) {
		return name
	}
	sum := sha256.Sum256([]byte(server + "\x00" + tool))
	return fmt.Sprintf("%.*s_%x", maxName-9, valid, sum[:4])
}

func (s *server) run(ctx context.Context, scope agent.Scope, tool, arguments string) (agent.Output, error) {
	if !json.Valid([]byte(arguments)) || !gjson.Parse(arguments).IsObject() {
		return agent.Output{}, agent.Failf(agent.CodeBadArguments, "bad arguments: not a JSON object")
	}
	result, err := s.call(ctx, &sdk.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
	if err != nil {
		return agent.Output{}, err
	}
	if result.IsError {
		text := s.mask.Text(textOf(result, leaveOut))
		return agent.Output{}, errors.New(agent.Clip(cmp.Or(text, "the tool gave no reason"), 2000))
	}
	media := keeper{files: s.files, scope: scope}
	text := textOf(result, func(file files.Media) string {
		file.Title = s.mask.Text(cmp.Or(file.Title, tool))
		return media.keep(ctx, file)
	})
	output := agent.Output{Model: s.mask.Text(text), User: "ran with " + agent.Clip(arguments, 120), Artifacts: media.kept}
	for _, artifact := range media.kept {
		output.User += "; made " + artifact.Name
	}
	return output, nil
}

// parameters mends a tool's schema, since a provider refuses the whole request over one that it dislikes.
func parameters(schema []byte) json.RawMessage {
	fields := map[string]json.RawMessage{"type": []byte(`"object"`), "properties": []byte("{}")}
	for key, value := range gjson.Parse(mended(gjson.ParseBytes(schema))).Map() {
		refused := slices.Contains([]string{"type", "$schema", "anyOf", "oneOf", "allOf", "enum", "not"}, key) // At the top level.
		if !refused && value.Type != gjson.Null {
			fields[key] = []byte(value.Raw)
		}
	}
	encoded, _ := json.Marshal(fields) // Each field is JSON.
	return encoded
}

// mended gives items to each array schema that has none.
func mended(node gjson.Result) string {
	if node.Type != gjson.JSON {
		return node.Raw
	}
	var parts []string
	for key, value := range node.ForEach {
		if node.IsArray() {
			parts = append(parts, mended(value))
		} else {
			parts = append(parts, key.Raw+":"+mended(value))
		}
	}
	if node.IsArray() {
		return "[" + strings.Join(parts, ",") + "]"
	}
	if slices.ContainsFunc(node.Get("type").Array(), func(t gjson.Result) bool { return t.Str == "array" }) && !node.Get("items").Exists() {
		parts = append(parts, `"items":{}`)
	}
	return "{" + strings.Join(parts, ",") + "}"
}
