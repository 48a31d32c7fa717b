// Package markup turns text into messages that Telegram accepts.
package markup

import (
	"bytes"
	"html"
	"regexp"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"
	gfm "github.com/yuin/goldmark/extension/ast"

	"nightjar/internal/markdown"
)

// Part is one message.
type Part struct {
	HTML  string
	Plain string // the same text with no markup, for when Telegram refuses the HTML
}

// Markdown formats a model's text. Blank text gives no parts.
func Markdown(source string) []Part {
	return split(flatten(source))
}

func flatten(source string) (string, []entity) {
	w := writer{source: []byte(clean(source))}
	w.blocks(markdown.Parse(w.source), "\n\n")
	return w.text.String(), w.entities
}

// Text splits literal text as Markdown does its result.
func Text(s string) []Part {
	return split(clean(s), nil)
}

func clean(s string) string {
	return strings.ToValidUTF8(strings.ReplaceAll(s, "\r\n", "\n"), "\uFFFD")
}

// writer flattens a tree into text and entities, which is how Telegram holds a message.
type writer struct {
	source   []byte
	text     strings.Builder
	entities []entity
	inside   []string // the opening tags in force
	depth    int      // of lists
}

func (w *writer) node(node ast.Node) {
	children := func() { w.blocks(node, "") }
	switch n := node.(type) {
	case *ast.Text:
		w.text.Write(markdown.Unescape(n.Value(w.source)))
		if n.SoftLineBreak() || n.HardLineBreak() {
			w.text.WriteByte('\n')
		}
	case *ast.String:
		w.text.Write(markdown.Unescape(n.Value))
	case *ast.Emphasis:
		w.emphasis(n)
	case *gfm.Strikethrough:
		w.wrap("<s>", "</s>", children)
	case *ast.Link:
		w.wrap(`<a href="`+html.EscapeString(string(n.Destination))+`">`, "</a>", children)
	case *ast.CodeSpan:
		w.codeSpan(n)
	case *ast.Heading:
		w.bold(children)
	case *ast.ThematicBreak:
		w.text.WriteString("———")
	case *ast.Blockquote:
		w.wrap("<blockquote>", "</blockquote>", func() { w.blocks(n, "\n\n") })
	case *ast.List:
		w.list(n)
	case *ast.CodeBlock:
		w.code("", string(n.Lines().Value(w.source)))
	case *ast.FencedCodeBlock:
		w.fence(n)
	case *gfm.Table:
		w.table(n)
	default:
		children()
	}
}

func (w *writer) blocks(parent ast.Node, between string) {
	for child := parent.FirstChild(); child != nil; child = child.NextSibling() {
		if child != parent.FirstChild() {
			w.text.WriteString(between)
		}
		w.node(child)
	}
}

// wrap makes an entity of what body writes, unless the same one is in force: Telegram nests none in itself.
func (w *writer) wrap(opening, closing string, body func()) {
	if slices.Contains(w.inside, opening) {
		body()
		return
	}
	at := len(w.entities)
	w.entities = append(w.entities, entity{start: w.text.Len(), opening: opening, closing: closing})
	w.inside = append(w.inside, opening)
	body()
	w.inside = w.inside[:len(w.inside)-1]
	if w.entities[at].end = w.text.Len(); w.entities[at].start == w.text.Len() {
		w.entities = w.entities[:at]
	}
}

func (w *writer) emphasis(n *ast.Emphasis) {
	children := func() { w.blocks(n, "") }
	if n.Level == 1 {
		w.wrap("<i>", "</i>", children)
	} else {
		w.bold(children)
	}
}

func (w *writer) bold(body func()) {
	w.wrap("<b>", "</b>", body)
}

func (w *writer) codeSpan(span *ast.CodeSpan) {
	w.wrap("<code>", "</code>", func() {
		for child := span.FirstChild(); child != nil; child = child.NextSibling() {
			if text, ok := child.(*ast.Text); ok {
				w.text.Write(bytes.ReplaceAll(text.Value(w.source), []byte("\n"), []byte(" ")))
			}
		}
	})
}

var languageName = regexp.MustCompile(`^[\w+#.-]{1,24}$`)

// fence keeps as a line of code whatever follows the opening fence and is not just a language.
func (w *writer) fence(block *ast.FencedCodeBlock) {
	code := string(block.Lines().Value(w.source))
	if block.Info == nil {
		w.code("", code)
	} else if info := string(block.Info.Value(w.source)); languageName.MatchString(info) && strings.TrimSpace(code) != "" {
		w.code(info, code)
	} else {
		w.code("", info+"\n"+code)
	}
}

func (w *writer) code(language, code string) {
	opening, closing := "<pre>", "</pre>"
	if language != "" {
		opening, closing = `<pre><code class="language-`+language+`">`, "</code></pre>"
	}
	w.wrap(opening, closing, func() { w.text.WriteString(strings.TrimSuffix(code, "\n")) })
}

var itemNumber = regexp.MustCompile(`^\s*(\d+[.)])`)

// list keeps the numbers as written, since they may be statuses or line numbers rather than a count.
func (w *writer) list(list *ast.List) {
	const maxIndent = 4 // more would leave no room on a phone
	between := "\n"
	if !list.IsTight {
		between = "\n\n"
	}
	for item := list.FirstChild(); item != nil; item = item.NextSibling() {
		if item != list.FirstChild() {
			w.text.WriteString(between)
		}
		marker := "•"
		if number := itemNumber.FindSubmatch(w.source[item.Pos():]); list.IsOrdered() && number != nil {
			marker = string(number[1])
		}
		w.text.WriteString(strings.Repeat("    ", min(w.depth, maxIndent)) + marker + " ")
		w.depth++
		w.blocks(item, "\n")
		w.depth--
	}
}
