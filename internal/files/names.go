package files

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"nightjar/agent"
)

const maxNameRunes = 60

// cleanName makes a name that is readable on one line, holds no folder, and
// can stand inside a citation.
func cleanName(name string) string {
	name = name[strings.LastIndexAny(name, `/\`)+1:]
	name = strings.Join(strings.Fields(strings.Map(func(r rune) rune {
		if !unicode.IsGraphic(r) || strings.ContainsRune(`[]"<>`, r) {
			return ' '
		}
		return r
	}, norm.NFC.String(name))), " ")
	if runes := []rune(name); len(runes) > maxNameRunes { // The end tells rotated files apart.
		name = string(runes[:maxNameRunes/2]) + "~" + string(runes[len(runes)-maxNameRunes/2+1:])
	}
	if strings.Trim(name, ".") == "" {
		return "file"
	}
	return name
}

// slug turns a title into the stem of a file name, or gives another if it has no words.
func slug(title, otherwise string) string {
	words := []rune(strings.Join(strings.FieldsFunc(strings.ToLower(title), func(r rune) bool {
		return !unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark)
	}), "-"))
	return cmp.Or(strings.TrimRight(string(words[:min(len(words), maxNameRunes-10)]), "-"), otherwise)
}

// freeName numbers a name until no file of the session has it: "app (2).log".
func freeName(session agent.Session, name string) string {
	taken := map[string]bool{}
	for _, a := range session.Attachments {
		taken[a.Name] = true
	}
	for _, a := range session.Artifacts {
		taken[a.Name] = true
	}
	free := name
	for n := 2; taken[free]; n++ {
		free = insert(name, fmt.Sprintf(" (%d)", n))
	}
	return free
}

// artifactName keeps an artifact from hiding an attachment, which is evidence:
// what would be written to "app.conf" goes to "app.edited.conf".
func artifactName(session agent.Session, name string) string {
	for slices.ContainsFunc(session.Attachments, func(a agent.Attachment) bool { return a.Name == name }) {
		name = insert(name, ".edited")
	}
	return name
}

// insert puts a mark before a name's extension.
func insert(name, mark string) string {
	extension := path.Ext(name)
	if extension == name {
		extension = ""
	}
	return strings.TrimSuffix(name, extension) + mark + extension
}
