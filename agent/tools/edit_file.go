package tools

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"nightjar/agent"
	"nightjar/internal/analysis"
	"nightjar/internal/files"
	"nightjar/internal/i18n"
	"nightjar/internal/mask"
)

// maxEditBytes bounds a file before and after an edit, which holds it in memory.
const maxEditBytes = 20_000_000

type editFileInput struct {
	Path       string `json:"path"`
	OldString  string `json:"old_string" jsonschema:"The exact text to replace, without line numbers. It must occur once, unless replace_all is set."`
	NewString  string `json:"new_string"`
	ReplaceAll bool   `json:"replace_all,omitempty"`
}

func editFile(reader *analysis.Reader) agent.Tool {
	return agent.NewTool("edit_file",
		fmt.Sprintf("Replace text in a text file of up to %s. An attachment stays as it is: its edits go to a copy, which the user receives. "+
			"A placeholder such as [secret:1a2b3c4d] stands for its real value, which the copy keeps.",
			i18n.Size(maxEditBytes)),
		func(ctx context.Context, scope agent.Scope, in editFileInput) (agent.Output, error) {
			entry, err := reader.Files.FindEditable(scope.Session, in.Path)
			if err != nil {
				return agent.Output{}, err
			}
			text, err := editableText(ctx, entry)
			if err == nil {
				text, err = in.apply(text, reader.Mask)
			}
			if err != nil {
				return agent.Output{}, fmt.Errorf("%s: %w", entry.Name, err)
			}
			return saveText(ctx, reader, scope, entry.Name, text, "edited")
		})
}

func editableText(ctx context.Context, entry files.Entry) (string, error) {
	switch {
	case entry.Report:
		return "", errors.New("to revise a report, call create_report again with the same title")
	case entry.Member != "":
		return "", errors.New("a file inside an archive cannot be edited")
	case entry.Size > maxEditBytes:
		return "", fmt.Errorf("it is over the limit of %s for an edit", i18n.Size(maxEditBytes))
	}
	blob, err := analysis.Open(ctx, entry)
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

// apply finds old_string in the text as the model sees it, masked, and changes the text as it is.
func (in editFileInput) apply(text string, masker *mask.Masker) (string, error) {
	if in.OldString == "" {
		return "", errors.New("old_string is empty; write_file makes a new file")
	}
	masked, hidden := masker.Split(text)
	// read_file shows no line endings, so the model cannot know that they are CRLF.
	if crlf := strings.NewReplacer("\r\n", "\r\n", "\n", "\r\n"); strings.Contains(masked, "\r\n") &&
		strings.Contains(masked, crlf.Replace(in.OldString)) {
		in.OldString, in.NewString = crlf.Replace(in.OldString), crlf.Replace(in.NewString)
	}
	replacement, err := unmask(in.NewString, hidden)
	if err != nil {
		return "", err
	}
	matches := occurrences(masked, in.OldString, hidden)
	switch count := len(matches); {
	case count == 0:
		return "", errors.New("old_string does not occur; read the file and copy it exactly, with whole placeholders")
	case count > 1 && !in.ReplaceAll:
		return "", fmt.Errorf("old_string occurs %d times; add the text around it, or set replace_all", count)
	case len(text)+count*(len(replacement)-len(in.OldString)) > maxEditBytes:
		return "", fmt.Errorf("the result would be over the limit of %s", i18n.Size(maxEditBytes))
	}
	var out strings.Builder
	done := 0
	for _, match := range matches {
		out.WriteString(text[done:match[0]])
		out.WriteString(replacement)
		done = match[1]
	}
	edited := out.String() + text[done:]

	// A value is known by what surrounds it, so an edit could lay it bare for the next read.
	added := len(mask.Placeholder.FindAllString(in.NewString, -1)) - len(mask.Placeholder.FindAllString(in.OldString, -1))
	if _, after := masker.Split(edited); len(hidden) > 0 && len(known(after, hidden)) < len(hidden)+len(matches)*added {
		return "", errors.New("this would uncover or alter a masked value; keep each placeholder whole, after a key that names it as a secret")
	}
	return edited, nil
}

// occurrences returns the bounds, in the real text, of each part of the masked text
// that equals old and cuts no placeholder.
func occurrences(masked, old string, hidden []mask.Hidden) (matches [][2]int) {
	growth := make([]int, len(hidden)+1) // of the real text, before each placeholder
	for i, h := range hidden {
		growth[i+1] = growth[i] + len(h.Value) - len(h.Placeholder)
	}
	locate := func(at int) (int, bool) {
		i, _ := slices.BinarySearchFunc(hidden, at, func(h mask.Hidden, at int) int { return h.At - at })
		return at + growth[i], i == 0 || hidden[i-1].At+len(hidden[i-1].Placeholder) <= at
	}
	for at := 0; ; at++ {
		next := strings.Index(masked[at:], old)
		if next < 0 {
			return matches
		}
		at += next
		start, startsOutside := locate(at)
		if end, endsOutside := locate(at + len(old)); startsOutside && endsOutside {
			matches, at = append(matches, [2]int{start, end}), at+len(old)-1
		}
	}
}

// unmask puts a file's values in place of their placeholders.
func unmask(text string, hidden []mask.Hidden) (_ string, err error) {
	text = mask.Placeholder.ReplaceAllStringFunc(text, func(placeholder string) string {
		i := slices.IndexFunc(hidden, func(h mask.Hidden) bool { return h.Placeholder == placeholder })
		if i < 0 {
			err = fmt.Errorf("%s stands for no value in this file; ask the user to put that value in", placeholder)
			return ""
		}
		return hidden[i].Value
	})
	return text, err
}

// known keeps the hidden values that were also hidden before.
func known(after, before []mask.Hidden) []mask.Hidden {
	earlier := map[string]bool{}
	for _, h := range before {
		earlier[h.Placeholder] = true
	}
	return slices.DeleteFunc(after, func(h mask.Hidden) bool { return !earlier[h.Placeholder] })
}
