package report

import (
	"fmt"
	"html/template"
	"regexp"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/util"

	"nightjar/internal/evidence"
	"nightjar/internal/i18n"
	"nightjar/internal/logs/quote"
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

// story is the model's narrative: its opening, which the model is told to make the conclusion, and the rest.
type story struct{ Lead, Rest template.HTML }

// narrate renders the model's Markdown, less an opening heading that only repeats the title.
// The result is safe as HTML because the dialect has no raw HTML, no images and only web links.
func narrate(d Document, passages []passage) (story, error) {
	source := []byte(quote.Printable(d.Mask.Text(strings.ReplaceAll(d.Markdown, "\r\n", "\n"))))
	block := markdown.Parse(source).FirstChild()
	if first, ok := block.(*ast.Heading); ok && string(first.Lines().Value(source)) == d.Title {
		block = block.NextSibling()
	}
	var lead, rest strings.Builder
	for out := &lead; block != nil; block = block.NextSibling() {
		if err := prose.Render(out, source, block); err != nil {
			return story{}, err
		}
		// A heading, or a line that ends in a colon, stays with what it introduces.
		if block.Kind() != ast.KindHeading && !introduction.MatchString(lead.String()) {
			out = &rest
		}
	}
	link := linker(d, passages)
	return story{link(lead.String()), link(rest.String())}, nil
}

var (
	introduction = regexp.MustCompile(`(?:[:：](?:</strong>)?|^<p><strong>[^<]{0,30}</strong>)</p>\n$`)
	citeLink     = regexp.MustCompile(`<a class="cite" href="#lines-(\d+)"`)
	betweenTags  = regexp.MustCompile(`>[^<]+`)
)

// linker returns a function that turns the citations in rendered text into links to their passages.
func linker(d Document, passages []passage) func(string) template.HTML {
	flag := " <mark>" + i18n.New("unverified", "未经核实").In(d.Language) + "</mark>"
	pairs := []string{evidence.Unverified, flag}
	for _, p := range passages {
		label := string(util.EscapeHTML([]byte(quote.Printable(d.Mask.Text(p.Label)))))
		pairs = append(pairs,
			label+evidence.Unverified, label+flag, // The same lines may be cited once rightly and once wrongly.
			label, fmt.Sprintf(`<a class="cite" href="#lines-%d">%s</a>`, p.ID, label[1:len(label)-1]))
	}
	replacer := strings.NewReplacer(pairs...)
	isAnchored := map[string]bool{}
	// A passage leads back to its first citation.
	anchor := func(link string) string {
		if isAnchored[link] {
			return link
		}
		isAnchored[link] = true
		return citeLink.ReplaceAllString(link, `$0 id="cite-$1"`)
	}
	return func(page string) template.HTML {
		return template.HTML(citeLink.ReplaceAllStringFunc(betweenTags.ReplaceAllStringFunc(page, replacer.Replace), anchor))
	}
}
