// Package runbook offers the model the owner's folder of Markdown files. The folder is
// read afresh for each run, so an edit needs no restart.
package runbook

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"nightjar/agent"
)

const (
	skillFile = "SKILL.md"
	// headBytes is how much of a file is read for its title and description.
	headBytes = 8 << 10
	maxBytes  = 1 << 20
)

// Runbook is one Markdown file.
type Runbook struct {
	// Name is its path within the folder.
	Name               string
	Title, Description string
	// Supports says that it lies beside or below a SKILL.md, which tells when to read it.
	Supports bool
}

// List returns the runbooks in a folder and below it, by name. Hidden files and folders are left out,
// and so are those that cannot be read, such as a volume's lost+found.
func List(folder string) ([]Runbook, error) {
	root, err := os.OpenRoot(folder)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	defer root.Close()
	return listIn(root.FS())
}

func listIn(files fs.FS) (all []Runbook, _ error) {
	var skills []string
	err := fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		switch isHidden := name != "." && strings.HasPrefix(path.Base(name), "."); {
		case err != nil && name == ".":
			return err
		case err != nil, entry.IsDir() && isHidden:
			return fs.SkipDir
		case entry.IsDir():
			if _, err := fs.Stat(files, path.Join(name, skillFile)); err == nil && name != "." {
				skills = append(skills, name+"/")
			}
		case !isHidden && isMarkdown(name):
			if head, err := read(files, name, headBytes); err == nil { // A link out of the folder is no runbook.
				book := describe(name, head)
				book.Supports = path.Base(name) != skillFile && slices.ContainsFunc(skills, func(skill string) bool { return strings.HasPrefix(name, skill) })
				all = append(all, book)
			}
		}
		return nil
	})
	return all, err
}

func isMarkdown(name string) bool {
	extension := strings.ToLower(path.Ext(name))
	return extension == ".md" || extension == ".markdown"
}

func read(files fs.FS, name string, limit int64) (string, error) {
	file, err := files.Open(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), limit))
	return strings.ReplaceAll(string(text), "\r\n", "\n"), err
}

var (
	frontMatter = regexp.MustCompile(`(?s)\A---\s*\n(.*?)\n---[ \t]*(?:\n|\z)`)
	heading     = regexp.MustCompile(`(?m)^#+[ \t]+(.*)$`)
)

// describe takes the title and description from the front matter, or else from the first heading and paragraph.
func describe(name, text string) Runbook {
	var stated struct{ Title, Name, Description string }
	if match := frontMatter.FindStringSubmatch(text); match != nil {
		_ = yaml.Unmarshal([]byte(match[1]), &stated) // The text itself makes up for what cannot be read.
		text = text[len(match[0]):]
	}
	var firstHeading string
	if match := heading.FindStringSubmatch(text); match != nil {
		firstHeading = match[1]
	}
	firstParagraph, _, _ := strings.Cut(strings.TrimSpace(heading.ReplaceAllString(text, "")), "\n\n")
	return Runbook{
		Name:        name,
		Title:       oneLine(cmp.Or(stated.Title, stated.Name, firstHeading), 100),
		Description: oneLine(cmp.Or(stated.Description, firstParagraph), 300),
	}
}

func oneLine(text string, limit int) string {
	return agent.Clip(strings.Join(strings.Fields(text), " "), limit)
}

// String is as in "disk.md: Disk full. What to do when a volume fills up."
func (r Runbook) String() string {
	if r.Title == "" {
		return r.Name + ": " + r.Description
	}
	return strings.TrimSpace(r.Name + ": " + strings.TrimRight(r.Title, ".") + ". " + r.Description)
}
