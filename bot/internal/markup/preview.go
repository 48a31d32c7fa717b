package markup

import (
	"regexp"
	"strings"
	"unicode/utf8"
)

const (
	tailBytes = 3800 // never more UTF-16 units than a message holds
	ellipsis  = "…\n"
)

// Preview formats an answer that is still being written as one message: all of it,
// or its end after an ellipsis. With nothing to show yet it returns the zero Part.
func Preview(partialMarkdown string) Part {
	source := strings.TrimRight(partialMarkdown, " \t\r\n")
	lineStart := strings.LastIndexByte(source, '\n') + 1
	source, line := source[:lineStart], source[lineStart:]
	if fenceLine.MatchString(line) {
		line = "" // It shows nothing once it is whole.
	}
	text, entities := flatten(source + line)
	if whole := completed(line); whole != line && !endsInCodeBlock(text, entities) {
		text, entities = flatten(source + whole)
	}
	if fit(text) < len(text) {
		text, entities = tail(text, entities)
	}
	parts := split(text, entities)
	if len(parts) == 0 {
		return Part{}
	}
	return parts[len(parts)-1]
}

var (
	fenceLine = regexp.MustCompile("^\\s*(`+|```[^\\s`]*)$")
	codeSpans = regexp.MustCompile("`[^`]*`")
	openLink  = regexp.MustCompile(`\[([^][]+)\]\(http[^\s)]*$`)
)

// completed closes the code and bold text that a line has opened, and shows a link's
// label while its address arrives, so that no markup flickers by.
func completed(line string) string {
	if strings.Count(line, "`")%2 == 1 {
		if line = strings.TrimSuffix(line, "`"); strings.Count(line, "`")%2 == 1 {
			line += "`"
		}
	} else {
		line = openLink.ReplaceAllString(line, "$1")
	}
	boldOpen := func() bool { return strings.Count(codeSpans.ReplaceAllString(line, ""), "**")%2 == 1 }
	if boldOpen() {
		if line = strings.TrimRight(line, "* "); boldOpen() {
			line += "**"
		}
	}
	return line
}

func endsInCodeBlock(text string, entities []entity) bool {
	n := len(entities)
	return n > 0 && entities[n-1].isBlock() && entities[n-1].end == len(text)
}

// tail keeps the last lines of a text that is too long for a message.
func tail(text string, entities []entity) (string, []entity) {
	from := len(text) - tailBytes
	if at := strings.IndexByte(text[from:from+tailBytes/2], '\n'); at >= 0 {
		from += at + 1
	}
	for !utf8.RuneStart(text[from]) {
		from++
	}
	var kept []entity
	for _, e := range entities {
		if e.end > from {
			e.start, e.end = max(e.start, from)-from+len(ellipsis), e.end-from+len(ellipsis)
			kept = append(kept, e)
		}
	}
	return ellipsis + text[from:], kept
}
