package tools

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"nightjar/agent"
	"nightjar/internal/files"
)

// maxEditBytes bounds a file before and after an edit, which holds it in memory.
const maxEditBytes = 20_000_000

type editFileInput struct {
	Path       string `json:"path" jsonschema:"The file's name."`
	OldString  string `json:"old_string" jsonschema:"The exact text to replace, without line numbers. It must occur once, unless replace_all is set."`
	NewString  string `json:"new_string" jsonschema:"The text to put in its place."`
	ReplaceAll bool   `json:"replace_all,omitempty" jsonschema:"Replace every occurrence."`
}

func editFile(store *files.Store) agent.Tool {
	return agent.NewTool("edit_file",
		fmt.Sprintf("Replace text in a text file of up to %s. An attachment stays as it is: its edits go to a copy, which the user receives.",
			files.Size(maxEditBytes)),
		func(ctx context.Context, scope agent.Scope, in editFileInput) (agent.Output, error) {
			entry, err := store.FindEditable(scope.Session, in.Path)
			if err != nil {
				return agent.Output{}, err
			}
			text, err := editableText(ctx, entry)
			if err == nil {
				text, err = in.apply(text)
			}
			if err != nil {
				return agent.Output{}, fmt.Errorf("%s: %w", entry.Name, err)
			}
			return saveText(ctx, store, scope, entry.Name, text, "edited")
		})
}

func editableText(ctx context.Context, entry files.Entry) (string, error) {
	switch {
	case entry.Report:
		return "", errors.New("to revise a report, call create_report again with the same title")
	case entry.Member != "":
		return "", errors.New("a file inside an archive cannot be edited")
	case entry.Size > maxEditBytes:
		return "", fmt.Errorf("it is over the limit of %s for an edit", files.Size(maxEditBytes))
	}
	blob, err := entry.Open(ctx)
	if err != nil {
		return "", err
	}
	defer blob.Close()
	data, err := io.ReadAll(transform.NewReader(blob, unicode.BOMOverride(transform.Nop)))
	text := string(data)
	if err == nil && strings.ContainsRune(text, 0) {
		err = errors.New("it is not plain text")
	}
	return text, err
}

func (in editFileInput) apply(text string) (string, error) {
	// read_file shows no line endings, so the model cannot know that they are CRLF.
	if crlf := strings.NewReplacer("\r\n", "\r\n", "\n", "\r\n"); strings.Contains(text, "\r\n") &&
		strings.Contains(text, crlf.Replace(in.OldString)) {
		in.OldString, in.NewString = crlf.Replace(in.OldString), crlf.Replace(in.NewString)
	}
	switch count := strings.Count(text, in.OldString); {
	case in.OldString == "":
		return "", errors.New("old_string is empty; write_file makes a new file")
	case count == 0:
		return "", errors.New("old_string does not occur; read the file and copy it exactly")
	case count > 1 && !in.ReplaceAll:
		return "", fmt.Errorf("old_string occurs %d times; add the text around it, or set replace_all", count)
	case len(text)+count*(len(in.NewString)-len(in.OldString)) > maxEditBytes:
		return "", fmt.Errorf("the result would be over the limit of %s", files.Size(maxEditBytes))
	}
	return strings.ReplaceAll(text, in.OldString, in.NewString), nil
}
