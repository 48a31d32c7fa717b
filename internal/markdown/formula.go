package markdown

import (
	"bytes"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"nightjar/internal/markdown/latex"
)

// maxFormula is in bytes. A longer one stays as written.
const maxFormula = 2000

// delimiters are what models put around LaTeX.
type delimiters struct{ opening, closing string }

var (
	twoDollars  = delimiters{`$$`, `$$`}
	oneDollar   = delimiters{`$`, `$`}
	brackets    = delimiters{`\[`, `\]`}
	parentheses = delimiters{`\(`, `\)`}
)

// formula is LaTeX as it stands in a text.
type formula struct {
	delimiters
	body string
}

func (f formula) size() int { return len(f.opening) + len(f.body) + len(f.closing) }

// opened returns the delimiters that source opens with.
func opened(source []byte) (delimiters, bool) {
	for _, d := range []delimiters{twoDollars, oneDollar, brackets, parentheses} {
		if bytes.HasPrefix(source, []byte(d.opening)) {
			return d, true
		}
	}
	return delimiters{}, false
}

// formulaAt returns the one that source opens with, if that is surely what it is.
func formulaAt(source []byte) (formula, bool) {
	d, opens := opened(source)
	if !opens {
		return formula{}, false
	}
	rest := source[len(d.opening):]
	body, closes := d.enclosed(rest[:min(len(rest), maxFormula)])
	f := formula{d, body}
	return f, closes && f.endsBefore(source[f.size():]) && f.isMathematics()
}

// enclosed returns the text up to the closing delimiter, unless code or another opening comes first.
func (d delimiters) enclosed(rest []byte) (body string, closes bool) {
	for i := 0; i < len(rest); i++ {
		switch from := rest[i:]; {
		case bytes.HasPrefix(from, []byte(d.closing)):
			return string(rest[:i]), true
		case bytes.HasPrefix(from, []byte(d.opening)), from[0] == '`', from[0] == '\n' && d == oneDollar:
			return "", false
		case from[0] == '\\':
			i++
		}
	}
	return "", false
}

// endsBefore is false if the closing dollar starts something, as in "$5-$10", "$a$b" or "$x${y}".
func (f formula) endsBefore(after []byte) bool {
	isDollar := f.closing[0] == '$'
	return !isDollar || len(after) == 0 || !util.IsAlphaNumeric(after[0]) && !strings.ContainsRune("_{(@#$", rune(after[0]))
}

var (
	power = regexp.MustCompile(`[\w)}]\^[\w{(-]|\w_\{`)
	// terms is a formula with nothing of LaTeX's own, such as "n", "f(x)" or "a + b = 5".
	terms = regexp.MustCompile(`^[\w(|-][\w\s.,:()|'+*/<>=!-]*$`)
	// A longer run of letters is a word, though an equation may have a product such as "mgh".
	word, wordInEquation = regexp.MustCompile(`[A-Za-z]{3}`), regexp.MustCompile(`[A-Za-z]{4}`)
)

// isMathematics tells LaTeX from prices, shell variables, regular expressions and escaped brackets.
func (f formula) isMathematics() bool {
	body := strings.TrimSpace(f.body)
	isPadded := body != f.body
	opensAsPrice := f.delimiters == oneDollar && isPadded && !strings.HasPrefix(f.body, " ") // "$5 \times 2, in $"
	if opensAsPrice {
		return false
	}
	if latex.HasCommand(body) || power.MatchString(body) {
		return true
	}
	last, _ := utf8.DecodeLastRuneInString(body)
	isWhole := unicode.IsLetter(last) || unicode.IsDigit(last) || strings.ContainsRune(")'!", last)
	hasWords := wordInEquation.MatchString(body) || word.MatchString(body) && !strings.Contains(body, "=")
	switch {
	case !terms.MatchString(body) || !isWhole || hasWords:
		return false
	case f.delimiters == oneDollar:
		return !isPadded
	case f.delimiters == brackets: // "\[1\]" is Markdown for "[1]".
		return isPadded
	}
	return true
}

