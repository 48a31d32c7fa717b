// Package markdown is the dialect in which a model's text is read, for the chat and for reports.
//
// Models quote logs, paths and code without escaping them, so it is GitHub's Markdown less all that
// would swallow such text. HTML, character references, underscores, link definitions and links to
// anywhere but the web stay as written, and an image is only a link. LaTeX becomes plain text.
package markdown

import (
	"bytes"
	"net/url"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// Past these bounds markup stays as written, because goldmark's time grows with the square of each.
const (
	maxDepth   = 16   // of nested quotes, lists and items
	maxInlines = 4000 // nodes in one paragraph
	maxColumns = 32
	maxLink    = 1000 // bytes, with the label; Telegram also bounds a message's links
)

var dialect = parser.NewParser(
	parser.WithBlockParsers(
		util.Prioritized(parser.NewSetextHeadingParser(), 1),
		util.Prioritized(parser.NewThematicBreakParser(), 2),
		util.Prioritized(shallow{parser.NewListParser()}, 3),
		util.Prioritized(parser.NewListItemParser(), 4),
		util.Prioritized(parser.NewCodeBlockParser(), 5),
		util.Prioritized(parser.NewATXHeadingParser(), 6),
		util.Prioritized(parser.NewFencedCodeBlockParser(), 7),
		util.Prioritized(shallow{parser.NewBlockquoteParser()}, 8),
		util.Prioritized(displays{}, 9),
		util.Prioritized(parser.NewParagraphParser(), 10),
	),
	parser.WithInlineParsers(
		util.Prioritized(parser.NewCodeSpanParser(), 1),
		util.Prioritized(links{}, 2),
		util.Prioritized(stars{parser.NewEmphasisParser()}, 3),
		util.Prioritized(tildes{extension.NewStrikethroughParser()}, 4),
		util.Prioritized(formulas{}, 5),
	),
	parser.WithParagraphTransformers(util.Prioritized(tables{extension.NewTableParagraphTransformer()}, 1)),
	parser.WithASTTransformers(util.Prioritized(extension.NewTableASTTransformer(), 1)),
)

// Parse returns goldmark's tree for source. Pass the text of its nodes, outside code, through Unescape.
func Parse(source []byte) ast.Node {
	return dialect.Parse(text.NewReader(source))
}

var escape = regexp.MustCompile("\\\\([][*_`#|~<>]|\\$\\d)")

// Unescape drops the backslash before a character of markup, or a price. Others stay, as in \\host\share or \d+\.log.
func Unescape(s []byte) []byte {
	return escape.ReplaceAll(s, []byte("$1"))
}

// shallow opens no container past maxDepth.
type shallow struct{ parser.BlockParser }

func (p shallow) Open(parent ast.Node, r text.Reader, pc parser.Context) (ast.Node, parser.State) {
	depth := 0
	for n := parent; n != nil; n = n.Parent() {
		depth++
	}
	if depth > maxDepth {
		return nil, parser.NoChildren
	}
	return p.BlockParser.Open(parent, r, pc)
}

// stars reads emphasis, but not in a log pattern's <*>, a product such as 2*3, a glob or COUNT(*).
type stars struct{ parser.InlineParser }

func (stars) Trigger() []byte { return []byte{'*'} }

func (p stars) Parse(parent ast.Node, r text.Reader, pc parser.Context) ast.Node {
	line, _ := r.PeekLine()
	before := byte(min(r.PrecendingCharacter(), unicode.MaxASCII))
	literal := len(line) > 1 && (before == '<' && line[1] == '>' || util.IsAlphaNumeric(before) && util.IsAlphaNumeric(line[1]))
	if literal || parent.ChildCount() > maxInlines {
		return nil
	}
	previous := r.PrecendingCharacter()
	node := p.InlineParser.Parse(parent, r, pc)
	if d, ok := node.(*parser.Delimiter); ok && d.Length < len(line) {
		next, _ := utf8.DecodeRune(line[d.Length:])
		if util.IsEastAsianWideRune(previous) || util.IsEastAsianWideRune(next) { // No space follows a mark, as in **原因：**连接池.
			d.CanOpen, d.CanClose = !unicode.IsSpace(next), !unicode.IsSpace(previous)
		}
		if strings.ContainsRune("/.,)", next) && (d.Length == 1 || previous == '/') {
			d.CanOpen = false
		}
	}
	return node
}

// tildes strikes out only between pairs, since one tilde means "about" or a home folder.
type tildes struct{ parser.InlineParser }

func (p tildes) Parse(parent ast.Node, r text.Reader, pc parser.Context) ast.Node {
	if line, _ := r.PeekLine(); !bytes.HasPrefix(line, []byte("~~")) || parent.ChildCount() > maxInlines {
		return nil
	}
	return p.InlineParser.Parse(parent, r, pc)
}

// links reads [label](https://address). The label is plain text.
type links struct{}

var link = regexp.MustCompile(`^!?\[([^][]+)\]\((https?://(?:[^\s()]|\([^\s()]*\))+)\)`)

func (links) Trigger() []byte { return []byte{'!', '['} }

func (links) Parse(_ ast.Node, r text.Reader, _ parser.Context) ast.Node {
	line, _ := r.PeekLine()
	match := link.FindSubmatch(line[:min(len(line), maxLink)])
	if match == nil {
		return nil
	}
	label := bytes.Trim(match[1], "*` \t")
	address, err := url.Parse(string(match[2]))
	// Telegram silently drops a link to a host without a dot, which would lose the address.
	if err != nil || !strings.Contains(address.Hostname(), ".") || len(bytes.TrimSpace(label)) == 0 {
		return nil
	}
	r.Advance(len(match[0]))
	node := ast.NewLink()
	node.Destination = match[2]
	node.AppendChild(node, ast.NewString(label))
	return node
}

// tables leaves a table as text if a row is wider than its header, since the extra cells would
// be dropped, or if filling its short rows would make more cells than it has bytes.
type tables struct{ parser.ParagraphTransformer }

func (t tables) Transform(node *ast.Paragraph, r text.Reader, pc parser.Context) {
	rule, widest := maxColumns, 0 // in cells; the rule is the line under the header
	size := 0
	for i := 1; i < node.Lines().Len(); i++ {
		segment := node.Lines().At(i)
		size += segment.Len()
		line := bytes.TrimSpace(segment.Value(r.Source()))
		line = bytes.TrimSuffix(bytes.TrimPrefix(line, []byte("|")), []byte("|"))
		cells := 1 + bytes.Count(line, []byte("|")) - bytes.Count(line, []byte(`\|`))
		if len(bytes.Trim(line, "|:- \t")) == 0 {
			rule = min(rule, cells)
		}
		widest = max(widest, cells)
	}
	if widest <= rule && widest*(node.Lines().Len()-1) <= size {
		t.ParagraphTransformer.Transform(node, r, pc)
	}
}
