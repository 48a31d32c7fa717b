package report

import (
	"html/template"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/util"

	"nightjar/internal/logs"
	"nightjar/internal/markdown"
)

var prose = renderer.NewRenderer(renderer.WithNodeRenderers(
	util.Prioritized(html.NewRenderer(html.WithHardWraps(), html.WithWriter(asWritten{html.DefaultWriter})), 1),
	util.Prioritized(extension.NewTableHTMLRenderer(), 2),
	util.Prioritized(extension.NewStrikethroughHTMLRenderer(), 3),
))

// asWritten escapes text without first resolving what looks like a character reference.
type asWritten struct{ html.Writer }

func (a asWritten) Write(w util.BufWriter, text []byte) {
	a.RawWrite(w, markdown.Unescape(text))
}

// narrative renders the model's Markdown, less an opening heading that only repeats the title.
// The result is safe as HTML because the dialect has no raw HTML, no images and only web links.
func narrative(text, title string) (template.HTML, error) {
	source := []byte(logs.Printable([]byte(strings.ReplaceAll(text, "\r\n", "\n"))))
	tree := markdown.Parse(source)
	if first, ok := tree.FirstChild().(*ast.Heading); ok && string(first.Lines().Value(source)) == title {
		tree.RemoveChild(tree, first)
	}
	var out strings.Builder
	err := prose.Render(&out, source, tree)
	return template.HTML(out.String()), err
}
