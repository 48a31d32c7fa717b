package telegramtest

import (
	"errors"
	"fmt"
	"html"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

const maxLinkBytes = 9500 // of all the links in one message

var tooLong = badRequest("message is too long")

// Parse checks a text as sendMessage does, and returns what the user would see. The mode is "HTML" or empty.
func Parse(text, mode string) (Message, error) {
	m, refusal := parseMessage(text, mode)
	if refusal != nil {
		return m, errors.New(refusal.Description)
	}
	return m, nil
}

func parseMessage(text, mode string) (Message, *Fault) {
	m, refusal := parseText(text, mode)
	switch {
	case refusal != nil:
		return m, refusal
	case text == "":
		return m, badRequest("message text is empty")
	case m.Text == "":
		return m, badRequest("text must be non-empty")
	case utf8.RuneCountInString(m.Text) > maxText:
		return m, tooLong
	}
	return m, nil
}

func parseText(text, mode string) (Message, *Fault) {
	m := Message{Text: text, Raw: text}
	switch {
	case !utf8.ValidString(text):
		return m, badRequest("text must be encoded in UTF-8")
	case len(text) > maxRawText:
		return m, badRequest("text is too long")
	case strings.EqualFold(mode, "HTML"):
		if why := m.parseHTML(); why != "" {
			return m, badRequest("can't parse entities: " + why)
		}
	case mode != "":
		return m, badRequest("unsupported parse_mode") // Telegram's Markdown modes are not faked
	}
	if len(strings.Join(m.Links, "")) > maxLinkBytes {
		return m, badRequest("ENTITIES_TOO_LONG")
	}
	m.Text = strings.TrimSpace(m.Text)
	return m, nil
}

const attributePattern = `\s+([^\s=>]+)(?:\s*=\s*("[^"]*"|'[^']*'|[\w.-]+))?`

var (
	tags      = strings.Fields("b strong i em u ins s strike del code pre a span blockquote tg-spoiler tg-emoji tg-time")
	tagName   = regexp.MustCompile(`^<(/?)([^\s>]*)`)
	tagRest   = regexp.MustCompile(`^(?:` + attributePattern + `)*\s*>`)
	attribute = regexp.MustCompile(attributePattern)
	reference = regexp.MustCompile(`&(?:lt|gt|amp|quot|#\d+|#x[[:xdigit:]]+);`)
)

// parseHTML fills in Text, Links and Entities from Raw, or says what is wrong with it.
func (m *Message) parseHTML() (why string) {
	var text strings.Builder
	var open []string
	rest := m.Raw
	for {
		before, _, found := strings.Cut(rest, "<")
		text.WriteString(decode(before))
		if rest = rest[len(before):]; !found {
			break
		}
		offset := len(m.Raw) - len(rest)
		head := tagName.FindStringSubmatch(rest)
		tail := tagRest.FindString(rest[len(head[0]):])
		name, closing := strings.ToLower(head[2]), head[1] == "/"
		switch {
		case !closing && !slices.Contains(tags, name):
			return fmt.Sprintf("Unsupported start tag %q at byte offset %d", name, offset)
		case !closing && tail == "":
			return fmt.Sprintf("Unclosed start tag at byte offset %d", offset)
		case !closing && name == "span" && attributeOf(tail, "class") != "tg-spoiler":
			return fmt.Sprintf(`Tag "span" must have class "tg-spoiler" at byte offset %d`, offset)
		case !closing:
			if href := attributeOf(tail, "href"); name == "a" && linkable(href) {
				m.Links = append(m.Links, href)
			}
			if name != "code" || !slices.Contains(open, "pre") {
				m.Entities++
			}
			open = append(open, name)
		case len(open) == 0:
			return fmt.Sprintf("Unexpected end tag at byte offset %d", offset)
		case strings.TrimSpace(tail) != ">":
			return fmt.Sprintf("Unclosed end tag at byte offset %d", offset)
		case name != open[len(open)-1]:
			return fmt.Sprintf(`Unmatched end tag at byte offset %d, expected "</%s>", found "</%s>"`, offset, open[len(open)-1], name)
		default:
			open = open[:len(open)-1]
		}
		rest = rest[len(head[0])+len(tail):]
	}
	if len(open) > 0 {
		return fmt.Sprintf("Can't find end tag corresponding to start tag %q", open[len(open)-1])
	}
	m.Text = text.String()
	return ""
}

// decode resolves the few character references that Telegram knows, and leaves the others as written.
func decode(s string) string {
	return reference.ReplaceAllStringFunc(s, html.UnescapeString)
}

func attributeOf(tag, name string) string {
	for _, a := range attribute.FindAllStringSubmatch(tag, -1) {
		if a[1] == name {
			return decode(strings.Trim(a[2], `"'`))
		}
	}
	return ""
}

// linkable reports whether Telegram takes a URL for a link. A host without a dot, such as localhost, is none.
func linkable(link string) bool {
	u, err := url.Parse(link)
	return err == nil && (u.Scheme == "tg" || (u.Scheme == "http" || u.Scheme == "https") && strings.ContainsAny(u.Hostname(), ".:"))
}