// formulas reads LaTeX into plain text.
type formulas struct{}

func (formulas) Trigger() []byte { return []byte{'$', '\\'} }

func (formulas) Parse(parent ast.Node, r text.Reader, _ parser.Context) ast.Node {
	before := r.PrecendingCharacter()
	continuesWord := before < utf8.RuneSelf && (util.IsAlphaNumeric(byte(before)) || before == '$')
	line, _ := r.PeekLine()
	isInPattern := before == '/' && line[0] == '\\' // s/\(a\)/b/
	d, opens := opened(line)
	if !opens || continuesWord || isInPattern || parent.ChildCount() > maxInlines {
		return nil
	}
	f, found := formulaAt(d.lookAhead(r))
	if !found {
		return nil
	}
	r.Advance(f.size())
	rows := strings.Split(latex.Text(f.body), "\n")
	for _, row := range rows[:len(rows)-1] {
		lineBreak := ast.NewText()
		lineBreak.SetHardLineBreak(true)
		parent.AppendChild(parent, ast.NewString([]byte(row)))
		parent.AppendChild(parent, lineBreak)
	}
	return ast.NewString([]byte(rows[len(rows)-1]))
}

// lookAhead returns the rest of a paragraph, as far as the line with the next delimiter.
func (d delimiters) lookAhead(r text.Reader) (rest []byte) {
	number, position := r.Position()
	defer r.SetPosition(number, position)
	const room = maxFormula + 8 // With its delimiters, and what follows them.
	for skip := len(d.opening); len(rest) < room; skip = 0 {
		line, _ := r.PeekLine()
		line = line[:min(len(line), room)]
		rest = append(rest, line...)
		if line == nil || bytes.Contains(line[skip:], []byte(d.closing)) || bytes.Contains(line[skip:], []byte(d.opening)) {
			break
		}
		r.AdvanceLine()
	}
	return rest
}

// displays makes a paragraph of a formula that has lines of its own, so that
// none of them is taken for a list ("- b") or for a heading's rule ("=").
type displays struct{}

// display is a block while it is read.
type display struct {
	ast.TextBlock
	// end is the formula's, in the source.
	end int
}

func (displays) Trigger() []byte             { return []byte{'$', '\\'} }
func (displays) CanInterruptParagraph() bool { return true }
func (displays) CanAcceptIndentedLine() bool { return false }

func (displays) Open(_ ast.Node, r text.Reader, _ parser.Context) (ast.Node, parser.State) {
	_, line := r.PeekLine()
	line = line.TrimLeftSpace(r.Source())
	f, found := formulaAt(r.Source()[line.Start:])
	if !found || !strings.Contains(f.body, "\n") || blankLine.MatchString(f.body) {
		return nil, parser.NoChildren
	}
	node := &display{end: line.Start + f.size()}
	node.Lines().Append(line)
	r.AdvanceToEOL()
	return node, parser.NoChildren
}

var blankLine = regexp.MustCompile(`\n\s*\n`)

func (displays) Continue(node ast.Node, r text.Reader, _ parser.Context) parser.State {
	_, line := r.PeekLine()
	if line.Start >= node.(*display).end {
		return parser.Close
	}
	node.Lines().Append(line.TrimLeftSpace(r.Source()))
	r.AdvanceToEOL()
	return parser.Continue | parser.NoChildren
}

func (displays) Close(node ast.Node, r text.Reader, _ parser.Context) {
	lines, paragraph := node.Lines(), ast.NewParagraph()
	last := lines.At(lines.Len() - 1)
	lines.Set(lines.Len()-1, last.TrimRightSpace(r.Source()))
	paragraph.SetLines(lines)
	node.Parent().ReplaceChild(node.Parent(), node, paragraph)
}
