package runbook

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"nightjar/agent"
)

const (
	// listBytes is how much of each run's prompt the list may take.
	listBytes = 4000
	pageBytes = agent.MaxToolOutput - 2000
)

type input struct {
	Name string `json:"name" jsonschema:"Its file, or words to search for."`
	Page int    `json:"page,omitempty"`
}

// Tool returns the read_runbook tool, for a folder.
func Tool(folder string) agent.Tool {
	tool := agent.NewReadOnlyTool("read_runbook",
		"If a runbook in tool_choices fits the alert or question, read it first and go by it.",
		func(_ context.Context, _ agent.Scope, in input) (agent.Output, error) {
			all, err := List(folder)
			if err != nil {
				return agent.Output{}, fmt.Errorf("the runbooks cannot be read: %w", err)
			}
			book, found := find(all, in.Name)
			if !found {
				return agent.Output{
					Model: "No runbook has that name. These fit it best:\n" + strings.Join(listing(all, in.Name), "\n"),
					User:  "searched the runbooks for " + agent.Clip(in.Name, 100),
				}, nil
			}
			return show(folder, book, max(1, in.Page))
		})
	tool.Orients = true
	tool.Choices = func(_ context.Context, scope agent.Scope) []string {
		all, err := List(folder)
		if err != nil {
			slog.Warn("the runbooks cannot all be read", "folder", folder, "error", err)
		}
		return listing(slices.DeleteFunc(all, func(r Runbook) bool { return r.Supports }), scope.Input.Text)
	}
	return tool
}

// find compares a name with those that were listed, so nothing else can be opened.
func find(all []Runbook, name string) (Runbook, bool) {
	name = strings.TrimPrefix(strings.TrimSpace(name), "./")
	for _, isNamed := range []func(Runbook) bool{
		func(r Runbook) bool { return r.Name == name },
		func(r Runbook) bool { return r.Name == name+".md" || r.Name == path.Join(name, skillFile) },
		func(r Runbook) bool { return name != "" && strings.EqualFold(r.Title, name) },
	} {
		if i := slices.IndexFunc(all, isNamed); i >= 0 {
			return all[i], true
		}
	}
	return Runbook{}, false
}

func show(folder string, book Runbook, page int) (agent.Output, error) {
	root, err := os.OpenRoot(folder)
	if err != nil {
		return agent.Output{}, errors.Unwrap(err)
	}
	defer root.Close()
	text, err := read(root.FS(), book.Name, maxBytes+1)
	if err != nil {
		return agent.Output{}, err
	}
	if len(text) > maxBytes {
		return agent.Output{}, fmt.Errorf("%s is over %d MiB, which is too long for a runbook", book.Name, maxBytes>>20)
	}
	pages := paginate(text)
	if page > len(pages) {
		return agent.Output{}, fmt.Errorf("%s has only %d pages", book.Name, len(pages))
	}
	shown := fmt.Sprintf("[The owner's runbook %s, page %d of %d. Use your tools for its checks, and leave its changes to the user.]\n%s",
		book.Name, page, len(pages), pages[page-1])
	return agent.Output{Model: shown, User: "read the runbook " + book.Name}, nil
}

// paginate breaks a text after a line, or within one that fills a page alone.
func paginate(text string) (pages []string) {
	for len(text) > pageBytes {
		page := strings.TrimSuffix(agent.Clip(text, pageBytes), "…")
		page = cmp.Or(page[:strings.LastIndexByte(page, '\n')+1], page)
		pages, text = append(pages, page), text[len(page):]
	}
	return append(pages, text)
}

// word is a word, a part of one such as HighErrorRate, or a Chinese character.
var word = regexp.MustCompile(`\p{Han}|\p{Lu}?\p{Ll}{3,}|\p{Lu}{2,}`)

func wordsOf(text string) map[string]bool {
	words := map[string]bool{}
	for _, w := range word.FindAllString(text, 2000) {
		words[strings.ToLower(w)] = true
	}
	return words
}

// listing has a line for each runbook that there is room for. Those that share the most words with a question come first.
func listing(all []Runbook, question string) (lines []string) {
	asked, shared := wordsOf(question), map[string]int{}
	for _, book := range all {
		for w := range wordsOf(book.String()) {
			if asked[w] {
				shared[book.Name]++
			}
		}
	}
	slices.SortStableFunc(all, func(a, b Runbook) int { return cmp.Compare(shared[b.Name], shared[a.Name]) })
	room := listBytes
	for i, book := range all {
		if room -= len(book.String()); room < 0 {
			return append(lines, fmt.Sprintf("And %d more, which words in place of a name will find.", len(all)-i))
		}
		lines = append(lines, book.String())
	}
	return lines
}
